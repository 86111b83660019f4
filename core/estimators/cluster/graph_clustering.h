#pragma once

#include "core/base/random.h"
#include "core/estimators/graph/graph.h"

#include <functional>
#include <optional>

namespace facefactor {

/// A cluster label for each column of `features`, from their cosine k-nearest-neighbor graph: by spectral clustering
/// into `clusterCount` clusters, or without one by Infomap.
std::vector<int> clusterKnnGraph(const Matrix& features, std::optional<int> clusterCount, const Random& random);

struct GraphClustering {
    /// A cluster label for each sample.
    std::vector<int> labels;
    GraphType graphType = GraphType::NearestNeighbors;
};

/// Like `clusterKnnGraph`, but takes the clusters of the self-representation graph instead if their modularity is
/// clearly higher. `computeRegressionFeatures` returns the features x samples for that graph; it is not called if the
/// nearest-neighbor graph's modularity is already near its upper bound.
GraphClustering clusterBestGraph(const Matrix& features, const std::function<Matrix()>& computeRegressionFeatures,
                                 std::optional<int> clusterCount, const Random& random,
                                 const ProgressCallback& onProgress = {});

/// Newman and Girvan's modularity of `labels` (one per node, from 0): the fraction of the edge weight within clusters,
/// minus its expectation for random edges with the same degrees. It is at most 1 - 1 / clusters.
double computeModularity(const Graph& graph, const std::vector<int>& labels);

} // namespace facefactor
