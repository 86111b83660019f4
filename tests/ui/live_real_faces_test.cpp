#include "tests/ui/window_driver.h"

#include "core/io/files/qt_text.h"
#include "core/io/images/image_reader.h"
#include "tests/support/video_clip.h"
#include "ui/jobs/camera_feed.h"
#include "ui/jobs/live_identification.h"
#include "ui/models/photo_identification.h"
#include "ui/pages/recognition/photo_view.h"
#include "ui/pages/recognition/recognition_page.h"
#include "ui/widgets/person_card_view.h"

#include <QLineEdit>
#include <QSignalSpy>
#include <QTemporaryDir>

#include <set>

namespace facefactor::test {

/// Each test uses the model that the first one makes: of Ada, Bob and Cy, from one photo.
class LiveRealFacesTest : public QObject {
    Q_OBJECT

    QTemporaryDir files_;
    std::unique_ptr<WindowDriver> app_;

    static QImage readPortrait(int person, int image) {
        return QImage(
            fromPath(getFaceDataDirectory() / std::format("faults/v0.2/photos/class/P{}/{}.jpg", person, image)));
    }

    /// 0, 1 or 2, from left to right.
    static int getColumn(const FaceBox& box) { return static_cast<int>(3 * box.x / 1280); }

    [[nodiscard]] QStringList getCaptions() const {
        QStringList captions(3);
        for (const CaptionedBox& box : app_->find<PhotoView>().boxes())
            captions[getColumn(box.box)] = box.caption;
        return captions;
    }

    void nameFace(int column, const QString& name) {
        auto& view = app_->find<PhotoView>();
        const FaceBox box =
            std::ranges::find(view.boxes(), column, [](const CaptionedBox& each) { return getColumn(each.box); })->box;
        QTest::mouseClick(&view, Qt::LeftButton, {}, view.computePhotoTransform().map(QPointF(box.x, box.y)).toPoint());
        auto& editor = app_->find<QLineEdit>("face name");
        QVERIFY(editor.isVisible());
        QTest::keyClicks(&editor, name);
        QTest::keyClick(&editor, Qt::Key_Return);
    }

private slots:
    void initTestCase() {
        SKIP_WITHOUT_REAL_FACES();
        useFaceNetwork();
        app_ = std::make_unique<WindowDriver>();
    }

    void cleanupTestCase() { app_.reset(); }

    void namingFacesMakesModelWithoutDataset() {
        QVERIFY(renderMovingPortraits({readPortrait(1, 1), readPortrait(2, 1), readPortrait(3, 1)}, 0)
                    .save(files_.filePath("group.jpg")));
        app_->drop(files_.filePath("group.jpg"));
        QTRY_COMPARE_WITH_TIMEOUT(getCaptions(), QStringList(3, "Click to name"), 60'000);
        nameFace(1, "Bob");
        QTRY_COMPARE_WITH_TIMEOUT(getCaptions(), (QStringList{"Unknown", "Bob", "Unknown"}), 60'000);
        // The second name is entered while the first is still being enrolled.
        nameFace(0, "Ada");
        nameFace(2, "Cy");
        QTRY_COMPARE_WITH_TIMEOUT(getCaptions(), (QStringList{"Ada", "Bob", "Cy"}), 60'000);
        QCOMPARE(app_->find<PersonCardView>("people cards").cards().size(), 3U);
        QCOMPARE(app_->runCount(), 1);
    }

    void nameDoesNotPassToReplacement() {
        const auto model = app_->run()->model;
        FaceTracker tracker(model, defaultFalseAcceptRate);
        std::set<int> trackIds;
        for (int index = 0; index < 24; ++index) {
            // After the only scan, a stranger replaces Bob, then Bob replaces Ada, and Cy leaves.
            const QImage image =
                renderMovingPortraits({readPortrait(index < 16 ? 1 : 2, 2), readPortrait(index < 8 ? 2 : 4, 2),
                                       index < 20 ? readPortrait(3, 2) : QImage()},
                                      index);
            const Photo frame = convertToPhoto(image, PhotoDetail::FullColor).photo;
            if (index == 0)
                tracker.finishScan(frame, FaceIdentifier(*model).locateFaces(frame));
            QStringList captions(3);
            for (const TrackedFace& face : tracker.update(frame)) {
                captions[getColumn(face.box)] = formatDecision(*model, face.result);
                trackIds.insert(face.trackId);
            }
            QCOMPARE(captions,
                     (QStringList{index < 16 ? "Ada" : "Bob", index < 8 ? "Bob" : "Unknown", index < 20 ? "Cy" : ""}));
        }
        QCOMPARE(trackIds.size(), 3U);
    }

    void videoKeepsNamesAndFindsNewcomer() {
        const QList<QImage> portraits{readPortrait(1, 2), readPortrait(2, 2), readPortrait(3, 2)};
        writeVideoClip(files_.filePath("clip.avi"), 60, 10, [&](int index) {
            return renderMovingPortraits(portraits.first(index < 15 ? 2 : 3), index / 3);
        });
        std::array<std::set<QString>, 3> captionsByColumn;
        const QObject context;
        connect(&app_->find<LiveIdentification>(), &LiveIdentification::frameIdentified, &context, [&] {
            for (const CaptionedBox& box : app_->find<PhotoView>().boxes())
                captionsByColumn.at(getColumn(box.box)).insert(box.caption);
        });
        const QSignalSpy finished(&app_->find<CameraFeed>(), &CameraFeed::finished);
        app_->drop(files_.filePath("clip.avi"));
        QTRY_COMPARE_WITH_TIMEOUT(finished.size(), 1, 60'000);
        QCOMPARE(captionsByColumn[0], std::set<QString>{"Ada"});
        QCOMPARE(captionsByColumn[1], std::set<QString>{"Bob"});
        QCOMPARE(captionsByColumn[2], std::set<QString>{"Cy"});
    }
};

FACEFACTOR_TEST(live_real_faces, LiveRealFacesTest);

} // namespace facefactor::test

#include "live_real_faces_test.moc"
