#pragma once

#include "core/estimators/decomposition/common/initialization.h"
#include "core/estimators/decomposition/common/parameters.h"
#include "core/estimators/decomposition/common/projection.h"

namespace facefactor {

/// The parameters `rank`, `solver` and `init`, the stopping criteria, and `projection`.
ParameterSpecs makeNmfParameters(const ParameterSpec& projection = setting::projection);

/// HALS for the fast solver, and multiplicative updates otherwise.
UpdateRule resolveUpdateRule(const Parameters& parameters);

struct Factorization {
    Factors factors;
    SolverStage stage;
};

/// Factorizes `x` (features x samples) from `initial`, as the stage `name`.
Factorization factorize(const std::string& name, const Matrix& x, Factors initial, NmfOptions options,
                        const FitContext& context);

/// The result for bases in pixel space, with the factors "W", scaled to unit-norm columns, and "H".
FitResult makeNmfResult(const FitContext& context, Factorization factorization);

/// |X - W H| / |X|, for a method whose loss is not that error.
double computeRelativeError(const FitContext& context, const FitResult& result);

/// Factorizes the training matrix with the solver and the initialization that the parameters select.
FitResult fitPixelNmf(FitContext& context, std::optional<CodePenalty> penalty = {});

} // namespace facefactor
