#pragma once

#include "core/base/matrix.h"

namespace facefactor {

/// A rotated rectangle, in pixels from the image's top left corner.
struct FaceBox {
    /// The center.
    float x = 0;
    float y = 0;
    float width = 0;
    float height = 0;
    /// The clockwise rotation.
    float degrees = 0;

    /// The box translated along its own axes by the fractions `right` of its width and `down` of its height, then
    /// scaled and rotated about its center.
    [[nodiscard]] FaceBox transform(float right, float down, float scale = 1, float rotationDegrees = 0) const;
    bool operator==(const FaceBox&) const = default;
};

FaceBox makeFullImageBox(ImageSize size);

/// The same region in a copy of the image that is resized by `factor`.
FaceBox scaleBox(const FaceBox& box, float factor);

/// The contents of `box`, unrotated and resampled to `size`. Outside the image, the border is replicated.
Image cropImage(const Image& image, const FaceBox& box, ImageSize size);

} // namespace facefactor
