#include "core/experiment/split_evaluation.h"

#include "core/base/parallel.h"
#include "core/base/try_invoke.h"
#include "core/biometrics/face_identifier.h"
#include "core/estimators/metrics/confusion_matrix.h"
#include "core/experiment/fallback_probe.h"
#include "core/experiment/planning/baseline.h"
#include "core/experiment/planning/missing_value_check.h"

#include <algorithm>
#include <format>
#include <set>

namespace facefactor {
namespace {

/// The penalized comparison score between a test image, by its index in the split, and a person of the gallery.
using ProbeComparator = std::function<float(Index probe, int person)>;

/// Pairs `scores`, people x test images, with the truth. Adds the comparison scores if the split is open-set.
SplitResult makeSplitResult(const Model& model, const Dataset& dataset, const Split& split, Matrix scores,
                            const ProbeComparator& compare) {
    const std::vector<GalleryImage>& images = model.gallery.getImages();
    SplitResult result{.split = split,
                       .people = std::vector<int>(model.gallery.getPeople().size()),
                       .scores = {std::move(scores)},
                       .fitSeconds = model.record.fitSeconds,
                       .reconstructionError = model.pipeline.getFitResult().reconstructionError,
                       .threshold = model.threshold};
    std::set<std::string_view> trainedNames;
    for (const GalleryImage& image : images)
        trainedNames.insert(image.name);
    std::erase_if(result.split.train, [&](int i) { return !trainedNames.contains(dataset.samples[i].name); });

    std::vector<int> rowByPerson(dataset.people.size(), unlabeled);
    for (std::size_t j = 0; j < result.split.train.size() && !result.people.empty(); ++j) {
        const int person = dataset.samples[result.split.train[j]].person;
        rowByPerson[person] = images[j].person;
        result.people[images[j].person] = person;
    }
    for (const int i : split.test)
        result.scores.trueLabels.push_back(rowByPerson[dataset.samples[i].person]);

    if (std::ranges::contains(result.scores.trueLabels, unlabeled)) {
        Vector& comparisonScores = result.comparisonScores.emplace(std::ssize(split.test));
        parallelFor(comparisonScores.size(),
                    [&](Index probe) { comparisonScores(probe) = compare(probe, predictClass(result.scores, probe)); });
    }
    return result;
}

SplitResult makeSplitResult(const Model& model, const PreprocessedDataset& inputs, const Split& split,
                            const std::optional<Corruption>& corruption, Matrix scores,
                            const std::vector<OcclusionMask>& occlusions) {
    return makeSplitResult(model, inputs.getDataset(), split, std::move(scores), [&](Index probe, int person) {
        return compareProbe(model, inputs.getFace(split.test[probe], corruption), person, occlusions, probe)
            .getPenalizedScore();
    });
}

SplitResult testWithFallback(const Model& model, PreprocessingCache& cache, const Split& split,
                             const std::optional<Corruption>& corruption) {
    std::vector<std::vector<AlignedFace>> probes(split.test.size());
    parallelFor(std::ssize(probes),
                [&](Index j) { probes[j].push_back(makeFallbackProbe(model, cache, split.test[j], corruption)); });
    const auto results = FaceIdentifier(model).identify(probes);
    Matrix scores(std::ssize(model.gallery.getPeople()), std::ssize(results));
    for (Index j = 0; j < scores.cols(); ++j) {
        for (const auto& [person, score] : results[j].front().candidates)
            scores(person, j) = score;
    }
    return makeSplitResult(model, *cache.getDataset(), split, std::move(scores), [&](Index probe, int /*person*/) {
        const IdentificationResult& result = results[probe].front();
        return result.comparisonScore - result.penalty.thresholdOffset;
    });
}

/// Equal for pipelines that give equal results.
std::string makeCacheKey(const PipelineConfig& config) {
    std::string key = std::format("{}|{}|{}|{}", config.method, joinText(config.preprocess.value_or(Strings{}), ","),
                                  joinText(config.augment, ","), config.classifier.value_or(""));
    for (const auto& [name, value] : config.settings)
        key += std::format("|{}={}", name, value);
    return key;
}

/// Tests one trained model under one noise after another.
class SplitTester {
public:
    SplitTester(EvaluationCache& cache, const SplitTask& task, const Model& model)
        : cache_(cache), task_(task), model_(model), spec_(model.pipeline.getSpec()) {}

    SplitResult test(const std::optional<CorruptionSpec>& noise) {
        checkMissingValues(task_.plan.spec, noise);
        const Protocol protocol{task_.protocol.split, noise, task_.protocol.trainingNoise};
        const auto corruption = makeTestCorruption(protocol, spec_.config.seed, task_.splitIndex);
        const std::string splitKey = std::format("{}|{}", describe(protocol), task_.splitIndex);
        const auto probes =
            model_.fallback ? nullptr : cache_.getProbes(spec_.steps, task_.split.test, corruption, splitKey);
        SplitResult result = probes ? scoreProbes(probes->matrix, corruption)
                                    : testWithFallback(model_, cache_.getPreprocessingCache(), task_.split, corruption);

        const Model& model = completedModel_ ? *completedModel_ : model_;
        if (const FitResult& fit = model.pipeline.getFitResult(); task_.keepsTrainingCurve && !fit.stages.empty())
            result.trainingCurve = fit.stages[fit.mainStage];
        result.resolvedSettings = model.pipeline.getFitResult().resolvedSettings;
        if (task_.measuresBaseline)
            result.baselineAccuracy = measureBaseline(result, probes ? &probes->matrix : nullptr, corruption, splitKey);
        return result;
    }

