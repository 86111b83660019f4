#pragma once

#include "core/biometrics/comparator.h"

namespace facefactor {

/// The comparator of a robust model. It compares descriptors of the region that is visible in the probe, at the
/// probe's noise level, and offsets the threshold to match. A `normalizer` must have a cohort; without one, every score
/// is 0.
std::shared_ptr<const Comparator> makeVisibleComparator(const FaceGallery& gallery,
                                                        std::optional<ScoreNormalizer> normalizer);

/// Throws an Error if a stored `normalizer` has a cohort that does not suit `gallery`.
void validateCohort(const ScoreNormalizer& normalizer, const FaceGallery& gallery);

} // namespace facefactor
