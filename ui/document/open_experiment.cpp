#include "ui/document/open_experiment.h"

#include "core/experiment/planning/method_catalog.h"
#include "core/experiment/sweep/cell_queries.h"
#include "core/experiment/sweep/significance.h"
#include "core/io/experiments/result_directory.h"
#include "core/io/files/qt_text.h"
#include "ui/document/run_request.h"

#include <QStandardPaths>

#include <ranges>

namespace facefactor {
namespace {

/// Copies results by cache key, so that cells are not read from disk again after each change of a setting.
void reuseCellResults(const SweepResults& previous, SweepResults& sweep) {
    std::map<std::string_view, SharedCellResult> known;
    for (std::size_t cell = 0; cell < previous.cells.size(); ++cell)
        known.emplace(previous.cells[cell].key, previous.results[cell]);
    for (std::size_t cell = 0; cell < sweep.cells.size(); ++cell)
        sweep.results[cell] = known[sweep.cells[cell].key];
}

/// The sweep of `file`, whose first dataset is that of `request`. Each other dataset is taken from `cachedSources` or
/// else read, and is appended to `sources`.
SweepResults planOnAllDatasets(const ExperimentFile& file, const RunRequest& request,
                               const std::vector<OpenedDataset>& cachedSources, std::vector<OpenedDataset>& sources,
                               Monitor& monitor) {
    std::vector datasets{combineWithTestSet(request)};
    if (!file.datasetName.empty())
        datasets.front() =
            std::make_shared<const Dataset>(applyExperimentEdits(*datasets.front(), {.name = file.datasetName}));
    for (const ExperimentDataset& entry : file.otherDatasets) {
        const auto cached = std::ranges::find_if(
            cachedSources, [&](const OpenedDataset& opened) { return opened.loaded && opened.source == entry.source; });
        sources.push_back(cached != cachedSources.end()
                              ? *cached
                              : OpenedDataset{entry.source, std::make_shared<const LoadedDataset>(
                                                                readDataset(entry.source, monitor))});
        datasets.push_back(
            std::make_shared<const Dataset>(applyExperimentEdits(sources.back().loaded->dataset, entry)));
    }
    return planSweep(file.experiment, datasets);
}

} // namespace

OpenExperiment::OpenExperiment(OpenDataset& data, RunStore& runs, SaveQueue& saves, CommandAuthorizer& commands,
                               QObject* parent)
    : QObject(parent), data_(data), runs_(runs), saves_(saves), authorizer_(commands) {
    for (QTimer* timer : {&debounceTimer_, &updateTimer_}) {
        timer->setSingleShot(true);
        timer->setInterval(200);
    }
    connect(&debounceTimer_, &QTimer::timeout, this, &OpenExperiment::updatePlan);
    connect(&updateTimer_, &QTimer::timeout, this, &OpenExperiment::resultsUpdated);
    connect(&data, &OpenDataset::changed, &debounceTimer_, qOverload<>(&QTimer::start));
    connect(&planningJob_, &Job::failed, this, &OpenExperiment::validationFailed);
    connect(&data, &OpenDataset::replaced, this, &OpenExperiment::bindPublishedResults);
}

Experiment OpenExperiment::makeDefaultExperiment() {
    return {.methods = {{{"pca"}}, {{"nmf"}}, {{"gkbnnmf"}}},
            .axes = {{axis::trainPerPerson, {"2", "3", "4", "5"}}},
            .protocol = {{.repeatCount = 5}}};
}

std::filesystem::path OpenExperiment::defaultDirectory() {
    return toPath(QStandardPaths::writableLocation(QStandardPaths::AppLocalDataLocation)) / "results";
}

bool OpenExperiment::needsOtherDataset(const ExperimentFile& file) const {
    return file.dataset && !(data_.dataset() && data_.source().source == *file.dataset);
}

void OpenExperiment::setExperiment(const ExperimentFile& file, const std::filesystem::path& directory,
                                   bool expectsCells) {
    if (file.dataset && needsOtherDataset(file) && data_.dataset()) {
        // The open dataset and its results stay unless the new one can be read.
        data_.open(*file.dataset, [=, this] { setExperiment(file, directory, expectsCells); });
        return;
    }
    // A file without edits leaves the user's in place, since earlier releases could not store them.
    const auto restoreEdits = [this, edits = file.edits] {
        if (!edits.empty())
            data_.restoreEdits(edits, tr("the experiment's edits"));
    };
    if (file.dataset && needsOtherDataset(file))
        data_.open(*file.dataset, restoreEdits);
    else
        restoreEdits();
    if (file.testSet)
        data_.readTestSet(*file.testSet);
    planningJob_.cancel();
    runningJob_.cancel();
    setSweep({}, {});
    draft_ = file.experiment;
    significance_ = file.experiment.significance;
    otherDatasets_ = file.otherDatasets;
    markSaved(file);
    datasetName_ = file.datasetName;
    namedDatasetPath_ = file.dataset.value_or(DatasetSource{}).path;
    datasetHint_ = file.datasetHint;
    survey_ = file.survey;
    datasetPersonCount_ = file.datasetPersonCount;
    publishedDatasetPath_.reset();
    bindPublishedResults();
    directory_ = directory;
    expectsCells_ = expectsCells;
    emit experimentReplaced();
    emit otherDatasetsChanged();
    updatePlan();
    if (!file.dataset && !data_.dataset() && !datasetHint_.empty())
        emit validationFailed(tr("Open your copy of the data. %1").arg(toQString(datasetHint_)));
}

void OpenExperiment::markSaved(const ExperimentFile& file) {
    saved_ = file.experiment;
    savedOtherDatasets_ = file.otherDatasets;
}

void OpenExperiment::bindPublishedResults() {
    if (!publishedDatasetPath_ && data_.dataset() && matchesPersonCount(*data_.dataset(), datasetPersonCount_))
        publishedDatasetPath_ = data_.source().source.path;
}

void OpenExperiment::setDraft(Draft draft) {
    draft_ = std::move(draft);
    if (draft_) {
        draft_->significance = significance_;
        if (!tryInvoke([this] { return findReferenceMethod(*draft_); }))
            draft_->significance.referenceMethod = significance_.referenceMethod = "";
    }
    isStale_ = true;
    debounceTimer_.start();
}

void OpenExperiment::setSignificanceOptions(const SignificanceOptions& options) {
    significance_ = sweep_.experiment.significance = options;
    // The sweep's methods may be older than the draft's, so this validates the reference again.
    const bool wasStale = isStale_ || planningJob_.isRunning();
    setDraft(draft_);
    if (!wasStale) {
        isStale_ = false;
        debounceTimer_.stop();
    }
    emit planned();
}

void OpenExperiment::setOtherDatasets(std::vector<ExperimentDataset> datasets) {
    otherDatasets_ = std::move(datasets);
    setDraft(draft_);
    emit otherDatasetsChanged();
}

void OpenExperiment::setActive(bool isActive) {
    isActive_ = isActive;
    if (isActive_ && isStale_)
        updatePlan();
}

std::expected<ExperimentFile, Error> OpenExperiment::makeFile() const {
    return draft_.transform([this](const Experiment& experiment) {
        ExperimentFile result{
            .experiment = experiment, .datasetHint = datasetHint_, .datasetPersonCount = datasetPersonCount_};
        // A file is invalid if its survey applies to none of its methods.
        if (survey_ && !experiment.verification && !listSurveyedMethods(experiment, survey_->key).empty())
            result.survey = survey_;
        if (data_.dataset() && publishedDatasetPath_ != data_.source().source.path)
            result.experiment = removePublishedResults(experiment);
        if (data_.dataset()) {
            result.dataset = data_.source().source;
            result.edits = data_.edits();
            result.datasetName = data_.source().source.path == namedDatasetPath_ ? datasetName_ : "";
            result.otherDatasets = otherDatasets_;
        } else if (!otherDatasets_.empty()) {
            const auto& [source, edits, name] = otherDatasets_.front();
            std::tie(result.dataset, result.edits, result.datasetName) = std::tie(source, edits, name);
            result.otherDatasets.assign(otherDatasets_.begin() + 1, otherDatasets_.end());
        }
        if (data_.testSet() && experiment.protocol.split.type == SplitType::TestSet)
            result.testSet = data_.testSource().source;
        return result;
    });
}

void OpenExperiment::updatePlan() {
    debounceTimer_.stop();
    isStale_ = runningJob_.isRunning() || !isActive_;
    if (!isStale_)
        startPlanning(false);
}

void OpenExperiment::run() {
    if (runningJob_.isRunning() || !data_.dataset())
        return;
    debounceTimer_.stop();
    isStale_ = false;
    startPlanning(true);
}

void OpenExperiment::startPlanning(bool runsAfterPlanning) {
    emit planningStarted();
    const auto requested = makeFile();
    if (!requested || !data_.dataset()) {
        planningJob_.cancel();
        requested ? setSweep({}, {}) : emit validationFailed(requested.error().what());
        return;
    }
    const RunRequest request{
        .dataset = data_.dataset(), .testSet = data_.testSet(), .protocol = requested->experiment.protocol};
    planningJob_.start(
        [request, file = *requested, previous = sweep_, previousSources = sources_, directory = directory_,
         sources = std::vector{data_.source(), data_.testSource()}, runsAfterPlanning](Monitor& monitor) mutable {
            SweepResults sweep = planOnAllDatasets(file, request, previousSources, sources, monitor);
            reuseCellResults(previous, sweep);
            loadStoredCells(sweep, ResultDirectory(directory));
            // Cells from another build are displayed, but never mixed with new ones.
            const auto last =
                !runsAfterPlanning && std::ranges::count(sweep.results, nullptr) == std::ssize(sweep.results)
                    ? ResultDirectory(directory).loadLastRun(sweep)
                    : std::nullopt;
            // Changed split files make a result out of date. Release 0.2.0 appended a hash of scripts to the stamp.
            const auto isUpToDate = [](const Cell& current, const Cell& stored) {
                return stored.splitHash.value_or("").starts_with(current.splitHash.value_or(""));
            };
            return std::pair(last && std::ranges::equal(sweep.cells, last->cells, isUpToDate) ? *last : sweep, sources);
        },
        [this, runsAfterPlanning, fileToRun = *requested](std::pair<SweepResults, std::vector<OpenedDataset>> plan) {
            setSweep(std::move(plan.first), std::move(plan.second));
            if (std::exchange(expectsCells_, false) &&
                std::ranges::count(sweep_.results, nullptr) == std::ssize(sweep_.results))
                emit errorOccurred(tr("The folder has no cell of this experiment on this data. Either none has "
                                      "finished, or the images or your edits differ."));
            if (runsAfterPlanning && authorizer_.authorize(listExternalCommands(sweep_.cells)))
                startSweep(fileToRun);
        });
}

void OpenExperiment::setSweep(SweepResults sweep, std::vector<OpenedDataset> sources) {
    sweep_ = std::move(sweep);
    sources_ = std::move(sources);
    emit planned();
}

void OpenExperiment::startSweep(const ExperimentFile& file) {
    // The store decides whether the cells of external methods are resumed.
    for (auto [cell, result] : std::views::zip(sweep_.cells, sweep_.results)) {
        if (result && !isReproducible(cell.pipeline)) {
            result = nullptr;
            updateTimer_.start();
        }
    }
    runningJob_.start(
        [this, file, sweep = sweep_, directory = directory_](Monitor& monitor) {
            ResultDirectory store(directory);
            const auto lock = store.acquireLock([&](const std::string& message) { monitor.onProgress(message, 0); });
            store.saveExperiment(file);
            store.beginRun(sweep);
            store.savePlan(sweep);
            const auto forwardResult = [&](int cell, const SharedCellResult& result) {
                QMetaObject::invokeMethod(
                    this, [this, cell, result, key = sweep.cells[cell].key] { setCellResult(cell, key, result); });
            };
            SweepResults finished = runSweep(sweep, monitor, {.store = &store, .onCell = forwardResult});
            store.finishRun(finished);
            return finished;
        },
        [this](SweepResults sweep) {
            sweep.experiment.significance = sweep_.experiment.significance;
            sweep_ = std::move(sweep);
            updateTimer_.stop();
            emit resultsUpdated();
        });
}

void OpenExperiment::setCellResult(int cell, const std::string& key, const SharedCellResult& result) {
    // The result may belong to a canceled run of a previous experiment.
    if (cell >= std::ssize(sweep_.cells) || sweep_.cells[cell].key != key)
        return;
    sweep_.results[cell] = result;
    if (!updateTimer_.isActive())
        updateTimer_.start();
}

void OpenExperiment::openAsRuns(const Indices& cells) {
    if (!std::ranges::all_of(cells, [this](int cell) { return authorizer_.authorize(sweep_.cells[cell].pipeline); }))
        return;
    openingCellJob_.start(
        [sweep = sweep_, cells](Monitor& progress) {
            std::vector<RunEntry> entries;
            entries.reserve(cells.size());
            for (const int cell : cells) {
                TrainingFeed feed;
                entries.push_back(recordRun(
                    toQString(cells.size() > 1 ? formatMethodLabel(sweep, cell) : formatCellTitle(sweep, cell)),
                    progress, feed, [&](Monitor& monitor) { return makeRunFromCell(sweep, cell, monitor); }));
            }
            return entries;
        },
        [this, sources = sources_](const std::vector<RunEntry>& entries) {
            for (int row = 0; entries.size() > 1 && row < std::ssize(runs_.entries()); ++row)
                runs_.setOverlaid(row, false);
            for (RunEntry entry : entries) {
                entry.sources = sources;
                entry.isOverlaid = entries.size() > 1;
                runs_.add(std::move(entry));
            }
            runs_.setCurrentRow(static_cast<int>(runs_.entries().size() - entries.size()));
            emit cellOpened();
        });
}

} // namespace facefactor
