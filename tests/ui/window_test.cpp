#include "tests/ui/window_driver.h"

#include "core/io/files/qt_text.h"
#include "ui/document/recent_paths.h"
#include "ui/models/ranking_model.h"
#include "ui/models/results_model.h"
#include "ui/models/run_list_model.h"
#include "ui/pages/cmc/cmc_page.h"
#include "ui/pages/convergence/convergence_page.h"
#include "ui/pages/dataset/dataset_page.h"
#include "ui/pages/experiments/experiments_page.h"
#include "ui/pages/recognition/recognition_page.h"
#include "ui/pages/results/results_page.h"
#include "ui/pages/start/start_page.h"
#include "ui/plots/curve_plot.h"

#include <QAbstractItemModelTester>
#include <QAction>
#include <QCheckBox>
#include <QMimeData>
#include <QPushButton>
#include <QSignalSpy>
#include <QTemporaryDir>

using namespace facefactor;
using test::WindowDriver;

class WindowTest : public QObject {
    Q_OBJECT

    template <typename Page>
    static const CurveChart& getChart(const WindowDriver& app) {
        return WindowDriver::requireChild<CurvePlot>(app.find<Page>()).chart();
    }

    static QString getTopPerson(const WindowDriver& app) {
        return app.find<RankingModel>().index(0, RankingModel::Person).data().toString();
    }

    QTemporaryDir files_;

private slots:
    void initTestCase() {
        test::writeDemoDirectory(files_.filePath("faces"), 4, 6);
        test::writeDemoDirectory(files_.filePath("unlabelled"), 4, 3, false);
        QVERIFY(QDir(files_.path()).mkdir("empty"));
    }

    void trainingPopulatesEveryPage() {
        WindowDriver app;
        const QAbstractItemModelTester runs(&app.find<RunListModel>());
        const QAbstractItemModelTester ranking(&app.find<RankingModel>());
        QVERIFY(app.find<StartPage>().isVisible());
        QVERIFY(app.openDemo());
        QCOMPARE(app.find<QLabel>("dataset counts").text(), "200 images · 20 people");
        VERIFY_CONTAINS(app.window->windowTitle().toStdString(), "Synthetic");
        QVERIFY(app.train());

        for (const auto* page : app.window->findChildren<PageStack*>()) {
            // The codes are ordered only when they are shown.
            if (!app.find<ExperimentsPage>().isAncestorOf(page) && !page->inherits("facefactor::TuningPage") &&
                !page->inherits("facefactor::CodesView"))
                QCOMPARE(page->emptyMessage(), "");
        }
        const Run expected = evaluate(app.run()->dataset, {app.run()->pipeline.method},
                                      {{.count = 5, .repeatCount = 3}}, Monitor::silent());
        const CurveChart& cmc = getChart<CmcPage>(app);
        QCOMPARE(cmc.curves.at(0).y.front(), 100 * expected.summary.accuracy.mean);
        QCOMPARE(cmc.curves.at(0).low.front(),
                 100 * (expected.summary.accuracy.mean - expected.summary.accuracy.standardDeviation));
        VERIFY_CONTAINS(cmc.caption, describe(expected.protocol));
        QCOMPARE(getChart<ConvergencePage>(app).curves.at(0).y.back(),
                 app.run()->model->pipeline.getFitResult().stages.at(0).records.back().getObjective());
        QCOMPARE(app.find<ResultsModel>().rowCount(), 100);
        QTRY_COMPARE(app.find<RankingModel>().rowCount(), 20);
        const auto& history = *app.document->runs().entries().at(0).history;
        QVERIFY(history.at(0).iteration < history.back().iteration);
        QVERIFY(history.back().images == app.run()->model->pipeline.getFitResult().bases.images);
    }

    void unlabeledDatasetTrainsWithoutEvaluation() {
        WindowDriver app;
        QVERIFY(app.open(files_.filePath("unlabelled")));
        QVERIFY(app.train());
        QVERIFY(app.run()->model->pipeline.getFitResult().bases.images.size() > 0);
        VERIFY_CONTAINS(app.find<CmcPage>().emptyMessage().toStdString(), "needs labels");
        VERIFY_CONTAINS(app.find<ResultsPage>().emptyMessage().toStdString(), "needs labels");
        VERIFY_CONTAINS(app.find<RecognitionPage>().emptyMessage().toStdString(), "without labels");
    }

    void canceledTrainingClearsLiveCurves() {
        WindowDriver app;
        QVERIFY(app.openDemo());
        const QSignalSpy bases(&app.document->trainer(), &Trainer::basesChanged);
        QVERIFY(app.startEndlessTraining());
        const auto points = getChart<ConvergencePage>(app).curves.at(0).x.size();
        QTRY_VERIFY(getChart<ConvergencePage>(app).curves.at(0).x.size() > points && bases.size() > 1);

        QCOMPARE(app.find<QPushButton>("train").text(), "Cancel");
        app.click("train");
        QVERIFY(!app.document->trainer().job().isRunning());
        QVERIFY(getChart<ConvergencePage>(app).curves.empty());
        app.typeText("iterations", "3");
        QVERIFY(app.train());
        QCOMPARE(app.runCount(), 1);
        QCOMPARE(app.run()->model->pipeline.getFitResult().stages.at(0).records.size(), 3U);
    }