    /// From the last test; see `ScoredProbes::completedModel`.
    std::optional<Model> takeCompletedModel() { return std::move(completedModel_); }

private:
    SplitResult scoreProbes(const Matrix& probes, const std::optional<Corruption>& corruption) {
        const PreprocessedDataset& inputs = cache_.getPreprocessingCache().getPreprocessed(spec_.steps);
        // Only comparisons need the masks, and only a calibrated model makes any.
        std::vector<OcclusionMask> occlusions;
        ScoredProbes scored =
            getStrategies(*spec_.method)
                .backend->score(
                    model_, probes, [&](Index j) { return inputs.getFaceImage(task_.split.test[j], corruption); },
                    task_.distances, model_.threshold.isCalibrated() ? &occlusions : nullptr);
        completedModel_ = std::move(scored.completedModel);
        return makeSplitResult(completedModel_ ? *completedModel_ : model_, inputs, task_.split, corruption,
                               std::move(scored.scores), occlusions);
    }

    /// None if no enrolled person was tested. `probes` are the model's own inputs, or null.
    std::optional<double> measureBaseline(const SplitResult& result, const Matrix* probes,
                                          const std::optional<Corruption>& corruption, const std::string& splitKey) {
        const std::vector<double> cmc = computeCmc(result.scores);
        if (cmc.empty())
            return std::nullopt;
        const PipelineSpec baseline = makeBaselineSpec(spec_);
        if (baseline.config == spec_.config)
            return cmc.front();
        return cache_.getBaselineAccuracy(makeCacheKey(baseline.config) + "|" + splitKey, [&] {
            const std::uint64_t seed = spec_.config.seed;
            if (!baselineModel_)
                baselineModel_ = fitModel(
                    baseline,
                    fillBaselineSet(makeTrainingSet(baseline, cache_.getPreprocessingCache(), result.split.train,
                                                    makeTrainingCorruption(task_.protocol, seed, task_.splitIndex))),
                    Random(seed), Monitor::silent());
            Matrix scores = probes != nullptr && baseline.config.preprocess == spec_.config.preprocess
                                ? scoreBaseline(*baselineModel_, *probes)
                                : scoreBaseline(*baselineModel_, cache_.getPreprocessingCache()
                                                                     .getPreprocessed(baseline.steps)
                                                                     .getColumns(result.split.test, corruption));
            return computeCmc({std::move(scores), result.scores.trueLabels}).front();
        });
    }

    EvaluationCache& cache_;
    const SplitTask& task_;
    const Model& model_;
    const PipelineSpec& spec_;
    std::optional<Model> completedModel_;
    std::optional<Model> baselineModel_;
};

} // namespace

std::shared_ptr<const MatrixCache::CachedMatrix> EvaluationCache::getProbes(const std::vector<Step>& steps,
                                                                            const Indices& samples,
                                                                            const std::optional<Corruption>& corruption,
                                                                            const std::string& splitKey) {
    const auto compute = [&] { return preprocessingCache_.getPreprocessed(steps).getColumns(samples, corruption); };
    // Clean images are cached one by one already.
    if (!corruption)
        return std::make_shared<const MatrixCache::CachedMatrix>(compute(), 0);
    return probes_.getOrCompute(joinText(toTexts(steps), ",") + "|" + splitKey, compute);
}

double EvaluationCache::getBaselineAccuracy(const std::string& key, const std::function<double()>& compute) {
    std::unique_lock lock(mutex_);
    BaselineEntry& entry = baselines_[key];
    lock.unlock();
    const std::scoped_lock computing(entry.mutex);
    if (!entry.accuracy)
        entry.accuracy = compute();
    return *entry.accuracy;
}

SplitEvaluation evaluateSplit(EvaluationCache& cache, const SplitTask& task, Monitor& monitor) {
    const TrainingOptions options{
        .corruption = makeTrainingCorruption(task.protocol, task.plan.spec.config.seed, task.splitIndex),
        .isKept = task.keepsModel,
        .isCalibrated = task.calibratesModel || isOpenSetSplit(*cache.getPreprocessingCache().getDataset(), task.split),
        .distances = task.distances};
    SplitEvaluation evaluation{
        trainModel(cache.getPreprocessingCache(), task.split.train, task.plan, monitor, options)};

    SplitTester tester(cache, task, evaluation.model);
    for (const std::optional<CorruptionSpec>& noise : task.testNoises)
        evaluation.results.push_back(tryInvoke([&] { return tester.test(noise); }));
    if (std::optional<Model> completed = tester.takeCompletedModel())
        evaluation.model = std::move(*completed);
    return evaluation;
}

SplitResult testModel(const Model& model, PreprocessingCache& cache, const Split& split,
                      const std::optional<Corruption>& corruption) {
    if (model.fallback)
        return testWithFallback(model, cache, split, corruption);
    const PreprocessedDataset& inputs = cache.getPreprocessed(model.pipeline.getSpec().steps);
    const auto getFace = [&](Index j) { return inputs.getFaceImage(split.test[j], corruption); };
    std::vector<OcclusionMask> occlusions;
    Matrix scores = scoreInputs(model, inputs.getColumns(split.test, corruption), getFace, nullptr,
                                model.threshold.isCalibrated() ? &occlusions : nullptr);
    return makeSplitResult(model, inputs, split, corruption, std::move(scores), occlusions);
}

} // namespace facefactor
