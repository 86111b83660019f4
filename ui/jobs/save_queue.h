#pragma once

#include "ui/jobs/job.h"

#include <deque>

namespace facefactor {

/// Writes files in a worker thread, in FIFO order. No save cancels another, and each emits saved() or failed().
class SaveQueue : public QObject {
    Q_OBJECT

public:
    explicit SaveQueue(QObject* parent);
    /// Blocks until all pending saves are written.
    ~SaveQueue() override;

    /// `write` must own its inputs. If it succeeds, `onSaved` is called on the GUI thread. An empty `path`, as from a
    /// canceled dialog, adds nothing.
    void add(const QString& path, std::function<void(Monitor&)> write, std::function<void()> onSaved = {});
    [[nodiscard]] bool isBusy() const { return job_.isRunning() || !pending_.empty(); }
    /// Calls `callback` once when the busy queue becomes empty, unless a save failed.
    void callWhenDrained(const QObject* context, const std::function<void()>& callback) const;
    /// The job that writes the current file.
    Job& job() { return job_; }

signals:
    void saved(const QString& path);
    void failed(const QString& message);
    void drained(bool allWereSaved);

private:
    struct SaveRequest {
        QString path;
        std::function<void(Monitor&)> write;
        std::function<void()> onSaved;
    };

    void advance();
    void startNext();

    std::deque<SaveRequest> pending_;
    bool hasFailure_ = false;
    Job job_{this};
};

} // namespace facefactor
