#pragma once

#include <QObject>
#include <QTimer>
#include <QVideoFrame>

#include <chrono>
#include <memory>

class QVideoSink;

namespace facefactor {

/// Whether the file's name is that of a video format.
bool isVideoFile(const QString& path);

/// Streams frames from the default camera or from a video file. Qt Multimedia is not initialized before the first use.
class CameraFeed : public QObject {
    Q_OBJECT

public:
    explicit CameraFeed(QObject* parent);
    ~CameraFeed() override;

    void start();
    /// Plays the file at its own frame rate and without sound, and then emits finished().
    void playFile(const QString& path);
    /// Emits frameReceived() for each valid frame of `sink`, until stop().
    void connectSink(QVideoSink& sink);
    void stop();
    /// The feed stops and emits failed() after this long without a frame.
    void setFrameTimeout(std::chrono::milliseconds timeout) { frameTimer_.setInterval(timeout); }

signals:
    void frameReceived(const QVideoFrame& frame);
    void finished();
    void failed(const QString& message);

private:
    struct Device;
    struct Player;

    std::unique_ptr<Device> device_;
    std::unique_ptr<Player> player_;
    /// The context object of the sink's connection; deleting it discards queued frames.
    std::unique_ptr<QObject> connectionContext_;
    /// Qt 6.4's GStreamer backend reports no error for a busy or unplugged camera.
    QTimer frameTimer_;
};

} // namespace facefactor
