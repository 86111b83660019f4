#include "core/experiment/sweep/sweep_engine.h"

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/estimators/kernels/distance_cache.h"
#include "core/experiment/clustering/clusterer.h"
#include "core/experiment/planning/method_catalog.h"
#include "core/experiment/sweep/verification_cells.h"

#include <algorithm>
#include <atomic>
#include <deque>
#include <format>

namespace facefactor {
namespace {

/// The cells of each distinct fit: they differ at most in their test noise. The order depends only on the experiment.
std::vector<Indices> groupCellsByFit(const std::vector<Cell>& cells) {
    std::map<std::string, std::size_t> groupByKey;
    std::vector<Indices> groups;
    for (int index = 0; index < std::ssize(cells); ++index) {
        Cell clean = cells[index];
        clean.protocol.testNoise.reset();
        const auto [entry, isNew] =
            groupByKey.try_emplace(computeCellKey(clean, std::to_string(clean.datasetIndex)), groups.size());
        if (isNew)
            groups.emplace_back();
        groups[entry->second].push_back(index);
    }
    return groups;
}

/// The message of the exception that `function` throws; empty if there is none. Cancellation propagates.
std::string captureFailure(const std::function<void()>& function) {
    try {
        function();
    } catch (const std::bad_alloc&) {
        return "Out of memory. Use smaller images, a lower rank or fewer threads.";
    } catch (const std::exception& error) {
        return error.what();
    }
    return {};
}

/// Only distances between samples can be cached. Other methods measure them to bases, which change in each iteration.
bool usesSampleKernel(const Cell& cell) {
    return cell.pipeline.settings.contains(setting::kernel.key);
}

/// The unfinished cells of one fit.
struct FitGroup {
    /// Cells with equal keys are listed together, and computed once.
    std::vector<Indices> variants;
    PipelinePlan plan{};
    std::shared_ptr<const std::vector<Split>> splits;
    /// Variants x splits.
    std::vector<std::vector<SplitResult>> results;
    Strings failures;
    std::size_t pendingSplitCount = 0;
};

class SweepRunner {
public:
    SweepRunner(SweepResults& sweep, Monitor& monitor, const SweepOptions& options)
        : sweep_(sweep), monitor_(monitor), options_(options) {
        const auto datasets = listSweepDatasets(sweep);
        for (const SweepDataset& entry : datasets)
            caches_.emplace_back(entry.dataset, maxProbeFloatCount / std::ssize(datasets));
    }

    void run() {
        const auto fits = groupCellsByFit(sweep_.cells);
        for (std::size_t fit = options_.shard.index; fit < fits.size(); fit += options_.shard.count)
            planFitGroup(fits[fit]);
        reportProgress();
        // Tasks start in order, so that cells finish one after another and a crash loses little work.
        parallelFor(
            std::ssize(tasks_), [&](Index task) { runSplit(groups_[tasks_[task].first], tasks_[task].second); },
            maxConcurrency_);
    }

private:
    static constexpr Index maxProbeFloatCount = 128'000'000;

    void planFitGroup(const Indices& cells) {
        std::map<std::string, Indices> byKey;
        for (const int cell : cells) {
            if (const auto& result = sweep_.results[cell]; !result || result->hasFailed()) {
                byKey[sweep_.cells[cell].key].push_back(cell);
                ++totalCellCount_;
            }
        }
        if (byKey.empty())
            return;
        FitGroup group;
        for (const auto& entry : byKey)
            group.variants.push_back(entry.second);
        const Cell& first = sweep_.cells[group.variants.front().front()];
        const std::string failure = captureFailure([&] {
            // A test noise that the pipeline rejects fails only its own cells.
            RunPlan runPlan = planRun(*getCellDataset(sweep_, cells.front()), first.pipeline,
                                      {first.protocol.split, std::nullopt, first.protocol.trainingNoise});
            group.plan = std::move(runPlan.pipeline);
            maxConcurrency_ = std::min(maxConcurrency_, group.plan.maxConcurrency);
            auto& splits = splitsByDatasetAndCount_[{first.datasetIndex, first.protocol.split.count}];
            if (!splits)
                splits = std::make_shared<std::vector<Split>>(std::move(runPlan.splits));
            group.splits = splits;
        });
        group.failures.assign(byKey.size(), failure);
        if (!failure.empty()) {
            finishFitGroup(group);
            return;
        }
        group.pendingSplitCount = group.splits->size();
        group.results.assign(byKey.size(), std::vector<SplitResult>(group.pendingSplitCount));
        for (int split = 0; split < std::ssize(*group.splits); ++split)
            tasks_.emplace_back(groups_.size(), split);
        groups_.push_back(std::move(group));
        kernelFitCount_ += usesSampleKernel(first) ? 1 : 0;
    }

