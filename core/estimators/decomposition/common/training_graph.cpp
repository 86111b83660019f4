#include "core/estimators/decomposition/common/training_graph.h"

#include "core/estimators/decomposition/common/parameters.h"
#include "core/estimators/graph/self_representation.h"

#include <utility>

namespace facefactor {

namespace setting {
constexpr Parameter<int> neighborCount{
    "neighbours", "Neighbours", "5", {1, 200}, "Each image is joined to this many nearest images."};
constexpr Parameter<float> graphRidge{
    "graph.ridge", "Graph ridge", "1", {1e-3, 1e3}, "The L2 penalty of the regression, for features of unit length.",
    true};
enum class GraphFeatures { Gradients, Input };
constexpr Parameter<GraphFeatures> graphFeatures{
    "graph.features",
    "Graph features",
    "gradients",
    "gradients, input",
    "Gradients of the logarithm, over their local mean length, cancel smooth lighting. Input regresses the "
    "preprocessed "
    "values, and suits descriptors and embeddings. Feature vectors always use input.",
    true};
} // namespace setting

ParameterSpecs makeGraphParameters(std::string_view defaultNeighborCount, std::string_view defaultEdgeWeights) {
    return {setting::neighborCount.withDefault(defaultNeighborCount),
            setting::edgeWeights.withDefault(defaultEdgeWeights)};
}

Graph buildTrainingGraph(const FitContext& context, NeighborRule rule) {
    return buildKnnGraph(context.x, context.labels,
                         {context.parameters[setting::neighborCount], rule, context.parameters[setting::edgeWeights]});
}

ParameterSpecs makeSelectableGraphParameters() {
    ParameterSpecs regression{setting::graphRidge, setting::graphFeatures};
    for (ParameterSpec& spec : regression) {
        spec.visibleIfKey = setting::graphType.key;
        spec.visibleIfValue = "self-representation";
    }
    return ParameterSpecs{setting::graphType} + makeGraphParameters("5", "rank") + regression;
}

Graph buildSelectedGraph(const FitContext& context) {
    const Parameters& parameters = context.parameters;
    if (parameters[setting::graphType] == GraphType::NearestNeighbors)
        return buildTrainingGraph(context);
    const ImageSize size = context.imageSize;
    const bool usesGradients = parameters[setting::graphFeatures] == setting::GraphFeatures::Gradients &&
                               supportsGradientFeatures(size) && size.getPixelCount() == context.x.rows();
    const auto getImage = [&](Index j) -> Image { return context.x.col(j).reshaped(size.height, size.width); };
    const int neighborCount = parameters[setting::neighborCount];
    CoefficientLists coefficients = findLargestCoefficients(
        usesGradients ? computeLogGradientFeatures(context.x.cols(), size, getImage) : context.x,
        {neighborCount, parameters[setting::graphRidge]});
    return buildGraphFromNeighbors(convertToDistances(std::move(coefficients)), neighborCount,
                                   parameters[setting::edgeWeights]);
}

void addGraphPreview(FitResult& result, const FitContext& context, const Graph& graph, const std::string& title) {
    addPreview(result, context, title,
               [&](const std::vector<int>& samples) { return graph.extractSubmatrix(samples); });
}

} // namespace facefactor
