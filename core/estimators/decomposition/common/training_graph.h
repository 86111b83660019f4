#pragma once

#include "core/estimators/decomposition/method.h"
#include "core/estimators/decomposition/solvers/graph_penalties.h"

namespace facefactor {

namespace setting {
inline constexpr Parameter<EdgeWeights> edgeWeights{
    "edge-weights",
    "Edge weights",
    "binary",
    "binary, heat, rank",
    "Binary edges all weigh 1, and heat edges less the longer they are. By rank, the nearest neighbour weighs 1, the "
    "second 1/2, and so on.",
    true};
inline constexpr Parameter<GraphType> graphType{
    "graph", "Graph", "knn", "knn, self-representation",
    "Knn joins each image to its nearest neighbours. Self-representation joins it to the images that best rebuild it "
    "by ridge regression, which under harsh light are those of the same person."};
} // namespace setting

/// The parameters `neighbours` and `edge-weights`, with these defaults.
ParameterSpecs makeGraphParameters(std::string_view defaultNeighborCount, std::string_view defaultEdgeWeights);

/// The nearest-neighbor graph of the training samples, as those parameters specify.
Graph buildTrainingGraph(const FitContext& context, NeighborRule rule = NeighborRule::AnyClass);

/// The parameter `graph`, and the parameters of the graphs that it selects.
ParameterSpecs makeSelectableGraphParameters();

/// The graph of the training samples, as those parameters specify. It uses no labels.
Graph buildSelectedGraph(const FitContext& context);

void addGraphPreview(FitResult& result, const FitContext& context, const Graph& graph,
                     const std::string& title = "Neighbour graph");

} // namespace facefactor
