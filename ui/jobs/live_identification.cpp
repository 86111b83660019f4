#include "ui/jobs/live_identification.h"

#include "core/io/images/file_identification.h"

#include <QElapsedTimer>

namespace facefactor {
namespace {

/// The boxes of all faces, in the pixels of `frame.photo`. Landmark detectors refine them in the full frame later, so
/// for those a large frame is scanned at half its resolution.
std::vector<FaceBox> scanLiveFrame(const Model& model, const LiveFrame& frame) {
    constexpr Index maxFullScanPixelCount = 600'000;
    const FaceIdentifier identifier(model);
    if (model.pipeline.getExtractor().getEmbeddingModel() == nullptr ||
        frame.photo->gray.size() <= maxFullScanPixelCount)
        return identifier.locateFaces(*frame.photo);
    const QImage image = frame.image.scaledToWidth(frame.image.width() / 2, Qt::SmoothTransformation);
    const Photo reduced = convertToPhoto(image, getPhotoDetail(model)).photo;
    std::vector<FaceBox> boxes = identifier.locateFaces(reduced);
    for (FaceBox& box : boxes)
        box = scaleBox(box, static_cast<float>(frame.photo->gray.cols()) / static_cast<float>(reduced.gray.cols()));
    return boxes;
}

} // namespace

LiveIdentification::LiveIdentification(QObject* parent) : QObject(parent) {
    for (const Job* job : {&frameJob_, &scanJob_})
        connect(job, &Job::failed, this, [this](const QString& message) {
            reset();
            emit failed(message);
        });
}

void LiveIdentification::setModel(std::shared_ptr<const Model> model, double falseAcceptRate) {
    reset();
    model_ = std::move(model);
    falseAcceptRate_ = falseAcceptRate;
}

void LiveIdentification::reset() {
    frameJob_.cancel();
    scanJob_.cancel();
    tracker_.reset();
    pendingFrame_ = {};
    finishedScan_.reset();
    nextScanDeadline_ = {};
}

void LiveIdentification::submitFrame(const QVideoFrame& frame) {
    pendingFrame_ = frame;
    processPendingFrame();
}

void LiveIdentification::processPendingFrame() {
    if (frameJob_.isRunning() || !pendingFrame_.isValid())
        return;
    // Not in the worker: Qt would create a graphics context for each new thread.
    QImage image = std::exchange(pendingFrame_, {}).toImage();
    frameJob_.start(
        [image = std::move(image), model = model_, rate = falseAcceptRate_, tracker = tracker_,
         scan = std::exchange(finishedScan_, std::nullopt)](Monitor&) mutable {
            const PhotoDetail detail = model ? getPhotoDetail(*model) : PhotoDetail::Gray;
            LiveFrame frame{image, std::make_shared<const Photo>(convertToPhoto(image, detail).photo)};
            if (model && !tracker)
                tracker = std::make_shared<FaceTracker>(model, rate);
            if (scan)
                tracker->finishScan(*scan->photo, scan->boxes);
            if (tracker)
                frame.faces = tracker->update(*frame.photo);
            return std::pair(std::move(frame), tracker);
        },
        [this](std::pair<LiveFrame, std::shared_ptr<FaceTracker>> result) {
            const LiveFrame& frame = result.first;
            tracker_ = std::move(result.second);
            if (tracker_ && !scanJob_.isRunning() && !finishedScan_ &&
                (frame.faces.empty() || nextScanDeadline_.hasExpired()))
                startScan(frame);
            processPendingFrame();
            emit frameIdentified(frame);
        });
}

void LiveIdentification::startScan(const LiveFrame& frame) {
    // While faces are tracked, scans take at most a fifth of the time, unless they are very slow.
    constexpr qint64 idleRatio = 4;
    static constexpr qint64 maxIdleMs = 1000;
    tracker_->beginScan();
    QElapsedTimer timer;
    timer.start();
    scanJob_.start([model = model_, frame](Monitor&) { return Scan{frame.photo, scanLiveFrame(*model, frame)}; },
                   [this, timer](Scan scan) {
                       finishedScan_ = std::move(scan);
                       nextScanDeadline_.setRemainingTime(std::min(idleRatio * timer.elapsed(), maxIdleMs));
                   });
}

} // namespace facefactor
