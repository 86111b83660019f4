#include "core/experiment/verification/pair_run.h"

#include "core/base/parallel.h"
#include "core/estimators/metrics/confusion_matrix.h"
#include "core/experiment/group_errors.h"
#include "core/experiment/planning/face_screening.h"
#include "core/experiment/planning/missing_value_check.h"
#include "core/linalg/product.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <filesystem>
#include <format>
#include <ranges>

namespace facefactor {
namespace {

/// The pairs of a task, and a split for each fold.
struct PairPlan {
    std::vector<ListedPair> pairs{};
    std::vector<Split> splits{};
    std::string description{};
};

PairPlan planPairs(const Dataset& dataset, const VerificationTask& task, const SplitPlan& splitPlan,
                   std::uint64_t seed) {
    PairPlan plan;
    if (task.pairList) {
        plan.pairs = task.pairList->pairs;
        plan.splits = makeFoldSplits(plan.pairs);
        plan.description = "the pairs of " + std::filesystem::path(task.pairListPath).filename().string();
        return plan;
    }
    if (task.usesAllImages) {
        plan.splits = {{{}, listIncludedSamples(dataset)}};
        std::erase_if(plan.splits.front().test,
                      [&](int sample) { return dataset.samples[sample].person == unlabeled; });
        plan.description = "all pairs of the dataset";
    } else {
        plan.splits = makeSplits(dataset, splitPlan, seed);
        plan.description = "all pairs of test images; " + describe(splitPlan);
    }
    plan.pairs = listAllPairs(dataset, plan.splits, splitPlan.allowDuplicates);
    return plan;
}

/// Sets the score of each of `pairs` that `indices` lists to the cosine of its samples. `features` has a column for
/// each of `samples`.
void scoreByCosine(const Dataset& dataset, const Indices& samples, Matrix features, const Indices& indices,
                   std::vector<ScoredPair>& pairs) {
    // One product is faster than separate dot products once most of its entries are needed.
    constexpr Index maxGramEntriesPerPair = 8;
    constexpr Index blockSize = 16'384;
    requireFiniteScores(features);
    features = normalizeColumns(std::move(features));
    Indices columns(dataset.samples.size());
    for (int column = 0; column < std::ssize(samples); ++column)
        columns[samples[column]] = column;
    const bool isDense = features.cols() * features.cols() <= maxGramEntriesPerPair * std::ssize(indices);
    const Matrix gram = isDense ? computeGram(features) : Matrix();
    parallelForBlocks(std::ssize(indices), blockSize, [&](Index start, Index size) {
        for (const int index : std::span(indices).subspan(start, size)) {
            ScoredPair& pair = pairs[index];
            const int first = columns[pair.first];
            const int second = columns[pair.second];
            pair.score = isDense ? gram(second, first) : features.col(first).dot(features.col(second));
        }
    });
}

/// Returns features x test samples for a fold.
using FoldFeatureExtractor = std::function<Matrix(int fold, const Indices& samples)>;

/// Scores the plan's pairs, except those with an image in which `steps` find no face.
PairListResult scorePlannedPairs(PreprocessingCache& cache, const PairPlan& plan, const std::vector<Step>& steps,
                                 const FoldFeatureExtractor& extractFeatures, int maxConcurrency, Monitor& monitor) {
    PairListResult result;
    for (const Split& split : plan.splits)
        result.facelessSamples.insert_range(split.test);
    const Indices tested(result.facelessSamples.begin(), result.facelessSamples.end());
    for (const int sample : screenForFaces(cache.getPreprocessed(steps), tested, monitor).samples)
        result.facelessSamples.erase(sample);

    std::vector<Indices> indicesByFold(plan.splits.size());
    result.pairs.reserve(plan.pairs.size());
    for (const auto& [first, second, fold, isMated] : plan.pairs) {
        if (result.facelessSamples.contains(first) || result.facelessSamples.contains(second))
            continue;
        indicesByFold[fold].push_back(static_cast<int>(result.pairs.size()));
        result.pairs.push_back({0, isMated, fold, first, second});
    }
    const Index foldCount = std::ssize(plan.splits);
    std::atomic<int> doneCount = 0;
    monitor.onProgress("Scoring pairs", 0);
    const auto scoreFold = [&](Index fold) {
        const Indices& samples = plan.splits[fold].test;
        if (!indicesByFold[fold].empty())
            scoreByCosine(*cache.getDataset(), samples, extractFeatures(static_cast<int>(fold), samples),
                          indicesByFold[fold], result.pairs);
        monitor.onProgress("Scoring pairs", ++doneCount / static_cast<double>(foldCount));
    };
    parallelFor(foldCount, scoreFold, std::min(maxConcurrency, getThreadCount()));
    return result;
}

Matrix extractTestFeatures(const Model& model, PreprocessingCache& cache, const Indices& samples,
                           const std::optional<Corruption>& corruption) {
    const PipelineSpec& spec = model.pipeline.getSpec();
    const PreprocessedDataset& inputs = cache.getPreprocessed(spec.steps);
    return getStrategies(*spec.method)
        .backend->extractFeatures(model, inputs.getColumns(samples, corruption),
                                  [&](Index column) { return inputs.getFaceImage(samples[column], corruption); });
}

void reportFacelessSamples(PairRun& run, const VerificationTask& task, const std::set<int>& facelessSamples) {
    const auto getName = [&](int sample) { return run.dataset->samples[sample].name; };
    if (!task.pairList) {
        if (!facelessSamples.empty())
            run.warnings.push_back(std::format("No face was found in {}, such as {}; their pairs were not scored.",
                                               formatCount(std::ssize(facelessSamples), "image", "images"),
                                               getName(*facelessSamples.begin())));
        return;
    }
    run.skipped = task.pairList->skipped;
    for (const ListedPair& pair : task.pairList->pairs) {
        if (const int sample = facelessSamples.contains(pair.first) ? pair.first : pair.second;
            facelessSamples.contains(sample))
            run.skipped.push_back(
                {getName(pair.first), getName(pair.second), std::format("No face was found in {}.", getName(sample))});
    }
}

/// Completes `run` from the scores of the plan's pairs.
PairRun finishPairRun(PairRun run, const VerificationTask& task, PairPlan plan, PairListResult scores) {
    if (scores.pairs.empty())
        throw Error("No pair has a face in both images.");
    const auto skippedCount = static_cast<int>(plan.pairs.size() - scores.pairs.size());
    plan = {};
    if (const std::string& target = run.dataset->targetAttribute; !target.empty() && !task.pairList)
        run.protocol += "; mated pairs are those with the same " + target;
    reportFacelessSamples(run, task, scores.facelessSamples);
    run.pairs = RankedPairs(std::move(scores.pairs));
    run.summary = summarizePairs(run.pairs, task.falseAcceptRates);
    run.summary.skippedCount = task.pairList ? static_cast<int>(run.skipped.size()) : skippedCount;
    if (task.pairList) {
        run.summary.accuracies = crossValidateAccuracy(
            run.pairs, std::isfinite(scores.threshold) ? std::optional(scores.threshold) : std::nullopt);
        if (run.summary.accuracies.empty())
            run.warnings.emplace_back("There is no accuracy: it takes two folds to choose a threshold.");
    }
    if (!task.attribute.empty())
        run.summary.groups =
            computeGroupErrors(*run.dataset, run.pairs.getPairs(), task.attribute,
                               computeThresholdAtRate(run.pairs.getScores().nonMatedScores, defaultFalseAcceptRate));
    return run;
}

PairRun evaluateUnfitted(PreprocessingCache& cache, const VerificationTask& task, PairPlan plan, PipelineSpec spec,
                         const Protocol& protocol, Monitor& monitor) {
    const SampleKind kind = spec.hasDefaultSteps ? detectSampleKind(*cache.getDataset(), plan.splits.front().test)
                                                 : SampleKind::CroppedFaces;
    spec = adaptDefaultSteps(std::move(spec), kind);
    getFaceExtractor(spec.steps).requireInstalled();
    for (const Split& split : plan.splits)
        checkMissingValues(spec, *cache.getDataset(), split.test);
    const auto getColumns = [&](int fold, const Indices& samples) {
        return cache.getPreprocessed(spec.steps)
            .getColumns(samples, makeTestCorruption(protocol, spec.config.seed, fold));
    };
    PairListResult scores = scorePlannedPairs(cache, plan, spec.steps, getColumns, 1, monitor);
    PairRun run{cache.getDataset(), cache.getDataset()->hasFeatureVectors ? "Features" : formatTitle(spec.config),
                plan.description};
    return finishPairRun(std::move(run), task, std::move(plan), std::move(scores));
}

PairRun evaluateFitted(PreprocessingCache& cache, const VerificationTask& task, PairPlan plan, PipelineSpec spec,
                       const Protocol& protocol, Monitor& monitor) {
    const PipelinePlan pipeline = planPipeline(*cache.getDataset(), std::move(spec), plan.splits);
    const std::uint64_t seed = pipeline.spec.config.seed;
    PairRun run{cache.getDataset(), formatTitle(pipeline.spec.config), plan.description};
    std::vector<double> fitSeconds(plan.splits.size());
    std::vector<Settings> resolvedSettings(plan.splits.size());
    const auto fitAndExtract = [&](int fold, const Indices& samples) {
        const Model model = trainModel(cache, plan.splits[fold].train, pipeline, Monitor::silent(),
                                       {.corruption = makeTrainingCorruption(protocol, seed, fold), .isKept = false});
        fitSeconds[fold] = model.record.fitSeconds;
        resolvedSettings[fold] = model.pipeline.getFitResult().resolvedSettings;
        if (fold == 0)
            run.warnings = model.record.warnings;
        return extractTestFeatures(model, cache, samples, makeTestCorruption(protocol, seed, fold));
    };
    PairListResult scores =
        scorePlannedPairs(cache, plan, pipeline.spec.steps, fitAndExtract, pipeline.maxConcurrency, monitor);
    run.fitSeconds = computeMeanStd(fitSeconds).mean;
    run = finishPairRun(std::move(run), task, std::move(plan), std::move(scores));
    run.summary.resolvedSettings = std::move(resolvedSettings);
    return run;
}

} // namespace

PairRun evaluatePairs(PreprocessingCache& cache, const VerificationTask& task, const Protocol& protocol,
                      const PipelineConfig& config, Monitor& monitor) {
    PipelineSpec spec = parsePipeline(config);
    for (const auto& noise : {protocol.trainingNoise, protocol.testNoise})
        checkMissingValues(spec, noise);
    const bool isFitted = spec.method->id != "none";
    if (isFitted && task.usesAllImages)
        throw Error(std::format("All pairs of the dataset leave no image to fit {} to. Use a split or a pair list, or "
                                "the method none.",
                                spec.method->id),
                    field::split);
    PairPlan plan = planPairs(*cache.getDataset(), task, protocol.split, config.seed);
    if (protocol.trainingNoise)
        plan.description += "; training noise " + toText(*protocol.trainingNoise);
    if (protocol.testNoise)
        plan.description += "; test noise " + toText(*protocol.testNoise);
    if (!isFitted)
        return evaluateUnfitted(cache, task, std::move(plan), std::move(spec), protocol, monitor);
    if (task.pairList)
        plan.description += assignTrainingImages(*cache.getDataset(), plan.splits)
                                ? "; fitted for each fold to the people outside it"
                                : "; fitted for each fold to the images outside it, which may show its people";
    return evaluateFitted(cache, task, std::move(plan), std::move(spec), protocol, monitor);
}

PairRun evaluatePairs(const std::shared_ptr<const Dataset>& dataset, const VerificationTask& task,
                      const SplitPlan& plan, std::uint64_t seed, const FaceVerifier& verifier, Monitor& monitor) {
    if (dataset->hasFeatureVectors) {
        PreprocessingCache cache(dataset);
        return evaluatePairs(cache, task, {plan}, {.method = "none", .seed = seed}, monitor);
    }
    verifier.getModel().requireInstalled();
    PairPlan pairPlan = planPairs(*dataset, task, plan, seed);
    PairListResult scores = verifier.verifyPairs(*dataset, pairPlan.pairs, monitor);
    PairRun run{dataset, verifier.getModel().getTitle(), pairPlan.description};
    return finishPairRun(std::move(run), task, std::move(pairPlan), std::move(scores));
}

PairRun evaluateTestPairs(const Run& run, Monitor& monitor) {
    PreprocessingCache cache(run.dataset);
    PairPlan plan{.splits = {run.splits.front().split},
                  .description = run.splits.size() > 1 ? "all pairs of the first split's test images"
                                                       : "all pairs of the test images"};
    plan.pairs = listAllPairs(*run.dataset, plan.splits, run.protocol.split.allowDuplicates);
    const FittedPipeline& pipeline = run.model->pipeline;
    if (!pipeline.canTransform())
        return evaluateFitted(cache, {}, std::move(plan), pipeline.getSpec(), run.protocol, monitor);
    const auto extract = [&](int fold, const Indices& samples) {
        return extractTestFeatures(*run.model, cache, samples,
                                   makeTestCorruption(run.protocol, run.pipeline.seed, fold));
    };
    PairListResult scores = scorePlannedPairs(cache, plan, pipeline.getSpec().steps, extract, 1, monitor);
    PairRun pairRun{run.dataset, formatTitle(pipeline.getConfig()), plan.description};
    return finishPairRun(std::move(pairRun), {}, std::move(plan), std::move(scores));
}

PairRun collectOpenSetSearches(const Run& run) {
    std::vector<ScoredPair> searches;
    for (int fold = 0; fold < std::ssize(run.splits); ++fold) {
        const SplitResult& result = run.splits[fold];
        Indices trainingImageByPerson(run.dataset->people.size());
        for (const int sample : std::views::reverse(result.split.train))
            trainingImageByPerson[run.dataset->samples[sample].person] = sample;
        const Vector scores = result.comparisonScores.value_or(Vector());
        for (Index probe = 0; probe < scores.size(); ++probe) {
            const int rank = computeMatedRank(result.scores, probe);
            searches.push_back({rank > 1 ? misrankedScore : scores(probe), rank > 0, fold, result.split.test[probe],
                                trainingImageByPerson[result.people[predictClass(result.scores, probe)]]});
        }
    }
    PairRun searchRun{run.dataset, formatTitle(run.pipeline), describe(run.protocol), RankedPairs(std::move(searches))};
    searchRun.summary = {static_cast<int>(searchRun.pairs.getOrder(true).size()),
                         static_cast<int>(searchRun.pairs.getOrder(false).size())};
    return searchRun;
}

} // namespace facefactor
