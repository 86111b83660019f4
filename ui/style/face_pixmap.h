#pragma once

#include "core/data/dataset.h"

#include <QPixmap>

namespace facefactor {

/// Scales `image` to fit `box`, in device-independent pixels, keeping its aspect ratio.
QPixmap makeFacePixmap(const QImage& image, QSize box, double pixelRatio);

/// Values in [0, 1] are gray levels. If any lies outside, the image is min-max normalized.
QPixmap makeFacePixmap(const Image& image, QSize box, double pixelRatio);
QPixmap makeFacePixmap(const StoredImage& image, QSize box, double pixelRatio);

/// Such as "92 × 112".
QString formatImageSize(ImageSize size);

} // namespace facefactor
