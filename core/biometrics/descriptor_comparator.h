#pragma once

#include "core/biometrics/comparator.h"

namespace facefactor {

/// Compares edge and texture descriptors of thumbnails. Without a `normalizer`, every score is 0.
std::shared_ptr<const Comparator> makeDescriptorComparator(const FaceGallery& gallery,
                                                           std::optional<ScoreNormalizer> normalizer);

/// The number of values in the descriptor of a thumbnail.
Index computeDescriptorLength(ImageSize thumbnailSize);

/// A person's hull is spanned by at most this many of their nearest images. Stored normalizers depend on it.
inline constexpr Index maxHullImageCount = 12;

/// The regularized distance from a probe to the affine hull of its nearest images, relative to its distance from faces
/// in general. All arguments are squared distances: to each image, between the images, and the mean to the gallery.
float computeAffineHullDistance(const Vector& probeDistances, const Matrix& imageDistances, float meanGalleryDistance);

} // namespace facefactor