    void closeDuringTrainingStopsWorker() {
        WindowDriver app;
        QVERIFY(app.openDemo());
        QVERIFY(app.startEndlessTraining());
        const std::weak_ptr<const LoadedDataset> heldByWorker = app.document->data().source().loaded;
        QVERIFY(app.window->close());
        app.window.reset();
        app.document.reset();
        QVERIFY(heldByWorker.expired());
    }

    void failedOpenKeepsDataset() {
        WindowDriver app;
        QVERIFY(app.open(files_.filePath("faces")));
        QCOMPARE(app.find<QLabel>("dataset counts").text(), "24 images · 4 people");
        QVERIFY(!app.open(files_.filePath("empty")));
        QVERIFY(!app.getBarMessage().isEmpty());
        QCOMPARE(app.find<QLabel>("dataset counts").text(), "24 images · 4 people");
        QVERIFY(app.find<QPushButton>("train").isEnabled());
        QCOMPARE(recentPaths().value(0), files_.filePath("faces"));
    }

    void checkedRunsAreOverlaid() {
        WindowDriver app;
        auto& runs = app.find<RunListModel>();
        const QAbstractItemModelTester tester(&runs);
        QVERIFY(app.open(files_.filePath("faces")));
        app.selectItem("method", "nmf");
        QVERIFY(app.train());
        app.selectItem("method", "pca");
        QVERIFY(app.train());
        QCOMPARE(runs.index(1, RunListModel::Baseline).data().toString(),
                 QString("%1%").arg(100 * app.run()->summary.baseline.value_or(MeanStd{}).mean, 0, 'f', 1));
        QCOMPARE(getChart<CmcPage>(app).curves.size(), 1U);
        VERIFY_CONTAINS(app.find<ConvergencePage>().emptyMessage().toStdString(), "one step");

        runs.setData(runs.index(0, 0), Qt::Checked, Qt::CheckStateRole);
        QCOMPARE(getChart<CmcPage>(app).curves.size(), 2U);
        app.selectItem("x axis", "By seconds");
        QCOMPARE(
            getChart<ConvergencePage>(app).curves.at(0).x.back(),
            app.document->runs().entries()[0].run->model->pipeline.getFitResult().stages.at(0).records.back().seconds);

        app.find<QAction>("remove run").trigger();
        QCOMPARE(app.run()->pipeline.method, "nmf");
        app.find<QAction>("remove run").trigger();
        QVERIFY(!app.run());
        QVERIFY(getChart<CmcPage>(app).curves.empty());
    }

    void savedModelIdentifiesDroppedAndPastedImages() {
        const QString model = files_.filePath("näme & <b>.ffmodel");
        {
            WindowDriver app;
            app.drop(files_.filePath("faces"));
            QVERIFY(app.waitForJobs());
            app.selectItem("split", "Train on all");
            app.selectItem("classifier", "knn");
            QVERIFY(app.train());
            app.document->runs().saveModelAs(model);
            QVERIFY(app.waitForJobs());
            app.document->runs().exportFactorsAs(files_.filePath("factors.mat"));
            QVERIFY(app.waitForJobs());
            QVERIFY(QFileInfo(files_.filePath("factors.mat")).size() > 1000);
            app.document->runs().saveModelAs(files_.filePath("missing/model.ffmodel"));
            QTRY_VERIFY(!app.getBarMessage().isEmpty());
        }
        WindowDriver app;
        app.drop(model);
        QTRY_VERIFY(app.find<RecognitionPage>().isVisible());
        app.drop(files_.filePath("faces/s3/13.png"));
        QTRY_COMPARE(getTopPerson(app), "s3");
        QMimeData pasted;
        pasted.setImageData(QImage(files_.filePath("faces/s2/7.png")));
        app.find<RecognitionPage>().openMimeData(&pasted);
        QTRY_COMPARE(getTopPerson(app), "s2");
        app.find<RecognitionPage>().openImages({model});
        QCOMPARE(getTopPerson(app), "");
    }

    void editsAffectTrainingAndAreUndoable() {
        WindowDriver app;
        QVERIFY(app.open(files_.filePath("faces")));
        auto& page = app.find<DatasetPage>();
        page.showSample(3);
        for (auto* box : page.findChildren<QCheckBox*>()) {
            if (box->text().startsWith("Exclude"))
                box->click();
        }
        QVERIFY(app.train());
        QVERIFY(app.run()->dataset->samples.at(3).isExcluded);
        app.find<QAction>("undo").trigger();
        QVERIFY(app.train());
        QVERIFY(!app.run()->dataset->samples.at(3).isExcluded);
    }

    void separateTestSetIsEvaluated() {
        test::writeDemoDirectory(files_.filePath("probes"), 3, 9);
        WindowDriver app;
        QVERIFY(app.open(files_.filePath("faces")));
        app.selectItem("split", "A separate test set");
        QTRY_VERIFY(app.getFieldError("split").contains("Choose a test"));
        app.document->data().readTestSet({toPath(files_.filePath("probes"))});
        QVERIFY(app.waitForJobs());
        QVERIFY(app.train());
        const Split& split = app.run()->splits.at(0).split;
        QCOMPARE(split.train.size(), 24U);
        QCOMPARE(split.test.size() + split.excludedDuplicates.size(), 27U);
    }
};

FACEFACTOR_TEST(window, WindowTest);
#include "window_test.moc"
