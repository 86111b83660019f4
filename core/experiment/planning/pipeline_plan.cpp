#include "core/experiment/planning/pipeline_plan.h"

#include "core/base/error.h"
#include "core/estimators/decomposition/common/parameters.h"
#include "core/estimators/decomposition/common/requirements.h"
#include "core/experiment/planning/missing_value_check.h"

#include <algorithm>
#include <format>
#include <set>

namespace facefactor {
namespace {

/// All that validation needs to know of a set of training samples.
struct SampleSummary {
    Index imageCount = 0;
    int personCount = 0;
    bool hasUnlabeled = false;
    bool hasNegatives = false;

    auto operator<=>(const SampleSummary&) const = default; // NOLINT(modernize-use-nullptr): a false positive
};

SampleSummary summarizeSamples(const Dataset& dataset, const Indices& samples) {
    SampleSummary summary{std::ssize(samples)};
    std::vector<bool> isSeen(dataset.people.size());
    for (const int i : samples) {
        const Sample& sample = dataset.samples[i];
        summary.hasNegatives = summary.hasNegatives || sample.image->hasNegatives();
        if (sample.person == unlabeled)
            summary.hasUnlabeled = true;
        else
            isSeen[sample.person] = true;
    }
    summary.personCount = static_cast<int>(std::ranges::count(isSeen, true));
    return summary;
}

void validateLabels(const SampleSummary& summary, const PipelineSpec& spec) {
    const Method& method = *spec.method;
    const bool acceptsOnePerson = getStrategies(method).selector->acceptsOnePerson(spec);
    if (summary.imageCount < (acceptsOnePerson ? 1 : 2))
        throw Error(std::format("Training needs at least {}, but has {}.",
                                acceptsOnePerson ? "one image" : "two images", summary.imageCount),
                    field::dataset);
    if (summary.hasUnlabeled && summary.personCount > 0)
        throw Error("Some training images have a person and others have none. Label them all, or leave those out.",
                    field::dataset);
    if (summary.personCount == 1 && !acceptsOnePerson)
        throw Error("The training images show only one person. Recognition needs at least two people: add another "
                    "person's images, or use the method auto with the face network.",
                    field::dataset);
    if (summary.personCount == 0 && method.traits.needsLabels)
        throw Error(std::format("{} needs labels, and this dataset has none. Give them with --labels, --label-variable "
                                "or --name-pattern, or choose a method such as nmf.",
                                method.id),
                    field::method);
}

/// Names what leaves negative values after the steps; empty if there are none. `source` names those of the input.
std::string findSourceOfNegatives(std::string source, const Preprocessor& preprocessor) {
    const ImageSize size = preprocessor.getFaceSize();
    Image probe = Random(0).drawUniformMatrix(size.height, size.width).array() - 0.5F;
    for (const Step& step : preprocessor.getSteps()) {
        if (step.extractor) {
            if (const FaceExtractorTraits& traits = step.extractor->getTraits(); !traits.outputsImage)
                source = traits.outputsNegatives ? "the step '" + toText(step) + "'" : "";
        } else if (step.kind->outputsNegatives) {
            source = "the step '" + step.kind->id + "'";
            probe = step.kind->apply(probe, step.parameters);
        } else {
            probe = step.kind->apply(probe.array() - probe.mean(), step.parameters);
            if (probe.minCoeff() >= 0 && probe.size() > 1)
                source.clear();
        }
    }
    return source;
}

void validateSigns(const Method& method, const Parameters& parameters, const TrainingShape& shape) {
    const std::string consumer = findNonNegativeRequirement(method, parameters);
    if (!consumer.empty() && !shape.negativeValueSource.empty())
        throw Error(std::format("Negative values come from {}, and {} needs values of 0 or more. End the preprocessing "
                                "with 'normalize', or choose another method.",
                                shape.negativeValueSource, consumer),
                    field::preprocess);
}

double estimateTrainingBytes(const PipelineSpec& spec, const TrainingShape& shape, Index descriptorLength) {
    const auto pixelCount = static_cast<double>(shape.featureCount);
    const auto imageCount = static_cast<double>(shape.sampleCount);
    const bool hasRank = spec.parameters.contains(setting::rank.key);
    const double rank = hasRank ? static_cast<double>(spec.parameters[setting::rank].value_or(200)) : pixelCount;
    const double versionCount = spec.augmentation.getVersionCount();
    const double solvedCount = std::min<double>(imageCount * versionCount, maxExactGallerySize);

    double floatCount = estimateFitFloats(*spec.method, shape, spec.parameters) + 3 * rank * imageCount * versionCount +
                        2 * solvedCount * shape.classCount;
    floatCount += 3 * static_cast<double>(spec.descriptorRank > 0 ? spec.descriptorRank : descriptorLength) *
                  imageCount * versionCount;
    return floatCount * sizeof(float);
}

/// Returns how many such trainings fit in memory at once.
int validateTraining(const Dataset& dataset, const SampleSummary& summary, const PipelineSpec& spec) {
    const Method& method = *spec.method;
    getFaceExtractor(spec.steps).requireInstalled();
    validateLabels(summary, spec);

    const Preprocessor preprocessor(spec.steps, dataset.workingSize);
    const TrainingShape shape{preprocessor.getOutputSize().getPixelCount(), summary.imageCount, summary.personCount,
                              findSourceOfNegatives(summary.hasNegatives ? dataset.valuesOrigin : "", preprocessor)};
    validateSigns(method, spec.parameters, shape);
    if (method.validate != nullptr)
        method.validate(shape, spec.parameters);

    const Index descriptorLength =
        spec.descriptor.empty()
            ? 0
            : Preprocessor(spec.descriptor, preprocessor.getFaceSize()).getOutputSize().getPixelCount();
    const double neededBytes = estimateTrainingBytes(spec, shape, descriptorLength);
    const double usableBytes = getUsableMemoryBytes();
    // A search validates each candidate, and skips those that are too large.
    if (neededBytes > usableBytes && !getStrategies(method).selector->selectsMethod())
        throw Error(std::format("Training needs about {:.3g} GB of memory, and may use {:.3g} GB. Shrink the images in "
                                "preprocessing, lower the rank or use fewer images.",
                                neededBytes / 1e9, usableBytes / 1e9),
                    field::preprocess);
    return static_cast<int>(std::clamp(usableBytes / neededBytes, 1.0, 1e6));
}

} // namespace

SampleKind detectSampleKind(const Dataset& dataset, const Indices& samples) {
    if (dataset.hasFeatureVectors)
        return SampleKind::FeatureVectors;
    return areUncropped(dataset, samples) ? SampleKind::UncroppedPhotos : SampleKind::CroppedFaces;
}

PipelineSpec adaptDefaultSteps(PipelineSpec spec, SampleKind kind) {
    if (!spec.hasDefaultSteps || kind == SampleKind::CroppedFaces)
        return spec;
    const ModelSelector& selector = *getStrategies(*spec.method).selector;
    if (kind == SampleKind::FeatureVectors) {
        spec = replaceSteps(std::move(spec), {});
        if (selector.selectsPreprocessing())
            spec.config.preprocess = Strings{"none"};
        return spec;
    }
    std::vector<Step> steps{selector.chooseFaceStep(spec)};
    steps.append_range(spec.steps);
    return replaceSteps(std::move(spec), std::move(steps));
}

PipelinePlan planPipeline(const Dataset& dataset, PipelineSpec spec, std::span<const Split> splits) {
    const SampleKind kind =
        spec.hasDefaultSteps ? detectSampleKind(dataset, splits.front().train) : SampleKind::CroppedFaces;
    PipelinePlan plan{adaptDefaultSteps(std::move(spec), kind), kind == SampleKind::UncroppedPhotos,
                      std::numeric_limits<int>::max()};
    std::set<SampleSummary> summaries;
    for (const Split& split : splits) {
        summaries.insert(summarizeSamples(dataset, split.train));
        checkMissingValues(plan.spec, dataset, split.train);
        checkMissingValues(plan.spec, dataset, split.test);
    }
    for (const SampleSummary& summary : summaries)
        plan.maxConcurrency = std::min(plan.maxConcurrency, validateTraining(dataset, summary, plan.spec));
    return plan;
}

int validateTrainingSamples(const Dataset& dataset, const Indices& samples, const PipelineSpec& spec) {
    checkMissingValues(spec, dataset, samples);
    return validateTraining(dataset, summarizeSamples(dataset, samples), spec);
}

} // namespace facefactor
