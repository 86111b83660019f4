#include "ui/jobs/camera_feed.h"

#include <QCamera>
#include <QFileInfo>
#include <QMediaCaptureSession>
#include <QMediaDevices>
#include <QMediaPlayer>
#include <QMimeDatabase>
#include <QVideoSink>

namespace facefactor {

struct CameraFeed::Device {
    QVideoSink sink;
    QCamera camera;
    QMediaCaptureSession session;
};

struct CameraFeed::Player {
    QString fileName;
    QVideoSink sink;
    QMediaPlayer player;
};

bool isVideoFile(const QString& path) {
    return QFileInfo(path).isFile() &&
           QMimeDatabase().mimeTypeForFile(path, QMimeDatabase::MatchExtension).name().startsWith("video/");
}

CameraFeed::CameraFeed(QObject* parent) : QObject(parent) {
    setFrameTimeout(std::chrono::seconds(5));
    connect(&frameTimer_, &QTimer::timeout, this, [this] {
        const QString seconds = QString::number(frameTimer_.interval() / 1000.0);
        const QString message =
            player_ ? tr("The video %1 gave no frame for %2 s. It may be damaged, or have no video stream.")
                          .arg(player_->fileName, seconds)
                    : tr("The camera sent no frame for %1 s. It may be unplugged, or in use by another program.")
                          .arg(seconds);
        stop();
        emit failed(message);
    });
}

CameraFeed::~CameraFeed() = default;

void CameraFeed::start() {
    stop();
    if (QMediaDevices::videoInputs().isEmpty()) {
        emit failed(tr("No camera was found. Connect one and try again."));
        return;
    }
    device_ = std::make_unique<Device>();
    device_->session.setCamera(&device_->camera);
    device_->session.setVideoSink(&device_->sink);
    connectSink(device_->sink);
    // Queued, since a failure stops the feed and so deletes the camera that reports it.
    connect(
        &device_->camera, &QCamera::errorOccurred, this,
        [this](QCamera::Error, const QString& reason) { emit failed(tr("The camera stopped: %1").arg(reason)); },
        Qt::QueuedConnection);
    device_->camera.start();
    // Restarts the timer, since opening the device may block and should not count toward the timeout.
    frameTimer_.start();
}

void CameraFeed::playFile(const QString& path) {
    stop();
    player_ = std::make_unique<Player>(QFileInfo(path).fileName());
    player_->player.setVideoSink(&player_->sink);
    connectSink(player_->sink);
    // Queued, since both handlers delete the player that emits the signal.
    connect(
        &player_->player, &QMediaPlayer::errorOccurred, connectionContext_.get(),
        [this](QMediaPlayer::Error, const QString& reason) {
            const QString message = tr("The video %1 cannot be played: %2").arg(player_->fileName, reason);
            stop();
            emit failed(message);
        },
        Qt::QueuedConnection);
    connect(
        &player_->player, &QMediaPlayer::mediaStatusChanged, connectionContext_.get(),
        [this](QMediaPlayer::MediaStatus status) {
            if (status != QMediaPlayer::EndOfMedia)
                return;
            stop();
            emit finished();
        },
        Qt::QueuedConnection);
    player_->player.setSource(QUrl::fromLocalFile(QFileInfo(path).absoluteFilePath()));
    player_->player.play();
    frameTimer_.start();
}

void CameraFeed::connectSink(QVideoSink& sink) {
    connectionContext_ = std::make_unique<QObject>();
    connect(&sink, &QVideoSink::videoFrameChanged, connectionContext_.get(), [this](const QVideoFrame& frame) {
        if (!frame.isValid())
            return;
        frameTimer_.start();
        emit frameReceived(frame);
    });
    frameTimer_.start();
}

void CameraFeed::stop() {
    frameTimer_.stop();
    connectionContext_.reset();
    device_.reset();
    player_.reset();
}

} // namespace facefactor
