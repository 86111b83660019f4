#pragma once

#include "core/base/matrix.h"

namespace facefactor {

/// Area averages when shrinking, linear interpolation when enlarging.
Image resizeImage(const Image& image, ImageSize size);

/// The largest size with the same aspect ratio and at most `maxPixels` pixels; never larger than `size`.
ImageSize limitPixelCount(ImageSize size, Index maxPixels);

/// Translates by whole pixels, replicating the border.
Image shiftImage(const Image& image, int right, int down);

/// Gaussian blur with a reflected border; `sigma` is in pixels.
Image blurImage(const Image& image, double sigma);

/// `pixels` is in column-major order, as in MATLAB.
inline Image reshapeToImage(const Eigen::Ref<const Vector>& pixels, ImageSize size) {
    return Eigen::Map<const Image>(pixels.data(), size.height, size.width);
}

} // namespace facefactor
