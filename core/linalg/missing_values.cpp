#include "core/linalg/missing_values.h"

#include "core/base/parallel.h"

namespace facefactor {

std::pair<Eigen::ArrayXf, Eigen::ArrayXf> splitObserved(const Eigen::Ref<const Vector>& values) {
    std::pair result{Eigen::ArrayXf(values.size()), Eigen::ArrayXf(values.size())};
    const float* from = values.data();
    float* zeroFilled = result.first.data();
    float* weights = result.second.data();
    const Index count = values.size();
#pragma omp simd
    for (Index i = 0; i < count; ++i) {
        const float value = from[i];
        zeroFilled[i] = std::isnan(value) ? 0.0F : value;
        weights[i] = std::isnan(value) ? 0.0F : 1.0F;
    }
    return result;
}

Matrix fillWithMean(Matrix x) {
    if (!hasMissingValues(x))
        return x;
    const auto [values, weights] = splitObserved(x.reshaped());
    x.reshaped().array() = values + (1 - weights) * (values.sum() / std::max(weights.sum(), 1.0F));
    return x;
}

Matrix fillWithFeatureMeans(Matrix x, const Matrix& reference) {
    if (!hasMissingValues(x))
        return x;
    Eigen::ArrayXf sums = Eigen::ArrayXf::Zero(x.rows());
    Eigen::ArrayXf counts = sums;
    bool hasNegatives = false;
    for (Index j = 0; j < reference.cols(); ++j) {
        const auto [values, weights] = splitObserved(reference.col(j));
        sums += values;
        counts += weights;
        hasNegatives = hasNegatives || values.minCoeff() < 0;
    }
    const Eigen::ArrayXf means = (counts > 0).select(sums / counts, sums.sum() / std::max(counts.sum(), 1.0F));
    parallelForBlocks(x.cols(), 64, [&](Index first, Index count) {
        for (Index j = first; j < first + count; ++j) {
            const auto [values, weights] = splitObserved(x.col(j));
            const float expectedSum = (weights * means).sum();
            const float scale = hasNegatives || expectedSum <= 0 ? 1 : values.sum() / expectedSum;
            x.col(j) = values + (1 - weights) * scale * means;
        }
    });
    return x;
}

} // namespace facefactor
