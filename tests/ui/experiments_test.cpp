#include "tests/ui/window_driver.h"

#include "core/base/version.h"
#include "core/io/experiments/recipes.h"
#include "core/io/experiments/result_directory.h"
#include "core/io/files/qt_text.h"
#include "core/report/charts/sweep_charts.h"
#include "ui/forms/experiment_form.h"
#include "ui/forms/sweep_method_dialog.h"
#include "ui/models/dataset_view_model.h"
#include "ui/models/sweep_summaries.h"
#include "ui/models/sweep_table_model.h"
#include "ui/pages/bases/lazy_tile_view.h"
#include "ui/pages/experiments/experiments_page.h"
#include "ui/plots/curve_plot.h"
#include "ui/plots/grid_heat_map.h"
#include "ui/plots/person_heat_map.h"
#include "ui/window/experiment_menu.h"
#include "ui/window/page_switcher.h"
#include "ui/window/reproduce_menu.h"

#include <QAbstractItemModelTester>
#include <QLineEdit>
#include <QPushButton>
#include <QTabWidget>
#include <QTemporaryDir>

using namespace facefactor;
using test::clickMessageBoxButton;
using test::WindowDriver;

class ExperimentsTest : public QObject {
    Q_OBJECT

    /// A WindowDriver with shortcuts to the Experiments page.
    struct ExperimentDriver : WindowDriver {
        OpenExperiment& experiment = document->experiment();
        ExperimentsPage& page = find<ExperimentsPage>();
        ExperimentForm& form = find<ExperimentForm>();
        QPushButton& button = find<QPushButton>("run experiment");

        bool start(const ExperimentFile& file) {
            return find<ExperimentMenu>().loadExperiment(file) &&
                   QTest::qWaitFor([this] { return page.currentCell() >= 0; }, 60'000);
        }

        bool finish(const ExperimentFile& file) {
            if (!start(file))
                return false;
            button.click();
            return waitForJobs();
        }

        void showView(const QString& title) const {
            auto& tabs = find<QTabWidget>("experiment views");
            for (int tab = 0; tab < tabs.count(); ++tab) {
                if (tabs.tabText(tab) == title)
                    tabs.setCurrentIndex(tab);
            }
        }

        [[nodiscard]] const CurveChart& getChart(const QString& title) const {
            showView(title);
            return find<CurvePlot>(title).chart();
        }

        [[nodiscard]] QString getLabelText(const QString& name) const { return find<QLabel>(name).text(); }
    };

    [[nodiscard]] ExperimentFile makeSmallExperiment(std::vector<SweepAxis> axes = {
                                                         {axis::trainPerPerson, {"3", "2"}}}) const {
        return {{.methods = {{{"pca", {{"rank", "2"}}}, "<b>A&B"}, {{"nmf", {{"rank", "6"}, {"iterations", "10"}}}}},
                 .axes = std::move(axes),
                 .protocol = {{.count = 3, .repeatCount = 3}},
                 .seed = 7},
                DatasetSource{toPath(files_.filePath("faces"))}};
    }

    [[nodiscard]] std::string readFile(const QString& name) const {
        QFile file(files_.filePath(name));
        return file.open(QIODevice::ReadOnly) ? file.readAll().toStdString() : std::string();
    }

    QTemporaryDir files_;

private slots:
    void initTestCase() {
        test::writeDemoDirectory(files_.filePath("faces"), 8, 6);
        // A unique application name isolates the data directory from concurrent test programs.
        QCoreApplication::setApplicationName(QDir(files_.path()).dirName());
    }

    void cleanup() { std::filesystem::remove_all(OpenExperiment::defaultDirectory().parent_path()); }

    void formConfiguresAndRunsSweep() {
        ExperimentDriver app;
        const QAbstractItemModelTester tester(&app.find<SweepTableModel>());
        QVERIFY(app.open(files_.filePath("faces")));
        app.find<PageSwitcher>().showActivity(Activity::Compare);
        for (int i = 0; i < 3; ++i)
            app.click("remove method");
        QTRY_VERIFY(app.getFieldError("experiment").contains("no method"));
        app.find<QAction>("add pca").trigger();
        app.find<QAction>("add from side panel").trigger();
        app.click("edit method");
        WindowDriver::requireChild<QLineEdit>(app.find<SweepMethodDialog>(), "iterations").setText("few");
        app.find<SweepMethodDialog>().accept();
        QVERIFY(app.find<SweepMethodDialog>().isVisible());
        WindowDriver::requireChild<QLineEdit>(app.find<SweepMethodDialog>(), "iterations").setText("5");
        app.find<SweepMethodDialog>().accept();
        app.click("remove train-per-person");
        emit app.find<QPushButton>("vary").menu()->aboutToShow();
        app.find<QAction>("vary rank").trigger();
        app.find<QLineEdit>("values of rank").setText(" 3,4 , 6,");
        QTRY_COMPARE(app.page.sweep().cells.size(), 6U);
        app.button.click();
        QVERIFY(app.waitForJobs());
        QCOMPARE(app.getLabelText("experiment progress"), "6 of 6 cells done");
        QCOMPARE(app.button.text(), "Finished");
        const PipelineConfig& last = app.page.sweep().cells.back().pipeline;
        QCOMPARE(last.method + last.settings.at("rank") + last.settings.at("iterations"), "sparse-nmf65");
    }

