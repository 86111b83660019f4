#include "core/experiment/run.h"

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/stopwatch.h"
#include "core/data/predefined_splits.h"
#include "core/data/prediction_task.h"
#include "core/experiment/leave_one_out.h"
#include "core/experiment/planning/missing_value_check.h"

#include <algorithm>
#include <format>

namespace facefactor {
namespace {

/// Adds up the progress of all splits, which may run at once.
class RunProgress {
public:
    RunProgress(Monitor& monitor, std::size_t splitCount) : monitor_(monitor), fractions_(splitCount) {}

    [[nodiscard]] Monitor& getMonitor() const { return monitor_; }

    void advance(int split, double fraction) {
        const std::scoped_lock lock(mutex_);
        if (fraction < 1 && fraction < fractions_[split] + 0.001)
            return;
        fractionSum_ += fraction - fractions_[split];
        fractions_[split] = fraction;
        finishedCount_ += fraction >= 1 ? 1 : 0;
        monitor_.onProgress(fractions_.size() == 1
                                ? "Training"
                                : std::format("Training split {} of {}",
                                              std::min(finishedCount_ + 1, fractions_.size()), fractions_.size()),
                            fractionSum_ / static_cast<double>(fractions_.size()));
    }

private:
    Monitor& monitor_;
    std::mutex mutex_;
    std::vector<double> fractions_;
    double fractionSum_ = 0;
    std::size_t finishedCount_ = 0;
};

/// Converts a split's iterations to progress, and forwards the events of the first split.
class SplitMonitor : public Monitor {
public:
    SplitMonitor(RunProgress& progress, int split)
        : progress_(progress), listener_(split == 0 ? progress.getMonitor() : silent()), split_(split) {}

