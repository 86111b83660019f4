#pragma once

#include "core/report/charts/run_charts.h"
#include "ui/document/run_entry.h"
#include "ui/jobs/save_queue.h"

namespace facefactor {

/// The finished runs and the opened models. The current run's model is the active model.
class RunStore : public QObject {
    Q_OBJECT

public:
    RunStore(SaveQueue& saves, QObject* parent) : QObject(parent), saves_(saves) {}

    /// Appends `entry` with the next number, and makes it current. Only the `sources` whose images it uses are kept.
    void add(RunEntry entry);
    void replaceAll(std::vector<RunEntry> entries);
    void removeCurrent();
    void setCurrentRow(int row);
    void setOverlaid(int row, bool isOverlaid);
    void rename(int row, const QString& name);
    /// Marks the runs numbered up to `lastNumber` as saved.
    void markSaved(int lastNumber);

    void openModel(const QString& path);
    /// Replaces the current run if it has no splits. Otherwise appends, so that its test results are kept.
    void addEditedModel(const std::shared_ptr<const Model>& model);
    /// These write the current run's model, factors or splits.
    void saveModelAs(const QString& path);
    void exportFactorsAs(const QString& path);
    void exportSplitsTo(const QString& directory);

    [[nodiscard]] const std::vector<RunEntry>& entries() const { return entries_; }
    /// Without a current run, currentRow() is -1 and current() is null.
    [[nodiscard]] int currentRow() const { return current_; }
    [[nodiscard]] std::shared_ptr<const Run> current() const { return current_ < 0 ? nullptr : entries_[current_].run; }
    [[nodiscard]] int lastNumber() const { return lastNumber_; }
    /// The current run first if `includesCurrent`, and then the overlaid runs.
    [[nodiscard]] std::vector<PlottedRun> plottedRuns(bool includesCurrent = true) const;
    /// The sources of all runs, including duplicates.
    [[nodiscard]] std::vector<OpenedDataset> sources() const;
    Job& openingJob() { return openingJob_; }

signals:
    /// Emitted before and after entries are added or removed; currentChanged() follows.
    void listAboutToChange();
    void listChanged();
    void currentChanged();
    /// The entry's `name` or `isOverlaid` has changed.
    void entryChanged(int row);
    void modelOpened();
    void fileUsed(const QString& path);

private:
    /// Removes `count` rows starting at `first`, and appends `added`.
    void spliceEntries(int first, int count, std::vector<RunEntry> added);

    SaveQueue& saves_;
    std::vector<RunEntry> entries_;
    int current_ = -1;
    int lastNumber_ = 0;
    Job openingJob_{this};
};

/// Returns the index of `dataset` in `datasets`, appending it if absent; nullopt if it is not loaded.
std::optional<int> findOrAddDataset(std::vector<OpenedDataset>& datasets, const OpenedDataset& dataset);

} // namespace facefactor
