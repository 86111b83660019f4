#pragma once

#include "core/base/matrix.h"

#include <functional>
#include <memory>

namespace cv {
class Mat;
}

namespace facefactor {

/// 8-bit BGR, with the EXIF orientation applied.
using ColorImage = std::shared_ptr<const cv::Mat>;

/// The maximum resolution that is passed to the face network.
inline constexpr Index maxColorPixels = 50'000'000;

/// Decodes a sample's file again, in color, with at most `maxPixels` pixels. Throws an Error if the file has changed;
/// returns null if no color image is available.
using ColorReader = std::function<ColorImage(Index maxPixels)>;

/// The input of face detection.
struct Photo {
    /// Face boxes are in this image's pixel coordinates.
    Image gray;
    /// The same image at full resolution, for the face network. May be null.
    ColorImage colors{};
};

} // namespace facefactor