    void onProgress(const std::string& /*activity*/, double fraction) override {
        fraction_ = fraction;
        progress_.advance(split_, fraction_);
    }
    void onFitStarted(ImageSize size) override { listener_.onFitStarted(size); }
    void onStageStarted(const std::string& name, int maxIterations) override {
        stageStartFraction_ = fraction_;
        maxIterations_ = maxIterations;
        listener_.onStageStarted(name, maxIterations);
    }
    void onIteration(int iteration, const IterationRecord& record, const std::function<Matrix()>& bases) override {
        // The number of stages is unknown, so each one takes 80% of the remaining progress.
        fraction_ = stageStartFraction_ + 0.8 * (1 - stageStartFraction_) * iteration / maxIterations_;
        progress_.advance(split_, fraction_);
        listener_.onIteration(iteration, record, bases);
    }
    [[nodiscard]] bool needsPreviews() const override { return listener_.needsPreviews(); }

private:
    RunProgress& progress_;
    Monitor& listener_;
    int split_;
    int maxIterations_ = 1;
    double stageStartFraction_ = 0;
    double fraction_ = 0;
};

} // namespace

Summary summarizeSplits(const std::vector<SplitResult>& splits) {
    std::vector<double> accuracies;
    std::vector<double> baselines;
    std::vector<double> sums;
    for (const auto& split : splits) {
        const auto cmc = computeCmc(split.scores);
        if (cmc.empty())
            continue;
        // A split's CMC is 1 at ranks beyond its own number of people.
        sums.resize(std::max(sums.size(), cmc.size()), static_cast<double>(accuracies.size()));
        for (std::size_t rank = 0; rank < sums.size(); ++rank)
            sums[rank] += rank < cmc.size() ? cmc[rank] : 1;
        accuracies.push_back(cmc.front());
        if (const std::optional<double> baseline = split.baselineAccuracy)
            baselines.push_back(*baseline);
    }
    for (double& sum : sums)
        sum /= static_cast<double>(accuracies.size());
    Summary summary{computeMeanStd(accuracies), sums};
    if (!sums.empty())
        summary.accuracy.mean = sums.front();
    if (!baselines.empty())
        summary.baseline = computeMeanStd(baselines);
    return summary;
}

RunPlan planRun(const Dataset& dataset, const PipelineConfig& config, const Protocol& protocol) {
    for (const auto& noise : {protocol.testNoise, protocol.trainingNoise}) {
        if (noise)
            parseCorruption(toText(*noise));
    }
    auto splits = makeSplits(dataset, protocol.split, config.seed);
    PipelinePlan pipeline = planPipeline(dataset, parsePipeline(config), splits);
    for (const auto& noise : {protocol.trainingNoise, protocol.testNoise})
        checkMissingValues(pipeline.spec, noise);

    const Split& smallest =
        *std::ranges::min_element(splits, {}, [](const Split& split) { return split.train.size(); });
    const auto isEnrolled = [&](int probe) {
        return std::ranges::any_of(smallest.train,
                                   [&](int i) { return dataset.samples[i].person == dataset.samples[probe].person; });
    };
    if (protocol.split.type == SplitType::TestSet && std::ranges::none_of(smallest.test, isEnrolled))
        throw Error("No person of the test set is in the training set. People are matched by name.", field::split);
    if (isPredefinedSplit(protocol.split.type) && std::ranges::none_of(smallest.test, isEnrolled))
        throw Error("Nobody who is tested in this split has a training image, so nobody could be recognised.",
                    field::split);
    return {config, protocol, std::move(splits), std::move(pipeline)};
}

Run executeRun(const std::shared_ptr<const Dataset>& dataset, const RunPlan& plan, Monitor& monitor,
               bool calibratesModel) {
    // A small fit uses several threads badly, so its splits run concurrently. Large ones run in turn, to bound memory.
    constexpr Index maxConcurrentValueCount = 20'000'000;
    const Stopwatch stopwatch;
    EvaluationCache cache(dataset);
    Run run{plan.config, plan.protocol, dataset};
    run.splits.resize(plan.splits.size());
    RunProgress progress(monitor, plan.splits.size());
    monitor.onProgress("Preprocessing", 0);

    const auto runSplit = [&](Index index) {
        const auto splitIndex = static_cast<int>(index);
        SplitMonitor splitMonitor(progress, splitIndex);
        SplitTask task{plan.pipeline, plan.protocol, plan.splits[index], splitIndex};
        task.keepsModel = index == 0;
        task.calibratesModel = index == 0 && calibratesModel;
        auto [model, results] = evaluateSplit(cache, task, splitMonitor);
        if (!results.front())
            throw Error(results.front().error());
        run.splits[index] = std::move(*results.front());
        if (index == 0)
            run.model = std::make_shared<const Model>(std::move(model));
        progress.advance(splitIndex, 1);
    };

    const Index valueCount = cache.getPreprocessingCache()
                                 .getPreprocessed(plan.pipeline.spec.steps)
                                 .getPreprocessor()
                                 .getOutputSize()
                                 .getPixelCount() *
                             std::ssize(plan.splits.front().train);
    const Index doneCount = hasClosedFormLeaveOneOut(*dataset, plan) ? 1 : 0;
    parallelFor(doneCount, runSplit);
    if (doneCount == 0 || !scoreRemainingSplits(run, cache.getPreprocessingCache(), plan.splits))
        parallelFor(
            std::ssize(plan.splits) - doneCount, [&](Index index) { runSplit(doneCount + index); },
            valueCount <= maxConcurrentValueCount ? plan.pipeline.maxConcurrency : 1);

    run.summary = summarizeSplits(run.splits);
    run.seconds = stopwatch.getElapsedSeconds();
    return run;
}

Run evaluate(const std::shared_ptr<const Dataset>& dataset, const PipelineConfig& config, const Protocol& protocol,
             Monitor& monitor, bool calibratesModel) {
    const auto labeled = applyPredictionTask(dataset, protocol.split);
    return executeRun(labeled, planRun(*labeled, config, protocol), monitor, calibratesModel);
}

} // namespace facefactor
