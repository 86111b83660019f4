#include "tests/ui/window_driver.h"

#include "core/io/files/qt_text.h"
#include "ui/models/dataset_view_model.h"
#include "ui/pages/cmc/cmc_page.h"
#include "ui/pages/dataset/read_options_bar.h"
#include "ui/widgets/message_bar.h"
#include "ui/window/page_switcher.h"

#include <QAction>
#include <QLabel>
#include <QPushButton>
#include <QTabWidget>
#include <QTemporaryDir>

using namespace facefactor;
using test::clickMessageBoxButton;
using test::WindowDriver;

class ProjectTest : public QObject {
    Q_OBJECT

    static void excludeFirstImage(const WindowDriver& app) {
        app.find<DatasetViewModel>().select({0});
        app.find<DatasetViewModel>().excludeSelection(true);
    }

    [[nodiscard]] QString getDatasetPath() const { return files_.filePath("faces"); }

    QTemporaryDir files_;

private slots:
    void initTestCase() { test::writeDemoDirectory(getDatasetPath(), 4, 6); }

    void reopensAfterMovingWithItsData() {
        test::writeDemoDirectory(files_.filePath("here/faces"), 4, 6);
        WindowDriver first;
        QVERIFY(first.open(files_.filePath("here/faces")));
        excludeFirstImage(first);
        QVERIFY(first.train());
        first.document->saveProjectAs(files_.filePath("here/work.ffproject"));
        QVERIFY(first.waitForJobs());
        QCOMPARE(clickMessageBoxButton(QMessageBox::Cancel, [&] { first.window->close(); }), "");
        QVERIFY(QDir(files_.path()).rename("here", "there"));

        WindowDriver second;
        QVERIFY(second.open(files_.filePath("there/work.ffproject")));
        QVERIFY(second.find<DatasetViewModel>().dataset()->samples.front().isExcluded);
        QCOMPARE(second.runCount(), 1);
        QVERIFY(second.run()->splits.back().scores.values == first.run()->splits.back().scores.values);
        QVERIFY(!second.document->hasUnsavedChanges());
    }

    void discardingUnsavedWorkRequiresConfirmation() {
        WindowDriver app;
        QVERIFY(app.open(getDatasetPath()));
        app.document->saveProjectAs(files_.filePath("empty.ffproject"));
        QVERIFY(app.train());
        QVERIFY(!clickMessageBoxButton(QMessageBox::Cancel, [&] { app.window->close(); }).isEmpty());
        QVERIFY(app.window->isVisible());
        QVERIFY(!clickMessageBoxButton(QMessageBox::Cancel, [&] {
                     app.open(files_.filePath("empty.ffproject"));
                 }).isEmpty());
        QCOMPARE(app.runCount(), 1);
        clickMessageBoxButton(QMessageBox::Save, [&] { app.window->close(); });
        QTRY_VERIFY(!app.window->isVisible());
        QCOMPARE(loadProject(toPath(files_.filePath("empty.ffproject")), Monitor::silent()).project.runs.size(), 1U);
    }

    void everyFailedSaveIsShownUntilDismissed() {
        WindowDriver app;
        QVERIFY(app.open(getDatasetPath()));
        QVERIFY(app.train());
        app.document->runs().saveModelAs(files_.filePath("missing/first.ffmodel"));
        app.document->runs().exportFactorsAs(files_.filePath("missing/second.mat"));
        app.document->saveProjectAs(files_.filePath("third.ffproject"));
        QVERIFY(!app.window->close());
        QVERIFY(app.waitForJobs());
        QVERIFY(QFile::exists(files_.filePath("third.ffproject")) && !app.document->hasUnsavedChanges());
        app.window->openPath(getDatasetPath());
        QVERIFY(app.waitForJobs());
        QVERIFY(app.window->isVisible());
        VERIFY_CONTAINS(app.getBarMessage().toStdString(), "first.ffmodel");
        VERIFY_CONTAINS(app.getBarMessage().toStdString(), "second.mat");
        WindowDriver::requireChild<QPushButton>(app.find<MessageBar>()).click();
        QVERIFY(app.open(getDatasetPath()));
    }

