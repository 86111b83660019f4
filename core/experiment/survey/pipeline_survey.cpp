#include "core/experiment/survey/pipeline_survey.h"

#include "core/base/try_invoke.h"
#include "core/estimators/decomposition/common/parameters.h"
#include "core/experiment/planning/face_screening.h"
#include "core/experiment/search/cross_validator.h"

#include <cmath>
#include <format>

namespace facefactor {
namespace {

/// A small set gets more folds: its fits are cheap, and it suffers most from the images that a fold lacks.
CrossValidationOptions chooseSurveyFolds(Index imageCount) {
    constexpr Index maxSmallImageCount = 300;
    return {.maxImageCount = 1200, .foldCount = imageCount <= maxSmallImageCount ? 5 : 3};
}

/// A fold reaches full rank sooner than the whole set, so all ranks from its size up would tie. Ranks above half the
/// image count are therefore compressed linearly, such that full rank maps to full rank.
double scaleRankToFold(double rank, Index imageCount, int foldCount) {
    const double half = static_cast<double>(imageCount) / 2;
    return rank <= half ? rank : std::round(half + (rank - half) * (1 - 2.0 / foldCount));
}

FitContext makeFitContext(const PipelineSpec& spec, const TrainingSet& set, Monitor& monitor) {
    return {set.x,
            set.preprocessor.getOutputSize(),
            set.labels,
            static_cast<int>(set.people.size()),
            set.weights,
            spec.parameters,
            Random(spec.config.seed).makeStream("fit"),
            monitor};
}

Strings listSurveyWarnings(const Survey& survey, const Method& method, Index splitCount) {
    Strings warnings;
    if (survey.points.size() > 1 && survey.suggestedIndex + 1 == std::ssize(survey.points))
        warnings.emplace_back("The suggestion is the highest value surveyed, so a higher one may do better.");
    if (survey.points.front().heldOutError && !method.traits.acceptsMissingValues)
        warnings.push_back(std::format("{} cannot take missing values, so its held-out error is that of its basis "
                                       "images on held-out images.",
                                       method.id));
    if (splitCount > 1)
        warnings.emplace_back("The survey saw the first split's training images, which the other splits may test.");
    return warnings;
}

} // namespace

PipelineSurvey surveyPipeline(const std::shared_ptr<const Dataset>& dataset, const PipelineConfig& config,
                              const Protocol& protocol, const SurveyOptions& options, Monitor& monitor) {
    const PipelineSpec requested = parsePipeline(config);
    const Strings values = parseSurveyValues(*requested.method, requested.parameters, options);
    PipelineConfig largest = config;
    if (!values.empty())
        largest.settings[options.key] = values.back();
    const RunPlan plan = planRun(*dataset, largest, {protocol.split, std::nullopt, protocol.trainingNoise});
    const PipelineSpec& spec = plan.pipeline.spec;

    monitor.onProgress("Preprocessing", 0);
    PreprocessingCache cache(dataset);
    const PreprocessedDataset& inputs = cache.getPreprocessed(spec.steps);
    const auto corruption = makeTrainingCorruption(protocol, config.seed, 0);
    const ScreeningResult screening = screenForFaces(inputs, plan.splits.front().train);
    const int maxConcurrency = validateTrainingSamples(*dataset, screening.samples, spec);
    const TrainingSet set = makeTrainingSet(spec, cache, screening.samples, corruption);

    const CrossValidationOptions folds = chooseSurveyFolds(set.x.cols());
    const CrossValidator validator(inputs, screening.samples, {}, corruption, Random(config.seed).makeStream("survey"),
                                   folds);
    AccuracyMeasure measureAccuracy;
    if (validator.canValidate() && validator.getPersonCount() > 1) {
        measureAccuracy = [&](const std::string& value) -> std::optional<double> {
            const std::string foldValue =
                options.key == setting::rank.key
                    ? toText(scaleRankToFold(parseNumber(value).value(), set.x.cols(), folds.foldCount))
                    : value;
            // A validator caches its columns, so each thread needs a copy. A fold can be too small for a value.
            const auto trial = tryInvoke(
                [&] { return CrossValidator(validator).validate(replaceSetting(spec, options.key, foldValue)); });
            return trial ? std::optional(trial->accuracy) : std::nullopt;
        };
    }
    PipelineSurvey result{
        runSurvey(*spec.method, makeFitContext(spec, set, monitor), options, measureAccuracy, maxConcurrency),
        config,
        protocol,
        set.preprocessor.getOutputSize(),
        dataset->name,
        set.x.cols(),
        screening.warnings};
    result.warnings.append_range(listSurveyWarnings(result.survey, *spec.method, std::ssize(plan.splits)));
    return result;
}

RunStability measureStability(const Run& run, int restartCount, Monitor& monitor) {
    const FittedPipeline& pipeline = run.model->pipeline;
    const PipelineSpec& spec = pipeline.getSpec();
    if (!run.dataset || run.splits.empty())
        throw Error("Restarts need the run's training images. Train on a dataset first.", field::dataset);
    if (!pipeline.canTransform() || !spec.parameters.contains(setting::initSeed.key) ||
        pipeline.getFitResult().bases.images.size() == 0)
        throw Error(std::format("The method {} learns no bases from a random start, so it has nothing to restart. "
                                "Choose a factorisation, such as nmf.",
                                spec.method->id),
                    field::method);
    monitor.onProgress("Preprocessing", 0);
    PreprocessingCache cache(run.dataset);
    const Indices& samples = run.splits.front().split.train;
    const TrainingSet set =
        makeTrainingSet(spec, cache, samples, makeTrainingCorruption(run.protocol, run.pipeline.seed, 0));
    RunStability result{pipeline.getFitResult().bases, pipeline.getInputSize(),
                        fitRestarts(*spec.method, makeFitContext(spec, set, monitor), restartCount,
                                    validateTrainingSamples(*run.dataset, samples, spec))};
    result.stability = scoreStability(makeRestart(pipeline.getFitResult()), result.restarts);
    return result;
}

} // namespace facefactor
