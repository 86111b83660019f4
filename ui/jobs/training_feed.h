#pragma once

#include "core/base/stopwatch.h"
#include "core/estimators/decomposition/solvers/solver.h"

#include <mutex>
#include <optional>
#include <vector>

namespace facefactor {

/// The basis images at one iteration of training, one per column.
struct BasisSnapshot {
    int iteration = 0;
    ImageSize size{};
    Matrix images{};
};

/// Thread-safe training state, which the worker writes and the GUI thread polls.
class TrainingFeed {
public:
    struct Update {
        std::optional<std::vector<SolverStage>> stages{};
        std::optional<BasisSnapshot> bases{};
    };

    /// Returns what has changed since the last call.
    Update takeUpdate();

private:
    friend class TrainingFeedMonitor;

    std::mutex mutex_;
    std::vector<SolverStage> stages_;
    bool stagesChanged_ = false;
    std::optional<BasisSnapshot> bases_;
};

/// Writes to a TrainingFeed, and keeps snapshots of the bases at geometrically increasing iterations, within a budget
/// of `historyFloats` values.
class TrainingFeedMonitor : public Monitor {
public:
    static constexpr Index defaultHistoryFloats = Index{12} << 20;

    TrainingFeedMonitor(Monitor& progress, TrainingFeed& feed, Index historyFloats = defaultHistoryFloats)
        : progress_(progress), feed_(feed), historyFloats_(historyFloats) {}

    void onProgress(const std::string& activity, double fraction) override { progress_.onProgress(activity, fraction); }
    void onFitStarted(ImageSize basisSize) override;
    void onStageStarted(const std::string& name, int iterationLimit) override;
    void onIteration(int iteration, const IterationRecord& record, const std::function<Matrix()>& bases) override;
    [[nodiscard]] bool needsPreviews() const override { return true; }

    /// Returns the snapshots in order, ending with `finalBases`. Iteration numbers are cumulative over the stages.
    std::vector<BasisSnapshot> takeHistory(const Matrix& finalBases);

private:
    void addSnapshot(BasisSnapshot snapshot);

    Monitor& progress_;
    TrainingFeed& feed_;
    Index historyFloats_;
    ImageSize basisSize_;
    std::vector<BasisSnapshot> history_;
    int iterationCount_ = 0;
    int nextSnapshotIteration_ = 0;
    bool stageHasBases_ = true;
    Stopwatch stopwatch_;
    double nextPreviewSeconds_ = 0;
};

} // namespace facefactor
