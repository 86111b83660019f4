#include "ui/jobs/training_feed.h"

#include <algorithm>
#include <utility>

namespace facefactor {
namespace {

struct SnapshotOptions {
    /// After a snapshot at iteration i, the next is due `i / intervalDivisor` iterations later.
    int intervalDivisor = 3;
    Index maxSnapshotCount = 64;
    /// The interval between live previews is at least this long, and at least `previewCostFactor` times the time that
    /// the last preview took.
    double minPreviewIntervalSeconds = 0.2;
    double previewCostFactor = 50;
};
constexpr SnapshotOptions snapshotOptions;

} // namespace

TrainingFeed::Update TrainingFeed::takeUpdate() {
    const std::scoped_lock lock(mutex_);
    Update update{.bases = std::exchange(bases_, std::nullopt)};
    if (std::exchange(stagesChanged_, false))
        update.stages = stages_;
    return update;
}

void TrainingFeedMonitor::onFitStarted(ImageSize basisSize) {
    basisSize_ = basisSize;
    history_.clear();
    iterationCount_ = 0;
    const std::scoped_lock lock(feed_.mutex_);
    feed_.stages_.clear();
}

void TrainingFeedMonitor::onStageStarted(const std::string& name, int /*iterationLimit*/) {
    nextSnapshotIteration_ = 0;
    stageHasBases_ = true;
    const std::scoped_lock lock(feed_.mutex_);
    feed_.stages_.push_back({name});
}

void TrainingFeedMonitor::onIteration(int iteration, const IterationRecord& record,
                                      const std::function<Matrix()>& bases) {
    if (iteration > 0) {
        ++iterationCount_;
        const std::scoped_lock lock(feed_.mutex_);
        feed_.stages_.back().records.push_back(record);
        feed_.stagesChanged_ = true;
    }
    const double startSeconds = stopwatch_.getElapsedSeconds();
    const bool isSnapshotDue = iteration >= nextSnapshotIteration_;
    if (!stageHasBases_ || (!isSnapshotDue && startSeconds < nextPreviewSeconds_))
        return;
    BasisSnapshot snapshot{iterationCount_, basisSize_, bases()};
    stageHasBases_ = snapshot.images.size() > 0 && snapshot.images.rows() == basisSize_.getPixelCount();
    if (!stageHasBases_)
        return;
    if (isSnapshotDue) {
        nextSnapshotIteration_ = iteration + std::max(1, iteration / snapshotOptions.intervalDivisor);
        addSnapshot(snapshot);
    }
    nextPreviewSeconds_ =
        startSeconds + std::max(snapshotOptions.minPreviewIntervalSeconds,
                                snapshotOptions.previewCostFactor * (stopwatch_.getElapsedSeconds() - startSeconds));
    const std::scoped_lock lock(feed_.mutex_);
    feed_.bases_ = std::move(snapshot);
}

void TrainingFeedMonitor::addSnapshot(BasisSnapshot snapshot) {
    if (!history_.empty() && history_.back().iteration == snapshot.iteration)
        history_.pop_back();
    const Index capacity =
        std::clamp<Index>(historyFloats_ / snapshot.images.size(), 2, snapshotOptions.maxSnapshotCount);
    history_.push_back(std::move(snapshot));
    // Keeps the first and last snapshots, and evicts the one whose neighbors are closest in log(iteration).
    const auto computeNeighborRatio = [this](std::size_t i) {
        return (history_[i + 1].iteration + 1.0) / (history_[i - 1].iteration + 1.0);
    };
    while (std::ssize(history_) > capacity) {
        std::size_t evictedIndex = 1;
        for (std::size_t i = 2; i + 1 < history_.size(); ++i)
            evictedIndex = computeNeighborRatio(i) < computeNeighborRatio(evictedIndex) ? i : evictedIndex;
        history_.erase(history_.begin() + static_cast<std::ptrdiff_t>(evictedIndex));
    }
}

std::vector<BasisSnapshot> TrainingFeedMonitor::takeHistory(const Matrix& finalBases) {
    if (!history_.empty() && finalBases.size() > 0)
        addSnapshot({iterationCount_, basisSize_, finalBases});
    return std::exchange(history_, {});
}

} // namespace facefactor
