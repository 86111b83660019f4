#pragma once

#include "core/experiment/clustering/clustering_strategy.h"

namespace facefactor {

/// Clusters embeddings by average linkage, or else images by the more modular of two graphs. It fits no method, and can
/// estimate the number of clusters.
class AutoClustering final : public ClusteringStrategy {
public:
    [[nodiscard]] bool estimatesClusterCount() const override { return true; }
    [[nodiscard]] bool supportsMethod(const Method& /*method*/) const override { return true; }
    [[nodiscard]] PipelineSpec adaptPipeline(const PipelineSpec& request, const Dataset& dataset,
                                             const Indices& samples, std::optional<int> clusterCount) const override;
    [[nodiscard]] ClusteringResult cluster(const ClusteringInput& input, Monitor& monitor) const override;
};

} // namespace facefactor
