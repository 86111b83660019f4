#pragma once

#include "core/estimators/decomposition/method.h"
#include "core/estimators/decomposition/solvers/nmf_solver.h"

namespace facefactor {

namespace setting {
enum class InitMethod { Auto, Random, Nndsvd, KMeans, Samples, Regions };
inline constexpr Parameter<InitMethod> init{
    "init",
    "Start",
    autoValue,
    "auto, random, nndsvd, kmeans, samples, regions",
    "Where training begins: random values, the positive parts of the singular vectors, cluster centres, training "
    "images, or regions of pixels that vary together. Auto is the fit of coarser images for the fast solver, and "
    "random otherwise.",
    true};
} // namespace setting

/// Strictly positive initial factors for `x` (features x samples), by the method that `init` selects.
Factors initializeFactors(const Matrix& x, Index rank, FitContext& context);

/// Initial factors from a cluster label in [0, `rank`) for each sample: each basis is a cluster's mean.
Factors initializeFromClusters(const Matrix& x, const std::vector<int>& labels, Index rank, FitContext& context);

/// Samples x rank: each column is 1 at one sample, cycling through a random permutation, plus noise that sums to about
/// 0.01.
Matrix makeSelectionMatrix(Index sampleCount, Index rank, Random& random);

/// The cluster label of each column of `x`, after a few Lloyd iterations from random samples.
std::vector<int> clusterColumns(const Matrix& x, Index clusterCount, Random& random);

/// Scales V so that W V' has the same mean as `x`.
Factors scaleToMatchMean(const Matrix& x, Factors factors);

} // namespace facefactor
