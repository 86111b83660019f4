#pragma once

#include "core/base/matrix.h"

namespace facefactor {

// Each function maps PCA features (components x samples) to 2 x samples scatter-plot coordinates.

/// The first two principal component scores.
Matrix computePcaLayout(const Matrix& pcaFeatures);

/// A neighbor embedding: it preserves local neighborhoods, but not the distances between clusters. Deterministic.
Matrix computeNeighborEmbedding(const Matrix& pcaFeatures);

} // namespace facefactor
