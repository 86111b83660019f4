#pragma once

#include "core/vision/face_box.h"

#include <vector>

namespace facefactor {

struct CascadeDetection {
    FaceBox box;
    /// The number of overlapping detection windows that were merged into this one.
    int votes = 0;
};

struct CascadeScan {
    /// The part of the image to search, which may be rotated.
    FaceBox region;
    /// The size to which the region is resampled. The cascade detects faces of 20 pixels and more.
    ImageSize size;
    int minFaceSize = 20;
    /// The ratio of consecutive window sizes.
    double scaleFactor = 1.15;
    int minVotes = 3;
};

/// Runs OpenCV's frontal-face cascade. Throws an Error if the cascade is not installed.
std::vector<CascadeDetection> runCascade(const Image& image, const CascadeScan& scan);

} // namespace facefactor
