#include "tests/ui/window_driver.h"

#include "ui/jobs/camera_feed.h"
#include "ui/pages/recognition/identification_view.h"
#include "ui/pages/recognition/person_dialog.h"
#include "ui/pages/recognition/photo_list.h"
#include "ui/pages/recognition/photo_view.h"
#include "ui/pages/recognition/recognition_page.h"
#include "ui/plots/curve_plot.h"
#include "ui/window/page_switcher.h"

#include <QAction>
#include <QComboBox>
#include <QDir>
#include <QLineEdit>
#include <QPainter>
#include <QSignalSpy>
#include <QSlider>
#include <QTabWidget>
#include <QTemporaryDir>
#include <QTreeWidget>
#include <QVideoSink>

#include <cstring>

namespace facefactor::test {

class RecognitionPageTest : public QObject {
    Q_OBJECT

    QTemporaryDir files_;
    std::unique_ptr<WindowDriver> app_;

    [[nodiscard]] QString getDecisionText() const { return app_->find<QLabel>("verdict").text(); }
    void open(const QString& name) { app_->find<RecognitionPage>().openImages({files_.filePath(name)}); }

    void drag(QPointF from, QPointF to) {
        auto& view = app_->find<PhotoView>();
        QTest::mousePress(&view, Qt::LeftButton, {}, view.computePhotoTransform().map(from).toPoint());
        QTest::mouseMove(&view, view.computePhotoTransform().map(to).toPoint());
        QTest::mouseRelease(&view, Qt::LeftButton, {}, view.computePhotoTransform().map(to).toPoint());
    }

    [[nodiscard]] QVideoFrame loadVideoFrame(const QString& name) const {
        const QImage image = QImage(files_.filePath(name)).convertToFormat(QImage::Format_RGB32);
        QVideoFrame frame({image.size(), QVideoFrameFormat::pixelFormatFromImageFormat(image.format())});
        frame.map(QVideoFrame::WriteOnly);
        for (int y = 0; y < image.height(); ++y)
            std::memcpy(frame.bits(0) + y * frame.bytesPerLine(0), image.scanLine(y), image.bytesPerLine());
        frame.unmap();
        return frame;
    }

    PersonDialog& openDialog(const char* action) {
        QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
        app_->find<QAction>(action).trigger();
        return app_->find<PersonDialog>();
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
        app_->find<PageSwitcher>().showRecognitionPage();
    }

    void cleanupTestCase() { app_.reset(); }

    void corruptionSlidersChangeDecision() {
        open("faces/s3/13.png");
        for (const char* name : {"probe noise", "probe occlusion"}) {
            QTRY_COMPARE(getDecisionText(), "s3");
            auto& slider = app_->find<QSlider>(name);
            slider.setValue(slider.maximum());
            QTRY_COMPARE(getDecisionText(), "Unknown");
            slider.setValue(0);
        }
        app_->find<QSlider>("probe noise").setValue(80);
        app_->click("distort probe");
        QVERIFY(!app_->find<QSlider>("probe noise").isVisible());
        QCOMPARE(app_->find<QSlider>("probe noise").value(), 0);
        QTRY_COMPARE(getDecisionText(), "s3");
    }

    void testOcclusionIsDrawnAndNeverReachesAttendance() {
        open("faces/s3/13.png");
        QTRY_COMPARE(getDecisionText(), "s3");
        auto& view = app_->find<PhotoView>();
        const auto getCenterColor = [&] { return view.grab().toImage().pixelColor(view.rect().center()); };
        const QColor unoccludedColor = getCenterColor();
        auto& slider = app_->find<QSlider>("probe occlusion");
        slider.setValue(slider.maximum());
        QTRY_COMPARE(getDecisionText(), "Unknown");
        QVERIFY(getCenterColor() != unoccludedColor);
        QCOMPARE(app_->find<QLabel>("attendance").text(), "1 of 10 present");
        QCOMPARE_GT(app_->find<IdentificationView>().results().at(0).faces.at(0).result.comparisonScore, 0.5F);

        open("faces/s1/0.png");
        QTRY_COMPARE(app_->find<IdentificationView>().getMatchedPerson(), 0);
        QCOMPARE(getDecisionText(), "Unknown");
        auto& tabs = app_->find<QTabWidget>("answer views");
        tabs.setCurrentIndex(1);
        QTRY_COMPARE(view.boxes().at(0).caption, "s1");
        QVERIFY(view.boxes().at(0).overlay.isNull());
        tabs.setCurrentIndex(0);
        slider.setValue(0);
    }

