#include "core/biometrics/occlusion/graph_cut.h"

#include <opencv2/core.hpp>
#include <opencv2/imgproc/detail/gcgraph.hpp>

namespace facefactor {

Image solveMinCut(const Image& costs, float boundaryCost) {
    const auto pixels = static_cast<int>(costs.size());
    const auto height = static_cast<int>(costs.rows());
    if (pixels == 1)
        return (costs.array() < 0).cast<float>();
    cv::detail::GCGraph<float> graph(pixels, 4 * pixels);
    for (int pixel = 0; pixel < pixels; ++pixel) {
        graph.addVtx();
        graph.addTermWeights(pixel, std::max(costs(pixel), 0.0F), std::max(-costs(pixel), 0.0F));
        if (pixel % height > 0)
            graph.addEdges(pixel, pixel - 1, boundaryCost, boundaryCost);
        if (pixel >= height)
            graph.addEdges(pixel, pixel - height, boundaryCost, boundaryCost);
    }
    graph.maxFlow();
    Image region(costs.rows(), costs.cols());
    for (int pixel = 0; pixel < pixels; ++pixel)
        region(pixel) = graph.inSourceSegment(pixel) ? 0 : 1;
    return region;
}

float computeBoundaryLength(const Image& region) {
    const Index verticalPairRows = region.rows() - 1;
    const Index horizontalPairColumns = region.cols() - 1;
    return (region.topRows(verticalPairRows) - region.bottomRows(verticalPairRows)).cwiseAbs().sum() +
           (region.leftCols(horizontalPairColumns) - region.rightCols(horizontalPairColumns)).cwiseAbs().sum();
}

} // namespace facefactor
