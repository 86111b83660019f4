#pragma once

#include "core/base/matrix.h"

#include <cmath>
#include <limits>
#include <utility>

namespace facefactor {

/// Marks a missing value in an image or a data matrix.
inline constexpr float missingValue = std::numeric_limits<float>::quiet_NaN();

/// True where a value is missing.
using MissingMask = Eigen::Array<bool, Eigen::Dynamic, Eigen::Dynamic>;

/// `x` must hold no infinity. Eigen's hasNaN() is not vectorized.
inline bool hasMissingValues(const Matrix& x) {
    return std::isnan((x.array() * 0).sum());
}

/// The values with 0 for each missing one, and weights that are 1 for an observed value and 0 otherwise.
std::pair<Eigen::ArrayXf, Eigen::ArrayXf> splitObserved(const Eigen::Ref<const Vector>& values);

/// Replaces each missing value by the mean of the others, or by 0 if there are none.
Matrix fillWithMean(Matrix x);

/// Replaces each missing value of `x` (features x samples) by its feature's mean over the observed values of
/// `reference`. If none of those is negative, that mean is scaled by the sample's relative brightness.
Matrix fillWithFeatureMeans(Matrix x, const Matrix& reference);
inline Matrix fillWithFeatureMeans(const Matrix& x) {
    return fillWithFeatureMeans(x, x);
}

} // namespace facefactor
