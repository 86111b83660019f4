#pragma once

#include "core/base/matrix.h"

#include <QImage>

namespace facefactor {

struct CaptionedImage {
    QImage image;
    QString caption{};
    QString toolTip{};
};

QImage toQImage(const ByteImage& bytes);

/// Min-max normalizes `image` to black through white; a constant image is mid-gray.
QImage makeNormalizedImage(const Image& image);

/// Blue below zero, white at zero and red above, on a symmetric scale.
QImage makeDivergingImage(const Image& image);

/// `after` in grey where it differs from `before`, which has the same size, and transparent elsewhere.
QImage makeDifferenceOverlay(const Image& before, const Image& after);

} // namespace facefactor
