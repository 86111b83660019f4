#pragma once

#include "core/base/matrix.h"

#include <opencv2/core/mat.hpp>

#include <functional>
#include <string_view>

namespace facefactor {

enum class JpegChannels { Luma, Bgr };

/// Decodes at the smallest scale of 1, 1/2, 1/4 or 1/8 that is at least `getMinSize(fullSize)`. Luma decoding is twice
/// as fast as QImageReader, which always decodes color. Empty for a file without a luma channel (CMYK). Throws an Error
/// for corruption that libjpeg would conceal.
cv::Mat decodeJpeg(std::string_view bytes, JpegChannels channels,
                   const std::function<ImageSize(ImageSize)>& getMinSize);

} // namespace facefactor
