#include "core/experiment/training.h"

#include "core/base/parallel.h"
#include "core/base/stopwatch.h"
#include "core/base/try_invoke.h"
#include "core/biometrics/calibration.h"
#include "core/experiment/planning/face_screening.h"
#include "core/experiment/planning/missing_value_check.h"

namespace facefactor {
namespace {

/// The plan no longer holds if images are left out, so the pipeline is then validated for the rest.
ScreeningResult screenSamples(PreprocessingCache& cache, const Indices& samples, const PipelineSpec& spec,
                              Monitor& monitor) {
    // Only a pretrained extractor is slow enough to need progress.
    const bool isSlow = getFaceExtractor(spec.steps).getTraits().isPretrained;
    ScreeningResult screening =
        screenForFaces(cache.getPreprocessed(spec.steps), samples, isSlow ? monitor : Monitor::silent());
    if (screening.samples.size() == samples.size())
        return screening;
    if (const auto result =
            tryInvoke([&] { return validateTrainingSamples(*cache.getDataset(), screening.samples, spec); });
        !result)
        throw Error(joinText(screening.warnings, " ") + " " + result.error().what(), result.error().getField());
    return screening;
}

CropGeometry measureCropGeometry(const Dataset& dataset, const Indices& samples, const Preprocessor& preprocessor) {
    if (preprocessor.detectsFaces())
        return {preprocessor.getFaceSize()};
    const Sample& first = dataset.samples[samples.front()];
    return estimateCropGeometry(first.originalSize.getPixelCount() > 0 ? first.originalSize : first.image->getSize(),
                                std::ssize(samples),
                                [&](Index j) { return dataset.samples[samples[j]].image->toFloatImage(); });
}

void recordDataset(TrainingRecord& record, const Dataset& dataset, const std::optional<Corruption>& corruption) {
    record.datasetName = dataset.name;
    record.datasetFingerprint = computeFingerprint(dataset);
    Strings& changes = record.inputChanges.emplace(dataset.inputChanges);
    if (!dataset.targetAttribute.empty())
        changes.push_back("target=" + dataset.targetAttribute);
    if (corruption)
        changes.push_back("noise=" + toText(corruption->noise));
}

} // namespace

Model trainModel(PreprocessingCache& cache, const Indices& samples, const PipelinePlan& plan, Monitor& monitor,
                 const TrainingOptions& options) {
    const Dataset& dataset = *cache.getDataset();
    if (options.corruption)
        checkMissingValues(plan.spec, options.corruption->noise);
    ScreeningResult screening = screenSamples(cache, samples, plan.spec, monitor);

    const Stopwatch stopwatch;
    SelectedPipeline selected = getStrategies(*plan.spec.method)
                                    .selector->select(plan.spec, cache, screening.samples, options.corruption, monitor);
    const PipelineSpec& spec = selected.spec;
    if (getFaceExtractor(spec.steps).getCacheKey() != getFaceExtractor(plan.spec.steps).getCacheKey())
        screening = screenSamples(cache, samples, spec, Monitor::silent());
    const double selectionSeconds = selected.search ? stopwatch.getElapsedSeconds() : 0;

    // Whether a fallback answers depends on the threshold.
    const bool isCalibrated = options.isCalibrated || selected.fallback;
    const bool keepsFaces = options.isKept || isCalibrated;
    Model model =
        getStrategies(*spec.method)
            .backend->fit(spec, makeTrainingSet(spec, cache, screening.samples, options.corruption, keepsFaces),
                          monitor, options.distances);

    TrainingRecord& record = model.record;
    record.fitSeconds += selectionSeconds;
    record.search = std::move(selected.search);
    if (plan.hasAddedFaceStep)
        record.warnings.push_back("The images are uncropped, so the step '" + spec.steps.front().kind->id +
                                  "' was put first. Set the preprocessing yourself to train on whole images.");
    record.warnings.append_range(screening.warnings);
    if (options.isKept)
        recordDataset(record, dataset, options.corruption);

    if (isCalibrated && !model.gallery.getPeople().empty()) {
        // Both tasks have serial parts, so they run side by side.
        parallelFor(options.isKept ? 2 : 1, [&](Index task) {
            // The threshold decides whether two faces show one person, which says nothing about another target.
            if (task == 0 && dataset.targetAttribute.empty())
                calibrateModel(model);
            else if (task == 1)
                model.cropGeometry = measureCropGeometry(dataset, screening.samples, model.pipeline.getPreprocessor());
        });
    }
    if (selected.fallback) {
        Model fallback = trainModel(cache, screening.samples, {std::move(*selected.fallback)}, Monitor::silent(),
                                    {options.corruption, options.isKept, true});
        record.fitSeconds += fallback.record.fitSeconds;
        if (fallback.gallery.getPeople() == model.gallery.getPeople())
            model.fallback = std::make_shared<const Model>(std::move(fallback));
    }
    return model;
}

Model planAndTrainModel(PreprocessingCache& cache, const Indices& samples, const PipelineConfig& config,
                        Monitor& monitor, const TrainingOptions& options) {
    const Split split{samples};
    return trainModel(cache, samples, planPipeline(*cache.getDataset(), parsePipeline(config), {&split, 1}), monitor,
                      options);
}

} // namespace facefactor
