#include "ui/document/document.h"

#include "core/io/files/qt_text.h"

#include <algorithm>
#include <ranges>

#include <QFileInfo>

namespace facefactor {
namespace {

OpenedDataset getProjectDataset(const Project& project, const std::optional<int>& index) {
    return index ? project.datasets[*index] : OpenedDataset{};
}

/// The first dataset that could not be read, or else a relocated one if a run still lacks its data.
std::optional<int> findMissingDataset(const ProjectReadResult& read) {
    const auto& datasets = read.loaded.project.datasets;
    const auto missingDataset = std::ranges::find_if(datasets, [](const OpenedDataset& item) { return !item.loaded; });
    if (missingDataset != datasets.end())
        return static_cast<int>(missingDataset - datasets.begin());
    return read.relocations.empty() ? std::nullopt : std::optional(read.relocations.rbegin()->first);
}

} // namespace

Document::Document() {
    connect(&networkJob_, &Job::failed, this, &Document::errorOccurred);
    for (const Job* job : {&data_.readingJob(), &data_.testSetJob(), &runs_.openingJob(), &projectJob_,
                           &experiment_.runningJob(), &experiment_.openingCellJob(), &featureJob_}) {
        connect(job, &Job::runningChanged, this, &Document::activityChanged);
        connect(job, &Job::failed, this, &Document::errorOccurred);
    }
    for (SaveQueue* queue : {&saves_, &experiment_.exports()}) {
        connect(&queue->job(), &Job::runningChanged, this, &Document::activityChanged);
        connect(queue, &SaveQueue::saved, this, &Document::saved);
        connect(queue, &SaveQueue::failed, this, &Document::saveFailed);
    }
    connect(&clustering_.job(), &Job::runningChanged, this, &Document::activityChanged);
    connect(&trainer_.job(), &Job::runningChanged, this, &Document::activityChanged);
    connect(&trainer_.job(), &Job::failed, this,
            [this](const QString& message) { emit errorOccurred(tr("Training stopped. %1").arg(message)); });
    connect(&experiment_, &OpenExperiment::saved, this, &Document::saved);
    connect(&experiment_, &OpenExperiment::errorOccurred, this, &Document::errorOccurred);
    connect(&experiment_, &OpenExperiment::fileUsed, this, &Document::fileUsed);
    connect(&data_, &OpenDataset::fileUsed, this, &Document::fileUsed);
    connect(&data_, &OpenDataset::closed, this, &Document::detachProject);
    connect(&runs_, &RunStore::fileUsed, this, &Document::fileUsed);
}

std::array<Job*, 6> Document::cancelableJobs() {
    return {&data_.readingJob(), &data_.testSetJob(),       &trainer_.job(),
            &clustering_.job(),  &experiment_.runningJob(), &featureJob_};
}

bool Document::isBusy() {
    return std::ranges::any_of(cancelableJobs(), &Job::isRunning);
}

void Document::cancel() {
    std::ranges::for_each(cancelableJobs(), &Job::cancel);
}

const SaveQueue* Document::findBusySaveQueue() {
    for (const SaveQueue* queue : {&saves_, &experiment_.exports()}) {
        if (queue->isBusy())
            return queue;
    }
    return nullptr;
}

bool Document::hasUnsavedChanges() const {
    return hasUnsavedRelocation_ || data_.hasUnsavedEdits() ||
           !std::ranges::all_of(runs_.entries(), &RunEntry::isSaved);
}

Project Document::project() const {
    Project result{.edits = data_.edits()};
    for (const OpenedDataset& source : runs_.sources())
        findOrAddDataset(result.datasets, source);
    result.openDataset = findOrAddDataset(result.datasets, data_.source());
    result.testSet = findOrAddDataset(result.datasets, data_.testSource());
    for (const RunEntry& entry : runs_.entries())
        result.runs.push_back({entry.name.toStdString(), entry.run});
    return result;
}

QString Document::getProjectName() const {
    return QFileInfo(incompleteProject_ ? incompleteProject_->path : projectPath_).fileName();
}

// The project file refers to the closed dataset and its edits, which overwriting it would lose.
void Document::detachProject() {
    ++projectGeneration_;
    projectPath_.clear();
    hasUnsavedRelocation_ = false;
    emit projectChanged();
}

void Document::saveProjectAs(const QString& path) {
    const Project snapshot = project();
    saves_.add(
        path, [snapshot, path](Monitor&) { saveProject(snapshot, toPath(path)); },
        [this, path, edits = snapshot.edits, lastRun = runs_.lastNumber(), generation = projectGeneration_] {
            // A project or dataset that was opened during the save must not inherit this path.
            if (generation == projectGeneration_) {
                projectPath_ = path;
                incompleteProject_.reset();
                hasUnsavedRelocation_ = false;
                data_.markSaved(edits);
                runs_.markSaved(lastRun);
                emit projectChanged();
            }
            emit fileUsed(path);
        });
}

void Document::selectNetwork(const std::string& name) {
    networkJob_.start([name](Monitor&) { return &findEmbeddingModel(name); },
                      [this](const EmbeddingModel* network) {
                          network_ = network;
                          emit networkChanged();
                      });
}

void Document::readProject(const QString& path, const Relocations& relocations) {
    if (path.isEmpty())
        return;
    projectJob_.start(
        [path, relocations, method = data_.preferredMethod()](Monitor& monitor) {
            ProjectReadResult read{path, loadProject(toPath(path), monitor, relocations), {}, relocations};
            if (const auto loaded = getProjectDataset(read.loaded.project, read.loaded.project.openDataset).loaded)
                read.suggestion = suggestSettings(loaded->dataset, method);
            return read;
        },
        [this](const ProjectReadResult& read) { emit projectRead(read); });
}

void Document::locateDataset(const QString& path) {
    if (path.isEmpty() || !incompleteProject_ || !incompleteProject_->missingIndex)
        return;
    Relocations relocations = incompleteProject_->relocations;
    relocations[*incompleteProject_->missingIndex] = toPath(path);
    readProject(incompleteProject_->path, relocations);
}

void Document::restore(const ProjectReadResult& read) {
    const auto& [snapshot, errors] = read.loaded;
    ++projectGeneration_;
    trainer_.job().cancel();
    data_.close();
    data_.setDataset(getProjectDataset(snapshot, snapshot.openDataset), read.suggestion, snapshot.edits);
    data_.setTestSet(getProjectDataset(snapshot, snapshot.testSet));
    data_.markSaved(data_.edits());
    std::vector<RunEntry> entries;
    entries.reserve(snapshot.runs.size());
    for (const auto& [title, run] : snapshot.runs)
        entries.push_back({.name = toQString(title), .run = run, .sources = snapshot.datasets, .isSaved = true});
    runs_.replaceAll(std::move(entries));
    // Overwriting a partially loaded project would lose the parts that failed to load.
    projectPath_ = errors.empty() ? read.path : QString();
    incompleteProject_.reset();
    if (!errors.empty())
        incompleteProject_ = IncompleteProject{read.path, read.relocations, findMissingDataset(read)};
    hasUnsavedRelocation_ = errors.empty() && !read.relocations.empty();
    emit projectChanged();
    emit projectRestored();
    emit fileUsed(read.path);
    if (errors.empty())
        return;
    const QString message = tr("%1 The project file is unchanged.")
                                .arg(toQString(joinText(std::ranges::to<Strings>(errors | std::views::take(2)), " ")));
    hasMissingDataset() ? emit datasetMissing(message) : emit errorOccurred(message);
}

} // namespace facefactor
