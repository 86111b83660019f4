#pragma once

#include "core/data/dataset.h"
#include "core/data/photo.h"
#include "core/vision/face_box.h"

#include <QImage>

namespace facefactor {

QImage toColorQImage(const ColorImage& colors, ImageSize size);

/// Crops `box` from the sample's color image, or returns the whole image if `box` is empty. The shorter side has at
/// least `side` pixels if the file's resolution allows. Null if no color image is available.
QImage makeColorPreview(const Sample& sample, const FaceBox& box, int side);

} // namespace facefactor
