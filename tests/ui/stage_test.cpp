#include "tests/ui/window_driver.h"

#include "core/io/files/qt_text.h"
#include "core/io/images/file_identification.h"
#include "ui/jobs/camera_feed.h"
#include "ui/pages/recognition/recognition_page.h"
#include "ui/pages/stage/degradation_form.h"
#include "ui/pages/stage/stage_view.h"
#include "ui/pages/stage/stage_window.h"
#include "ui/pages/start/start_card.h"
#include "ui/widgets/tab_order.h"
#include "ui/widgets/theme.h"
#include "ui/window/download_dialog.h"
#include "ui/window/page_switcher.h"

#include <QAction>
#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QLabel>
#include <QPushButton>
#include <QRandomGenerator>
#include <QSlider>
#include <QTemporaryDir>

#include <cstring>
#include <numbers>

namespace facefactor::test {

class StageTest : public QObject {
    Q_OBJECT

    QTemporaryDir files_;

    static bool waitForFrame(const WindowDriver& app) {
        const bool isIdle = QTest::qWaitFor([&] { return !app.find<StageWindow>().isBusy(); }, 60'000);
        app.find<StageView>().repaint();
        return isIdle;
    }

    static const StageFrame& getFrame(const WindowDriver& app) { return app.find<StageView>().content().frame; }
    static QString getHeadline(const WindowDriver& app) { return formatStageHeadline(app.find<StageView>().content()); }

    static bool openStage(WindowDriver& app, const QString& dataset, const PipelineConfig& pipeline,
                          const QString& photo) {
        if (!app.open(dataset))
            return false;
        app.document->trainer().train({app.document->data().dataset(), nullptr, pipeline, {{SplitType::TrainOnAll}}});
        if (!app.waitForJobs() || !app.run())
            return false;
        app.find<PageSwitcher>().showRecognitionPage().openImages({photo});
        if (!QTest::qWaitFor([&] { return std::ranges::none_of(app.window->findChildren<Job*>(), &Job::isRunning); },
                             60'000))
            return false;
        app.find<QAction>("stage").trigger();
        return waitForFrame(app);
    }

    bool openDemoStage(WindowDriver& app, const char* method) const {
        return openStage(app, files_.filePath("faces"), {method}, files_.filePath("faces/s3/12.png"));
    }

    static QImage makeGrayImage(int level) {
        QImage image(201, 200, QImage::Format_Grayscale8);
        image.fill(level);
        return image;
    }

private slots:
    void initTestCase() {
        // A unique application name isolates the download directory from other tests.
        QCoreApplication::setApplicationName("stage");
        writeDemoDirectory(files_.filePath("faces"), 10, 6);
    }

    void degradationsMatchClosedForms() {
        const FaceBox face{100, 100, 96, 96};
        const QImage gray = makeGrayImage(128);
        QCOMPARE(degradePhoto(gray, face, {}), gray);
        QCOMPARE(degradePhoto(gray, face, {.darkness = 0.5}), makeGrayImage(qRound(128 * 0.51)));

        const QImage noisy = degradePhoto(gray, face, {.noise = 0.2});
        double squaredSum = 0;
        for (int index = 0; index < 200 * 200; ++index)
            squaredSum += std::pow(noisy.constScanLine(index / 200)[index % 200] - 128, 2);
        QCOMPARE_LT(std::abs(std::sqrt(squaredSum) / 200 - 25.5), 0.5);

        // A blurred step edge follows the normal distribution function.
        QImage edge = makeGrayImage(0);
        for (int y = 0; y < edge.height(); ++y)
            std::memset(edge.scanLine(y) + 100, 255, 101);
        for (const double level : {0.3, 1.0}) {
            const QImage blurred = degradePhoto(edge, face, {.blur = level});
            const double sigma = level * 0.08 * 96;
            for (int x = 80; x < 120; ++x)
                QCOMPARE_LT(std::abs(blurred.constScanLine(50)[x] -
                                     127.5 * std::erfc((99.5 - x) / sigma / std::numbers::sqrt2)),
                            4.0);
        }

        // Six pixels across the face are 13 across the image.
        const QImage downsampled = degradePhoto(gray, face, {.noise = 0.5, .downsampling = 1});
        int blockCount = 1;
        for (int x = 1; x < downsampled.width(); ++x)
            blockCount += downsampled.pixel(x, 50) != downsampled.pixel(x - 1, 50) ? 1 : 0;
        QCOMPARE(blockCount, 13);

        QImage color(201, 200, QImage::Format_RGB888);
        color.fill(QColor(200, 100, 0));
        QCOMPARE(degradePhoto(color, face, {.darkness = 0.5}).pixelColor(200, 199), QColor(102, 51, 0));
    }

    void decisionIsThatOfDegradedPhoto() {
        WindowDriver app;
        QVERIFY(!app.find<QAction>("stage").isEnabled());
        QVERIFY(openDemoStage(app, "nmf"));
        QVERIFY(app.find<StageWindow>().isFullScreen());
        QCOMPARE(getHeadline(app), "s3");
        QCOMPARE(getFrame(app).candidates.front().caption, "s3");
        for (const char* name : {"stage blur", "stage darkness", "stage noise", "stage downsampling"}) {
            const QImage previous = getFrame(app).photo.image;
            // The second value arrives while the frame of the first is being computed.
            app.find<QSlider>(name).setValue(10);
            app.find<QSlider>(name).setValue(70);
            QVERIFY(waitForFrame(app));
            const StageFrame& frame = getFrame(app);
            QVERIFY(frame.photo.image != previous);
            QCOMPARE(frame.photo.image,
                     degradePhoto(QImage(files_.filePath("faces/s3/12.png")).convertToFormat(QImage::Format_Grayscale8),
                                  frame.photo.face.value(), app.find<DegradationForm>().degradation()));
            QVERIFY(frame.photo.image.save(files_.filePath("degraded.png")));
            const auto files =
                identifyFiles(*app.run()->model, {files_.filePath("degraded.png")}, {}, Monitor::silent());
            const IdentificationResult& expected = files.front().faces.front().result;
            QCOMPARE(frame.result.comparisonScore, expected.comparisonScore);
            QCOMPARE(frame.result.getNearestPerson(), expected.getNearestPerson());
            QCOMPARE(frame.result.decision, expected.decision);
        }
        QCOMPARE(getHeadline(app), "Unknown");
        app.click("stage reset");
        QVERIFY(waitForFrame(app));
        QCOMPARE(getHeadline(app), "s3");

        acceptFileDialog(files_.filePath("stage.png"), [&] { app.click("stage save"); });
        QVERIFY(app.waitForJobs());
        QCOMPARE(QImage(files_.filePath("stage.png")).size(), app.find<StageView>().size());
    }

    void occlusionFollowsMouseAndKeys() {
        WindowDriver app;
        QVERIFY(openDemoStage(app, "pca"));
        auto& view = app.find<StageView>();
        const auto mapToView = [&](double x, double y) {
            const QRectF rect = view.photoRect();
            return (rect.topLeft() + QPointF(x * rect.width(), y * rect.height())).toPoint();
        };
        const auto isBlackOnScreen = [&](double x, double y) {
            return qGray(view.grab().toImage().pixel(mapToView(x, y))) == 0;
        };
        app.selectItem("stage occlusion", "occlusion");
        QVERIFY(waitForFrame(app));
        QVERIFY(isBlackOnScreen(0.5, 0.5));
        QTest::mousePress(&view, Qt::LeftButton, {}, mapToView(0.5, 0.5));
        QTest::mouseMove(&view, mapToView(0.5, 0.8));
        QTest::mouseRelease(&view, Qt::LeftButton, {}, mapToView(0.5, 0.8));
        QVERIFY(waitForFrame(app));
        QVERIFY(isBlackOnScreen(0.5, 0.8));
        QVERIFY(!isBlackOnScreen(0.5, 0.5));
        QCOMPARE(qGray(getFrame(app).alignedFace.pixel(16, 32)), 0);
        for (int press = 0; press < 6; ++press)
            QTest::keyClick(&view, Qt::Key_Up);
        QVERIFY(waitForFrame(app));
        QVERIFY(isBlackOnScreen(0.5, 0.5));
        QVERIFY(!isBlackOnScreen(0.5, 0.8));
    }

    void modelWithoutBasesShowsNeighbors() {
        WindowDriver app;
        QVERIFY(openDemoStage(app, "none"));
        const StageFrame& frame = getFrame(app);
        QCOMPARE(frame.neighbors.size(), 10U);
        QCOMPARE(frame.model->gallery.getPeople()[frame.neighbors.front().person], "s3");
        QCOMPARE_LT(frame.neighbors.front().distance, 0.01F);
        QCOMPARE(frame.neighbors.back().distance, 1.0F);
    }

    void keyboardReachesEveryControl() {
        WindowDriver app;
        QVERIFY(openDemoStage(app, "nmf"));
        const QPointer stage(&app.find<StageWindow>());
        stage->activateWindow();
        QVERIFY(QTest::qWaitForWindowActive(stage.data()));
        QTest::keyClick(stage->focusWidget(), Qt::Key_Down);
        QCOMPARE(app.find<DegradationForm>().degradation().occlusionType, "sunglasses");
        QSet<QWidget*> reached;
        for (int press = 0; press < 20; ++press) {
            QTest::keyClick(stage->focusWidget(), Qt::Key_Tab);
            reached << stage->focusWidget();
        }
        for (QWidget* widget : stage->findChildren<QWidget*>()) {
            const bool isButton = widget->inherits("QAbstractButton");
            if (widget->isVisible() && widget->isEnabled() &&
                (isButton || widget->inherits("QSlider") || widget->inherits("QComboBox"))) {
                QVERIFY2(reached.contains(widget), qPrintable(widget->objectName()));
                QVERIFY(isButton || !widget->accessibleName().isEmpty());
            }
        }
        QCOMPARE_LE(stage->minimumSizeHint().width(), 1366);
        QTest::keyClick(stage->focusWidget(), Qt::Key_Escape);
        QTRY_VERIFY(stage.isNull());
    }

    void randomInputEndsInCurrentFrame() {
        WindowDriver app;
        QVERIFY(openDemoStage(app, "nmf"));
        auto& stage = app.find<StageWindow>();
        QRandomGenerator random(qEnvironmentVariableIntValue("FACEFACTOR_TEST_SEED"));
        const std::array keys{Qt::Key_Left, Qt::Key_Right, Qt::Key_Up, Qt::Key_Down, Qt::Key_Home, Qt::Key_End};
        const std::array paths{"faces/s1/0.png", "faces/s2/6.png", "missing.png", "faces"};
        for (int action = 0; action < 300; ++action) {
            const QWidgetList controls = listTabStops(stage);
            QTest::keyClick(controls[random.bounded(controls.size())], keys.at(random.bounded(6)));
            if (random.bounded(10) == 0)
                stage.openFile(files_.filePath(paths.at(random.bounded(4))));
            QTest::qWait(random.bounded(3));
        }
        stage.openFile(files_.filePath("missing.png"));
        QVERIFY(waitForFrame(app));
        QVERIFY(app.find<QLabel>("stage error").isVisible());
        QVERIFY(getFrame(app).photo.image.isNull());
        stage.openFile(files_.filePath("faces/s5/24.png"));
        app.click("stage reset");
        QVERIFY(waitForFrame(app));
        QCOMPARE(getHeadline(app), "s5");
        QVERIFY(!app.find<QLabel>("stage error").isVisible());
    }

    void startPageLeadsToRebuiltFace() {
        WindowDriver app;
        const auto cards = app.window->findChildren<StartCard*>();
        QCOMPARE(cards.size(), 3);
        for (const StartCard* card : cards)
            QTRY_VERIFY(card->isVisible() && !card->image().isNull());
        app.click("rebuild my face");
        auto& stage = app.find<StageWindow>();
        // The photo arrives before the model.
        QApplication::clipboard()->setImage(QImage(files_.filePath("faces/s3/12.png")));
        app.click("stage paste");
        QVERIFY(waitForFrame(app));
        // The animation starts by itself, and a key press on the slider ends it.
        QTRY_VERIFY(app.find<StageView>().content().basisCount > 2);
        QTest::keyClick(&app.find<QSlider>("stage basis count"), Qt::Key_End);
        QCOMPARE(getHeadline(app), "Your face, from 240 of 240 bases");
        const StageFrame& frame = getFrame(app);
        const auto computeError = [&](int basisCount) {
            const QImage image = renderPartialReconstruction(frame, basisCount);
            const Image expected = (frame.encoding.face.array() - frame.encoding.face.minCoeff())
                                       .matrix()
                                       .reshaped(image.height(), image.width());
            const Image actual = convertToPhoto(image, PhotoDetail::Gray).photo.gray * expected.maxCoeff();
            return (actual - expected).norm() / expected.norm();
        };
        QCOMPARE_LT(computeError(20), computeError(3));
        QCOMPARE_LT(computeError(240), 0.2F);

        QImage cameraImage(120, 60, QImage::Format_RGB32);
        cameraImage.fill(Qt::gray);
        QVideoFrame cameraFrame(
            {cameraImage.size(), QVideoFrameFormat::pixelFormatFromImageFormat(cameraImage.format())});
        QVERIFY(cameraFrame.map(QVideoFrame::WriteOnly));
        std::memset(cameraFrame.bits(0), 255, cameraFrame.mappedBytes(0));
        cameraFrame.unmap();
        emit WindowDriver::requireChild<CameraFeed>(stage).frameReceived(cameraFrame);
        QVERIFY(waitForFrame(app));
        QCOMPARE(getFrame(app).photo.image.size(), QSize(60, 60));

        // ORL is offered, and nothing is downloaded without a further click.
        QVERIFY(app.find<QPushButton>("use real faces").isVisible());
        app.click("use real faces");
        QTRY_VERIFY(app.find<QPushButton>("startDownload").isEnabled());
        QVERIFY(!std::filesystem::exists(makeOrlDownload().directory / "att_faces.zip"));
        app.find<DownloadDialog>().reject();

        stage.startRebuildTraining({.title = {},
                                    .attribution = {},
                                    .directory = toPath(files_.path()),
                                    .files = {{{}, "faces", 0, 0, [](const std::filesystem::path&) { return true; }}}});
        stage.openFile(files_.filePath("faces/s3/12.png"));
        QVERIFY(waitForFrame(app));
        QCOMPARE(getFrame(app).model->gallery.getImages().size(), 60U);
        QVERIFY(!app.find<QPushButton>("use real faces").isVisible());
    }

    void networkModelShowsEmbedding() {
        SKIP_WITHOUT_REAL_FACES();
        useFaceNetwork();
        const QDir photos(fromPath(getFaceDataDirectory() / "faults/v0.2/photos"));
        WindowDriver app;
        QVERIFY(openStage(app, photos.filePath("class"), {"auto"}, photos.filePath("group.jpg")));
        const StageFrame& frame = getFrame(app);
        QCOMPARE(frame.result.decision, Decision::Match);
        QCOMPARE(frame.neighbors.front().person, frame.result.getNearestPerson());
        QCOMPARE_LE(frame.photo.image.width(), maxStagePhotoSide);
        app.find<QSlider>("stage downsampling").setValue(100);
        QVERIFY(waitForFrame(app));
        QCOMPARE(getHeadline(app), "Unknown");
    }
};

FACEFACTOR_TEST(stage, StageTest);

} // namespace facefactor::test

#include "stage_test.moc"
