#pragma once

#include "core/biometrics/model.h"

namespace facefactor {

/// Shifts, scales and rotates `start` to the box with the highest classifier score. Crops that were made by hand place
/// each person's face differently, which no detector can know.
FaceBox refineCrop(const Model& model, const Image& image, const FaceBox& start);

/// Whether an image without a detected face may be one cropped face: by its size, or by its aspect ratio and its
/// correlation with the gallery's mean face.
bool isLikelyCroppedFace(const Model& model, const Image& image);

} // namespace facefactor
