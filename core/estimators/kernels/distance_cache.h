#pragma once

#include "core/base/matrix_cache.h"
#include "core/estimators/kernels/kernel.h"

namespace facefactor {

/// One fit's handle on a cache of pairwise distances, which fits with other widths, ranks and methods share.
class DistanceCache {
public:
    explicit DistanceCache(MatrixCache& cache) : cache_(cache) {}

    /// The distances of `kernelType` between the columns of `a` and `b`, keyed by the content of both.
    Matrix getDistances(const KernelType& kernelType, const Matrix& a, const Matrix& b);
    /// The computation time that cache hits have saved this fit.
    [[nodiscard]] double getSecondsSaved() const { return secondsSaved_; }

private:
    MatrixCache& cache_;
    double secondsSaved_ = 0;
};

} // namespace facefactor
