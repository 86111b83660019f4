#include "core/estimators/selection/held_out_error.h"

#include "core/base/try_invoke.h"
#include "core/estimators/decomposition/fit_method.h"
#include "core/estimators/decomposition/imputer.h"
#include "core/linalg/columns.h"
#include "core/linalg/product.h"

#include <algorithm>
#include <map>

namespace facefactor {
namespace {

struct HeldOutOptions {
    int valueFoldCount = 10;
    /// For methods that cannot take missing values.
    int sampleFoldCount = 5;
    /// The remaining folds are skipped once this many values have been held out.
    double targetValueCount = 20000;
};
constexpr HeldOutOptions heldOutOptions;

/// `random` assigns each value to a fold.
Matrix hideFold(Matrix x, int fold, Random random) {
    for (float& value : x.reshaped()) {
        if (random.uniformInt(heldOutOptions.valueFoldCount) == fold)
            value = missingValue;
    }
    return x;
}

/// Adds the errors of `predicted` wherever `hidden` lacks a value that `x` has. Column j is sample `samples[j]`.
void addErrors(HeldOutErrors& errors, const Matrix& x, const Matrix& hidden, const Matrix& predicted,
               const std::vector<int>& samples) {
    for (Index j = 0; j < hidden.cols(); ++j) {
        const auto truth = x.col(samples[j]).array();
        const Eigen::Array<bool, Eigen::Dynamic, 1> isHeldOut = hidden.col(j).array().isNaN() && !truth.isNaN();
        errors.squaredErrors(samples[j]) += isHeldOut.select((predicted.col(j).array() - truth).square(), 0).sum();
        errors.counts(samples[j]) += static_cast<double>(isHeldOut.count());
    }
}

void validateOnValues(HeldOutErrors& errors, const Method& method, const FitContext& context, int fold) {
    const Matrix hidden = hideFold(context.x, fold, context.random.makeStream("held-out values"));
    const FitResult fit = fitMethod(method, context.withData(hidden));
    addErrors(errors, context.x, hidden, multiply(fit.bases.images, fit.codes),
              makeEvenlySpacedIndices(hidden.cols(), hidden.cols()));
}

/// Returns false if the method cannot be validated.
bool validateOnSamples(HeldOutErrors& errors, const Method& method, const FitContext& context, int fold) {
    std::vector<int> training;
    std::vector<int> heldOut;
    for (int index = 0;
         const int sample : context.random.makeStream("held-out samples").drawPermutation(context.x.cols()))
        (index++ % heldOutOptions.sampleFoldCount == fold ? heldOut : training).push_back(sample);
    if (heldOut.empty() || training.size() < 2)
        return heldOut.empty();
    std::map<int, int> newLabels;
    std::vector<int> labels;
    for (const int sample : context.labels.empty() ? std::vector<int>() : training)
        labels.push_back(newLabels.emplace(context.labels[sample], newLabels.size()).first->second);
    const Matrix x = gatherColumns(context.x, training);
    const Vector weights = context.sampleWeights.size() > 0 ? Vector(context.sampleWeights(training)) : Vector();
    const FitContext foldContext{x,       context.imageSize,  labels,         static_cast<int>(newLabels.size()),
                                 weights, context.parameters, context.random, context.monitor};
    if (method.validate != nullptr && !tryInvoke([&] { method.validate(foldContext.getShape(), context.parameters); }))
        return false;
    const Matrix bases = fitMethod(method, foldContext).bases.images;
    if (bases.size() == 0)
        return false;
    const Matrix hidden =
        hideFold(gatherColumns(context.x, heldOut), fold, context.random.makeStream("held-out values"));
    addErrors(errors, context.x, hidden, Imputer(bases, x).fill(hidden), heldOut);
    return true;
}

} // namespace

std::optional<HeldOutErrors> measureHeldOutErrors(const Method& method, const FitContext& context) {
    const bool hidesValues = acceptsMissingValues(method, context.parameters);
    const int foldCount = hidesValues ? heldOutOptions.valueFoldCount : heldOutOptions.sampleFoldCount;
    HeldOutErrors errors{Eigen::ArrayXd::Zero(context.x.cols()), Eigen::ArrayXd::Zero(context.x.cols())};
    // Only a fifth of the samples contribute to a sample fold.
    const double targetCount = heldOutOptions.targetValueCount / (hidesValues ? 1 : heldOutOptions.sampleFoldCount);
    for (int fold = 0; fold < foldCount && errors.counts.sum() < targetCount; ++fold) {
        if (hidesValues)
            validateOnValues(errors, method, context, fold);
        else if (!validateOnSamples(errors, method, context, fold))
            return std::nullopt;
    }
    return errors;
}

} // namespace facefactor