    void runSplit(FitGroup& group, int index) {
        const Cell& first = sweep_.cells[group.variants.front().front()];
        DistanceCache distances(distances_);
        SplitTask task{.plan = group.plan,
                       .protocol = first.protocol,
                       .split = (*group.splits)[index],
                       .splitIndex = index,
                       .testNoises = {},
                       .keepsTrainingCurve = index == 0,
                       .distances = kernelFitCount_ > 1 && usesSampleKernel(first) ? &distances : nullptr};
        for (const Indices& cells : group.variants)
            task.testNoises.push_back(sweep_.cells[cells.front()].protocol.testNoise);

        std::vector<std::expected<SplitResult, Error>> results;
        Strings failures(group.variants.size(), captureFailure([&] {
                             results = evaluateSplit(caches_[first.datasetIndex], task, Monitor::silent()).results;
                         }));
        for (std::size_t variant = 0; variant < results.size(); ++variant) {
            if (auto& result = results[variant])
                group.results[variant][index] = std::move(*result);
            else
                failures[variant] = result.error().what();
        }

        std::unique_lock lock(mutex_);
        for (std::size_t variant = 0; variant < failures.size(); ++variant)
            group.failures[variant] = std::max(group.failures[variant], failures[variant]);
        ++doneTaskCount_;
        reportProgress();
        const bool isLast = --group.pendingSplitCount == 0;
        lock.unlock();
        if (isLast)
            finishFitGroup(group);
    }

    void finishFitGroup(FitGroup& group) {
        for (std::size_t variant = 0; variant < group.variants.size(); ++variant) {
            const std::string& failure = group.failures[variant];
            const auto result = std::make_shared<const CellResult>(
                failure.empty() ? summarizeCell(std::move(group.results[variant])) : CellResult{failure});
            if (options_.store != nullptr)
                options_.store->save(sweep_.cells[group.variants[variant].front()], *result);
            const std::scoped_lock lock(mutex_);
            for (const int cell : group.variants[variant]) {
                sweep_.results[cell] = result;
                ++doneCellCount_;
                if (options_.onCell)
                    options_.onCell(cell, result);
            }
        }
    }

    void reportProgress() {
        monitor_.onProgress(std::format("{} of {} done", doneCellCount_, formatCount(totalCellCount_, "cell", "cells")),
                            tasks_.empty() ? 1 : doneTaskCount_ / static_cast<double>(tasks_.size()));
    }

