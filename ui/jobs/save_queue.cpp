#include "ui/jobs/save_queue.h"

#include <utility>

namespace facefactor {

SaveQueue::SaveQueue(QObject* parent) : QObject(parent) {
    // Queued, since a job emits runningChanged() just before it delivers its result.
    connect(&job_, &Job::runningChanged, this, &SaveQueue::advance, Qt::QueuedConnection);
    connect(&job_, &Job::failed, this, [this](const QString& message) {
        hasFailure_ = true;
        emit failed(message);
    });
}

SaveQueue::~SaveQueue() {
    job_.blockSignals(true);
    for (job_.wait(); !pending_.empty(); job_.wait())
        startNext();
}

void SaveQueue::add(const QString& path, std::function<void(Monitor&)> write, std::function<void()> onSaved) {
    if (path.isEmpty())
        return;
    pending_.push_back({path, std::move(write), std::move(onSaved)});
    advance();
}

void SaveQueue::callWhenDrained(const QObject* context, const std::function<void()>& callback) const {
    const auto invokeIfSaved = [callback](bool allWereSaved) {
        if (allWereSaved)
            callback();
    };
    connect(this, &SaveQueue::drained, context, invokeIfSaved, Qt::SingleShotConnection);
}

void SaveQueue::advance() {
    if (!isBusy())
        emit drained(!std::exchange(hasFailure_, false));
    else if (!job_.isRunning())
        startNext();
}

void SaveQueue::startNext() {
    SaveRequest request = std::move(pending_.front());
    pending_.pop_front();
    job_.start(
        [path = request.path, write = std::move(request.write)](Monitor& monitor) {
            write(monitor);
            return path;
        },
        [this, onSaved = std::move(request.onSaved)](const QString& path) {
            if (onSaved)
                onSaved();
            emit saved(path);
        });
}

} // namespace facefactor