    void viewsMatchSingleRunResults() {
        ExperimentDriver app;
        QVERIFY(app.finish(makeSmallExperiment()));
        const Run expected =
            evaluate(app.page.sweep().dataset, {.method = "pca", .settings = {{"rank", "2"}}, .seed = 7},
                     {{.count = 2, .repeatCount = 3}}, Monitor::silent());
        const double mean = 100 * expected.summary.accuracy.mean;
        const double deviation = 100 * expected.summary.accuracy.standardDeviation;
        const double pixels = 100 * expected.summary.baseline.value_or(MeanStd{}).mean;
        const auto& table = app.find<SweepTableModel>();
        QCOMPARE(table.index(1, 0).data().toString(),
                 QString("%1 ± %2").arg(mean, 0, 'f', 1).arg(deviation, 0, 'f', 1));
        QVERIFY(table.index(1, table.baselineColumn()).data().toString().startsWith(QString::number(pixels, 'f', 1)));
        QCOMPARE(app.getChart("Accuracy").curves.back().y.front(), pixels);
        QCOMPARE(table.headerData(0, Qt::Horizontal, Qt::DisplayRole), "<b>A&B");
        const Curve accuracy = app.getChart("Accuracy").curves.at(0);
        QCOMPARE(accuracy.x, (std::vector<double>{2, 3}));
        QCOMPARE(accuracy.y.front(), mean);
        QCOMPARE(accuracy.errors.front(), deviation);
        app.page.setCurrentCell(1);
        QCOMPARE(app.getChart("CMC").curves.at(0).y.at(1), 100 * expected.summary.cmc.at(1));
        VERIFY_CONTAINS(app.getChart("ROC").curves.at(1).name, "EER");
        const CurveChart& det = app.getChart("DET");
        const auto five =
            std::ranges::find_if(det.x.ticks, [](const auto& setCheckState) { return setCheckState.second == "5"; });
        QVERIFY(five != det.x.ticks.end() && std::abs(det.x.inverseTransform(five->first) - 5) < 1e-3);
        QVERIFY(app.getChart("Reconstruction").curves.back().y.front() > 0);
        QCOMPARE(app.getChart("Time").curves.size(), 2U);
        VERIFY_CONTAINS(app.getLabelText("cell comparison").toStdString(), "points behind NMF");

        app.click("open cell");
        QVERIFY(app.waitForJobs());
        QCOMPARE(app.run()->summary.cmc, expected.summary.cmc);
        QVERIFY(app.run()->model->pipeline.getFitResult().bases.images.size() > 0);
        QVERIFY(app.find<PageSwitcher>().activity() == Activity::Train);
    }

    void twoAxesProduceHeatMap() {
        ExperimentDriver app;
        QVERIFY(
            app.finish(makeSmallExperiment({{axis::testNoise, {"none", "gaussian:0.3"}}, {"rank", {"2", "3", "5"}}})));
        app.showView("Heat map");
        app.page.setCurrentCell(6);
        const HeatmapChart& grid = app.find<GridHeatMap>().chart();
        QCOMPARE(grid.columns, (Strings{"2", "3", "5"}));
        const int corner = grid.cells(1, 2);
        QCOMPARE(describePoint(app.page.sweep().experiment, app.page.sweep().cells[corner]),
                 "test-noise=gaussian:0.3, rank=5");
        QCOMPARE(app.page.sweep().cells[corner].method, 1);
        QCOMPARE(grid.values(1, 2), static_cast<float>(100 * app.page.sweep().results[corner]->summary.accuracy.mean));
    }

    void noiseLevelInheritsPreviousKind() {
        ExperimentDriver app;
        app.form.setExperiment(
            makeSmallExperiment({{axis::testNoise, {"speckle:0.1", "speckle:0.2", "gaussian:0.2"}}}).experiment);
        auto& field = app.find<QLineEdit>("values of test-noise");
        QCOMPARE(field.text(), "speckle:0.1, 0.2, gaussian:0.2");
        field.setText("none, gaussian:0.1, 0.2, 0.3");
        QCOMPARE(app.form.experiment().axes[0].values,
                 (Strings{"none", "gaussian:0.1", "gaussian:0.2", "gaussian:0.3"}));
    }