    SweepResults& sweep_;
    Monitor& monitor_;
    const SweepOptions& options_;
    /// One for each dataset.
    std::deque<EvaluationCache> caches_;
    MatrixCache distances_{64'000'000};
    int kernelFitCount_ = 0;
    int maxConcurrency_ = getThreadCount();
    std::map<std::pair<int, int>, std::shared_ptr<const std::vector<Split>>> splitsByDatasetAndCount_;
    std::vector<FitGroup> groups_;
    /// Pairs of a group index and a split index.
    std::vector<std::pair<std::size_t, int>> tasks_;
    std::mutex mutex_;
    int totalCellCount_ = 0;
    int doneCellCount_ = 0;
    int doneTaskCount_ = 0;
};

CellResult runClusteringCell(Clusterer& clusterer, const Dataset& dataset, const Cell& cell) {
    std::vector<ClusteringResult> clusterings(cell.protocol.split.repeatCount);
    const std::string failure = captureFailure([&] {
        const ClusterRequest first{cell.pipeline, cell.clustering.value_or(ClusteringTask{}).clusterCount,
                                   cell.protocol.trainingNoise, true};
        const PipelinePlan plan = clusterer.planClustering(first);
        const auto clusterOnce = [&](Index repeat) {
            ClusterRequest request = first;
            request.pipeline.seed += repeat;
            clusterings[repeat] = clusterer.cluster(request, plan, Monitor::silent());
        };
        parallelFor(std::ssize(clusterings), clusterOnce, std::min(plan.maxConcurrency, getThreadCount()));
    });
    return failure.empty() ? summarizeCell(dataset, std::move(clusterings)) : CellResult{failure};
}

void runClusterings(SweepResults& sweep, Monitor& monitor, const SweepOptions& options) {
    const auto fits = groupCellsByFit(sweep.cells);
    std::vector<Indices> missing;
    for (std::size_t fit = options.shard.index; fit < fits.size(); fit += options.shard.count) {
        if (const auto& result = sweep.results[fits[fit].front()]; !result || result->hasFailed())
            missing.push_back(fits[fit]);
    }
    std::map<int, Clusterer> clusterers;
    for (std::size_t done = 0; done < missing.size(); ++done) {
        monitor.onProgress(std::format("{} of {} done", done, formatCount(std::ssize(missing), "cell", "cells")),
                           static_cast<double>(done) / static_cast<double>(missing.size()));
        const Cell& first = sweep.cells[missing[done].front()];
        const Dataset& dataset = *getCellDataset(sweep, missing[done].front());
        Clusterer& clusterer = clusterers.try_emplace(first.datasetIndex, dataset).first->second;
        const auto result = std::make_shared<const CellResult>(runClusteringCell(clusterer, dataset, first));
        if (options.store != nullptr)
            options.store->save(first, *result);
        for (const int cell : missing[done]) {
            sweep.results[cell] = result;
            if (options.onCell)
                options.onCell(cell, result);
        }
    }
}

void runVerifications(SweepResults& sweep, Monitor& monitor, const SweepOptions& options) {
    const auto fits = groupCellsByFit(sweep.cells);
    Indices missing;
    for (std::size_t fit = options.shard.index; fit < fits.size(); fit += options.shard.count)
        missing.append_range(fits[fit]);
    std::erase_if(missing, [&](int cell) { return sweep.results[cell] && !sweep.results[cell]->hasFailed(); });
    std::map<int, PreprocessingCache> caches;
    for (int doneCount = 0; const int cell : missing) {
        monitor.onProgress(std::format("{} of {} done", doneCount, formatCount(std::ssize(missing), "cell", "cells")),
                           doneCount / static_cast<double>(missing.size()));
        PreprocessingCache& cache =
            caches.try_emplace(sweep.cells[cell].datasetIndex, getCellDataset(sweep, cell)).first->second;
        CellResult result;
        result.failure = captureFailure([&] {
            const PairRun run = evaluateCellPairs(cache, sweep.cells[cell]);
            result = makeVerificationResult(run.summary, run.fitSeconds);
        });
        if (options.store != nullptr)
            options.store->save(sweep.cells[cell], result);
        sweep.results[cell] = std::make_shared<const CellResult>(std::move(result));
        if (options.onCell)
            options.onCell(cell, sweep.results[cell]);
        ++doneCount;
    }
}

} // namespace

int loadStoredCells(SweepResults& sweep, const CellStore& store) {
    std::atomic<int> foundCount = 0;
    parallelFor(std::ssize(sweep.cells), [&](Index cell) {
        SharedCellResult& result = sweep.results[cell];
        if (result)
            return;
        result = store.load(sweep.cells[cell], *getCellDataset(sweep, static_cast<int>(cell)));
        foundCount += result ? 1 : 0;
    });
    return foundCount;
}

SweepResults runSweep(SweepResults sweep, Monitor& monitor, const SweepOptions& options) {
    if (options.shard.index < 0 || options.shard.index >= options.shard.count)
        throw Error(std::format("The shard number is {}, but must be from 1 to the shard count, {}.",
                                options.shard.index + 1, options.shard.count));
    validateAxesApply(sweep.experiment.axes, sweep.cells);
    if (options.store != nullptr) {
        const auto before = sweep.results;
        loadStoredCells(sweep, *options.store);
        for (int cell = 0; cell < std::ssize(before) && options.onCell; ++cell) {
            if (const auto& result = sweep.results[cell]; result != before[cell] && !result->hasFailed())
                options.onCell(cell, result);
        }
    }
    if (sweep.experiment.clustering)
        runClusterings(sweep, monitor, options);
    else if (sweep.experiment.verification)
        runVerifications(sweep, monitor, options);
    else
        SweepRunner(sweep, monitor, options).run();
    return sweep;
}

bool runsExternalMethod(const SweepResults& sweep, Shard shard) {
    const auto fits = groupCellsByFit(sweep.cells);
    for (std::size_t fit = shard.index; fit < fits.size(); fit += shard.count) {
        if (!isReproducible(sweep.cells[fits[fit].front()].pipeline))
            return true;
    }
    return false;
}

int computeMaxShardCount(const SweepResults& sweep) {
    return static_cast<int>(groupCellsByFit(sweep.cells).size());
}

} // namespace facefactor
