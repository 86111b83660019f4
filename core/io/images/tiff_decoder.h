#pragma once

#include "core/base/matrix.h"

#include <opencv2/core/mat.hpp>

#include <functional>
#include <string_view>

namespace facefactor {

struct TiffPixels {
    /// Bytes, or floats from 0 to 1.
    cv::Mat gray{};
    /// As in EXIF.
    int orientation = 1;
};

/// Decodes the TIFF files that Qt cannot read (32 bits or more) or would darken (with alpha); empty for the others.
/// Calls `checkSize` before decoding. Throws an Error for a corrupt file.
TiffPixels decodeExtendedTiff(std::string_view bytes, const std::function<void(ImageSize)>& checkSize);

} // namespace facefactor