    void editsPersistAcrossReload() {
        WindowDriver app;
        QVERIFY(app.open(getDatasetPath()));
        excludeFirstImage(app);
        emit app.find<ReadOptionsBar>().optionsChanged({.workingSize = ImageSize{16, 20}});
        QVERIFY(app.waitForJobs());
        const Dataset& dataset = *app.find<DatasetViewModel>().dataset();
        QCOMPARE(toText(dataset.workingSize), toText(ImageSize{16, 20}));
        QVERIFY(dataset.samples.front().isExcluded);
    }

    void modelOpensWithAnyExtension() {
        WindowDriver app;
        QVERIFY(app.open(getDatasetPath()));
        QVERIFY(app.train());
        app.document->runs().saveModelAs(files_.filePath("model.zip"));
        QVERIFY(app.waitForJobs());
        QVERIFY(app.open(files_.filePath("model.zip")));
        QCOMPARE(app.runCount(), 2);
        QVERIFY(!app.run()->dataset && app.document->data().source().loaded);
    }

    void datasetPageUsesTestSet() {
        test::writeDemoDirectory(files_.filePath("probes"), 4, 8);
        WindowDriver app;
        QVERIFY(app.open(getDatasetPath()));
        app.selectItem("split", "A separate");
        const auto& viewModel = app.find<DatasetViewModel>();
        QTRY_VERIFY(!viewModel.splitError().isEmpty());
        app.document->data().readTestSet({toPath(files_.filePath("probes"))});
        QTRY_COMPARE(viewModel.splitError(), "");
        for (int sample = 0; sample < 24; ++sample)
            QCOMPARE(viewModel.role(sample), SplitRole::Train);
    }

    void exportedPlotIncludesProvenance() {
        WindowDriver app;
        QVERIFY(app.open(getDatasetPath()));
        app.typeText("seed", "77");
        QVERIFY(app.train());
        app.show<CmcPage>();
        QVERIFY(app.exportFigure(files_.filePath("cmc.png")));
        const std::string record = QImage(files_.filePath("cmc.png")).text("Description").toStdString();
        VERIFY_CONTAINS(record, "seed 77");
        VERIFY_CONTAINS(record, computeFingerprint(*app.run()->dataset));
    }

    void saveAfterOpeningAnotherDatasetKeepsSavedEdits() {
        test::writeDemoDirectory(files_.filePath("others"), 3, 4);
        WindowDriver app;
        QVERIFY(app.open(getDatasetPath()));
        excludeFirstImage(app);
        const auto save = [&](const QString& name) {
            test::acceptFileDialog(files_.filePath(name), [&] { app.find<QAction>("save project").trigger(); });
            return app.waitForJobs();
        };
        QVERIFY(save("first.ffproject"));
        QCOMPARE(app.window->windowTitle(), "first.ffproject – faces – FaceFactor");

        QCOMPARE(clickMessageBoxButton(QMessageBox::Cancel, [&] { app.open(files_.filePath("others")); }), "");
        QCOMPARE(app.window->windowTitle(), "others – FaceFactor");
        QVERIFY(save("second.ffproject"));
        QCOMPARE(app.window->windowTitle(), "second.ffproject – others – FaceFactor");
        QCOMPARE(loadProject(toPath(files_.filePath("first.ffproject")), Monitor::silent()).project.edits.size(), 1U);
    }

    void saveKeepsEditsOfMissingImages() {
        test::writeDemoDirectory(files_.filePath("partial"), 3, 4);
        const QString path = files_.filePath("partial.ffproject");
        WindowDriver app;
        QVERIFY(app.open(files_.filePath("partial")));
        excludeFirstImage(app);
        app.document->saveProjectAs(path);
        QVERIFY(app.waitForJobs());
        QVERIFY(QFile::remove(files_.filePath("partial/s1/0.png")));
        QVERIFY(app.open(path));
        QCOMPARE(app.document->data().dataset()->samples.size(), 11U);
        app.document->saveProjectAs(path);
        QVERIFY(app.waitForJobs());
        QCOMPARE(loadProject(toPath(path), Monitor::silent()).project.edits.size(), 1U);
    }

