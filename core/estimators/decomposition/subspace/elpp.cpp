// Objective (exponential LPP): the directions a that minimize a' exp(X L X') a / a' exp(X D X') a.
// Source: Wang, Chen, Peng and Zhou, Neurocomputing 74, 2011, for the objective.
// Departures: each matrix is scaled to unit Frobenius norm, and the problem is solved in the span of the centered
// samples, outside which both exponentials are the identity.
#include "core/estimators/decomposition/common/subspace.h"
#include "core/linalg/product.h"
#include "core/linalg/symmetric_eigen.h"

namespace facefactor {
namespace {

FitResult fitElpp(FitContext& context) {
    const LppScatter scatter = computeLppScatter(context);
    const auto computeExponential = [](const Matrix& m) {
        return applyMatrixFunction((m + transposeCopy(m)) / (2 * m.norm() + 1e-30F),
                                   [](float value) { return std::exp(value); });
    };
    return makeLppResult(
        context, scatter,
        normalizeColumns(solveGeneralizedEigenproblem(computeExponential(scatter.degree),
                                                      computeExponential(scatter.laplacian), 0, resolveRank(context))));
}

} // namespace

Method describeElpp() {
    return {.id = "elpp",
            .title = "Exponential LPP",
            .formula = "min aᵀ exp(XLXᵀ) a / aᵀ exp(XDXᵀ) a",
            .family = family::subspace,
            .summary = "LPP with matrix exponentials, which are never singular.",
            .citation = "Wang, Chen, Peng and Zhou, Exponential locality preserving projections for small sample size "
                        "problem, 2011",
            .parameters = makeLppParameters(),
            .paperPreset = Preset{{}, "knn", {{"graph", "anyone"}}},
            .validate = validateSubspaceRank,
            .fit = fitElpp};
}

} // namespace facefactor
