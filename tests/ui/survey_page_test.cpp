#include "tests/ui/window_driver.h"

#include "core/experiment/survey/pipeline_survey.h"
#include "ui/forms/experiment_form.h"
#include "ui/forms/side_panel.h"
#include "ui/pages/bases/imputation_view.h"
#include "ui/pages/bases/scored_basis_view.h"
#include "ui/pages/bases/stability_view.h"
#include "ui/pages/survey/survey_page.h"
#include "ui/plots/curve_plot.h"

#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QSpinBox>
#include <QTabBar>
#include <QTemporaryDir>

using namespace facefactor;
using test::WindowDriver;

class SurveyPageTest : public QObject {
    Q_OBJECT

    static constexpr int timeoutMs = 60'000;
    QTemporaryDir directory_;

    static bool trainNmf(WindowDriver& app, const char* rank, const Protocol& protocol = {{.count = 4}}) {
        app.find<SidePanel>().restore({.method = "nmf", .settings = {{"rank", rank}}}, protocol);
        return app.train();
    }

private slots:
    void initTestCase() { test::writeDemoDirectory(directory_.filePath("faces"), 5, 6); }

    void surveySuggestsShowsAndUsesARank() {
        WindowDriver app;
        QVERIFY(!app.find<QPushButton>("start survey").isEnabled());
        QVERIFY(app.open(directory_.filePath("faces")));
        app.selectItem("method", "nmf");
        const auto& page = app.show<SurveyPage>();
        app.find<QLineEdit>("survey values").setText("6:2:2");
        app.click("start survey");
        QTRY_VERIFY(app.find<QLabel>("survey message").text().contains("LAST must be at least FIRST"));

        app.find<QLineEdit>("survey values").setText("2:6:2");
        app.find<QSpinBox>("survey restarts").setValue(3);
        app.click("start survey");
        QTRY_VERIFY_WITH_TIMEOUT(page.result(), timeoutMs);
        const Survey& survey = page.result()->survey;
        QCOMPARE(page.result()->imageCount, 15);
        VERIFY_CONTAINS(app.find<QLabel>("survey suggestion").text().toStdString(),
                        "Suggested rank: " + toText(survey.getSuggestedPoint().value) +
                            ", by cross-validated accuracy");
        QCOMPARE(app.find<QTabBar>("surveyed values").currentIndex(), survey.suggestedIndex);
        QTRY_VERIFY(app.find<QTabBar>("surveyed values").height() > 10);

        const auto& bases = WindowDriver::requireChild<ScoredBasisView>(page);
        for (const auto& [clicked, rank] : {std::pair{5.7, 6}, {3.8, 4}}) {
            emit WindowDriver::requireChild<CurvePlot>(page).pointClicked(clicked);
            QCOMPARE(bases.model()->rowCount(), rank);
        }
        QVERIFY(app.exportFigure(directory_.filePath("survey.svg")));
        app.click("use surveyed value");
        QTRY_COMPARE_WITH_TIMEOUT(app.runCount(), 1, timeoutMs);
        QCOMPARE(app.run()->model->pipeline.getFitResult().bases.images.cols(), 4);

        app.selectItem("method", "gkbnnmf");
        QTRY_VERIFY(app.find<QComboBox>("survey key").findData("kernel.t") > 0);
    }

    void restartsScoreTheRunsBases() {
        WindowDriver app;
        QVERIFY(app.open(directory_.filePath("faces")) && trainNmf(app, "5"));
        const auto& view = app.show<StabilityView>();
        app.find<QSpinBox>("restart count").setValue(3);
        app.click("run restarts");
        QTRY_VERIFY_WITH_TIMEOUT(view.result(), timeoutMs);
        QCOMPARE(view.result()->restarts.size(), 3U);
        const QAbstractItemModel& tiles = *WindowDriver::requireChild<ScoredBasisView>(view).model();
        QCOMPARE(tiles.rowCount(), 5);
        QCOMPARE(tiles.index(0, 0).data().toString(),
                 QString::number(view.result()->stability.scores.maxCoeff(), 'f', 2));
        QVERIFY(trainNmf(app, "3") && !view.result());
    }

    void missingPixelsAreShownFilledIn() {
        WindowDriver app;
        QVERIFY(app.open(directory_.filePath("faces")));
        QVERIFY(trainNmf(app, "6", {{.count = 4}, CorruptionSpec{"missing", 0.5}}));
        const auto& view = app.show<ImputationView>();
        const QAbstractItemModel& tiles = *WindowDriver::requireChild<LazyTileView>(view).model();
        QTRY_COMPARE_WITH_TIMEOUT(tiles.rowCount(), 10, timeoutMs);
        VERIFY_CONTAINS(tiles.index(0, 0).data().toString().toStdString(), "PSNR");
        VERIFY_CONTAINS(app.find<QLabel>("imputation summary").text().toStdString(), "of 10 test images are missing");
        QVERIFY(trainNmf(app, "6") && !view.isVisible());
    }

    void sweepsTakeRanges() {
        WindowDriver app;
        app.find<QLineEdit>("values of train-per-person").setText("1:5:2, 6");
        QCOMPARE(app.find<ExperimentForm>().experiment().axes[0].values, (Strings{"1", "3", "5", "6"}));
        app.find<QLineEdit>("values of train-per-person").setText("1:");
        VERIFY_CONTAINS(app.document->experiment().draft().error().what(), "a range is FIRST:LAST:STEP");
    }
};

FACEFACTOR_TEST(survey_page, SurveyPageTest);

#include "survey_page_test.moc"