    void confusionMatrixSelectsSamples() {
        ExperimentDriver app;
        QVERIFY(app.finish(makeSmallExperiment({})));
        app.showView("Confusion");
        QTRY_VERIFY(app.getLabelText("confused pair").contains("taken for"));
        const SplitResult& split = app.page.sweep().results[0]->splits[0];
        Index best = 0;
        split.scores.values.col(0).maxCoeff(&best);
        emit WindowDriver::requireChild<PersonHeatMap>(app.page).clicked(split.people[split.scores.trueLabels[0]],
                                                                         split.people[best]);
        auto& images = app.find<LazyTileView>("confused images");
        const QString name = toQString(app.page.sweep().dataset->samples[split.split.test[0]].name);
        const auto found = images.model()->match(images.model()->index(0, 0), Qt::DisplayRole, name);
        QCOMPARE(found.size(), 1);
        emit images.activated(found.front());
        QCOMPARE(app.find<DatasetViewModel>().selection(), Indices{split.split.test[0]});
    }

    void failedCellShowsErrorAndSweepContinues() {
        ExperimentDriver app;
        QVERIFY(app.finish(makeSmallExperiment({{axis::trainPerPerson, {"2", "60"}}})));
        QCOMPARE(app.getLabelText("experiment progress"), "2 of 4 cells done · 2 failed");
        app.page.setCurrentCell(1);
        VERIFY_CONTAINS(app.getLabelText("cell summary").toStdString(), "60");
        QVERIFY(!app.find<QPushButton>("open cell").isEnabled());
    }

