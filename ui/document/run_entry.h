#pragma once

#include "core/io/projects/project_file.h"
#include "ui/jobs/training_feed.h"

#include <QString>

namespace facefactor {

/// One row of the run list. For a model opened from a file, `run->dataset` is null and `run->splits` is empty. A
/// project's run whose data is missing has its splits, but a null `dataset`.
struct RunEntry {
    QString name;
    std::shared_ptr<const Run> run{};
    /// Snapshots of the bases from the start of training to its end; may be null or empty.
    std::shared_ptr<const std::vector<BasisSnapshot>> history{};
    /// The datasets that its images come from, which a project file records.
    std::vector<OpenedDataset> sources{};
    /// The run is stored in a file, or need not be saved.
    bool isSaved = false;
    /// The run is also plotted while another run is current.
    bool isOverlaid = false;
    /// 1-based, in order of insertion; 0 until the entry is added to the list.
    int number = 0;

    [[nodiscard]] QString title() const { return number == 0 ? name : QString::number(number) + ". " + name; }
    /// The run's series index, which selects its color in every chart.
    [[nodiscard]] int series() const { return number - 1; }
};

/// Calls `train(Monitor&)`, and returns its run with the history of its bases.
template <class Train>
RunEntry recordRun(const QString& name, Monitor& progress, TrainingFeed& feed, const Train& train) {
    TrainingFeedMonitor monitor(progress, feed);
    const auto run = std::make_shared<const Run>(train(monitor));
    return {name, run,
            std::make_shared<const std::vector<BasisSnapshot>>(
                monitor.takeHistory(run->model->pipeline.getFitResult().bases.images))};
}

/// Wraps `model` in a run without a dataset or splits.
inline Run makeModelOnlyRun(const std::shared_ptr<const Model>& model) {
    return {.pipeline = model->pipeline.getConfig(), .model = model};
}

} // namespace facefactor
