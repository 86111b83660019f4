#pragma once

#include "core/vision/face_box.h"

#include <array>
#include <complex>

namespace facefactor {

/// A point as x + iy, so that rotation and scaling are one multiplication.
using PlanePoint = std::complex<float>;

/// Five facial landmarks. The detector defines their order, and the alignment template must use the same one.
using Landmarks = std::array<PlanePoint, 5>;

/// The landmark positions that an embedding model was trained on.
struct AlignmentTemplate {
    /// In a square from (0, 0) to (1, 1).
    Landmarks points{};
    /// The side of the crop divided by the side of that square, about their common center.
    float cropScale = 1;
    /// The residual is minimized in the crop's coordinates and not in the image's. That gives a wider crop of a
    /// profile.
    bool fitsInCropSpace = false;
    /// The square from the eyebrows to the chin, in sides of the crop: its center's offset downward, and its side.
    float faceOffset = 0;
    float faceScale = 0.67F;

    /// That square within an aligned `crop`.
    [[nodiscard]] FaceBox getFaceBox(const FaceBox& crop) const { return crop.transform(0, faceOffset, faceScale); }
};

/// The rotation and scale that map `source` onto `target` about their centroids, by least squares.
PlanePoint estimateSimilarity(const Landmarks& source, const Landmarks& target);

/// The rotated square whose crop has `landmarks`, given in image pixels, nearest to the template's points.
FaceBox alignFace(const Landmarks& landmarks, const AlignmentTemplate& alignment);

} // namespace facefactor