    void cancelPersistsFinishedCells() {
        ExperimentFile file = makeSmallExperiment({});
        file.experiment.protocol.split.repeatCount = 1;
        file.experiment.methods[1].pipeline.settings = {
            {"iterations", "100000"}, {"tolerance", "0"}, {"rank", "200"}, {"init", "random"}};
        {
            ExperimentDriver app;
            QVERIFY(app.start(file));
            app.button.click();
            QTRY_COMPARE_WITH_TIMEOUT(app.getLabelText("experiment progress"), "1 of 2 cells done", 60'000);
            QCOMPARE(app.button.text(), "Cancel");
            app.button.click();
            QCOMPARE(app.button.text(), "Run the rest");
        }
        ExperimentDriver later;
        later.find<QAction>("reopen experiment").trigger();
        QTRY_COMPARE(later.button.text(), "Run the rest");
        later.find<DatasetViewModel>().select({0});
        later.find<DatasetViewModel>().excludeSelection(true);
        QTRY_COMPARE(later.getLabelText("experiment progress"), "0 of 2 cells done");
    }

    void opensCliResultDirectory() {
        const ExperimentFile file = makeSmallExperiment();
        ResultDirectory directory(toPath(files_.filePath("from cli")));
        directory.saveExperiment(file);
        const SweepResults expected =
            runSweep(planSweep(file.experiment, loadExperimentDataset(file, Monitor::silent())), Monitor::silent(),
                     {.store = &directory});
        ExperimentDriver app;
        QVERIFY(app.open(files_.filePath("from cli")));
        QTRY_COMPARE(app.getLabelText("experiment progress"), "4 of 4 cells done");
        QCOMPARE(app.page.sweep().results[3]->accuracies, expected.results[3]->accuracies);
    }

    void experimentRoundTripsAndConfirmsDiscard() {
        ExperimentDriver app;
        for (const Recipe& recipe : getRecipes()) {
            app.form.setExperiment(recipe.file.experiment);
            QVERIFY2(app.form.experiment() == recipe.file.experiment, recipe.id.c_str());
        }
        QVERIFY(!clickMessageBoxButton(QMessageBox::Cancel, [&] { app.window->close(); }).isEmpty());
        QVERIFY(app.window->isVisible());
        const ExperimentFile file = makeSmallExperiment({{axis::preprocess, {"none", "shrink:400,normalize"}}});
        clickMessageBoxButton(QMessageBox::Discard, [&] { app.start(file); });
        app.experiment.saveAs(files_.filePath("saved.toml"));
        QVERIFY(readExperiment(toPath(files_.filePath("saved.toml"))) == file);
        QVERIFY(!app.open(files_.filePath("missing.toml")));
        QVERIFY(app.form.experiment() == file.experiment);
    }

    void recipePromptsForDatasetAndShowsPublishedValues() {
        ExperimentDriver app;
        QVERIFY(app.open(files_.filePath("faces")));
        emit app.find<ReproduceMenu>().aboutToShow();
        const auto choose = [&] { app.find<QAction>("gkbnnmf-table2").trigger(); };
        VERIFY_CONTAINS(clickMessageBoxButton(QMessageBox::Cancel, choose).toStdString(), "JAFFE: 10 people");
        QVERIFY(app.form.experiment() == OpenExperiment::makeDefaultExperiment());
        clickMessageBoxButton("Use the open dataset", choose);
        const auto& table = app.find<SweepTableModel>();
        const auto getFirstCell = [&] { return table.index(0, 0).data().toString(); };
        QTRY_VERIFY(table.rowCount() > 0);
        // The paper's dataset has 10 people.
        QVERIFY(!getFirstCell().contains("paper"));
        for (const char* name : {"ten", "other ten"})
            test::writeDemoDirectory(files_.filePath(name), 10, 12);
        for (const auto& [name, isPapersDataset] : {std::pair("ten", true), {"other ten", false}, {"ten", true}}) {
            QVERIFY(app.open(files_.filePath(name)));
            QTRY_VERIFY(app.page.sweep().dataset && app.page.sweep().dataset->name == name);
            QCOMPARE(getFirstCell().contains("paper 90.9"), isPapersDataset);
        }
        app.find<QLineEdit>("values of train-per-person").setText("2, 3, 4, 5, 6");
        QTRY_VERIFY(!getFirstCell().contains("paper"));
    }

    void pixelAndFeatureSpaceErrorsAreSeparated() {
        ExperimentDriver app;
        ExperimentFile file = makeSmallExperiment();
        file.experiment.methods = {{{"nmf"}}, {{"gkbnnmf"}}};
        QVERIFY(app.finish(file));
        QCOMPARE(app.getChart("Reconstruction").curves.size(), 1U);
        QCOMPARE(app.getChart("Reconstruction").curves.front().name, "NMF");
        const CurveChart& kernelChart = app.find<CurvePlot>("Reconstruction in feature space").chart();
        QCOMPARE(kernelChart.curves.size(), 1U);
        QCOMPARE(kernelChart.curves.front().name, "GKBNNMF");
        app.experiment.exportResultsAs(files_.filePath("errors.md"));
        QVERIFY(app.waitForJobs());
        VERIFY_CONTAINS(readFile("errors.md"), "Relative pixel error");
        VERIFY_CONTAINS(readFile("errors.md"), "space error of the reconstruction");
    }

    void exportsIncludeProvenance() {
        ExperimentDriver app;
        QVERIFY(app.finish(makeSmallExperiment()));
        const std::string expectedFingerprint = app.page.sweep().datasetFingerprint;
        for (const char* name : {"a.csv", "a.tex", "a.md", "a.html"}) {
            app.experiment.exportResultsAs(files_.filePath(name));
            QVERIFY(app.waitForJobs());
            VERIFY_CONTAINS(readFile(name), expectedFingerprint);
        }
        VERIFY_CONTAINS(readFile("a.tex"), "\\label{tab:a}");
        app.experiment.exportScoresAs(files_.filePath("bob.csv"), app.page.currentCell());
        QVERIFY(app.waitForJobs());
        VERIFY_CONTAINS(readFile("bob-split3.csv"), "score");
        app.experiment.exportFactorsAs(files_.filePath("a.mat"), app.page.currentCell());
        QVERIFY(app.waitForJobs());
        const QString wide = toQString(expectedFingerprint);
        VERIFY_CONTAINS(readFile("a.mat"),
                        std::string(reinterpret_cast<const char*>(wide.utf16()), 2 * expectedFingerprint.size()));

        app.showView("Accuracy");
        for (const char* name : {"a.png", "a.pdf"})
            QVERIFY(app.exportFigure(files_.filePath(name)));
        const QImage image(files_.filePath("a.png"));
        for (const std::string& part : Strings{expectedFingerprint, "seed=7", "iterations=10"})
            VERIFY_CONTAINS(image.text("Description").toStdString(), part);
        VERIFY_CONTAINS(image.text("Software").toStdString(), getVersion());
        QVERIFY(readFile("a.pdf").starts_with("%PDF"));

        app.experiment.setResultDirectory(files_.filePath("kept"));
        QVERIFY(app.waitForJobs());
        QCOMPARE(QDir(files_.filePath("kept/cells")).entryList({"*.zip"}).size(), 4);
        app.experiment.exportSlurmJob(files_.filePath("cluster"), 3);
        VERIFY_CONTAINS(readFile("cluster/slurm.sh"), "--array=1-3");
    }
};

FACEFACTOR_TEST(experiments, ExperimentsTest);
#include "experiments_test.moc"
