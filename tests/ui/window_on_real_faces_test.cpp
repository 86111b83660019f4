#include "tests/ui/window_driver.h"

#include "core/io/files/qt_text.h"
#include "ui/forms/preprocessing_editor.h"
#include "ui/models/dataset_view_model.h"
#include "ui/window/page_switcher.h"

#include <QComboBox>
#include <QInputDialog>
#include <QLineEdit>
#include <QToolButton>

using namespace facefactor;
using test::WindowDriver;

class WindowOnRealFacesTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { SKIP_WITHOUT_REAL_FACES(); }

    void publishedNoiseExperimentRuns() {
        WindowDriver app;
        QVERIFY(app.open(fromPath(test::getFaceDataDirectory() / "orl")));
        app.selectItem("method", "gkbnnmf");
        auto& chain = app.find<PreprocessingEditor>();
        for (auto* button : chain.findChildren<QToolButton*>()) {
            if (button->accessibleName() == "Remove this step")
                button->click();
        }
        app.selectItem("add step", "dwt");
        WindowDriver::requireChild<QLineEdit>(chain, "levels").setText("2");
        app.selectItem("kernel", "rbf");
        app.typeText("kernel.t", "1000");
        app.typeText("rank", "440");
        app.typeText("train-per-person", "3");
        app.typeText("repeats", "10");
        app.selectItem("test noise", "gaussian");
        app.typeText("variance", "0.2");
        QVERIFY(app.train());
        QVERIFY(app.run()->pipeline.preprocess == Strings{"dwt:db2:2"});
        QVERIFY((app.run()->protocol == Protocol{{.count = 3, .repeatCount = 10}, CorruptionSpec{"gaussian", 0.2}}));

        QVERIFY(app.run()->summary.accuracy.mean >= 0.84);
    }

    void editingStepPreservesFaceDetection() {
        WindowDriver app;
        QVERIFY(app.open(fromPath(test::getFaceDataDirectory() / "yale")));
        app.selectItem("method", "nmf");
        app.find<PageSwitcher>().showActivity(Activity::Train);
        auto& chain = app.find<PreprocessingEditor>();
        auto& detect = WindowDriver::requireChild<QWidget>(chain, "step detect");
        QTRY_VERIFY(detect.isVisible());
        WindowDriver::requireChild<QLineEdit>(WindowDriver::requireChild<QWidget>(chain, "step shrink"))
            .setText("1601");
        QVERIFY(app.train());
        const Run untouched = evaluate(app.run()->dataset, {"nmf"}, app.run()->protocol, Monitor::silent());
        qInfo("%.1f%% untouched, %.1f%% edited", 100 * untouched.summary.accuracy.mean,
              100 * app.run()->summary.accuracy.mean);
        QVERIFY(app.run()->model->pipeline.getSpec().steps.front().kind->detectsFaces());
        QVERIFY(std::abs(app.run()->summary.accuracy.mean - untouched.summary.accuracy.mean) < 0.02);

        const SamplePreview& preview = app.find<DatasetViewModel>().preview();
        QTRY_VERIFY(preview.preprocessor && preview.preprocessor->detectsFaces());
        detect.findChildren<QToolButton*>().at(1)->click();
        QTRY_VERIFY(preview.preprocessor && !preview.preprocessor->detectsFaces());
    }

    void multipleMatricesPromptForVariable() {
        WindowDriver app;
        QVERIFY(app.open(fromPath(test::getFaceDataDirectory() / "mat/ORL_32x32_six_matrices.mat")));
        auto& question = app.find<QInputDialog>();
        QCOMPARE(question.comboBoxItems().size(), 6);
        const QString choice = question.comboBoxItems().back();
        question.setTextValue(choice);
        question.accept();
        QVERIFY(app.waitForJobs());
        QVERIFY(app.document->data().source().loaded->resolvedOptions.dataVariable == choice.toStdString());
    }
};

FACEFACTOR_TEST(window_on_real_faces, WindowOnRealFacesTest);
#include "window_on_real_faces_test.moc"
