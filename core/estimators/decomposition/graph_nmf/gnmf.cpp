// Objective: min |X - W H|^2 + lambda tr(H L H') with W, H >= 0 and L the Laplacian of a graph of the samples.
// Source: Cai, He, Han and Huang, IEEE TPAMI 33, 2011.
// Departures, except under the preset "paper": the bases keep unit norm throughout, so that scaling H down cannot
// cancel the penalty; edges are weighted by reciprocal rank; lambda and the initialization are derived from the graph.
#include "core/estimators/decomposition/common/graph_nmf.h"

namespace facefactor {
namespace {

FitResult fitGnmf(FitContext& context) {
    const Graph graph = buildSelectedGraph(context);
    auto [lambda, initial] = resolveGraphWeight(context, graph);
    if (auto paperFactors = initializeAsPublished(context))
        initial = normalizeBases(std::move(*paperFactors));
    FitResult result = fitGraphNmf(context, makeLaplacianPenalty(graph, lambda), std::move(initial));
    result.factors["lambda"] = Matrix::Constant(1, 1, lambda);
    addGraphPreview(result, context, graph);
    return result;
}

} // namespace

Method describeGnmf() {
    const ParameterSpecs specific{setting::lambda, setting::basisNorm};
    return {
        .id = "gnmf",
        .title = "Graph NMF",
        .formula = "min ‖X − WH‖² + λ tr(H L Hᵀ)   with W, H ≥ 0",
        .family = family::nmf,
        .summary = "NMF in which neighbouring images are drawn to similar codes.",
        .citation =
            "Cai, He, Han and Huang, Graph regularized nonnegative matrix factorization for data representation, 2011",
        .parameters = makeNmfParameters(setting::graphProjection) + specific + makeSelectableGraphParameters(),
        .traits = {.needsNonNegative = true, .isMonotone = true, .acceptsMissingValues = true},
        .paperPreset = Preset{{},
                              "knn",
                              {{"solver", "paper"},
                               {"basis-length", "free"},
                               {"init", "random"},
                               {"iterations", "100"},
                               {"lambda", "100"},
                               {"edge-weights", "binary"},
                               {"projection", "pseudo-inverse"}}},
        .fit = fitGnmf};
}

} // namespace facefactor
