#pragma once

#include "core/experiment/clustering/clustering_result.h"
#include "core/experiment/planning/method_catalog.h"
#include "core/pipeline/other_faces.h"

namespace facefactor {

struct ClusteringInput {
    /// As `ClusteringStrategy::adapt` returned it.
    const PipelineSpec& spec;
    /// Its dataset has no labels.
    PreprocessingCache& cache;
    const Indices& samples;
    std::optional<Corruption> corruption;
    std::optional<int> clusterCount;
    /// Faces beside the main ones; empty unless the strategy estimates the cluster count from embeddings.
    std::span<const SampleFace> otherFaces{};
};

/// How a method id clusters images. This base class fits the method, and runs k-means on its codes.
class ClusteringStrategy {
public:
    virtual ~ClusteringStrategy() = default;

    /// Whether `clusterCount` may be unset.
    [[nodiscard]] virtual bool estimatesClusterCount() const { return false; }
    [[nodiscard]] virtual bool supportsMethod(const Method& method) const { return !method.traits.needsLabels; }

    /// The pipeline to run for `request`, with the defaults that suit clustering.
    [[nodiscard]] virtual PipelineSpec adaptPipeline(const PipelineSpec& request, const Dataset& dataset,
                                                     const Indices& samples, std::optional<int> clusterCount) const;

    /// The result has a label for each of `input.samples` and `input.otherFaces`, and no baseline or faces.
    [[nodiscard]] virtual ClusteringResult cluster(const ClusteringInput& input, Monitor& monitor) const;
};

/// `method` must be an element of `getMethods()`.
const ClusteringStrategy& getClusteringStrategy(const Method& method);

} // namespace facefactor
