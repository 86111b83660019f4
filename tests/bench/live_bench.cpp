// Plays a 720p clip of three moving PHOTOs at 30 frames per second on the Recognise page, with MODEL. Prints the rate
// of frames that are identified with three faces, and how often a caption changes.
#include "core/base/stopwatch.h"
#include "core/io/models/model_file.h"
#include "tests/support/video_clip.h"
#include "ui/document/document.h"
#include "ui/jobs/camera_feed.h"
#include "ui/jobs/live_identification.h"
#include "ui/models/photo_identification.h"
#include "ui/pages/recognition/recognition_page.h"

#include <QApplication>
#include <QTemporaryDir>

#include <map>
#include <print>
#include <ranges>

using namespace facefactor;

int main(int argc, char** argv) {
    const QApplication application(argc, argv);
    if (argc != 5) {
        std::println(stderr, "Usage: live_bench MODEL PHOTO PHOTO PHOTO");
        return 2;
    }
    const QList<QImage> portraits{QImage(argv[2]), QImage(argv[3]), QImage(argv[4])};
    const QTemporaryDir directory;
    test::writeVideoClip(directory.filePath("clip.avi"), 300, 30,
                         [&](int index) { return test::renderMovingPortraits(portraits, index); });
    Document document;
    RecognitionPage page(document);
    document.runs().addEditedModel(std::make_shared<Model>(loadModel(argv[1])));
    page.resize(1366, 700);
    page.show();

    Stopwatch stopwatch;
    int frameCount = 0;
    int changeCount = 0;
    std::map<int, QString> captionByTrack;
    QObject::connect(page.findChild<LiveIdentification*>(), &LiveIdentification::frameIdentified,
                     [&](const LiveFrame& frame) {
                         frameCount += frame.faces.size() >= 3 ? 1 : 0;
                         for (const TrackedFace& face : frame.faces) {
                             const QString caption = formatDecision(*document.runs().current()->model, face.result);
                             QString& last = captionByTrack.try_emplace(face.trackId, caption).first->second;
                             changeCount += std::exchange(last, caption) != caption ? 1 : 0;
                         }
                     });
    const auto* feed = page.findChild<CameraFeed*>();
    QObject::connect(feed, &CameraFeed::frameReceived, &page, [&] { stopwatch = {}; }, Qt::SingleShotConnection);
    QObject::connect(feed, &CameraFeed::failed, [](const QString& message) {
        std::println(stderr, "{}", message.toStdString());
        QApplication::exit(1);
    });
    QObject::connect(feed, &CameraFeed::finished, [&] {
        std::println("{:.1f} frames per second, {} tracks, {} caption changes; last captions: {}",
                     frameCount / stopwatch.getElapsedSeconds(), captionByTrack.size(), changeCount,
                     std::ranges::to<QStringList>(captionByTrack | std::views::values).join(", ").toStdString());
        QApplication::exit(0);
    });
    page.openVideo(directory.filePath("clip.avi"));
    return QApplication::exec();
}
