#pragma once

#include "ui/document/command_authorizer.h"
#include "ui/document/open_dataset.h"
#include "ui/document/run_request.h"
#include "ui/document/run_store.h"

namespace facefactor {

/// Trains in a worker thread, emits progress, and adds the run to the store.
class Trainer : public QObject {
    Q_OBJECT

public:
    Trainer(const OpenDataset& data, RunStore& runs, CommandAuthorizer& commands, QObject* parent);

    void train(const RunRequest& request) { trainAndSave(request, {}); }
    /// Trains, and then saves the model unless `modelPath` is empty.
    void trainAndSave(const RunRequest& request, const QString& modelPath);
    /// Adds the runs of trainBasisDemo(), and emits comparisonPairAdded().
    void startBasisDemo();

    [[nodiscard]] bool isTraining() const { return job_.isRunning(); }
    /// Whether the current training is a model selection search.
    [[nodiscard]] bool isSearching() const { return isTraining() && isSearch_; }
    Job& job() { return job_; }

signals:
    void basesChanged(const facefactor::BasisSnapshot& snapshot);
    void stagesChanged(const std::vector<facefactor::SolverStage>& stages);
    /// The last two runs should be displayed side by side.
    void comparisonPairAdded();
    /// train() has added its run to the store.
    void trainingFinished();

private:
    void emitProgress();

    const OpenDataset& data_;
    RunStore& runs_;
    CommandAuthorizer& authorizer_;
    bool isSearch_ = false;
    std::shared_ptr<TrainingFeed> feed_;
    QTimer progressTimer_;
    Job job_{this};
};

} // namespace facefactor
