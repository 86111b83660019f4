#pragma once

#include "core/base/monitor.h"

#include <QObject>
#include <QTimer>

#include <functional>
#include <memory>
#include <vector>

namespace facefactor {

/// Runs one task at a time in a worker thread. All signals are emitted on the GUI thread.
class Job : public QObject {
    Q_OBJECT

public:
    explicit Job(QObject* parent);
    /// Cancels, and waits for the workers.
    ~Job() override;

    /// Runs `work(Monitor&)` in a worker thread, then `onFinished(result)` on the GUI thread. A running task is
    /// canceled and its result discarded. `work` must own its inputs, since it may run briefly after cancel().
    template <class Work, class Done>
    void start(Work work, Done onFinished) {
        startWorker(
            [work = std::move(work), onFinished = std::move(onFinished)](Monitor& monitor) mutable -> Completion {
                return [result = work(monitor), onFinished = std::move(onFinished)]() mutable {
                    onFinished(std::move(result));
                };
            });
    }

    /// Returns immediately. The canceled task reports no further progress, result or failure.
    void cancel();
    /// Blocks until the task has finished. Its result is still delivered through the event loop.
    void wait();
    [[nodiscard]] bool isRunning() const { return current_ != nullptr; }

signals:
    void progressChanged(const QString& activity, double fraction);
    void failed(const QString& message, const QString& field);
    void runningChanged(bool isRunning);

private:
    struct Worker;
    using Completion = std::move_only_function<void()>;
    using Task = std::move_only_function<Completion(Monitor&)>;

    void startWorker(Task task);
    Completion runTask(Task& task, Monitor& monitor);
    void finish(Worker* worker, Completion& completion);
    void setCurrent(Worker* worker);

    std::vector<std::unique_ptr<Worker>> workers_;
    Worker* current_ = nullptr;
    QTimer progressTimer_;
};

} // namespace facefactor
