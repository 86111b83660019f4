#pragma once

#include "core/base/matrix.h"

#include <functional>

namespace facefactor {

/// Fills the columns of `block` (features x count) with the samples from index `first` on. It is called concurrently.
using SampleBlockReader = std::function<void(Index first, Eigen::Ref<Matrix> block)>;

struct CodeSolverOptions {
    /// Whether the loss is the Kullback-Leibler divergence instead of |x - W h|^2 / 2.
    bool usesDivergence = false;
    /// The objective adds l1Weight sum(h) + l2Weight |h|^2.
    float l1Weight = 0;
    float l2Weight = 0;
    int maxIterations = 200;
    /// A sample's codes are final once an iteration changes them by at most this fraction.
    float tolerance = 1e-4F;
};

/// The codes H >= 0 (rank x `sampleCount`) that minimize the objective for the fixed `bases` W (features x rank).
/// Samples are read in blocks that fit the cache, and a sample's codes do not depend on the other samples.
Matrix solveCodes(const Matrix& bases, Index sampleCount, const SampleBlockReader& readBlock,
                  const CodeSolverOptions& options);

} // namespace facefactor
