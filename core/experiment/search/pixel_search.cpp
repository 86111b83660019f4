// A default pipeline, then a greedy search in rounds: preprocessing, augmentation, the ridge and, for given steps, the
// method. With many people or images, a last round validates on a larger subset. Occlusion handling is then added.
#include "core/experiment/search/pixel_search.h"

#include "core/base/try_invoke.h"
#include "core/estimators/classifiers/similarity.h"
#include "core/estimators/decomposition/common/parameters.h"
#include "core/estimators/decomposition/common/projection.h"
#include "core/estimators/decomposition/common/subspace.h"
#include "core/experiment/planning/pipeline_plan.h"
#include "core/experiment/search/auto_method.h"
#include "core/experiment/search/cross_validator.h"

#include <algorithm>
#include <format>

namespace facefactor {
namespace {

struct PixelSearchOptions {
    /// The augmentations are tried on this many of the best step lists.
    std::size_t augmentedCandidateCount = 2;
    /// A trial is clearly better if its loss, summed over the held-out images, is lower by more than this.
    double minTotalLossGain = 0.25;
    /// From this many people up, a last round validates on a larger subset.
    int minLargeScalePersonCount = 100;
    /// The folds of that round. They are small, so that most people keep all their training images.
    CrossValidationOptions largeScaleValidation{.maxImageCount = 3000, .foldCount = 6, .targetHeldOutCount = 480};
    /// The budget for a model's thumbnails and reduced descriptors, which keeps its file easy to share.
    Index maxModelBytes = 80'000'000;
};
constexpr PixelSearchOptions pixelSearchOptions;

/// The first is the default. The others suit pose variation, strong illumination changes, or other noise levels.
std::vector<Strings> listCandidateSteps(bool expectsNoise) {
    if (expectsNoise)
        return {{"shrink:700", "blur:0.8", "gradients:plain:8"},
                {"shrink:700", "blur:0.8", "joined:8:0:0:28"},
                {"shrink:2600", "blur:1.2", "gradients:plain:8"},
                {"shrink:2600", "joined:0:16:0:32"},
                {"shrink:12000", "joined:7:16:4:0"},
                {"shrink:12000", "median:1", "joined:7:12:0:0"},
                {"shrink:700", "blur:1", "normalize"}};
    return {{"shrink:12000", "joined:7:16:4:0"},  {"shrink:12000", "joined:7:8:3:0"},
            {"shrink:12000", "joined:0:16:6:0"},  {"shrink:12000", "joined:0:16:0:32"},
            {"shrink:2600", "gradients:plain:7"}, {"shrink:700", "blur:0.8", "joined:8:0:0:28"},
            {"shrink:1600", "normalize"},         {"shrink:1600", "tan-triggs"}};
}

Strings concatenateStrings(Strings first, const Strings& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

Strings formatNoises(const std::vector<CorruptionSpec>& noises) {
    Strings names;
    for (const CorruptionSpec& noise : noises)
        names.push_back(toText(noise));
    return names;
}

/// The candidate steps and augmentations that the requested pipeline leaves open.
struct SearchSpace {
    /// The step that finds the face, if there is one.
    Strings faceSteps;
    std::vector<Strings> stepCandidates;
    bool hasGivenSteps = false;
    bool hasMirror = false;
    bool hasShift = false;
    std::vector<CorruptionSpec> noises;

    explicit SearchSpace(const PipelineSpec& request)
        : hasMirror(request.augmentation.hasMirror()), hasShift(request.augmentation.hasShift()),
          noises(request.augmentation.getNoises()) {
        const Strings given = request.config.preprocess.value_or(Strings{});
        if (!request.steps.empty() && request.steps.front().extractor)
            faceSteps = {given.front()};
        if (given != faceSteps) {
            stepCandidates = {given};
            hasGivenSteps = true;
            return;
        }
        for (const Strings& steps : listCandidateSteps(!noises.empty()))
            stepCandidates.push_back(concatenateStrings(faceSteps, steps));
    }

    [[nodiscard]] Strings makeAugmentation(bool withMirror, bool withShift, bool withNoise) const {
        Strings names;
        if (hasMirror || withMirror)
            names.emplace_back("mirror");
        if (hasShift || withShift)
            names.emplace_back("shift");
        return withNoise ? concatenateStrings(names, formatNoises(noises)) : names;
    }

    /// Whether the unreduced descriptors of `imageCount` images would be too large for a model.
    [[nodiscard]] bool needsReduction(Index imageCount) const {
        return imageCount > maxExactGallerySize && !hasGivenSteps;
    }

    /// The augmentations that keep the gallery within `maxExactGallerySize`, in ascending size; never empty.
    [[nodiscard]] std::vector<Strings> listAugmentations(Index imageCount) const {
        std::vector<Strings> feasible;
        for (const Strings& names : {makeAugmentation(false, false, true), makeAugmentation(true, false, true),
                                     makeAugmentation(true, true, false), makeAugmentation(true, true, true)}) {
            if (imageCount * Augmentation(names).getVersionCount() <= maxExactGallerySize)
                feasible.push_back(names);
        }
        if (feasible.empty())
            feasible.push_back(makeAugmentation(false, false, false));
        return feasible;
    }
};

/// Adds the robust projection, whose bases detect and score occluded or noisy probes. Clean probes keep their scores.
/// `lda` on steps that the search chose becomes a descriptor with `descriptorRank` directions.
PipelineConfig addOcclusionHandling(PipelineConfig pipeline, const SearchSpace& searchSpace, Index imageCount,
                                    Index descriptorRank) {
    const auto setSetting = [&](std::string_view key, std::string value) {
        pipeline.settings[std::string(key)] = std::move(value);
    };
    setSetting(setting::projection.key, setting::robustProjection);
    const bool reduces =
        searchSpace.needsReduction(imageCount) || (pipeline.method == "lda" && !searchSpace.hasGivenSteps);
    if (pipeline.method != "none" && !reduces)
        return pipeline;
    const Strings steps = pipeline.preprocess.value_or(Strings{});
    Strings descriptor(steps.begin() + std::ssize(searchSpace.faceSteps), steps.end());
    if (reduces) {
        descriptor.push_back(std::format("lda:{}", descriptorRank));
        pipeline.settings.erase(std::string(setting::shrinkage.key));
    }
    if (!descriptor.empty())
        setSetting(setting::descriptor.key, joinText(descriptor, "+"));
    // Equalization keeps a shadow from being detected as an occlusion. Illumination changes need many bases, and occur
    // in sets with many images.
    if (!searchSpace.hasGivenSteps)
        pipeline.preprocess = concatenateStrings(searchSpace.faceSteps, {"shrink:1600", "equalize"});
    pipeline.method = "nmf";
    setSetting(setting::rank.key, std::to_string(std::min(imageCount, std::clamp<Index>(imageCount / 3, 40, 150))));
    setSetting(setting::iterations.key, "30");
    return pipeline;
}

/// The number of descriptor directions that fit, with the thumbnails, into a model of `maxModelBytes`.
Index computeMaxDescriptorRank(Index imageCount, ImageSize faceSize) {
    const Index bytesPerImage =
        pixelSearchOptions.maxModelBytes / imageCount - std::min(faceSize.getPixelCount(), thumbnailPixels);
    return std::clamp<Index>(bytesPerImage / Index{sizeof(float)} / 50 * 50, 200, 1000);
}

/// The `count` pipelines with the lowest loss, best first; ties keep their order.
std::vector<PipelineConfig> selectLowestLoss(std::vector<Trial> trials, std::size_t count) {
    std::ranges::stable_sort(trials, {}, &Trial::marginLoss);
    std::vector<PipelineConfig> pipelines;
    for (std::size_t i = 0; i < std::min(count, trials.size()); ++i)
        pipelines.push_back(trials[i].pipeline);
    return pipelines;
}

class GreedySearch {
public:
    GreedySearch(const Dataset& dataset, const Indices& samples, CrossValidator& validator, Monitor& monitor,
                 Index priorTrialCount = 0)
        : dataset_(dataset), samples_(samples), validator_(validator), monitor_(monitor),
          priorTrialCount_(priorTrialCount) {}

    /// Validates a pipeline, or returns its earlier trial. None if it cannot train; for the first trial, that throws.
    std::optional<Trial> runTrial(const PipelineConfig& candidate) {
        const auto pipeline = tryInvoke([&] { return parsePipeline(candidate); });
        if (!pipeline)
            return std::nullopt;
        const auto existing = std::ranges::find(trials_, pipeline->config, &Trial::pipeline);
        if (existing != trials_.end())
            return *existing;
        // The number of trials is not known beforehand.
        const Index doneCount = priorTrialCount_ + std::ssize(trials_);
        monitor_.onProgress(std::format("Trying pipeline {}", doneCount + 1),
                            std::min(static_cast<double>(doneCount) / 20, 0.95));
        const auto trial = tryInvoke([&] {
            validateTrainingSamples(dataset_, samples_, *pipeline);
            return validator_.validate(*pipeline);
        });
        if (!trial && doneCount == 0)
            throw Error(trial.error());
        return trial ? std::optional(trials_.emplace_back(*trial)) : std::nullopt;
    }

    /// The trials of `base` with each of the values applied to it.
    template <typename Value, typename Apply>
    std::vector<Trial> runVariants(const PipelineConfig& base, const std::vector<Value>& values, Apply apply) {
        std::vector<Trial> variants;
        for (const Value& value : values) {
            PipelineConfig variant = base;
            apply(variant, value);
            if (const auto trial = runTrial(variant))
                variants.push_back(*trial);
        }
        return variants;
    }

    [[nodiscard]] PipelineConfig getBestConfig() const { return selectLowestLoss(trials_, 1).front(); }

    /// Whether the difference in loss, summed over the held-out images, is too large to be chance.
    [[nodiscard]] bool isClearlyBetter(const Trial& trial, const Trial& other) const {
        return (other.marginLoss - trial.marginLoss) * static_cast<double>(validator_.getHeldOutCount()) >
               pixelSearchOptions.minTotalLossGain;
    }

    /// The first trial, unless another is clearly better.
    [[nodiscard]] Trial selectTrial() const {
        const Trial& lowest = *std::ranges::min_element(trials_, {}, &Trial::marginLoss);
        return isClearlyBetter(lowest, trials_.front()) ? lowest : trials_.front();
    }
    [[nodiscard]] const std::vector<Trial>& getTrials() const { return trials_; }

private:
    const Dataset& dataset_;
    const Indices& samples_;
    CrossValidator& validator_;
    Monitor& monitor_;
    Index priorTrialCount_;
    std::vector<Trial> trials_;
};

/// The candidates for the round on a larger subset: the best steps and the plain pixels, with and without `lda`, whose
/// gain from thousands of people is not measurable on a few hundred images.
std::vector<PipelineConfig> listLargeScaleCandidates(const PipelineConfig& bestConfig, const PipelineConfig& baseConfig,
                                                     const SearchSpace& searchSpace, bool mustReduce) {
    std::vector<PipelineConfig> candidates;
    if (!mustReduce)
        candidates.push_back(bestConfig);
    const Strings pixels = concatenateStrings(searchSpace.faceSteps, getPreset({}).preprocess);
    for (const Strings& steps : {bestConfig.preprocess.value_or(Strings{}),
                                 searchSpace.hasGivenSteps ? searchSpace.stepCandidates.front() : pixels}) {
        PipelineConfig candidate = baseConfig;
        candidate.preprocess = steps;
        if (!mustReduce)
            candidates.push_back(candidate);
        candidate.method = "lda";
        candidates.push_back(candidate);
    }
    return candidates;
}

} // namespace

PipelineConfig makeSearchStart(const PipelineSpec& request) {
    PipelineConfig config = request.config;
    config.method = "none";
    config.settings.erase(std::string(setting::allowsNetwork.key));
    return config;
}

SearchOutcome searchPixelPipelines(const PipelineSpec& request, PreprocessingCache& cache, const Indices& samples,
                                   const std::optional<Corruption>& corruption, Monitor& monitor) {
    const SearchSpace searchSpace(request);
    // Feature vectors cannot be mirrored or shifted.
    const std::vector<Strings> augmentations = cache.getDataset()->hasFeatureVectors
                                                   ? std::vector<Strings>{request.config.augment}
                                                   : searchSpace.listAugmentations(std::ssize(samples));
    PipelineConfig start = makeSearchStart(request);
    start.preprocess = searchSpace.stepCandidates.front();
    start.augment = augmentations.back();

    const PreprocessedDataset& faceSource = cache.getPreprocessed(parseSteps(searchSpace.faceSteps));
    const Index imageCount = std::ssize(samples);
    const Index descriptorRank = computeMaxDescriptorRank(imageCount, faceSource.getPreprocessor().getFaceSize());
    const bool mustReduce = searchSpace.needsReduction(imageCount);
    CrossValidator validator(faceSource, samples, searchSpace.noises, corruption,
                             Random(start.seed).makeStream("tuning"));
    if (!validator.canValidate()) {
        const PipelineConfig robust = addOcclusionHandling(start, searchSpace, imageCount, descriptorRank);
        const bool canBeRobust = tryInvoke([&] {
                                     validateTrainingSamples(*cache.getDataset(), samples, parsePipeline(robust));
                                 }).has_value();
        return {canBeRobust ? robust : start,
                {.summary = "Nobody has two different training images, so nothing could be cross-validated. This "
                            "pipeline suits most faces."},
                canBeRobust};
    }

    GreedySearch search(*cache.getDataset(), samples, validator, monitor);
    search.runTrial(start);
    start.augment = augmentations.front();
    const auto screened =
        search.runVariants(start, searchSpace.stepCandidates,
                           [](PipelineConfig& pipeline, const Strings& steps) { pipeline.preprocess = steps; });
    for (const PipelineConfig& bestConfig : selectLowestLoss(screened, pixelSearchOptions.augmentedCandidateCount))
        search.runVariants(bestConfig, augmentations,
                           [](PipelineConfig& pipeline, const Strings& names) { pipeline.augment = names; });
    if (request.parameters.contains(setting::ridge.key) && !request.parameters[setting::ridge])
        search.runVariants(search.getBestConfig(), Strings{"0.01", "0.1"},
                           [](PipelineConfig& pipeline, const std::string& ridge) {
                               pipeline.settings[std::string(setting::ridge.key)] = ridge;
                           });
    if (searchSpace.hasGivenSteps)
        search.runVariants(search.getBestConfig(), Strings{"gkbnnmf", "lda"},
                           [](PipelineConfig& pipeline, const std::string& method) { pipeline.method = method; });
    Trial chosen = search.selectTrial();
    std::string summarySuffix =
        chosen.pipeline == search.getBestConfig() ? "" : " None was clearly better than the one that suits most faces.";
    std::vector<Trial> largeScaleTrials;
    if (validator.getPersonCount() >= pixelSearchOptions.minLargeScalePersonCount || mustReduce) {
        CrossValidator largeScaleValidator(faceSource, samples, searchSpace.noises, corruption,
                                           Random(start.seed).makeStream("tuning"),
                                           pixelSearchOptions.largeScaleValidation);
        GreedySearch largeScaleSearch(*cache.getDataset(), samples, largeScaleValidator, monitor,
                                      std::ssize(search.getTrials()));
        for (const PipelineConfig& candidate :
             listLargeScaleCandidates(chosen.pipeline, start, searchSpace, mustReduce))
            largeScaleSearch.runTrial(candidate);
        largeScaleTrials = largeScaleSearch.getTrials();
        if (!largeScaleTrials.empty() && largeScaleSearch.selectTrial().pipeline != chosen.pipeline) {
            chosen = search.runTrial(largeScaleSearch.selectTrial().pipeline).value_or(chosen);
            summarySuffix.clear();
        }
        summarySuffix +=
            std::format(" The last {} of the list then met on {} images of {} people.", largeScaleTrials.size(),
                        largeScaleValidator.getHeldOutCount(), largeScaleValidator.getPersonCount());
    }
    // Occlusion handling targets unexpected corruption, so only trials with a requested noise can reject it.
    const auto robustTrial =
        search.runTrial(addOcclusionHandling(chosen.pipeline, searchSpace, imageCount, descriptorRank));
    const bool isRobust =
        robustTrial && (searchSpace.noises.empty() || mustReduce || !search.isClearlyBetter(chosen, *robustTrial));
    if (isRobust) {
        chosen = *robustTrial;
        summarySuffix += " Learned bases were added, which check each probe for a cover and for noise.";
    }
    SearchResult record{search.getTrials(), validator.describeTrials(std::ssize(search.getTrials())) + summarySuffix};
    record.trials.append_range(largeScaleTrials);
    return {chosen.pipeline, record, isRobust};
}

} // namespace facefactor
