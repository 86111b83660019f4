#pragma once

#include "core/estimators/decomposition/method.h"

namespace facefactor {

/// For each sample, sums over its held-out values.
struct HeldOutErrors {
    Eigen::ArrayXd squaredErrors{};
    Eigen::ArrayXd counts{};

    /// 0 if no value was held out.
    [[nodiscard]] double getMeanSquaredError() const { return squaredErrors.sum() / std::max(counts.sum(), 1.0); }
};

/// Hides a random tenth of the observed values, and measures how well the method predicts them. The context's seed
/// selects them, so they are the same for all parameters. A small matrix is cross-validated over several tenths.
///
/// A method that accepts missing values is fitted without them, and predicts W H. Any other is fitted to four fifths of
/// the samples, and an `Imputer` on its basis images predicts the hidden values of the remaining samples. The result is
/// empty if such a method rejects that few samples, or has no basis images.
std::optional<HeldOutErrors> measureHeldOutErrors(const Method& method, const FitContext& context);

} // namespace facefactor
