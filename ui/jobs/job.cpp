#include "ui/jobs/job.h"

#include "core/base/cancellation.h"
#include "core/base/error.h"

#include <mutex>
#include <optional>
#include <thread>

namespace facefactor {

/// Keeps only the latest progress report, so that frequent reports cannot flood the event loop.
struct Job::Worker : Monitor {
    using ProgressReport = std::pair<std::string, double>;

    void onProgress(const std::string& activity, double fraction) override {
        const std::scoped_lock lock(mutex);
        latest = {activity, fraction};
    }

    std::optional<ProgressReport> takeReport() {
        const std::scoped_lock lock(mutex);
        return std::exchange(latest, std::nullopt);
    }

    std::mutex mutex;
    std::optional<ProgressReport> latest;
    /// Declared last, so that it is stopped and joined before the other members are destroyed.
    std::jthread thread;
};

Job::Job(QObject* parent) : QObject(parent) {
    progressTimer_.setInterval(50);
    connect(&progressTimer_, &QTimer::timeout, this, [this] {
        if (const auto report = current_->takeReport())
            emit progressChanged(QString::fromStdString(report->first), report->second);
    });
}

Job::~Job() {
    workers_.clear();
}

void Job::cancel() {
    setCurrent(nullptr);
}

void Job::wait() {
    if (isRunning() && current_->thread.joinable())
        current_->thread.join();
}

void Job::startWorker(Task task) {
    Worker* worker = workers_.emplace_back(std::make_unique<Worker>()).get();
    worker->thread = std::jthread([this, worker, task = std::move(task)](std::stop_token token) mutable {
        const CancellationScope scope(std::move(token));
        QMetaObject::invokeMethod(
            this, [this, worker, completion = runTask(task, *worker)]() mutable { finish(worker, completion); },
            Qt::QueuedConnection);
    });
    setCurrent(worker);
}

Job::Completion Job::runTask(Task& task, Monitor& monitor) {
    const auto makeFailureCompletion = [this](const QString& message, const QString& field = {}) -> Completion {
        return [this, message, field] { emit failed(message, field); };
    };
    try {
        return task(monitor);
    } catch (const OperationCanceled&) {
        return [] {};
    } catch (const Error& error) {
        return makeFailureCompletion(error.what(), QString::fromStdString(error.getField()));
    } catch (const std::bad_alloc&) {
        return makeFailureCompletion(tr("There is not enough memory. Use fewer or smaller images."));
    } catch (const std::exception& error) {
        return makeFailureCompletion(error.what());
    }
}

void Job::finish(Worker* worker, Completion& completion) {
    const bool isCurrent = worker == current_;
    if (isCurrent)
        setCurrent(nullptr);
    std::erase_if(workers_, [worker](const auto& item) { return item.get() == worker; });
    if (isCurrent)
        completion();
}

void Job::setCurrent(Worker* worker) {
    const bool wasRunning = isRunning();
    if (wasRunning)
        current_->thread.request_stop();
    current_ = worker;
    if (isRunning())
        progressTimer_.start();
    else
        progressTimer_.stop();
    if (isRunning() != wasRunning)
        emit runningChanged(isRunning());
}

} // namespace facefactor
