#pragma once

#include "core/base/random.h"

namespace facefactor {

/// Lloyd's algorithm on `x` (features x samples) from `centers` (features x clusters), until no label changes or for
/// `maxIterations`. Returns the label of each sample.
std::vector<int> runLloydIterations(const Matrix& x, const Matrix& centers, int maxIterations);

/// k-means on `x` (features x samples): the labels with the lowest inertia of `initCount` k-means++ initializations. A
/// cluster is empty only if `x` has fewer than `clusterCount` distinct columns.
std::vector<int> clusterKMeans(const Matrix& x, Index clusterCount, const Random& random, int initCount = 10);

/// The last step of spectral clustering (Ng, Jordan and Weiss, 2001): k-means on the normalized rows of the first
/// `clusterCount` columns of `eigenvectors`, which is samples x eigenvectors.
std::vector<int> clusterSpectralEmbedding(const Matrix& eigenvectors, Index clusterCount, const Random& random,
                                          int initCount);

} // namespace facefactor
