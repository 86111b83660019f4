// The neighbor count is the number of other samples in a typical cluster: a lower one splits clusters, and a higher one
// merges them.
#include "core/estimators/cluster/graph_clustering.h"

#include "core/estimators/cluster/infomap.h"
#include "core/estimators/cluster/kmeans.h"
#include "core/estimators/graph/laplacian_eigen.h"
#include "core/estimators/graph/self_representation.h"
#include "core/linalg/columns.h"
#include "core/linalg/product.h"

#include <algorithm>
#include <cmath>

namespace facefactor {
namespace {

struct GraphClusteringOptions {
    /// The lower limit of the neighbor count.
    int minNeighbors = 2;
    /// The upper limit if the cluster count is given: the graph then only has to keep each cluster connected.
    int maxSpectralNeighbors = 7;
    /// The upper limit otherwise.
    int maxInfomapNeighbors = 30;
    /// The number of k-means initializations in spectral clustering.
    int initCount = 10;
    /// The gain in modularity from which the self-representation graph replaces the nearest-neighbor graph.
    double minModularityGain = 0.05;
};
constexpr GraphClusteringOptions graphClusteringOptions;

/// The number of other samples in a sample's cluster, averaged over the samples.
int countClusterPeers(const std::vector<int>& labels) {
    Vector sizes = Vector::Zero(std::ranges::max(labels) + 1);
    for (const int label : labels)
        sizes(label) += 1;
    return static_cast<int>(std::lround(sizes.squaredNorm() / sizes.sum())) - 1;
}

/// Spectral clustering into `clusterCount` clusters, or Infomap. `buildGraph(k)` returns the graph with k edges for
/// each of `sampleCount` samples, for any k up to `maxNeighbors`.
std::vector<int> partitionGraph(const std::function<Graph(int)>& buildGraph, int sampleCount, int maxNeighbors,
                                std::optional<int> clusterCount, const Random& random) {
    if (clusterCount) {
        const int peerCount = sampleCount / *clusterCount - 1;
        const Graph graph = buildGraph(std::clamp(peerCount, graphClusteringOptions.minNeighbors, maxNeighbors));
        return clusterSpectralEmbedding(computeLaplacianEigenpairs(graph, *clusterCount, true).eigenvectors,
                                        *clusterCount, random, graphClusteringOptions.initCount);
    }
    for (int neighborCount = graphClusteringOptions.minNeighbors;;) {
        std::vector<int> labels = detectCommunities(buildGraph(neighborCount), random);
        const int targetCount = std::min(countClusterPeers(labels), maxNeighbors);
        if (targetCount <= neighborCount)
            return labels;
        neighborCount = targetCount;
    }
}

struct NeighborPartition {
    NeighborLists neighbors;
    std::vector<int> labels;
};

NeighborPartition partitionKnnGraph(const Matrix& features, std::optional<int> clusterCount, const Random& random,
                                    const ProgressCallback& onProgress) {
    const int maxNeighbors =
        clusterCount ? graphClusteringOptions.maxSpectralNeighbors : graphClusteringOptions.maxInfomapNeighbors;
    NeighborLists nearest = findNearestNeighbors(normalizeColumns(centerColumns(features, computeMeanColumn(features))),
                                                 maxNeighbors, onProgress);
    std::vector<int> labels =
        partitionGraph([&](int count) { return buildGraphFromNeighbors(nearest, count, EdgeWeights::Rank); },
                       static_cast<int>(features.cols()), maxNeighbors, clusterCount, random);
    return {std::move(nearest), std::move(labels)};
}

NeighborPartition partitionSelfRepresentationGraph(Matrix features, std::optional<int> clusterCount,
                                                   const Random& random, const ProgressCallback& onProgress) {
    const int maxNeighbors =
        clusterCount ? SelfRepresentationOptions().edgeCount : graphClusteringOptions.maxInfomapNeighbors;
    CoefficientLists coefficients = findLargestCoefficients(std::move(features), {maxNeighbors}, onProgress);
    std::vector<int> labels = partitionGraph([&](int count) { return buildGraphFromCoefficients(coefficients, count); },
                                             static_cast<int>(coefficients.size()), maxNeighbors, clusterCount, random);
    return {std::move(coefficients), std::move(labels)};
}

} // namespace

std::vector<int> clusterKnnGraph(const Matrix& features, std::optional<int> clusterCount, const Random& random) {
    return partitionKnnGraph(features, clusterCount, random, {}).labels;
}

GraphClustering clusterBestGraph(const Matrix& features, const std::function<Matrix()>& computeRegressionFeatures,
                                 std::optional<int> clusterCount, const Random& random,
                                 const ProgressCallback& onProgress) {
    const auto makeHalfProgress = [&](double start) {
        return [&onProgress, start](double fraction) {
            if (onProgress)
                onProgress(start + fraction / 2);
        };
    };
    NeighborPartition nearest = partitionKnnGraph(features, clusterCount, random, makeHalfProgress(0));
    // Modularity depends on the number and the weights of the edges, so both are the same for the two graphs.
    const int neighborCount = std::clamp(countClusterPeers(nearest.labels), graphClusteringOptions.minNeighbors,
                                         graphClusteringOptions.maxSpectralNeighbors);
    const auto scorePartition = [neighborCount](const NeighborPartition& partition) {
        return computeModularity(buildGraphFromNeighbors(partition.neighbors, neighborCount, EdgeWeights::Rank),
                                 partition.labels);
    };
    const double requiredModularity = scorePartition(nearest) + graphClusteringOptions.minModularityGain;
    if (requiredModularity < 1 - 1.0 / (std::ranges::max(nearest.labels) + 1)) {
        NeighborPartition regressed =
            partitionSelfRepresentationGraph(computeRegressionFeatures(), clusterCount, random, makeHalfProgress(0.5));
        if (scorePartition(regressed) > requiredModularity)
            return {std::move(regressed.labels), GraphType::SelfRepresentation};
    }
    return {std::move(nearest.labels)};
}

double computeModularity(const Graph& graph, const std::vector<int>& labels) {
    Eigen::VectorXd volumes = Eigen::VectorXd::Zero(std::ranges::max(labels) + 1);
    double internalWeight = 0;
    for (Index i = 0; i < graph.size(); ++i) {
        for (int edge = graph.rowOffsets[i]; edge < graph.rowOffsets[i + 1]; ++edge) {
            const auto weight = static_cast<double>(graph.weights[edge]);
            volumes(labels[i]) += weight;
            internalWeight += labels[graph.neighbors[edge]] == labels[i] ? weight : 0;
        }
    }
    const double totalWeight = std::max(volumes.sum(), 1e-30);
    return internalWeight / totalWeight - (volumes / totalWeight).squaredNorm();
}

} // namespace facefactor
