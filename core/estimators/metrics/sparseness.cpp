#include "core/estimators/metrics/sparseness.h"

#include <algorithm>
#include <cmath>

namespace facefactor {

Vector computeHoyerSparseness(const Matrix& bases) {
    const double root = std::sqrt(static_cast<double>(bases.rows()));
    Vector sparseness = Vector::Zero(bases.cols());
    for (Index k = 0; k < bases.cols(); ++k) {
        const Eigen::VectorXd basis = bases.col(k).cast<double>();
        if (const double norm = basis.norm(); norm > 0 && root > 1)
            sparseness(k) = static_cast<float>(std::clamp((root - basis.lpNorm<1>() / norm) / (root - 1), 0.0, 1.0));
    }
    return sparseness;
}

} // namespace facefactor