    void boxCanBeDrawnMovedAndRemoved() {
        QImage photo(200, 100, QImage::Format_RGB32);
        photo.fill(Qt::gray);
        QPainter(&photo).drawImage(100, 20, QImage(files_.filePath("faces/s3/13.png")));
        QVERIFY(photo.save(files_.filePath("photo.png")));
        open("photo.png");
        QTRY_VERIFY(getDecisionText() != "Who is it?" && getDecisionText() != "Looking…");
        auto& view = app_->find<PhotoView>();
        QTest::keyClick(&view, Qt::Key_Delete);
        QCOMPARE(getDecisionText(), "No face found");
        drag({20, 20}, {52, 60});
        QTRY_COMPARE(getDecisionText(), "Unknown");
        drag({36, 40}, {116, 40});
        QTRY_COMPARE(getDecisionText(), "s3");
        drag({132, 60}, {148, 80});
        QVERIFY(std::abs(view.boxes().at(0).box.width - 64) < 3);
    }

    void droppedDirectoryIdentifiesEachImage() {
        app_->drop(files_.filePath("faces"));
        const QAbstractItemModel& rows = *app_->find<PhotoList>().model();
        QTRY_COMPARE(rows.index(59, 1).data().toString(), "s10");
        QCOMPARE(app_->find<QLabel>("attendance").text(), "10 of 10 present");
        app_->find<PhotoList>().selectRow(6);
        QTRY_COMPARE(getDecisionText(), "s2");
    }

    void attendanceCanBeCorrected() {
        open("faces/s3/13.png");
        const auto heading = [&] { return app_->find<QLabel>("attendance").text(); };
        const auto setCheckState = [&](const QString& name, Qt::CheckState state) {
            app_->find<QTreeWidget>("attendees").findItems(name, Qt::MatchRecursive).at(0)->setCheckState(0, state);
        };
        QTRY_COMPARE(heading(), "1 of 10 present");
        QCOMPARE(app_->find<QTreeWidget>("attendees").topLevelItem(0)->text(0), "Present (1)");
        setCheckState("s5", Qt::Checked);
        QTRY_COMPARE(heading(), "2 of 10 present");
        setCheckState("s3", Qt::Unchecked);
        QTRY_COMPARE(heading(), "1 of 10 present");
        acceptFileDialog(files_.filePath("monday.csv"), [&] { app_->click("export attendance"); });
        QVERIFY(app_->waitForJobs());
        QFile list(files_.filePath("monday.csv"));
        QVERIFY(list.open(QIODevice::ReadOnly));
        VERIFY_CONTAINS(list.readAll().toStdString(), "s3,absent,,\ns4,absent,,\ns5,present,,\n");
        open("faces/s3/14.png");
        QTRY_COMPARE(getDecisionText(), "s3");
        QCOMPARE(app_->find<QTreeWidget>("attendees").findItems("s5", Qt::MatchRecursive).at(0)->checkState(0),
                 Qt::Unchecked);
    }

    void identifiesFramesUntilCameraStops() {
        QVideoSink sink;
        auto& camera = app_->find<CameraFeed>();
        camera.connectSink(sink);
        const auto submitFrame = [&](const QString& name) {
            sink.setVideoFrame(loadVideoFrame(name));
            return getDecisionText();
        };
        QTRY_COMPARE(submitFrame("faces/s1/0.png"), "s1");
        QTRY_COMPARE(submitFrame("faces/s3/13.png"), "s3");
        app_->find<PageSwitcher>().showActivity(Activity::Explore);
        app_->find<PageSwitcher>().showRecognitionPage();
        QVERIFY(!QTest::qWaitFor([&] { return submitFrame("faces/s1/0.png") == "s1"; }, 300));
    }

    void cameraFailsAfterFrameTimeout() {
        QVideoSink sink;
        CameraFeed camera(nullptr);
        const QSignalSpy failures(&camera, &CameraFeed::failed);
        const QSignalSpy frames(&camera, &CameraFeed::frameReceived);
        camera.setFrameTimeout(std::chrono::milliseconds(20));
        // A busy camera sends no frame; an unplugged one stops after some.
        camera.connectSink(sink);
        QTRY_COMPARE(failures.size(), 1);
        VERIFY_CONTAINS(failures[0][0].toString().toStdString(), "sent no frame");
        camera.connectSink(sink);
        sink.setVideoFrame(loadVideoFrame("faces/s1/0.png"));
        QTRY_COMPARE(failures.size(), 2);
        sink.setVideoFrame(loadVideoFrame("faces/s3/13.png"));
        QCOMPARE(frames.size(), 1);
    }

