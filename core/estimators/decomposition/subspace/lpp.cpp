// Objective (locality-preserving projections): the directions a that minimize a' X L X' a / a' X D X' a.
// Source: He and Niyogi, NIPS 16, 2003.
// Departures: it is solved in the span of the centered samples, and X L X' is shrunk towards the identity.
#include "core/estimators/decomposition/common/subspace.h"
#include "core/linalg/least_squares.h"

namespace facefactor {

Method describeLpp() {
    return {.id = "lpp",
            .title = "LPP",
            .formula = "min aᵀXLXᵀa / aᵀXDXᵀa",
            .family = family::subspace,
            .summary = "A linear projection that keeps neighbouring images close.",
            .citation = "He and Niyogi, Locality preserving projections, 2003",
            .parameters = makeLppParameters() + ParameterSpecs{setting::shrinkage},
            .paperPreset = Preset{{}, "knn", {{"graph", "anyone"}}},
            .validate = validateSubspaceRank,
            .fit = [](FitContext& context) {
                const LppScatter scatter = computeLppScatter(context);
                const float ridge = static_cast<float>(context.parameters[setting::shrinkage]) *
                                        computeMeanDiagonal(scatter.laplacian) +
                                    1e-5F * computeMeanDiagonal(scatter.degree) + 1e-12F;
                return makeLppResult(
                    context, scatter,
                    solveGeneralizedEigenproblem(scatter.degree, scatter.laplacian, ridge, resolveRank(context)));
            }};
}

} // namespace facefactor
