#include "tests/ui/window_driver.h"

#include "core/data/attributes.h"
#include "core/data/demo_faces.h"
#include "core/experiment/open_set.h"
#include "core/experiment/sweep/verification_cells.h"
#include "core/io/files/atomic_file.h"
#include "core/io/files/qt_text.h"
#include "ui/forms/experiment_form.h"
#include "ui/pages/breakdown/breakdown_page.h"
#include "ui/pages/cmc/cmc_page.h"
#include "ui/pages/experiments/experiments_page.h"
#include "ui/pages/verification/run_pairs_page.h"
#include "ui/plots/curve_plot.h"
#include "ui/plots/threshold_histogram.h"
#include "ui/widgets/image_grid.h"
#include "ui/window/experiment_menu.h"

#include <QPushButton>
#include <QTabWidget>
#include <QTableView>
#include <QTemporaryDir>

#include <format>

using namespace facefactor;
using test::WindowDriver;

class VerificationPagesTest : public QObject {
    Q_OBJECT

    QTemporaryDir files_;

    /// Adds a run on 8 people with 4 images each, who have the attributes "sex" and "age".
    static void addRun(WindowDriver& app, int nonMatedPersonCount) {
        Dataset faces = generateDemoFaces({8, 4, {32, 40}});
        for (Sample& sample : faces.samples)
            addAttributes(sample,
                          {{"sex", sample.person < 4 ? "f" : "m"}, {"age", sample.person % 2 == 0 ? "20" : "60"}});
        app.document->runs().add({.name = "PCA",
                                  .run = std::make_shared<const Run>(evaluate(
                                      std::make_shared<const Dataset>(faces), {"pca", {{"rank", "5"}}},
                                      {{.count = 2, .nonMatedPersonCount = nonMatedPersonCount}}, Monitor::silent()))});
    }

    static void dragThreshold(ThresholdHistogram& histogram, int x) {
        QTest::mousePress(&histogram, Qt::LeftButton, {}, {qRound(histogram.mapFromScore(histogram.threshold())), 50});
        QTest::mouseMove(&histogram, {x, 50});
        QTest::mouseRelease(&histogram, Qt::LeftButton, {}, {x, 50});
    }

private slots:
    void draggedThresholdCountsErrorsAndShowsFaces() {
        WindowDriver app;
        addRun(app, 0);
        auto& page = app.show<RunPairsPage>();
        auto& histogram = app.find<ThresholdHistogram>("run pairs histogram");
        QTRY_VERIFY(histogram.isVisible());
        const PairRun expected = evaluateTestPairs(*app.run(), Monitor::silent());
        const float reference = histogram.threshold();
        dragThreshold(histogram, histogram.width() / 3);
        QCOMPARE_LT(histogram.threshold(), reference);
        const auto countAccepted = [&](float threshold) {
            return std::ranges::count_if(expected.pairs.getPairs(), [&](const ScoredPair& pair) {
                return !pair.isMated && pair.score >= threshold;
            });
        };
        VERIFY_CONTAINS(app.find<QLabel>("run pairs false matches").text().toStdString(),
                        std::format("\n{} of 112", countAccepted(histogram.threshold())));
        QCOMPARE(WindowDriver::requireChild<QLabel>(page, "Non-mated pairs that change sides heading").text(),
                 QString("Non-mated pairs now accepted: %1")
                     .arg(countAccepted(histogram.threshold()) - countAccepted(reference)));
        QTRY_COMPARE(WindowDriver::requireChild<ImageGrid>(page, "Non-mated pairs that change sides").images().size(),
                     3U);
        QTest::keyClick(&histogram, Qt::Key_Home);
        QCOMPARE(histogram.threshold(), reference);
        QTest::keyClick(&histogram, Qt::Key_Right);
        QCOMPARE_GT(histogram.threshold(), reference);

        const QString path = files_.filePath("scores.csv");
        test::acceptFileDialog(path, [&] { app.find<QPushButton>("run pairs export").click(); });
        QVERIFY(app.waitForJobs());
        QFile scores(path);
        QVERIFY(scores.open(QIODevice::ReadOnly));
        QCOMPARE(scores.readAll().count('\n'), 1 + 120);
    }

