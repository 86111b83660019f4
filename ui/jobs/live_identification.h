#pragma once

#include "core/biometrics/face_tracker.h"
#include "ui/jobs/job.h"

#include <QDeadlineTimer>
#include <QImage>
#include <QVideoFrame>

namespace facefactor {

struct LiveFrame {
    QImage image;
    std::shared_ptr<const Photo> photo{};
    std::vector<TrackedFace> faces{};
};

/// Runs a FaceTracker on a stream in one worker thread, and its full scans in another. A frame that arrives while the
/// tracker is busy replaces the pending one, so latency does not accumulate.
class LiveIdentification : public QObject {
    Q_OBJECT

public:
    explicit LiveIdentification(QObject* parent);

    /// Discards all tracks. With a null `model`, frames are emitted without faces.
    void setModel(std::shared_ptr<const Model> model, double falseAcceptRate);
    void submitFrame(const QVideoFrame& frame);
    /// Discards all tracks and the frames in progress.
    void reset();

signals:
    void frameIdentified(const facefactor::LiveFrame& frame);
    void failed(const QString& message);

private:
    struct Scan {
        std::shared_ptr<const Photo> photo;
        std::vector<FaceBox> boxes;
    };

    void processPendingFrame();
    void startScan(const LiveFrame& frame);

    std::shared_ptr<const Model> model_;
    double falseAcceptRate_ = defaultFalseAcceptRate;
    /// Null before the first frame. Only the running task of `frameJob_`, or else the GUI thread, uses it.
    std::shared_ptr<FaceTracker> tracker_;
    QVideoFrame pendingFrame_;
    std::optional<Scan> finishedScan_;
    QDeadlineTimer nextScanDeadline_;
    Job frameJob_{this};
    Job scanJob_{this};
};

} // namespace facefactor
