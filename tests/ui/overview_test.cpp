#include "core/io/files/atomic_file.h"
#include "core/io/files/qt_text.h"
#include "core/io/storage/mat_writer.h"
#include "tests/support/test.h"
#include "tests/ui/window_driver.h"
#include "ui/forms/side_panel.h"
#include "ui/models/results_model.h"
#include "ui/models/run_list_model.h"
#include "ui/models/sample_grid_model.h"
#include "ui/pages/breakdown/breakdown_page.h"
#include "ui/pages/convergence/convergence_page.h"
#include "ui/pages/dataset/sample_grid.h"
#include "ui/pages/overview/overview_page.h"
#include "ui/plots/curve_plot.h"
#include "ui/window/page_switcher.h"

#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QPushButton>
#include <QTableView>
#include <QTemporaryDir>

using namespace facefactor;

using test::WindowDriver;

class OverviewTest : public QObject {
    Q_OBJECT

    static void triggerMenuEntry(WindowDriver& app, const char* button, const QString& entry) {
        QMenu& menu = *app.find<QPushButton>(button).menu();
        emit menu.aboutToShow();
        const auto actions = menu.actions();
        const int before = app.runCount();
        (*std::ranges::find(actions, entry, &QAction::text))->trigger();
        QTRY_COMPARE_WITH_TIMEOUT(app.runCount(), before + 1, 60'000);
    }

    QTemporaryDir files_;

private slots:
    void initTestCase() {
        test::writeDemoDirectory(files_.filePath("faces"), 6, 6);
        QCoreApplication::setApplicationName("overview");
    }

    void variantMenuRetrainsWithSameProtocol() {
        WindowDriver app;
        QVERIFY(app.open(files_.filePath("faces")));
        app.selectItem("test noise", "gaussian");
        app.typeText("rank", "7");
        QVERIFY(app.train());
        QVERIFY(app.find<OverviewPage>().isVisible());
        QCOMPARE(app.find<QLabel>("overview accuracy").text(),
                 QString("%1%").arg(100 * app.run()->summary.accuracy.mean, 0, 'f', 1));
        const Protocol protocol = app.run()->protocol;
        triggerMenuEntry(app, "other method", "GKBNNMF");
        triggerMenuEntry(app, "other kernel", "linear");
        QVERIFY(app.run()->protocol == protocol);
        QCOMPARE(app.run()->pipeline.settings, (Settings{{"kernel", "linear"}, {"rank", "7"}}));
        VERIFY_CONTAINS(app.find<QLabel>("run difference").text().toStdString(),
                        "Against run 2. Kernel: linear instead of");
        app.click("to convergence");
        QVERIFY(app.find<ConvergencePage>().isVisible());
        QCOMPARE(WindowDriver::requireChild<CurvePlot>(app.find<ConvergencePage>()).chart().curves.size(), 3U);
    }

    void runIsRenamedAndSettingsRestored() {
        WindowDriver app;
        QVERIFY(app.open(files_.filePath("faces")));
        const PipelineConfig pipeline{"gkbnnmf",
                                      {{"kernel", "polynomial"}, {"rank", "5"}, {"classifier.k", "3"}},
                                      Strings{"shrink:400", "equalize"},
                                      {"mirror", "speckle:0.1"},
                                      "knn",
                                      4};
        const Protocol protocol{
            {.type = SplitType::KFold, .count = 2}, CorruptionSpec{"occlusion", 5}, CorruptionSpec{"gaussian", 0.05}};
        app.document->trainer().train({app.document->data().dataset(), nullptr, pipeline, protocol});
        QVERIFY(app.waitForJobs());
        QCOMPARE(app.runCount(), 1);
        app.click("restore run");
        QVERIFY(app.find<SidePanel>().request().pipeline == pipeline);
        QVERIFY(app.find<SidePanel>().request().protocol == protocol);

        auto& runs = app.find<RunListModel>();
        app.document->saveProjectAs(files_.filePath("a.ffproject"));
        QVERIFY(app.waitForJobs());
        runs.setData(runs.index(0, 0), " Ours ", Qt::EditRole);
        QVERIFY(app.document->hasUnsavedChanges());
        QCOMPARE(app.document->runs().plottedRuns().front().title, "Ours");
    }

    void rejectedSearchPreservesMethod() {
        WindowDriver app;
        QVERIFY(app.open(files_.filePath("faces")));
        app.selectItem("method", "pca");
        app.typeText("train-per-person", "60");
        app.click("find best");
        QTRY_VERIFY(app.getFieldError("split").contains("60"));
        QCOMPARE(app.find<SidePanel>().request().pipeline.method, "pca");
    }

    void breakdownRowFiltersImages() {
        WindowDriver app;
        QVERIFY(app.open(files_.filePath("faces")));
        app.selectItem("method", "pca");
        app.selectItem("test noise", "salt-pepper");
        app.typeText("repeats", "1");
        app.typeText("rank", "2");
        QVERIFY(app.train());
        auto& view = WindowDriver::requireChild<QTableView>(app.show<BreakdownPage>());
        QTRY_COMPARE(view.model()->rowCount(), 6);
        emit view.activated(view.model()->index(2, 0));
        const auto& grid = dynamic_cast<const SampleGridModel&>(*app.find<SampleGrid>().model());
        QCOMPARE(grid.visibleCount(), 6);
        app.selectItem("imageAttribute", "Any");
        app.selectItem("imageFilter", "Wrong");
        QVERIFY(app.find<ResultsModel>().countMisclassified() > 0);
        QTRY_COMPARE(grid.visibleCount(), app.find<ResultsModel>().countMisclassified());
        app.find<QLineEdit>("result search").setText("s3/");
        QCOMPARE(app.find<ResultsModel>().rowCount(), 3);
    }

    void loadedCommandRequiresConfirmation() {
        QFile script(files_.filePath("mark.sh"));
        QVERIFY(script.open(QIODevice::WriteOnly));
        script.write("touch ran\n");
        script.close();
        const PipelineConfig own{"external",
                                 {{"command", "sh mark.sh"}, {"command-folder", files_.path().toStdString()}}};
        WindowDriver app;
        QVERIFY(app.open(files_.filePath("faces")));
        app.document->experiment().setExperiment({{.methods = {{own}}}}, toPath(files_.filePath("results")));
        const auto run = [&] {
            app.document->experiment().run();
            app.waitForJobs();
        };
        VERIFY_CONTAINS(test::clickMessageBoxButton(QMessageBox::Cancel, run).toStdString(), "sh mark.sh");
        QVERIFY(!QFile::exists(files_.filePath("ran")));
        test::clickMessageBoxButton("&Run it", run);
        QVERIFY(QFile::exists(files_.filePath("ran")));
        VERIFY_CONTAINS(app.document->experiment().sweep().results.at(0)->failure, "without writing");
    }

    void rerunsTheExternalCellsOfAFinishedExperiment() {
        const auto directory = toPath(files_.filePath("rerun"));
        create_directories(directory);
        writeText(directory / "method.sh", "echo run >> runs.txt\ncp scores.mat \"$2\"\n");
        const PipelineConfig external{"external",
                                      {{"command", "sh method.sh"}, {"command-folder", directory.string()}}};
        CommandAuthorizer::allow(getExternalCommand(external).value());
        WindowDriver app;
        QVERIFY(app.open(files_.filePath("faces")));
        const Dataset& dataset = *app.document->data().dataset();
        MatWriter output;
        output.addMatrix("scores", Matrix::Ones(std::ssize(dataset.people),
                                                std::ssize(dataset.samples) - 2 * std::ssize(dataset.people))
                                       .eval());
        output.write(directory / "scores.mat");
        app.document->experiment().setExperiment({{.methods = {{external}}, .protocol = {{.count = 2}}}},
                                                 directory / "results");
        app.document->experiment().run();
        QVERIFY(app.waitForJobs());
        QCOMPARE(app.document->experiment().sweep().results.at(0)->failure, "");
        auto& button = app.find<QPushButton>("run experiment");
        QCOMPARE(button.text(), "Run again");
        button.click();
        QVERIFY(app.waitForJobs());
        QVERIFY(fileStartsWith(directory / "runs.txt", "run\nrun\n"));
    }

    void testOcclusionEffectIsReported() {
        WindowDriver app;
        QVERIFY(app.openDemo());
        const Protocol protocol{{.count = 5, .repeatCount = 2}, CorruptionSpec{"occlusion", 40}};
        app.document->trainer().train({app.document->data().dataset(), nullptr, {"pca"}, protocol});
        QVERIFY(app.waitForJobs());
        const Run clean = evaluate(app.run()->dataset, {"pca"}, {{.count = 5}}, Monitor::silent());
        const auto rows = measureTestNoiseEffect(*app.run());
        QVERIFY(std::abs(rows.at(0).accuracy - clean.summary.accuracy.mean) < 1e-9);
        QVERIFY(std::abs(rows.at(1).accuracy - computeCmc(app.run()->splits.front().scores).front()) < 1e-9);
        for (const char* label : {"overview finding", "noise finding"})
            QTRY_COMPARE_WITH_TIMEOUT(app.find<QLabel>(label).text(), BreakdownPage::describeTestNoiseEffect(rows),
                                      60'000);
    }
};

FACEFACTOR_TEST(overview, OverviewTest);

#include "overview_test.moc"
