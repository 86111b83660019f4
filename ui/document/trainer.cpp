#include "ui/document/trainer.h"

#include "core/io/files/qt_text.h"
#include "ui/document/basis_demo.h"

namespace facefactor {

Trainer::Trainer(const OpenDataset& data, RunStore& runs, CommandAuthorizer& commands, QObject* parent)
    : QObject(parent), data_(data), runs_(runs), authorizer_(commands) {
    progressTimer_.setInterval(200);
    connect(&progressTimer_, &QTimer::timeout, this, &Trainer::emitProgress);
    connect(&job_, &Job::runningChanged, this,
            [this](bool isRunning) { isRunning ? progressTimer_.start() : progressTimer_.stop(); });
}

void Trainer::trainAndSave(const RunRequest& request, const QString& modelPath) {
    if (!authorizer_.authorize(request.pipeline))
        return;
    // The images belong to the open dataset or to an earlier run; either may be closed before training ends.
    auto sources = runs_.sources();
    sources.insert(sources.end(), {data_.source(), data_.testSource()});
    isSearch_ = getStrategies(findMethod(request.pipeline.method)).selector->selectsMethod();
    const QString name = !isSearch_ ? toQString(formatTitle(request.pipeline))
                         : request.protocol.split.type == SplitType::TrainOnAll
                             ? tr("The people of %1").arg(toQString(request.dataset->name))
                             : tr("Find best");
    feed_ = std::make_shared<TrainingFeed>();
    job_.start(
        [request, feed = feed_, name](Monitor& progress) {
            return recordRun(name, progress, *feed, [&](Monitor& monitor) {
                const auto dataset = makeEvaluationDataset(request);
                return request.plan ? executeRun(dataset, *request.plan, monitor, true)
                                    : evaluate(dataset, request.pipeline, request.protocol, monitor, true);
            });
        },
        [this, sources, modelPath](RunEntry entry) {
            entry.sources = sources;
            runs_.add(std::move(entry));
            runs_.saveModelAs(modelPath);
            emit trainingFinished();
        });
}

void Trainer::startBasisDemo() {
    isSearch_ = false;
    feed_ = std::make_shared<TrainingFeed>();
    job_.start([feed = feed_](Monitor& progress) { return trainBasisDemo(progress, *feed); },
               [this](const std::vector<RunEntry>& entries) {
                   for (const auto& entry : entries)
                       runs_.add(entry);
                   emit comparisonPairAdded();
               });
}

void Trainer::emitProgress() {
    const auto update = feed_->takeUpdate();
    if (update.stages)
        emit stagesChanged(*update.stages);
    if (update.bases)
        emit basesChanged(*update.bases);
}

} // namespace facefactor
