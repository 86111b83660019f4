// Objective: min |X - W H|^2 + lambda tr(H exp(L) H') with W, H >= 0 and L the Laplacian of a graph of the samples.
// Source: Wan, Cai and Yang, Mathematics 11(7), 2023, eq. 9 to 13.
// Departures: exp(L) has negative entries, so eq. 12 as published makes H negative; it is split into its positive and
// negative parts. Except under the preset "paper", L is scaled so that exp(L) rises near the eigenvalue whose index is
// the rank and is clamped above it, the bases keep unit norm throughout, and the graph has five neighbors, weighted by
// reciprocal rank.
#include "core/base/error.h"
#include "core/estimators/decomposition/common/graph_nmf.h"
#include "core/estimators/graph/laplacian_eigen.h"

#include <cmath>
#include <format>

namespace facefactor {

namespace setting {
enum class Laplacian { Scaled, Normalized, Raw };
constexpr Parameter<Laplacian> laplacian{
    "laplacian",
    "Laplacian",
    "scaled",
    "scaled, normalised, raw",
    "Scaled is t (D - S), with t from the graph and the rank. The exponential of the normalised one is nearly a plain "
    "ridge. The paper's raw D - S has a huge exponential, and needs a tiny lambda.",
    true};
} // namespace setting

namespace {

struct RegnmfOptions {
    /// The "auto" lambda for the scaled and the normalized Laplacian.
    float defaultLambda = 0.01F;
};
constexpr RegnmfOptions regnmfOptions;

CodePenalty makeSelectedExponentialPenalty(const FitContext& context, const Graph& graph) {
    const Auto<float> lambda = context.parameters[setting::lambda];
    const setting::Laplacian laplacianType = context.parameters[setting::laplacian];
    if (laplacianType == setting::Laplacian::Raw)
        return makeRawExponentialPenalty(graph, lambda);
    if (laplacianType == setting::Laplacian::Normalized)
        return makeNormalizedExponentialPenalty(graph, lambda.value_or(regnmfOptions.defaultLambda));
    // With 2.5 eigenpairs per basis, the penalty exceeds the loss slightly above the eigenvalue whose index is the
    // rank.
    return makeScaledExponentialPenalty(graph, lambda.value_or(regnmfOptions.defaultLambda),
                                        resolveRank(context) * 5 / 2);
}

FitResult fitRegnmf(FitContext& context) {
    const Graph graph = buildSelectedGraph(context);
    std::optional<Factors> initial = initializeAsPublished(context);
    // An initialization from the pixels groups the images by the illumination that this graph is meant to ignore.
    const bool startsFromGraph = !initial && context.parameters[setting::graphType] == GraphType::SelfRepresentation;
    if (startsFromGraph)
        initial = initializeFromEigenvectors(context,
                                             computeLaplacianEigenpairs(graph, resolveRank(context) + 1).eigenvectors);
    const bool hasSpectralInit = startsFromGraph && initial;
    FitResult result = fitGraphNmf(context, makeSelectedExponentialPenalty(context, graph), std::move(initial));
    if (hasSpectralInit)
        result.resolvedSettings["init"] = "spectral";
    // The raw Laplacian's lambda can be below the range of a float.
    result.resolvedSettings["lambda"] = context.parameters[setting::laplacian] == setting::Laplacian::Raw
                                            ? toText(std::exp(static_cast<double>(computeRawLogLambda(graph))))
                                            : toText(regnmfOptions.defaultLambda);
    addGraphPreview(result, context, graph);
    return result;
}

void validateRegnmf(const TrainingShape& shape, const Parameters& parameters) {
    if (parameters[setting::laplacian] == setting::Laplacian::Raw && shape.sampleCount > maxDenseExponentialSize)
        throw Error(std::format("'laplacian' is raw, which allows at most {} training images, but there are {}. Use "
                                "the scaled Laplacian.",
                                maxDenseExponentialSize, shape.sampleCount),
                    "laplacian");
}

} // namespace

Method describeRegnmf() {
    const ParameterSpecs specific{
        setting::lambda.withDefault(autoValue, "Lambda: the weight of exp(L). Auto is 0.01, or for the raw "
                                               "Laplacian what brings its largest eigenvalue to about 30."),
        setting::laplacian, setting::basisNorm};
    return {.id = "regnmf",
            .title = "REGNMF",
            .formula = "min ‖X − WH‖² + λ tr(H exp(L) Hᵀ)   with W, H ≥ 0",
            .family = family::headline,
            .summary =
                "Robust exponential graph NMF: exp(L) lets only codes through that vary smoothly over the graph.",
            .citation = "Wan, Cai and Yang, Robust exponential graph regularization non-negative matrix factorization "
                        "technology for "
                        "feature extraction, 2023",
            .parameters = makeNmfParameters(setting::graphProjection) + specific + makeSelectableGraphParameters(),
            .traits = {.needsNonNegative = true, .isMonotone = true, .acceptsMissingValues = true},
            .paperPreset = Preset{{},
                                  "knn",
                                  {{"solver", "paper"},
                                   {"basis-length", "free"},
                                   {"init", "random"},
                                   {"iterations", "200"},
                                   {"laplacian", "raw"},
                                   {"neighbours", "10"},
                                   {"edge-weights", "heat"},
                                   {"projection", "pseudo-inverse"}}},
            .validate = validateRegnmf,
            .fit = fitRegnmf};
}

} // namespace facefactor