    void personIsEnrolledRenamedAndRemoved() {
        open("new/60.png");
        QTRY_COMPARE(getDecisionText(), "Unknown");
        PersonDialog& enroll = openDialog("enrol face");
        WindowDriver::requireChild<QComboBox>(enroll).setEditText("<b>Ada_L");
        QTest::keyClick(&enroll, Qt::Key_Return);
        QTRY_COMPARE(getDecisionText(), "<b>Ada L");
        acceptFileDialog(files_.filePath("new/61.png"), [&] {
            QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
            app_->find<QAction>("enrol photos").trigger();
        });
        QTRY_VERIFY(app_->window->findChild<PersonDialog*>() != nullptr);
        WindowDriver::requireChild<QComboBox>(app_->find<PersonDialog>()).setEditText("<b>Ada L");
        app_->find<PersonDialog>().accept();
        QTRY_COMPARE(app_->run()->model->gallery.getImages().size(), 62U);
        QCOMPARE(app_->run()->model->gallery.getPeople().size(), 11U);
        // The previous decision stays visible until identification with the edited model finishes.
        QTRY_VERIFY(app_->find<IdentificationView>().nearestPerson() != unlabeled);
        QCOMPARE(getDecisionText(), "<b>Ada L");
        PersonDialog& rename = openDialog("rename person");
        WindowDriver::requireChild<QLineEdit>(rename).setText("Grace");
        rename.accept();
        QTRY_COMPARE(getDecisionText(), "Grace");
        openDialog("remove person").accept();
        QTRY_COMPARE(getDecisionText(), "Unknown");
        QCOMPARE(app_->run()->model->gallery.getPeople().size(), 10U);
        QCOMPARE(app_->runCount(), 2);
    }

    void listsFailuresToEnroll() {
        writeDemoDirectory(files_.filePath("class"), 3, 2);
        QVERIFY(QDir(files_.filePath("class")).mkdir("Zoe"));
        QFile broken(files_.filePath("class/Zoe/1.png"));
        QVERIFY(broken.open(QIODevice::WriteOnly) && broken.write("no image") > 0 && broken.flush());
        WindowDriver app;
        QVERIFY(app.open(files_.filePath("class")));
        app.click("learn people");
        QTRY_VERIFY_WITH_TIMEOUT(app.find<QLabel>("unlearned people").text().endsWith(": Zoe."), 60'000);
    }

    void nonMatedProbesAddOpenSetCurve() {
        QVERIFY(app_->find<CurvePlot>("open set").isHidden());
        app_->selectItem("split", "N per person");
        app_->typeText("strangers", "3");
        QVERIFY(app_->train());
        const CurveChart& chart = app_->find<CurvePlot>("open set").chart();
        QCOMPARE(chart.curves.size(), 2U);
        QCOMPARE(chart.curves[0].y.back(), 100 * app_->run()->summary.accuracy.mean);
    }

    void robustModelShowsOcclusionMask() {
        app_ = std::make_unique<WindowDriver>();
        QVERIFY(app_->open(files_.filePath("faces")));
        app_->selectItem("method", "nmf");
        app_->selectItem("projection", "robust");
        app_->selectItem("split", "Train on all");
        QVERIFY(app_->train());
        app_->find<PageSwitcher>().showRecognitionPage();
        open("faces/s3/13.png");
        const auto getMaskedPercent = [&] {
            const QString captions = app_->find<QWidget>("cover").accessibleDescription();
            return captions.contains("Rebuilt") ? captions.section("Mask ", 1).section('%', 0, 0).toInt() : -1;
        };
        QTRY_COMPARE(getMaskedPercent(), 0);
        // Of 32 x 40 pixels, 19 x 19 are 28%.
        app_->find<QSlider>("probe occlusion").setValue(60);
        QTRY_VERIFY(getMaskedPercent() >= 26 && getMaskedPercent() <= 34);
        app_->selectItem("probe cover", "sunglasses");
        app_->find<QSlider>("probe occlusion").setValue(20);
        QTRY_VERIFY(getMaskedPercent() >= 8 && getMaskedPercent() < 26);
    }
};

FACEFACTOR_TEST(recognition_page, RecognitionPageTest);

} // namespace facefactor::test

#include "recognition_page_test.moc"
