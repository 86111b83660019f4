#pragma once

#include "core/base/matrix.h"

#include <functional>
#include <vector>

namespace facefactor {

/// A two-class SVM. Its decision value is the sum of `dualCoefficients` times kernel values, minus `threshold`.
struct BinarySvm {
    Vector dualCoefficients;
    float threshold;
};

/// The kernel, evaluated on lists of sample indices.
struct SvmKernel {
    /// The square kernel matrix of `samples`.
    std::function<Matrix(const std::vector<int>& samples)> computeSubmatrix;
    /// k(samples, supports) times `weights`, which sum to zero.
    std::function<Vector(const std::vector<int>& samples, const std::vector<int>& supports, const Vector& weights)>
        computeWeightedSums;
};

/// The first `positiveCount` of `samples` are the positive class. `cost` is C. The result has a coefficient for each of
/// `samples`, in that order.
BinarySvm fitBinarySvm(const std::vector<int>& samples, Index positiveCount, const SvmKernel& kernel, double cost);

} // namespace facefactor
