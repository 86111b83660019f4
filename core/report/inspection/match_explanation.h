#pragma once

#include "core/biometrics/face_identifier.h"

namespace facefactor {

/// Indices of all gallery images, nearest to `probe` first, by the classifier's metric if it has one. `galleryFeatures`
/// is in the space of `probe`, with a column for each column of the gallery's features.
Indices rankGalleryImages(const Model& model, const Matrix& galleryFeatures, const Vector& probe);

/// Indices of the `count` gallery images nearest to the preprocessed probe `input`, nearest first, by the classifier's
/// metric if it has one. Pixels under `occlusion` are ignored. A model with descriptors compares those, if
/// `alignedFace` is given.
Indices findNearestGalleryImages(const Model& model, const Image& input, Index count,
                                 const std::optional<OcclusionMask>& occlusion = {}, const Image& alignedFace = {});

/// Indices of `count` gallery images in the order of the candidates of `identification`, and within one person nearest
/// first. So the first is always an image of the person whom the decision concerns.
Indices findBestMatchImages(const Model& model, const AlignedFace& face, const IdentificationResult& identification,
                            Index count);

/// Occlusion sensitivity: a 6 x 6 grid of the drop in the score of `person` when that cell of `alignedFace` is replaced
/// by the mean gray level. Scaled so that the largest drop is 1; an increase gives 0.
Image computeOcclusionSensitivity(const Model& model, const Image& alignedFace, int person);

} // namespace facefactor
