#include "ui/document/run_store.h"

#include "core/io/experiments/split_export.h"
#include "core/io/files/qt_text.h"
#include "core/io/models/model_file.h"

#include <algorithm>

namespace facefactor {

std::optional<int> findOrAddDataset(std::vector<OpenedDataset>& datasets, const OpenedDataset& dataset) {
    if (!dataset.loaded)
        return std::nullopt;
    const auto index = std::ranges::find(datasets, dataset.loaded, &OpenedDataset::loaded) - datasets.begin();
    if (index == std::ssize(datasets))
        datasets.push_back(dataset);
    return static_cast<int>(index);
}

void RunStore::spliceEntries(int first, int count, std::vector<RunEntry> added) {
    emit listAboutToChange();
    entries_.erase(entries_.begin() + first, entries_.begin() + first + count);
    for (RunEntry& entry : added) {
        for (const OpenedDataset& source : std::exchange(entry.sources, {})) {
            if (source.loaded && entry.run->dataset && sharesImages(*entry.run->dataset, source.loaded->dataset))
                findOrAddDataset(entry.sources, source);
        }
        entry.number = ++lastNumber_;
        entries_.push_back(std::move(entry));
    }
    const int last = static_cast<int>(entries_.size()) - 1;
    current_ = added.empty() ? std::min(first, last) : last;
    emit listChanged();
    emit currentChanged();
}

void RunStore::add(RunEntry entry) {
    // Runs on other datasets are not comparable, so they are no longer overlaid.
    for (RunEntry& other : entries_)
        other.isOverlaid =
            other.isOverlaid && other.run->model->record.datasetName == entry.run->model->record.datasetName;
    spliceEntries(0, 0, {std::move(entry)});
}

void RunStore::replaceAll(std::vector<RunEntry> entries) {
    spliceEntries(0, static_cast<int>(entries_.size()), std::move(entries));
}

void RunStore::removeCurrent() {
    if (current_ >= 0)
        spliceEntries(current_, 1, {});
}

void RunStore::setCurrentRow(int row) {
    if (row >= 0 && std::exchange(current_, row) != row)
        emit currentChanged();
}

void RunStore::setOverlaid(int row, bool isOverlaid) {
    entries_[row].isOverlaid = isOverlaid;
    emit entryChanged(row);
}

void RunStore::rename(int row, const QString& name) {
    if (name.trimmed().isEmpty() || name.simplified() == entries_[row].name)
        return;
    entries_[row].name = name.simplified();
    entries_[row].isSaved = false;
    emit entryChanged(row);
}

void RunStore::markSaved(int lastNumber) {
    for (RunEntry& entry : entries_)
        entry.isSaved = entry.isSaved || entry.number <= lastNumber;
}

void RunStore::openModel(const QString& path) {
    if (path.isEmpty())
        return;
    openingJob_.start(
        [path](Monitor&) { return makeModelOnlyRun(std::make_shared<const Model>(loadModel(toPath(path)))); },
        [this, path](Run run) {
            add({.name = fromPath(toPath(path).filename()),
                 .run = std::make_shared<const Run>(std::move(run)),
                 .isSaved = true});
            emit modelOpened();
            emit fileUsed(path);
        });
}

void RunStore::addEditedModel(const std::shared_ptr<const Model>& model) {
    const RunEntry entry{
        tr("Edited model, %1").arg(toQString(formatCount(std::ssize(model->gallery.getPeople()), "person", "people"))),
        std::make_shared<const Run>(makeModelOnlyRun(model))};
    current() && current()->splits.empty() ? spliceEntries(current_, 1, {entry}) : add(entry);
}

void RunStore::saveModelAs(const QString& path) {
    if (const auto run = current()) {
        saves_.add(
            path, [model = run->model, path](Monitor&) { saveModel(*model, toPath(path)); },
            [this, path, run] {
                // A run without test results is fully saved by saving its model.
                if (const auto entry = std::ranges::find(entries_, run, &RunEntry::run); entry != entries_.end())
                    entry->isSaved = entry->isSaved || run->summary.cmc.empty();
                emit fileUsed(path);
            });
    }
}

void RunStore::exportFactorsAs(const QString& path) {
    if (const auto run = current())
        saves_.add(path, [model = run->model, path](Monitor&) { exportFactors(*model, toPath(path)); });
}

void RunStore::exportSplitsTo(const QString& directory) {
    if (const auto run = current(); run && run->dataset)
        saves_.add(directory, [run, directory](Monitor&) {
            exportSplits(toPath(directory), run->dataset, run->model->pipeline.getSpec(), run->protocol, run->splits,
                         true);
        });
}

std::vector<PlottedRun> RunStore::plottedRuns(bool includesCurrent) const {
    std::vector<PlottedRun> runs;
    for (int row = 0; row < std::ssize(entries_); ++row) {
        const RunEntry& entry = entries_[row];
        const bool isFirst = includesCurrent && row == current_;
        // The title includes the run number only if two plotted runs have the same name.
        const bool isUnique = std::ranges::none_of(entries_, [&](const RunEntry& other) {
            return &other != &entry && other.name == entry.name && (other.isOverlaid || other.run == current());
        });
        if (isFirst || entry.isOverlaid)
            runs.insert(isFirst ? runs.begin() : runs.end(),
                        {(isUnique ? entry.name : entry.title()).toStdString(), entry.series(), entry.run});
    }
    return runs;
}

std::vector<OpenedDataset> RunStore::sources() const {
    std::vector<OpenedDataset> all;
    for (const RunEntry& entry : entries_)
        all.append_range(entry.sources);
    return all;
}

} // namespace facefactor
