#pragma once

#include "core/vision/face_box.h"

namespace facefactor {

/// One face, cropped to the size that a pipeline works on.
struct AlignedFace {
    /// Gray values in [0, 1].
    Image image;
    /// The output of the pipeline's embedding model, not normalized. Empty without one.
    Vector embedding{};
    /// The region of the photo that `image` shows; empty if the whole photo was resized.
    FaceBox box{};
    /// The fraction of the crop that lies inside the photo, undistorted. Comparison scores are multiplied by it.
    float visibleFraction = 1;
    /// The same face as `Model::fallback` takes it; empty without a fallback.
    Image fallbackImage{};
};

} // namespace facefactor
