// Objective: min |X.^p - W.^p H|^2 with W, H >= 0: NMF in the feature space of the kernel sum of x_i^p y_i^p.
// Source: Chen, Liu, Pan and Chen, Face recognition using nonnegative matrix factorization with fractional power inner
// product kernel, Neurocomputing 348, 2019.
// Departure: this equals NMF of X.^p, so it uses the NMF solvers.
#include "core/estimators/decomposition/common/pixel_nmf.h"
#include "core/linalg/product.h"

namespace facefactor {
namespace {

FitResult fitFpknmf(FitContext& context) {
    const auto power = static_cast<float>(context.parameters[setting::power]);
    const Matrix mapped = raiseToPower(context.x, power);
    const auto computePreImages = [&](const Factors& factors) {
        return raiseToPower(
            factors.w * factors.w.colwise().maxCoeff().cwiseMax(1e-20F).cwiseInverse().eval().asDiagonal(), 1 / power);
    };
    const Factorization factorization =
        factorize("X.^p ~ W.^p H", mapped, initializeFactors(mapped, resolveRank(context), context),
                  {.rule = resolveUpdateRule(context.parameters), .computeBasisImages = computePreImages}, context);
    const Matrix w = computePreImages(factorization.factors);
    const Matrix mappedBases = raiseToPower(w, power);
    const Vector inverseNorms = mappedBases.colwise().norm().cwiseMax(1e-10F).cwiseInverse();
    FitResult result{
        .transformer = makeBasisTransformer(context.parameters, computeGram(normalizeColumns(mappedBases)),
                                            inverseNorms.asDiagonal()),
        .bases = {w, false, "The columns of W. They add up to a face after each pixel is raised to the power p."},
        .codes =
            transposeCopy(factorization.factors.v * factorization.factors.w.colwise().maxCoeff().eval().asDiagonal()),
        .stages = {factorization.stage},
        .reconstructionError = factorization.stage.relativeError};
    result.transformer.kernel = {{"fractional", 1, {{"power", power}}}};
    result.transformer.supportVectors = w;
    result.factors = {{"W", w}, {"H", result.codes}};
    return result;
}

} // namespace

Method describeFpknmf() {
    return {
        .id = "fpknmf",
        .title = "Fractional-power NMF",
        .formula = "min ‖Xᵖ − WᵖH‖²   with W, H ≥ 0",
        .family = family::kernel,
        .summary = "NMF with a fractional-power kernel, which damps differences in brightness.",
        .citation = "Chen, Liu, Pan and Chen, Face recognition using nonnegative matrix factorization with "
                    "fractional power inner product kernel, 2019",
        .parameters = makeNmfParameters() + findKernelType("fractional").parameters,
        .traits = {.needsNonNegative = true, .isMonotone = true},
        .paperPreset =
            Preset{{"dwt:db2:2"}, "mean", {{"solver", "paper"}, {"init", "random"}, {"projection", "pseudo-inverse"}}},
        .fit = fitFpknmf};
}

} // namespace facefactor
