#include "tests/ui/window_driver.h"

#include "core/io/files/qt_text.h"
#include "core/io/images/image_reader.h"
#include "tests/support/video_clip.h"
#include "ui/jobs/camera_feed.h"
#include "ui/jobs/live_identification.h"
#include "ui/pages/clustering/clustering_page.h"
#include "ui/pages/recognition/photo_view.h"
#include "ui/pages/recognition/recognition_page.h"
#include "ui/widgets/person_card_view.h"

#include <QLineEdit>
#include <QPushButton>
#include <QSignalSpy>
#include <QSpinBox>
#include <QTemporaryDir>
#include <QUndoStack>

namespace facefactor::test {

/// Video, the identity filter and cards, on the demo faces.
class LiveTest : public QObject {
    Q_OBJECT

    QTemporaryDir files_;
    std::unique_ptr<WindowDriver> app_;

    [[nodiscard]] AlignedFace readFace(const QString& name) const {
        return {readPhoto(toPath(files_.filePath(name)), PhotoDetail::Gray).photo.gray};
    }

    static IdentificationResult makeResult(Decision decision, int person) {
        return {.candidates = {{person, 1}}, .decision = decision};
    }

    static void typeCardName(PersonCardView& cards, int row, const QString& name) {
        QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
        cards.setCurrentIndex(cards.model()->index(row, 0));
        QTest::keyClick(&cards, Qt::Key_Return);
        auto& editor = WindowDriver::requireChild<QLineEdit>(cards);
        QTest::keyClicks(&editor, name);
        QTest::keyClick(&editor, Qt::Key_Return);
    }

private slots:
    void initTestCase() {
        writeDemoDirectory(files_.filePath("faces"), 11, 6);
        QVERIFY(QDir(files_.path()).rename("faces/s11", "new"));
        app_ = std::make_unique<WindowDriver>();
        QVERIFY(app_->open(files_.filePath("faces")));
        app_->selectItem("method", "pca");
        app_->selectItem("split", "Train on all");
        QVERIFY(app_->train());
    }

    void cleanupTestCase() { app_.reset(); }

    void filterHoldsNameOfSameFaceOnly() {
        const Model& model = *app_->run()->model;
        const AlignedFace face = readFace("faces/s1/0.png");
        IdentityFilter filter;
        for (int frame = 0; frame < 30; ++frame) {
            const auto result = makeResult(frame % 2 == 0 ? Decision::Match : Decision::NoMatch, 0);
            QCOMPARE(filter.update(model, face, result).decision, Decision::Match);
        }
        QCOMPARE(filter.update(model, readFace("new/60.png"), makeResult(Decision::NoMatch, 0)).decision,
                 Decision::NoMatch);
    }

    void filterDropsNameDuringCrossFade() {
        const Model& model = *app_->run()->model;
        const Image first = readFace("faces/s1/0.png").image;
        const Image second = readFace("new/60.png").image;
        IdentityFilter filter;
        for (int frame = 0; frame < 15; ++frame)
            filter.update(model, {first}, makeResult(Decision::Match, 0));
        Decision decision = Decision::Match;
        for (const float weight : {0.125F, 0.25F, 0.375F, 0.5F, 0.625F, 0.75F, 0.875F, 1.0F})
            decision = filter.update(model, {(1 - weight) * first + weight * second}, makeResult(Decision::NoMatch, 0))
                           .decision;
        QCOMPARE(decision, Decision::NoMatch);
    }

    void filterSuppressesIsolatedFalseMatch() {
        const AlignedFace face = readFace("new/60.png");
        IdentityFilter filter;
        for (int frame = 0; frame < 30; ++frame) {
            const auto result = makeResult(frame % 6 == 5 ? Decision::Match : Decision::NoMatch, 0);
            QCOMPARE(filter.update(*app_->run()->model, face, result).decision, Decision::NoMatch);
        }
    }

