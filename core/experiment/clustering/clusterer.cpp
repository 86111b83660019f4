#include "core/experiment/clustering/clusterer.h"

#include "core/base/error.h"
#include "core/estimators/cluster/graph_clustering.h"
#include "core/estimators/cluster/kmeans.h"
#include "core/experiment/planning/baseline.h"
#include "core/experiment/planning/face_screening.h"
#include "core/experiment/planning/missing_value_check.h"

#include <algorithm>
#include <format>
#include <ranges>

namespace facefactor {
namespace {

std::shared_ptr<const Dataset> removeLabels(Dataset dataset) {
    assignPeople(dataset, Strings(dataset.samples.size()));
    return std::make_shared<const Dataset>(std::move(dataset));
}

void validateImageCount(const ClusterRequest& request, Index imageCount) {
    if (imageCount < 2)
        throw Error(std::format("Clustering needs at least two images with a face, but has {}.", imageCount),
                    field::dataset);
    const Index maxCount = std::min<Index>(imageCount, maxClusterCount);
    if (const int count = request.clusterCount.value_or(1); count < 1 || count > maxCount)
        throw Error(
            std::format("'clusters' is {}, but must be from 1 to {} for {} images.", count, maxCount, imageCount),
            field::clusters);
}

/// From a label for each of `samples` to one for each of the dataset's samples, numbered in order of appearance.
/// Further labels stay at the end.
std::vector<int> scatterLabels(std::vector<int> labels, const Indices& samples, const Dataset& dataset) {
    std::vector<int> all(dataset.samples.size() + labels.size() - samples.size(), unclustered);
    for (std::size_t j = 0; const int label : renumberLabels(std::move(labels))) {
        all[j < samples.size() ? samples[j] : dataset.samples.size() + j - samples.size()] = label;
        ++j;
    }
    return all;
}

/// Adds the "auto" values that planning replaced and an estimated cluster count, and removes those of the classifier,
/// which clustering does not use.
void completeResolvedSettings(ClusteringResult& result, const ClusterRequest& request, const PipelineSpec& planned) {
    const PipelineSpec requested = parsePipeline(request.pipeline);
    const Settings& requestedValues = requested.parameters.getSettings();
    for (const auto& [key, value] : planned.parameters.getSettings()) {
        if (const auto found = requestedValues.find(key);
            found != requestedValues.end() && found->second == autoValue && value != autoValue)
            result.resolvedSettings[key] = value;
    }
    for (const ParameterSpec& spec : planned.classifier->parameters)
        result.resolvedSettings.erase(spec.key);
    if (!request.clusterCount)
        result.resolvedSettings[field::clusters] = std::to_string(std::ranges::max(result.labels) + 1);
}

} // namespace

bool canCluster(const Method& method) {
    return getClusteringStrategy(method).supportsMethod(method);
}

Clusterer::Clusterer(Dataset dataset) : cache_(removeLabels(std::move(dataset))) {}

PipelinePlan Clusterer::planClustering(const ClusterRequest& request) const {
    const PipelineSpec requested = parsePipeline(request.pipeline);
    const Method& method = *requested.method;
    const ClusteringStrategy& strategy = getClusteringStrategy(method);
    if (!strategy.supportsMethod(method))
        throw Error(
            std::format("{} learns from labels, and clustering uses none. Choose a method such as gnmf or auto.",
                        method.id),
            field::method);
    if (!request.clusterCount && !strategy.estimatesClusterCount())
        throw Error(
            std::format("{} needs the number of groups. Set 'clusters', or let the method auto find it.", method.id),
            field::clusters);
    if (requested.augmentation.getVersionCount() > 1)
        throw Error("Clustering has no gallery to augment. Leave the augmentation out.", field::augment);
    const Dataset& dataset = *cache_.getDataset();
    const Indices samples = listIncludedSamples(dataset);
    validateImageCount(request, std::ssize(samples));

    const SampleKind kind = requested.hasDefaultSteps ? detectSampleKind(dataset, samples) : SampleKind::CroppedFaces;
    PipelineSpec spec =
        strategy.adaptPipeline(adaptDefaultSteps(requested, kind), dataset, samples, request.clusterCount);
    checkMissingValues(spec, request.noise);
    const int maxConcurrency = validateTrainingSamples(dataset, samples, spec);
    return {std::move(spec), kind == SampleKind::UncroppedPhotos, maxConcurrency};
}

ClusteringResult Clusterer::cluster(const ClusterRequest& request, PipelinePlan plan, Monitor& monitor) {
    const Dataset& dataset = *cache_.getDataset();
    plan.spec.config.seed = request.pipeline.seed;
    monitor.onProgress("Preprocessing", 0);
    const PreprocessedDataset& inputs = cache_.getPreprocessed(plan.spec.steps);
    const Indices included = listIncludedSamples(dataset);
    const Indices samples = screenForFaces(inputs, included, monitor).samples;
    Strings warnings;
    if (const Index facelessCount = std::ssize(included) - std::ssize(samples); facelessCount > 0) {
        warnings.push_back(std::format("No face was found in {}.", formatCount(facelessCount, "image", "images")));
        validateImageCount(request, std::ssize(samples));
        validateTrainingSamples(dataset, samples, plan.spec);
    }

    const auto corruption = request.noise.transform([&](const CorruptionSpec& noise) {
        return Corruption{noise, Random(request.pipeline.seed).makeStream("noise")};
    });
    const ClusteringStrategy& strategy = getClusteringStrategy(findMethod(request.pipeline.method));
    std::vector<SampleFace> otherFaces;
    if (request.includesOtherFaces && !corruption && strategy.estimatesClusterCount() &&
        !inputs.getPreprocessor().getExtractor().getTraits().outputsImage)
        otherFaces = extractOtherFaces(inputs, samples, monitor);
    if (!otherFaces.empty())
        warnings.push_back(std::format("The groups include {} beside the main face of each photo.",
                                       formatCount(std::ssize(otherFaces), "face", "faces")));
    else if (plan.hasAddedFaceStep)
        warnings.emplace_back("The images are uncropped, so the main face of each was taken.");
    const ClusteringInput input{plan.spec, cache_, samples, corruption, request.clusterCount, otherFaces};
    ClusteringResult result = strategy.cluster(input, monitor);
    result.labels = scatterLabels(std::move(result.labels), samples, dataset);
    completeResolvedSettings(result, request, plan.spec);
    result.warnings.insert_range(result.warnings.begin(), warnings);

    if (inputs.getPreprocessor().detectsFaces()) {
        result.faces.resize(dataset.samples.size());
        for (const int i : samples)
            result.faces[i] = inputs.getMainFace(i).face.box;
    }
    for (const auto& [sample, face] : otherFaces) {
        result.otherFaceSamples.push_back(sample);
        result.faces.push_back(face.box);
    }
    if (request.includesBaseline) {
        const int clusterCount = request.clusterCount.value_or(
            std::ranges::max(result.labels | std::views::take(dataset.samples.size())) + 1);
        result.baselineLabels = scatterLabels(getBaselineLabels(input, clusterCount), samples, dataset);
    }
    return result;
}

std::vector<int> Clusterer::getBaselineLabels(const ClusteringInput& input, int clusterCount) {
    const std::vector<Step> steps = getBaselineSteps(input.spec.steps);
    const std::uint64_t seed = input.spec.config.seed;
    std::unique_lock lock(mutex_);
    BaselineEntry& entry = baselines_[std::format("{} {} {} {}", joinText(toTexts(steps), ","), clusterCount,
                                                  input.corruption ? toText(input.corruption->noise) : "", seed)];
    lock.unlock();
    const std::scoped_lock computing(entry.mutex);
    if (entry.labels.empty())
        entry.labels = clusterKMeans(
            fillWithFeatureMeans(cache_.getPreprocessed(steps).getColumns(input.samples, input.corruption)),
            clusterCount, Random(seed).makeStream("groups"));
    return entry.labels;
}

} // namespace facefactor
