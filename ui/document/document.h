#pragma once

#include "core/vision/embedding_model.h"
#include "ui/document/clustering_controller.h"
#include "ui/document/open_experiment.h"
#include "ui/document/trainer.h"

namespace facefactor {

/// A project that has been read, but not yet applied with Document::restore().
struct ProjectReadResult {
    QString path;
    LoadedProject loaded;
    SuggestedSettings suggestion{};
    Relocations relocations{};
};

/// The application state. Pages display its parts and call them to make changes; it has no widgets or dialogs.
class Document : public QObject {
    Q_OBJECT

public:
    Document();

    OpenDataset& data() { return data_; }
    RunStore& runs() { return runs_; }
    Trainer& trainer() { return trainer_; }
    ClusteringController& clustering() { return clustering_; }
    OpenExperiment& experiment() { return experiment_; }
    SaveQueue& getSaveQueue() { return saves_; }
    /// Computes the features of a dataset for export.
    Job& featureJob() { return featureJob_; }
    CommandAuthorizer& authorizer() { return authorizer_; }

    /// The embedding model for training, clustering and verification.
    [[nodiscard]] const EmbeddingModel& getNetwork() const { return *network_; }
    /// `name` is as `findEmbeddingModel` takes it. Loads asynchronously, and emits networkChanged() or errorOccurred().
    void selectNetwork(const std::string& name);

    /// Reads asynchronously, and emits projectRead() or errorOccurred().
    void readProject(const QString& path, const Relocations& relocations = {});
    /// Whether the project has a dataset that locateDataset() can replace.
    [[nodiscard]] bool hasMissingDataset() const { return incompleteProject_ && incompleteProject_->missingIndex; }
    /// Reads the project again, with its missing dataset at `path`. Does nothing if `path` is empty.
    void locateDataset(const QString& path);
    Job& projectJob() { return projectJob_; }
    /// Replaces the dataset and the runs.
    void restore(const ProjectReadResult& read);
    void saveProjectAs(const QString& path);
    /// Empty if saving must ask for a path.
    [[nodiscard]] const QString& projectPath() const { return projectPath_; }
    /// The file name of the project, even if it opened without its data; empty if there is none.
    [[nodiscard]] QString getProjectName() const;
    /// Covers runs and dataset edits, but not the experiment, which has its own file.
    [[nodiscard]] bool hasUnsavedChanges() const;

    /// Whether a job that cancel() stops is running. Saves cannot be canceled.
    [[nodiscard]] bool isBusy();
    void cancel();
    /// A queue with pending writes; null if there is none.
    [[nodiscard]] const SaveQueue* findBusySaveQueue();

signals:
    void projectRead(const facefactor::ProjectReadResult& read);
    void projectRestored();
    void networkChanged();
    /// projectPath(), getProjectName() or hasMissingDataset() may have changed.
    void projectChanged();
    /// Emitted instead of errorOccurred() if hasMissingDataset().
    void datasetMissing(const QString& message);
    /// A user-initiated job has started or finished.
    void activityChanged(bool hasStarted);
    void saved(const QString& path);
    void saveFailed(const QString& message);
    void errorOccurred(const QString& message);
    /// `path` was opened or written, and should be added to the recent paths.
    void fileUsed(const QString& path);

private:
    /// A project that opened without some of its data.
    struct IncompleteProject {
        QString path;
        Relocations relocations;
        /// Index into Project::datasets; none if all were read from their stored paths, but have changed.
        std::optional<int> missingIndex;
    };

    [[nodiscard]] Project project() const;
    void detachProject();
    std::array<Job*, 6> cancelableJobs();

    CommandAuthorizer authorizer_{this};
    SaveQueue saves_{this};
    OpenDataset data_{this};
    RunStore runs_{saves_, this};
    Trainer trainer_{data_, runs_, authorizer_, this};
    ClusteringController clustering_{data_, authorizer_, this};
    OpenExperiment experiment_{data_, runs_, saves_, authorizer_, this};
    QString projectPath_;
    std::optional<IncompleteProject> incompleteProject_;
    /// The project file still has a dataset's old path.
    bool hasUnsavedRelocation_ = false;
    /// Incremented when the project is replaced or detached, so that pending saves do not update its state.
    int projectGeneration_ = 0;
    const EmbeddingModel* network_ = &findEmbeddingModel();
    Job projectJob_{this};
    Job networkJob_{this};
    Job featureJob_{this};
};

} // namespace facefactor