    void droppedVideoPlaysToItsEnd() {
        writeVideoClip(
            files_.filePath("clip.avi"), 30, 15,
            [&](int index) { return QImage(files_.filePath(index < 15 ? "faces/s1/0.png" : "faces/s3/13.png")); }, 100);
        QStringList captions;
        const QObject context;
        connect(&app_->find<LiveIdentification>(), &LiveIdentification::frameIdentified, &context, [&] {
            for (const CaptionedBox& box : app_->find<PhotoView>().boxes()) {
                if (captions.empty() || captions.back() != box.caption)
                    captions << box.caption;
            }
        });
        const QSignalSpy finished(&app_->find<CameraFeed>(), &CameraFeed::finished);
        app_->drop(files_.filePath("clip.avi"));
        QCOMPARE(app_->find<QPushButton>("camera").text(), "Stop video");
        QTRY_COMPARE_WITH_TIMEOUT(finished.size(), 1, 30'000);
        QCOMPARE(captions, (QStringList{"s1", "s3"}));
        QCOMPARE(app_->find<QPushButton>("camera").text(), "Camera");
        QTRY_VERIFY(app_->find<QWidget>("nearest images").isVisible());
    }

    void invalidVideoReportsError() {
        QFile file(files_.filePath("broken.mp4"));
        QVERIFY(file.open(QIODevice::WriteOnly) && file.write("no video") > 0 && file.flush());
        app_->drop(file.fileName());
        QTRY_VERIFY_WITH_TIMEOUT(app_->find<QLabel>("photo problem").text().contains("The video broken.mp4"), 30'000);
        QVERIFY(!app_->find<QPushButton>("camera").isChecked());
    }

    void cardRenamesPerson() {
        auto& cards = app_->find<PersonCardView>("people cards");
        app_->showPage(*cards.parentWidget());
        QCOMPARE(cards.cards().size(), 10U);
        typeCardName(cards, 1, "Grace");
        QTRY_COMPARE(app_->run()->model->gallery.getPeople()[1], "Grace");
        typeCardName(cards, 2, "Grace");
        QTRY_VERIFY(app_->find<QLabel>("photo problem").text().contains("already knows"));
        QCOMPARE(cards.cards()[2].name, "s3");
    }

    void clusterCardsSuggestKnownNames() {
        QVERIFY(QDir(files_.path()).mkdir("unsorted"));
        for (const QString name : {"faces/s1/0.png", "faces/s3/13.png", "new/60.png"})
            QVERIFY(QFile::copy(files_.filePath(name), files_.filePath("unsorted/" + QFileInfo(name).fileName())));
        QVERIFY(app_->open(files_.filePath("unsorted")));
        app_->show<ClusteringPage>();
        app_->find<QSpinBox>("number of groups").setValue(3);
        app_->click("find groups");
        auto& cards = app_->find<PersonCardView>("group cards");
        QTRY_COMPARE_WITH_TIMEOUT(cards.model()->index(0, 0).data().toString(), "s1?", 30'000);
        QCOMPARE(cards.cards().at(1).suggestion, "s3");
        QCOMPARE(cards.cards().at(2).suggestion, "");
        const auto getPeople = [&] { return app_->document->data().dataset()->people; };
        QCOMPARE(getPeople(), Strings{});
        typeCardName(cards, 2, "Ada");
        QTRY_COMPARE(getPeople(), Strings{"Ada"});
        app_->click("accept suggestions");
        QCOMPARE(getPeople(), (Strings{"Ada", "s1", "s3"}));
        app_->document->data().undoStack()->undo();
        QCOMPARE(getPeople(), Strings{"Ada"});
        typeCardName(cards, 0, {});
        QTRY_COMPARE(getPeople(), (Strings{"Ada", "s1"}));
    }
};

FACEFACTOR_TEST(live, LiveTest);

} // namespace facefactor::test

#include "live_test.moc"
