#pragma once

#include "core/data/dataset.h"

namespace facefactor {

struct Model;

// Each function returns the leading PCA scores of the samples, components x samples. Labels are not used.

Matrix computePixelFeatures(const Dataset& dataset);

/// PCA of contrast-normalized images, which are robust to lighting.
Matrix computeContrastFeatures(const Dataset& dataset);

/// PCA of the features that `model` computes.
Matrix computeModelFeatures(const Dataset& dataset, const Model& model);

/// neighbors x samples. Column i holds the indices of the nearest neighbors of sample i by cosine similarity, nearest
/// first, excluding i.
using NeighborIndices = Eigen::MatrixXi;

NeighborIndices findCosineNeighbors(const Matrix& pcaFeatures);

} // namespace facefactor
