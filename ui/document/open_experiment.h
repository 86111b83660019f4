#pragma once

#include "core/base/try_invoke.h"
#include "core/experiment/sweep/sweep_results.h"
#include "core/io/experiments/experiment_file.h"
#include "ui/document/command_authorizer.h"
#include "ui/document/open_dataset.h"
#include "ui/document/run_store.h"

#include <QTimer>

namespace facefactor {

/// The experiment's settings and files. Keeps the results synchronized with the settings and the open dataset, and
/// computes the missing cells.
class OpenExperiment : public QObject {
    Q_OBJECT

public:
    /// The settings in the form, or the error from parsing them.
    using Draft = std::expected<Experiment, Error>;

    OpenExperiment(OpenDataset& data, RunStore& runs, SaveQueue& saves, CommandAuthorizer& commands, QObject* parent);

    /// Compares three methods over the number of training images per person.
    static Experiment makeDefaultExperiment();
    /// The result directory until the user chooses one.
    static std::filesystem::path defaultDirectory();
    static bool containsResults(const std::filesystem::path& directory);

    /// Replaces the settings, and opens the datasets that `file` names, with its edits. If `expectsCells` and
    /// `directory` has no stored cell of the experiment, errorOccurred() is emitted.
    void setExperiment(const ExperimentFile& file, const std::filesystem::path& directory = defaultDirectory(),
                       bool expectsCells = false);
    [[nodiscard]] bool needsOtherDataset(const ExperimentFile& file) const;
    [[nodiscard]] const Draft& draft() const { return draft_; }
    /// Keeps the significance options, as far as they apply to the methods of `draft`.
    void setDraft(Draft draft);
    /// The file's [select-rank] table, which is kept when it is saved.
    [[nodiscard]] const std::optional<SurveyOptions>& survey() const { return survey_; }
    /// Changes only the reports, so it is allowed while the experiment runs.
    void setSignificanceOptions(const SignificanceOptions& options);
    /// The datasets on which the experiment runs after the open one.
    [[nodiscard]] const std::vector<ExperimentDataset>& otherDatasets() const { return otherDatasets_; }
    void setOtherDatasets(std::vector<ExperimentDataset> datasets);
    [[nodiscard]] bool hasUnsavedChanges() const {
        return !draft_ || removePublishedResults(*draft_) != removePublishedResults(saved_) ||
               otherDatasets_ != savedOtherDatasets_;
    }

    /// Planning reads every stored cell, so it is deferred until `isActive` is true, when the results are visible.
    void setActive(bool isActive);
    /// Has no cells until an experiment is planned.
    [[nodiscard]] const SweepResults& sweep() const { return sweep_; }
    /// Whether the settings or the data have changed since the sweep was planned.
    [[nodiscard]] bool isStale() const { return isStale_; }
    void run();
    /// Refits `cells` and adds them to the run store. Several runs are overlaid in the charts.
    void openAsRuns(const Indices& cells);

    void saveAs(const QString& path);
    /// Copies the finished cells to `directory`, and stores later cells there.
    void setResultDirectory(const QString& directory);
    /// Returns the script's path; empty on failure.
    QString exportSlurmJob(const QString& directory, int taskCount);
    /// The suffix of `path` selects a table format, the HTML report or the archive of all scores.
    void exportResultsAs(const QString& path);
    void exportScoresAs(const QString& path, int cell);
    void exportFactorsAs(const QString& path, int cell);

    /// Also reads the other datasets.
    Job& planningJob() { return planningJob_; }
    Job& runningJob() { return runningJob_; }
    Job& openingCellJob() { return openingCellJob_; }
    /// Separate from the document's queue, so that saves do not wait for an export that trains.
    SaveQueue& exports() { return exports_; }

signals:
    void experimentReplaced();
    void otherDatasetsChanged();
    void planningStarted();
    /// The settings are invalid for the open dataset.
    void validationFailed(const QString& message);
    /// The cells of sweep() have been replaced.
    void planned();
    /// More cells of sweep() have results.
    void resultsUpdated();
    void cellOpened();
    void saved(const QString& path);
    void fileUsed(const QString& path);
    void errorOccurred(const QString& message);

private:
    [[nodiscard]] std::expected<ExperimentFile, Error> makeFile() const;
    /// Emits errorOccurred() and returns nullopt if the experiment is invalid, so that its file could not be reopened.
    std::optional<ExperimentFile> makeValidatedFile();
    void markSaved(const ExperimentFile& file);
    void bindPublishedResults();
    void updatePlan();
    void startPlanning(bool runsAfterPlanning);
    void setSweep(SweepResults sweep, std::vector<OpenedDataset> sources);
    void startSweep(const ExperimentFile& file);
    void setCellResult(int cell, const std::string& key, const SharedCellResult& result);

    OpenDataset& data_;
    RunStore& runs_;
    SaveQueue& saves_;
    CommandAuthorizer& authorizer_;
    Experiment saved_ = makeDefaultExperiment();
    Draft draft_ = saved_;
    SignificanceOptions significance_;
    std::vector<ExperimentDataset> otherDatasets_;
    std::vector<ExperimentDataset> savedOtherDatasets_;
    /// The name that the file gives its first dataset, which holds while the open dataset has `namedDatasetPath_`.
    std::string datasetName_;
    std::filesystem::path namedDatasetPath_;
    std::string datasetHint_;
    std::optional<int> datasetPersonCount_;
    std::optional<SurveyOptions> survey_;
    /// The published results apply only to this dataset: the first with `datasetPersonCount_` people.
    std::optional<std::filesystem::path> publishedDatasetPath_;
    std::filesystem::path directory_ = defaultDirectory();
    SweepResults sweep_;
    /// The datasets that `sweep_` was planned on, which may have been closed since.
    std::vector<OpenedDataset> sources_;
    bool isActive_ = false;
    bool isStale_ = false;
    bool expectsCells_ = false;
    QTimer debounceTimer_;
    QTimer updateTimer_;
    Job planningJob_{this};
    Job runningJob_{this};
    Job openingCellJob_{this};
    SaveQueue exports_{this};
};

} // namespace facefactor