    void openSetThresholdStartsAtCalibratedPoint() {
        WindowDriver app;
        addRun(app, 2);
        app.show<CmcPage>();
        app.find<QPushButton>("move threshold").click();
        auto& histogram = app.find<ThresholdHistogram>("run pairs histogram");
        QTRY_VERIFY(histogram.isVisible());
        const OpenSetPoint point = evaluateOpenSet(app.run()->splits, defaultFalseAcceptRate)
                                       .and_then([](const OpenSetMetrics& metrics) { return metrics.calibrated; })
                                       .value_or(OpenSetPoint{-1, -1});
        const auto& falsePositives = app.find<QLabel>("run pairs false matches");
        VERIFY_CONTAINS(falsePositives.text().toStdString(), std::format("(FPIR)\n{} of 8", qRound(8 * point.fpir)));
        VERIFY_CONTAINS(app.find<QLabel>("run pairs false non-matches").text().toStdString(),
                        std::format("(FNIR)\n{} of 12", qRound(12 * (1 - point.tpir))));
        dragThreshold(histogram, 1);
        VERIFY_CONTAINS(falsePositives.text().toStdString(), "8 of 8");
    }

    void pairListIsVerifiedWithRunsMethod() {
        WindowDriver app;
        addRun(app, 0);
        const auto& samples = app.run()->dataset->samples;
        const QString path = files_.filePath("pairs.csv");
        writeText(toPath(path), std::format("{0},{1}\n{0},{2}\n{0},missing.png\n", samples[0].name, samples[1].name,
                                            samples[4].name));
        auto& page = app.show<RunPairsPage>();
        page.verifyPairList(path);
        QTRY_VERIFY(app.find<QLabel>("run pairs description").text().contains("Skipped 1 pair"));
        page.verifyPairList(files_.filePath("absent.csv"));
        QTRY_VERIFY(app.find<QLabel>("run pairs message").text().contains("absent.csv"));
    }

    void breakdownCrossesAttributesAsBars() {
        WindowDriver app;
        addRun(app, 0);
        const auto& table = *WindowDriver::requireChild<QTableView>(app.show<BreakdownPage>()).model();
        QTRY_COMPARE(table.rowCount(), 8);
        app.selectItem("breakdown attribute", "sex");
        QTRY_COMPARE(table.rowCount(), 2);
        app.selectItem("breakdown second attribute", "age");
        QTRY_COMPARE(table.rowCount(), 4);
        QCOMPARE(table.columnCount(), 5);
        app.selectItem("breakdown metric", "False match");
        const CurveChart& chart = app.find<CurvePlot>("breakdown chart").chart();
        QCOMPARE(chart.x.ticks.at(0), "f × 20");
        QVERIFY(chart.y.title.starts_with("False match rate") && chart.curves.at(0).barWidth > 0);
    }

    void experimentVerifiesPairs() {
        WindowDriver app;
        test::writeDemoDirectory(files_.filePath("faces"), 5, 4);
        const Experiment experiment{.methods = {{{"pca", {{"rank", "4"}}}}, {{"none"}}},
                                    .protocol = {{.count = 2}},
                                    .breakdownAttribute = "person",
                                    .verification = VerificationTask{.falseAcceptRates = {0.2}}};
        QVERIFY(
            app.find<ExperimentMenu>().loadExperiment({experiment, DatasetSource{toPath(files_.filePath("faces"))}}));
        auto& page = app.find<ExperimentsPage>();
        QTRY_VERIFY(page.currentCell() >= 0);
        QVERIFY(app.find<ExperimentForm>().experiment().verification == experiment.verification);
        app.find<QPushButton>("run experiment").click();
        QTRY_VERIFY(findPairSummary(page.sweep(), 1) != nullptr);
        auto& tabs = app.find<QTabWidget>("experiment views");
        QStringList titles;
        for (int tab = 0; tab < tabs.count(); ++tab) {
            if (tabs.isTabVisible(tab)) {
                tabs.setCurrentIndex(tab);
                titles << tabs.tabText(tab);
            }
        }
        QVERIFY(titles.contains("AUC") && titles.contains("DET") && !titles.contains("CMC"));
        QCOMPARE(app.find<CurvePlot>("ROC").chart().curves.size(), 2U);
        QTRY_COMPARE(app.find<CurvePlot>("cell errors chart").chart().curves.size(), 2U);
    }
};

FACEFACTOR_TEST(verification_pages, VerificationPagesTest);

#include "verification_pages_test.moc"
