// Objective: min |X - W H|^2 + l1 tr(H Lc H') - l2 tr(H Lp H') with W, H >= 0.
// Source: An improve face representation and recognition method based on graph regularized non-negative matrix
// factorization, Multimedia Tools and Applications, eq. 19 and 27.
// Departures: the graphs are this project's choice: Lc connects nearest neighbors of the same class, Lp those of
// different classes. The published objective is unbounded below, so the bases keep unit norm and l2 is a fraction of
// the largest value that keeps it bounded. The features are the whitened codes that a ridge regression predicts.
#include "core/estimators/decomposition/common/graph_nmf.h"
#include "core/linalg/columns.h"
#include "core/linalg/least_squares.h"
#include "core/linalg/product.h"

namespace facefactor {

namespace setting {
constexpr Parameter<float> repulsion{
    "lambda2",
    "Repulsion",
    "0.03",
    {0, 0.95},
    "How strongly similar images of different people are pushed apart, as a share of the weight "
    "beyond which the objective has no minimum."};
constexpr Parameter<int> betweenClassNeighborCount{
    "rivals", "Rivals", "5", {1, 200}, "Each image repels this many images of other people."};
constexpr Parameter<Auto<double>> attraction{
    "lambda",
    "Graph weight",
    autoValue,
    {0, 1e6},
    "Lambda: how strongly neighbours in the graph are drawn to the same code, for "
    "bases of unit length. Auto is 0.06 for each image of a person, up to 3."};
constexpr Parameter<bool> whitening{
    "sphering",
    "Sphering",
    "true",
    {},
    "With the regression, evens out the spread of the codes. Repulsion stretches a few of their directions so far that "
    "they would drown the others.",
    true};
} // namespace setting

namespace {

struct DgnmfOptions {
    /// Added to the codes' scatter before whitening, as a multiple of its mean eigenvalue.
    float whiteningShrinkage = 0.3F;
    /// The "auto" lambda for each sample per class: the same number of neighbors must connect a larger class.
    double lambdaPerSample = 0.06;
    /// The upper limit of the "auto" lambda.
    double maxLambda = 3;
};
constexpr DgnmfOptions dgnmfOptions;

/// Appends a whitening by the regularized scatter of `codes` (rank x samples) to `transformer`.
void appendWhitening(Transformer& transformer, const Matrix& codes) {
    const Matrix scatter = computeGram(transposeCopy(centerColumns(codes, computeMeanColumn(codes))));
    const Matrix whiteningMatrix =
        computeWhiteningMatrix(scatter, dgnmfOptions.whiteningShrinkage * computeMeanDiagonal(scatter));
    transformer.weights = multiply(transposeView(whiteningMatrix), transformer.weights);
    transformer.offset = multiply(transposeView(whiteningMatrix), transformer.offset);
}

FitResult fitDgnmf(FitContext& context) {
    const Parameters& parameters = context.parameters;
    const Graph within = buildTrainingGraph(context, NeighborRule::SameClass);
    const Graph between = buildKnnGraph(context.x, context.labels,
                                        {parameters[setting::betweenClassNeighborCount], NeighborRule::DifferentClass,
                                         parameters[setting::edgeWeights]});
    const double samplesPerClass = static_cast<double>(context.x.cols()) / context.classCount;
    const auto lambda = static_cast<float>(parameters[setting::attraction].value_or(
        std::min(dgnmfOptions.lambdaPerSample * samplesPerClass, dgnmfOptions.maxLambda)));
    FitResult result =
        fitPixelNmf(context, makeDiscriminantPenalty(within, lambda, between, parameters[setting::repulsion]));
    if (parameters[setting::whitening] && parameters[setting::graphProjection] == setting::Projection::Regression)
        appendWhitening(result.transformer, result.codes);
    result.resolvedSettings["lambda"] = toText(lambda);
    addGraphPreview(result, context, within, "Neighbours of the same person");
    addGraphPreview(result, context, between, "Neighbours among other people");
    return result;
}

} // namespace

Method describeDgnmf() {
    const ParameterSpecs specific{setting::attraction, setting::repulsion, setting::betweenClassNeighborCount,
                                  setting::whitening};
    return {.id = "dgnmf",
            .title = "DGNMF",
            .formula = "min ‖X − WH‖² + λ₁ tr(H L₁ Hᵀ) − λ₂ tr(H L₂ Hᵀ)   with W, H ≥ 0",
            .family = family::headline,
            .summary = "Discriminant graph NMF: draws a person's images together and pushes their rivals apart.",
            .citation = "An improve face representation and recognition method based on graph regularized "
                        "non-negative matrix factorization",
            .parameters = makeNmfParameters(setting::graphProjection) + specific + makeGraphParameters("4", "binary"),
            .traits = {.needsNonNegative = true, .needsLabels = true, .isMonotone = true, .acceptsMissingValues = true},
            .paperPreset =
                Preset{{}, "knn", {{"solver", "paper"}, {"init", "random"}, {"projection", "pseudo-inverse"}}},
            .fit = fitDgnmf};
}

} // namespace facefactor
