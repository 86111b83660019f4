#pragma once

#include "core/experiment/clustering/clustering_strategy.h"
#include "core/experiment/planning/pipeline_plan.h"

namespace facefactor {

namespace field {
inline constexpr const char* clusters = "clusters";
} // namespace field

struct ClusterRequest {
    /// Its classifier is ignored, and a rank of "auto" is the number of clusters.
    PipelineConfig pipeline{autoValue};
    /// The number of clusters; unset to estimate it, which not every method can.
    std::optional<int> clusterCount{};
    /// Applied to every image.
    std::optional<CorruptionSpec> noise{};
    bool includesBaseline = false;
    /// Whether embeddings are clustered for every face of a photo, and not only for its main one.
    bool includesOtherFaces = false;
};

/// Whether the method can cluster images without labels.
bool canCluster(const Method& method);

/// Clusters one dataset's images. It drops their labels, so that none can be used. It is thread-safe.
class Clusterer {
public:
    explicit Clusterer(Dataset dataset);

    /// Throws an Error that names the field if the request cannot work.
    [[nodiscard]] PipelinePlan planClustering(const ClusterRequest& request) const;

    /// `plan` is for this request, or for one that differs in its seed alone.
    ClusteringResult cluster(const ClusterRequest& request, PipelinePlan plan, Monitor& monitor);
    ClusteringResult cluster(const ClusterRequest& request, Monitor& monitor) {
        return cluster(request, planClustering(request), monitor);
    }

private:
    struct BaselineEntry {
        std::mutex mutex;
        std::vector<int> labels;
    };

    /// K-means on the pixels of `input.samples`, computed once for all methods with the same steps.
    std::vector<int> getBaselineLabels(const ClusteringInput& input, int clusterCount);

    PreprocessingCache cache_;
    std::mutex mutex_;
    std::map<std::string, BaselineEntry> baselines_;
};

} // namespace facefactor
