#include "core/experiment/clustering/clustering_strategy.h"

#include "core/base/stopwatch.h"
#include "core/estimators/cluster/kmeans.h"
#include "core/estimators/decomposition/common/parameters.h"
#include "core/estimators/decomposition/common/projection.h"

namespace facefactor {

PipelineSpec ClusteringStrategy::adaptPipeline(const PipelineSpec& request, const Dataset& /*dataset*/,
                                               const Indices& /*samples*/, std::optional<int> clusterCount) const {
    const std::string rank = std::to_string(clusterCount.value_or(1));
    PipelineSpec spec = request;
    if (acceptsCustomSettings(*request.method))
        spec.config.settings.try_emplace(std::string(setting::rank.key), rank);
    for (const auto& [key, value] : request.parameters.getSettings()) {
        if (key == setting::rank.key && value == autoValue)
            spec = replaceSetting(std::move(spec), key, rank);
        // The cluster assignments converge long before the objective does.
        if (key == "tolerance" && value == autoValue && resolveStoppingCriteria(request.parameters).tolerance > 0)
            spec = replaceSetting(std::move(spec), key, "0.001");
        // No new image is transformed, and the regression can take longer than the fit.
        if (key == setting::projection.key && value == "regression")
            spec = replaceSetting(std::move(spec), key, "pseudo-inverse");
    }
    return spec;
}

ClusteringResult ClusteringStrategy::cluster(const ClusteringInput& input, Monitor& monitor) const {
    const PipelineSpec& spec = input.spec;
    const MethodBackend& backend = *getStrategies(*spec.method).backend;
    monitor.onProgress("Fitting", 0.2);
    Model model =
        backend.fit(spec, makeTrainingSet(spec, input.cache, input.samples, input.corruption), monitor, nullptr);
    if (std::optional<Model> completed = backend.score(model, {}, {}, nullptr, nullptr).completedModel)
        model = std::move(*completed);

    monitor.onProgress("Grouping", 0.8);
    const Stopwatch stopwatch;
    std::vector<int> labels = clusterKMeans(backend.getClusteringFeatures(model), input.clusterCount.value_or(1),
                                            Random(spec.config.seed).makeStream("groups"));
    return {.labels = std::move(labels),
            .fitSeconds = model.record.fitSeconds + stopwatch.getElapsedSeconds(),
            .reconstructionError = model.pipeline.getFitResult().reconstructionError,
            .warnings = model.record.warnings,
            .resolvedSettings = model.pipeline.getFitResult().resolvedSettings};
}

const ClusteringStrategy& getClusteringStrategy(const Method& method) {
    static const ClusteringStrategy kMeansOnCodes;
    const ClusteringStrategy* strategy = getStrategies(method).clustering;
    return strategy != nullptr ? *strategy : kMeansOnCodes;
}

} // namespace facefactor