    void failedOrDeclinedOpenChangesNothing() {
        QFile table(files_.filePath("prices.csv"));
        QVERIFY(table.open(QIODevice::WriteOnly) && table.write("item,price\ntea,3\n") > 0 && table.flush());
        WindowDriver app;
        QVERIFY(app.open(getDatasetPath()));
        excludeFirstImage(app);
        OpenExperiment& experiment = app.document->experiment();
        experiment.setExperiment({{.methods = {{{"pca"}}}, .protocol = {{.count = 2}}}},
                                 toPath(files_.filePath("cells")));
        experiment.run();
        QVERIFY(app.waitForJobs());
        const auto dataset = app.document->data().dataset();
        const SharedCellResult result = experiment.sweep().results.at(0);
        QVERIFY(result);

        QCOMPARE(clickMessageBoxButton(QMessageBox::Discard, [&] { app.open(table.fileName()); }), "");
        QVERIFY(!app.getBarMessage().isEmpty());
        experiment.setExperiment(
            {OpenExperiment::makeDefaultExperiment(), DatasetSource{toPath(files_.filePath("missing"))}});
        QVERIFY(app.waitForJobs());
        VERIFY_CONTAINS(clickMessageBoxButton(QMessageBox::Cancel, [&] { app.open(getDatasetPath()); }).toStdString(),
                        "unsaved");

        QVERIFY(app.document->data().dataset() == dataset && app.document->data().undoStack()->canUndo());
        QVERIFY(experiment.sweep().results == std::vector{result});
        QCOMPARE(experiment.draft().value().methods.size(), 1U);
    }

    void projectWithMovedDataShowsStoredResultsUntilLocated() {
        test::writeDemoDirectory(files_.filePath("before"), 4, 6);
        const QString path = files_.filePath("moved.ffproject");
        WindowDriver first;
        QVERIFY(first.open(files_.filePath("before")));
        excludeFirstImage(first);
        first.selectItem("method", "gkbnnmf");
        QVERIFY(first.train());
        first.document->saveProjectAs(path);
        QVERIFY(first.waitForJobs());
        QVERIFY(QDir(files_.path()).rename("before", "after"));

        WindowDriver app;
        QVERIFY(app.open(path));
        QVERIFY(app.find<MessageBar>("missing data").isVisible() && !app.run()->dataset);
        QCOMPARE(app.window->windowTitle(), "moved.ffproject – FaceFactor");
        QCOMPARE(app.find<QLabel>("overview accuracy").text(), first.find<QLabel>("overview accuracy").text());
        for (const auto& page : app.find<PageSwitcher>().pages())
            app.showPage(*page.widget);
        QCOMPARE(app.find<CmcPage>().emptyMessage(), "");
        QVERIFY(app.run()->model->pipeline.getFitResult().previews.at(0).values ==
                first.run()->model->pipeline.getFitResult().previews.at(0).values);

        const auto locate = [&](const QString& name) {
            test::acceptFileDialog(files_.filePath(name), [&] { app.find<QAction>("locate directory").trigger(); });
            return app.waitForJobs();
        };
        test::writeDemoDirectory(files_.filePath("unrelated"), 3, 3);
        QVERIFY(locate("unrelated"));
        QVERIFY(app.find<MessageBar>("missing data").isVisible() && !app.run()->dataset);
        QVERIFY(locate("after"));
        QVERIFY(!app.find<MessageBar>("missing data").isVisible() && app.run()->dataset);
        QVERIFY(app.document->data().dataset()->samples.front().isExcluded && app.document->hasUnsavedChanges());
        app.find<QAction>("save project").trigger();
        QVERIFY(app.waitForJobs());
        QVERIFY(loadProject(toPath(path), Monitor::silent()).problems.empty());
    }
};

FACEFACTOR_TEST(project, ProjectTest);
#include "project_test.moc"
