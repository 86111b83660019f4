#include "core/experiment/search/pipeline_search.h"

#include "core/base/parallel.h"
#include "core/estimators/classifiers/similarity.h"
#include "core/experiment/search/auto_method.h"
#include "core/experiment/search/cross_validator.h"
#include "core/experiment/search/pixel_search.h"
#include "core/vision/user_network.h"

#include <algorithm>

namespace facefactor {
namespace {

struct EmbeddingChoiceOptions {
    /// Faces narrower than this fraction of the model's input are left to the pixel search.
    float minResolution = 0.45F;
    /// The pixel pipeline is faster, and needs no file. So on cropped faces, the network must beat every trial by this
    /// much accuracy.
    double minMarginOnCrops = 0.04;
    /// Where no trial reaches this accuracy, the pixels are too unreliable to be the network's fallback.
    double minFallbackAccuracy = 0.5;
};
constexpr EmbeddingChoiceOptions embeddingChoiceOptions;

/// A network other than the default was asked for, so it is an error if its files are missing.
bool isNetworkAvailable(const PipelineSpec& request) {
    return request.config.network != defaultNetwork || findEmbeddingModel().isInstalled();
}

bool mayChooseEmbedding(const PipelineSpec& request) {
    return request.config.preprocess.value_or(Strings{}).empty() && request.parameters[setting::allowsNetwork] &&
           isNetworkAvailable(request);
}

bool startsWithEmbedding(const PipelineSpec& request) {
    return !getFaceExtractor(request.steps).getTraits().outputsImage;
}

/// The nearest mean by cosine, unless the request departs from the default classifier.
PipelineConfig makeEmbeddingPipeline(const PipelineSpec& request) {
    PipelineConfig config = makeSearchStart(request);
    if (request.steps.empty())
        config.preprocess = Strings{toText(parseStep(embeddingStep, request.config.network))};
    const PipelineConfig defaults{.method = config.method};
    if (config.classifier == getPreset(defaults).classifier &&
        config.settings == getDefaultParameters(defaults).getSettings()) {
        config.classifier = "mean";
        config.settings = {{std::string(setting::metric.key), "cosine"}};
    }
    return config;
}

SelectedPipeline parseOutcome(SearchOutcome outcome) {
    return {parsePipeline(outcome.config), std::move(outcome.search)};
}

SelectedPipeline searchPipelines(const PipelineSpec& request, PreprocessingCache& cache, const Indices& samples,
                                 const std::optional<Corruption>& corruption, Monitor& monitor) {
    const Dataset& dataset = *cache.getDataset();
    SelectedPipeline embedding{
        parsePipeline(makeEmbeddingPipeline(request)),
        SearchResult{.summary = "The face network describes the faces, which leaves nothing to search for."}};
    const auto getPerson = [&](int i) { return dataset.samples[i].person; };
    const bool hasOnePerson = std::ranges::count(samples, getPerson(samples.front()), getPerson) == std::ssize(samples);
    // Whoever gives their own network means to run it.
    const bool needsNoSearch = hasOnePerson || isUserNetworkName(request.config.network);
    // A network is trained to ignore expression, lighting and accessories, so for an attribute it must beat the pixels.
    const bool predictsPerson = dataset.targetAttribute.empty();
    const bool triesDetectedFaces =
        !predictsPerson && !needsNoSearch &&
        toTexts(request.steps) == Strings{toText(parseStep(embeddingStep, request.config.network))};
    if (!triesDetectedFaces && (startsWithEmbedding(request) || (needsNoSearch && mayChooseEmbedding(request))))
        return embedding;
    if (!triesDetectedFaces && !canEmbedFaces(request, dataset, samples))
        return parseOutcome(searchPixelPipelines(request, cache, samples, corruption, monitor));

    monitor.onProgress("Trying the face network", 0);
    const std::vector<CorruptionSpec>& noises = request.augmentation.getNoises();
    CrossValidator validator(cache.getPreprocessed(embedding.spec.steps), samples, noises, corruption,
                             Random(request.config.seed).makeStream("tuning"));
    const std::optional trial =
        validator.canValidate() ? std::optional(validator.validate(embedding.spec)) : std::nullopt;

    SearchOutcome pixels =
        searchPixelPipelines(triesDetectedFaces ? replaceSteps(request, {parseStep("detect")}) : request, cache,
                             samples, corruption, monitor);
    std::vector<Trial>& trials = pixels.search.trials;
    // Without trials, the pixels are assumed to be usable, and the network to be better.
    const double pixelAccuracy = trials.empty() ? embeddingChoiceOptions.minFallbackAccuracy
                                                : std::ranges::max(trials, {}, &Trial::accuracy).accuracy;
    if (trial) {
        trials.push_back(*trial);
        if (trial->accuracy < pixelAccuracy + embeddingChoiceOptions.minMarginOnCrops) {
            pixels.search.summary += " The face network was not clearly more accurate.";
            return parseOutcome(std::move(pixels));
        }
        embedding.search = {trials, validator.describeTrials(std::ssize(trials)) +
                                        " None was more accurate than the face network."};
    }
    if (predictsPerson && pixels.handlesOcclusion && pixelAccuracy >= embeddingChoiceOptions.minFallbackAccuracy) {
        embedding.fallback = parsePipeline(pixels.config);
        embedding.search.value().summary +=
            " Learned bases check each probe that it cannot match, and answer for one that is occluded or noisy.";
    }
    return embedding;
}

} // namespace

Step PipelineSearch::chooseFaceStep(const PipelineSpec& request) const {
    return mayChooseEmbedding(request) ? parseStep(embeddingStep, request.config.network)
                                       : ModelSelector::chooseFaceStep(request);
}

bool PipelineSearch::acceptsOnePerson(const PipelineSpec& request) const {
    return (startsWithEmbedding(request) || mayChooseEmbedding(request)) &&
           facefactor::acceptsOnePerson(parsePipeline(makeEmbeddingPipeline(request)));
}

PipelineSpec PipelineSearch::pinEnvironment(PipelineSpec request) const {
    if (isNetworkAvailable(request))
        return request;
    return replaceSetting(std::move(request), setting::allowsNetwork.key, "false");
}

SelectedPipeline PipelineSearch::select(const PipelineSpec& request, PreprocessingCache& cache, const Indices& samples,
                                        const std::optional<Corruption>& corruption, Monitor& monitor) const {
    SelectedPipeline selected = searchPipelines(request, cache, samples, corruption, monitor);
    validateTrainingSamples(*cache.getDataset(), samples, selected.spec);
    return selected;
}

bool canEmbedFaces(const PipelineSpec& request, const Dataset& dataset, const Indices& samples) {
    if (!mayChooseEmbedding(request))
        return false;
    const EmbeddingModel& model = findEmbeddingModel(request.config.network);
    std::vector<float> widths(std::min<std::size_t>(7, samples.size()));
    parallelFor(std::ssize(widths), [&](Index j) {
        const Photo photo = loadSamplePhoto(dataset.samples[samples[j * std::ssize(samples) / std::ssize(widths)]]);
        const auto faces = model.findFaces(photo, FaceSelection::Main);
        widths[j] = faces.empty() ? 0 : faces.front().width * computeColorScale(photo);
    });
    std::ranges::sort(widths);
    const float resolution = widths[widths.size() / 2] / static_cast<float>(model.getSpec().inputSize.width);
    return resolution >= embeddingChoiceOptions.minResolution;
}

} // namespace facefactor
