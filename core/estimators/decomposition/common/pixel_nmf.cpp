#include "core/estimators/decomposition/common/pixel_nmf.h"

#include "core/linalg/product.h"

namespace facefactor {
namespace {

/// The loss then sums over fewer values, so the penalties are scaled to keep their relative weight.
void applyMask(NmfOptions& options, const MissingMask& missing) {
    const float scale = 1 - static_cast<float>(missing.count()) / static_cast<float>(missing.size());
    options.missing = &missing;
    options.l1Penalty = {scale * options.l1Penalty.basisWeight, scale * options.l1Penalty.codeWeight};
    if (std::optional<CodePenalty>& penalty = options.penalty)
        penalty = CodePenalty{[scale, apply = penalty->applySplit](const Matrix& v) { return apply(scale * v); },
                              [scale, apply = penalty->apply](const Matrix& v) { return apply(scale * v); },
                              scale * penalty->maxEigenvalue};
}

} // namespace

ParameterSpecs makeNmfParameters(const ParameterSpec& projection) {
    return ParameterSpecs{setting::rank, setting::solver, setting::init} + makeStoppingParameters() +
           ParameterSpecs{projection};
}

UpdateRule resolveUpdateRule(const Parameters& parameters) {
    return usesFastSolver(parameters) ? UpdateRule::Hals : UpdateRule::Multiplicative;
}

Factorization factorize(const std::string& name, const Matrix& x, Factors initial, NmfOptions options,
                        const FitContext& context) {
    if (context.missing != nullptr)
        applyMask(options, *context.missing);
    const auto solver = makeNmfSolver(x, std::move(initial), std::move(options));
    SolverStage stage = runStage(name, *solver, context);
    return {solver->getFactors(), std::move(stage)};
}

FitResult makeNmfResult(const FitContext& context, Factorization factorization) {
    auto [w, v] = normalizeBases(std::move(factorization.factors));
    FitResult result{.transformer = makePixelTransformer(context, w, v),
                     .bases = {w, false, "The columns of W: each face is a sum of these, with weights of 0 or more."},
                     .codes = transposeCopy(v),
                     .reconstructionError = factorization.stage.relativeError};
    result.stages.push_back(std::move(factorization.stage));
    result.factors["W"] = std::move(w);
    result.factors["H"] = result.codes;
    return result;
}

double computeRelativeError(const FitContext& context, const FitResult& result) {
    if (context.missing != nullptr) {
        const Matrix residual = context.x - multiply(result.bases.images, result.codes);
        return std::sqrt(computeSquaredNorm(context.missing->select(0.0F, residual)) /
                         (computeSquaredNorm(context.missing->select(0.0F, context.x)) + 1e-30));
    }
    return std::sqrt(computeSquaredResidual(context.x, result.bases.images, result.codes) /
                     (computeSquaredNorm(context.x) + 1e-30));
}

FitResult fitPixelNmf(FitContext& context, std::optional<CodePenalty> penalty) {
    return makeNmfResult(context,
                         factorize("X ~ W H", context.x, initializeFactors(context.x, resolveRank(context), context),
                                   {resolveUpdateRule(context.parameters), std::move(penalty)}, context));
}

} // namespace facefactor
