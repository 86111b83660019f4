#include "tests/ui/window_driver.h"

#include "core/io/dataset_reader.h"
#include "ui/forms/experiment_form.h"
#include "ui/pages/clustering/cluster_view.h"
#include "ui/pages/clustering/clustering_page.h"
#include "ui/pages/dataset/dataset_page.h"
#include "ui/pages/experiments/experiments_page.h"
#include "ui/plots/curve_plot.h"
#include "ui/window/page_switcher.h"

#include <QAbstractItemModelTester>
#include <QSpinBox>
#include <QTabWidget>
#include <QTemporaryDir>
#include <QUndoStack>

namespace facefactor::test {

class ClusteringPageTest : public QObject {
    Q_OBJECT

    QTemporaryDir directory_;

    /// Each sample's group, as the rows and their titles show it.
    static std::vector<int> getDisplayedClusters(const ClusterView& view, int samples) {
        const auto& model = dynamic_cast<const ClusterGridModel&>(*view.model());
        std::vector<int> groups(samples, unclustered);
        for (int row = 0, group = -1; row < model.rowCount(); ++row) {
            group += model.headerData(row, Qt::Vertical, Qt::DisplayRole).toString().isEmpty() ? 0 : 1;
            for (int column = 0; column < model.columnCount(); ++column) {
                if (const int sample = model.sampleAt(model.index(row, column)); sample >= 0)
                    groups[sample] = group;
            }
        }
        return groups;
    }

private slots:
    void initTestCase() { writeDemoDirectory(directory_.path(), 5, 8); }

    void pageShowsEveryFaceInItsCluster() {
        WindowDriver app;
        QVERIFY(app.open(directory_.path()));
        app.show<ClusteringPage>();
        auto& view = app.find<ClusterView>("groups");
        const QAbstractItemModelTester tester(view.model());
        app.click("find groups");
        QVERIFY(app.waitForJobs());
        const ClusteringState& found = app.document->clustering().state();
        QCOMPARE(getDisplayedClusters(view, 40), found.result.labels);
        QVERIFY(app.find<QLabel>("grouping summary").text().contains("Plain k-means"));

        app.selectItem("grouping method", "gnmf");
        auto& count = app.find<QSpinBox>("number of groups");
        QCOMPARE(count.value(), 5);
        count.setValue(1);
        app.click("find groups");
        QVERIFY(app.waitForJobs());
        QCOMPARE(getDisplayedClusters(view, 40), std::vector<int>(40));
        const int columnCount = view.model()->columnCount();
        QVERIFY(!view.model()->index(0, 0).data(ClusterGridModel::mismatchRole).toBool());
        QVERIFY(view.model()->index(39 / columnCount, 39 % columnCount).data(ClusterGridModel::mismatchRole).toBool());

        count.setValue(41);
        app.click("find groups");
        QTRY_VERIFY(app.find<QLabel>("grouping problem").text().contains("from 1 to 40"));
        emit view.activated(view.model()->index(0, 0));
        QVERIFY(app.find<DatasetPage>().isVisible());
        QVERIFY(app.openDemo());
        QCOMPARE(view.model()->rowCount(), 0);
    }

    void clustersAreSplitMergedNamedAndExported() {
        const QTemporaryDir photoDirectory;
        writeDemoDirectory(photoDirectory.filePath("photos"), 3, 4, false);
        WindowDriver app;
        QVERIFY(app.open(photoDirectory.filePath("photos")));
        app.show<ClusteringPage>();
        app.find<QSpinBox>("number of groups").setValue(1);
        app.click("find groups");
        QVERIFY(app.waitForJobs());
        auto& view = app.find<ClusterView>("groups");
        ClusteringController& finder = app.document->clustering();
        view.selectRow(0);
        finder.labelClusters(view.selectedSamples(), "Ada");
        view.setCurrentIndex(view.model()->index(0, 1));
        app.click("split group");
        QCOMPARE(getPersonName(*app.document->data().dataset(), 1), "");
        QCOMPARE(finder.clusterNames()[1], "Group 2");
        app.document->data().undoStack()->undo();
        QCOMPARE(finder.clusterNames()[1] + getPersonName(*app.document->data().dataset(), 1), "AdaAda");
        app.document->data().undoStack()->redo();
        finder.splitCluster({5, 6});
        finder.mergeClusters({1, 0});
        app.click("use groups");
        QCOMPARE(app.document->data().dataset()->people, (Strings{"Ada", "Group 3"}));

        acceptFileDialog(photoDirectory.filePath("groups.csv"), [&] { app.click("export groups"); });
        QVERIFY(app.waitForJobs());
        const Dataset listed =
            readDataset({photoDirectory.filePath("groups.csv").toStdString()}, Monitor::silent()).dataset;
        QCOMPARE(getPersonName(listed, 1) + getPersonName(listed, 6), "AdaGroup 3");
    }

    void experimentRunsClusteringTask() {
        WindowDriver app;
        QVERIFY(app.open(directory_.path()));
        app.find<PageSwitcher>().showActivity(Activity::Compare);
        app.selectItem("experiment task", "clustering");
        const Experiment typed = app.find<ExperimentForm>().experiment();
        QVERIFY(typed.clustering == ClusteringTask{5} && typed.axes.empty());
        app.document->experiment().run();
        QVERIFY(app.waitForJobs());
        const SweepResults& sweep = app.find<ExperimentsPage>().sweep();
        QVERIFY(sweep.results.at(0) && sweep.results[0]->isClustering());

        auto& views = app.find<QTabWidget>("experiment views");
        QStringList titles;
        for (int tab = 0; tab < views.count(); ++tab) {
            if (views.isTabVisible(tab)) {
                views.setCurrentIndex(tab);
                titles << views.tabText(tab);
            }
        }
        QVERIFY(titles.contains("ARI") && !titles.contains("CMC"));
        QCOMPARE(app.find<CurvePlot>("Accuracy").chart().curves.back().y.front(),
                 100 * computeMeanStd(sweep.results[0]->baselineClusteringMetrics, &ClusteringMetrics::accuracy).mean);
        app.selectItem("experiment task", "Recognition");
        QVERIFY(!app.find<QWidget>("clusters").isVisible());
        QCOMPARE(app.find<CurvePlot>("NMI").chart().curves.at(0).y.at(0),
                 100 * computeMeanStd(sweep.results[0]->clusteringMetrics, &ClusteringMetrics::nmi).mean);
        QCOMPARE(getDisplayedClusters(app.find<ClusterView>("cell groups"), 40),
                 sweep.results[0]->clusterings[0].labels);
    }
};

FACEFACTOR_TEST(clustering_page, ClusteringPageTest);

} // namespace facefactor::test

#include "clustering_page_test.moc"
