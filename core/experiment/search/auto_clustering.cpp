#include "core/experiment/search/auto_clustering.h"

#include "core/base/stopwatch.h"
#include "core/estimators/cluster/graph_clustering.h"
#include "core/estimators/decomposition/common/training_graph.h"
#include "core/estimators/graph/self_representation.h"
#include "core/experiment/clustering/embedding_clustering.h"
#include "core/experiment/search/pipeline_search.h"

#include <utility>

namespace facefactor {

PipelineSpec AutoClustering::adaptPipeline(const PipelineSpec& request, const Dataset& dataset, const Indices& samples,
                                           std::optional<int> /*clusterCount*/) const {
    const FaceExtractorTraits& traits = getFaceExtractor(request.steps).getTraits();
    Strings steps = request.config.preprocess.value_or(Strings{});
    if (!traits.outputsImage)
        steps = {toText(replaceEmbeddingForm(request.steps.front(), "signed"))};
    else if (canEmbedFaces(request, dataset, samples))
        steps = {embeddingStep};
    else if (steps.size() == (traits.detectsFaces ? 1U : 0U))
        steps.append_range(Strings{"shrink:12000", "joined"});
    return parsePipeline(
        {.method = "none", .preprocess = steps, .seed = request.config.seed, .network = request.config.network});
}

ClusteringResult AutoClustering::cluster(const ClusteringInput& input, Monitor& monitor) const {
    const PreprocessedDataset& inputs = input.cache.getPreprocessed(input.spec.steps);
    const FaceExtractor& extractor = inputs.getPreprocessor().getExtractor();
    if (!extractor.getTraits().outputsImage)
        return clusterEmbeddings(input, inputs);

    Matrix features = inputs.getColumns(input.samples, input.corruption);
    // Adding the mirror image's features makes a head turned left equal to one turned right.
    const Random random(input.spec.config.seed);
    if (!inputs.getDataset().hasFeatureVectors)
        features +=
            inputs.computeAugmentedColumns(input.samples, Augmentation({"mirror"}), 1, random, input.corruption);
    const auto reportProgress = [&](double fraction) { monitor.onProgress("Grouping", 0.3 + 0.7 * fraction); };
    reportProgress(0);
    const Stopwatch stopwatch;
    // The self-representation graph reads the faces themselves, so it would bypass a user's own preprocessing.
    const bool comparesGraphs = !input.spec.steps.empty() && input.spec.steps.back().kind->id == "joined" &&
                                supportsGradientFeatures(extractor.getFaceSize());
    const auto computeRegressionFeatures = [&] {
        return computeLogGradientFeatures(std::ssize(input.samples), extractor.getFaceSize(), [&](Index j) {
            return inputs.getFaceImage(input.samples[j], input.corruption);
        });
    };
    const Random clusterRandom = random.makeStream("groups");
    auto [labels, graphType] =
        comparesGraphs
            ? clusterBestGraph(features, computeRegressionFeatures, input.clusterCount, clusterRandom, reportProgress)
            : GraphClustering{clusterKnnGraph(features, input.clusterCount, clusterRandom)};
    const ParameterSpec graph = setting::graphType;
    return {.labels = std::move(labels),
            .fitSeconds = stopwatch.getElapsedSeconds(),
            .resolvedSettings = {{graph.key, graph.choices[std::to_underlying(graphType)]}}};
}

} // namespace facefactor
