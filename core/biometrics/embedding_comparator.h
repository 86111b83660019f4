#pragma once

#include "core/biometrics/comparator.h"

namespace facefactor {

/// Compares embeddings, on the scale of `spec.scorePrior`. It can be calibrated on one image of one person.
std::shared_ptr<const Comparator> makeEmbeddingComparator(const FaceGallery& gallery, EmbeddingModelSpec spec);

} // namespace facefactor
