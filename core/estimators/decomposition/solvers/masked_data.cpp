#include "core/estimators/decomposition/solvers/masked_data.h"

#include "core/base/parallel.h"
#include "core/linalg/product.h"
#include "core/linalg/simd/vectors.h"

#include <numeric>

namespace facefactor {
namespace {

struct MaskedDataOptions {
    /// Lambda if nearly all values are missing, as a fraction of the spectral norm of noise with the residual's
    /// variance.
    double relativeLambda = 0.4;
    /// A block of W V' is merged with the data while it is still in the cache.
    Index valuesPerBlock = 1 << 16;
    /// Each block repacks W.
    Index minColumnsPerBlock = 96;
};
constexpr MaskedDataOptions maskedDataOptions;

} // namespace

MaskedData::MaskedData(const Matrix& x, const MissingMask& missing, bool isRegularized)
    : observed_(x), filled_(Matrix::Zero(x.rows(), x.cols())) {
    const bool* isMissing = missing.data();
    float* values = observed_.data();
    const Index size = x.size();
#pragma omp simd
    for (Index i = 0; i < size; ++i)
        values[i] = isMissing[i] ? missingValue : values[i];
    squaredNorm_ = 0;
    for (Index j = 0; j < x.cols(); ++j)
        squaredNorm_ += simd::restoreObserved(&filled_(0, j), &observed_(0, j), x.rows());
    filled_ = x;
    if (isRegularized)
        lambdaRatio_ = maskedDataOptions.relativeLambda * static_cast<double>(missing.count()) /
                       static_cast<double>(size) * (1 / std::sqrt(x.rows()) + 1 / std::sqrt(x.cols()));
}

Objective MaskedData::refill(const Matrix& w, const Matrix& v, const Vector& energies) {
    std::vector<double> losses(filled_.cols());
    const Index blockWidth =
        std::max(maskedDataOptions.minColumnsPerBlock, maskedDataOptions.valuesPerBlock / filled_.rows());
    parallelForBlocks(filled_.cols(), blockWidth, [&](Index first, Index count) {
        multiplyInto(filled_.middleCols(first, count), w, transposeView(v.middleRows(first, count)));
        for (Index j = first; j < first + count; ++j)
            losses[j] = simd::restoreObserved(&filled_(0, j), &observed_(0, j), filled_.rows());
    });
    const double loss = std::accumulate(losses.begin(), losses.end(), 0.0);
    lambda_ = std::min(lambda_, lambdaRatio_ * std::sqrt(loss));
    if (lambda_ == 0) {
        diagonalScales_.resize(0);
        return {loss};
    }
    const Eigen::ArrayXd norms = energies.cast<double>().cwiseSqrt();
    diagonalScales_ = (1 + lambda_ / norms.max(lambda_)).cast<float>();
    return {loss, (norms > lambda_).select(lambda_ * (2 * norms - lambda_), norms.square()).sum()};
}

void MaskedData::addRidge(Matrix& gram) const {
    if (diagonalScales_.size() > 0)
        gram.diagonal().array() *= diagonalScales_.array();
}

} // namespace facefactor
