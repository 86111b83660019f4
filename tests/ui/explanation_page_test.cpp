#include "core/estimators/metrics/confusion_matrix.h"
#include "core/io/files/qt_text.h"
#include "core/io/storage/npy.h"
#include "core/io/storage/zip.h"
#include "core/vision/embedding_model.h"
#include "tests/ui/window_driver.h"
#include "ui/models/results_model.h"
#include "ui/pages/bases/codes_view.h"
#include "ui/pages/experiments/confusion_view.h"
#include "ui/pages/explanation/explanation_page.h"
#include "ui/pages/overview/overview_page.h"
#include "ui/pages/results/results_page.h"
#include "ui/plots/person_heat_map.h"
#include "ui/widgets/image_grid.h"
#include "ui/window/experiment_menu.h"
#include "ui/window/page_switcher.h"

#include <QAction>
#include <QTableView>
#include <QTemporaryDir>

namespace facefactor::test {

class ExplanationPageTest : public QObject {
    Q_OBJECT

    QTemporaryDir directory_;

    /// Waits for the jobs of the document, and then for those of the pages.
    static bool waitUntilIdle(WindowDriver& app) {
        const auto jobs = app.window->findChildren<Job*>();
        return app.waitForJobs() &&
               QTest::qWaitFor([&] { return std::ranges::none_of(jobs, &Job::isRunning); }, 60'000);
    }

    /// Trains NMF at a rank so low that it makes mistakes.
    [[nodiscard]] bool trainWeakModel(WindowDriver& app) const {
        if (!app.open(directory_.filePath("faces")))
            return false;
        app.selectItem("method", "nmf");
        app.typeText("rank", "2");
        return app.train() && waitUntilIdle(app);
    }

    static Matrix readArray(const QString& path, const std::string& member) {
        return decodeNpy<Matrix>(readZip(toPath(path), [](const std::string&) { return true; }).value().at(member));
    }

private slots:
    // A unique application name isolates the experiment directory from other tests.
    void initTestCase() {
        QCoreApplication::setApplicationName("explanation");
        writeDemoDirectory(directory_.filePath("faces"), 8, 6);
    }
    void cleanup() { std::filesystem::remove_all(OpenExperiment::defaultDirectory().parent_path()); }

    void pageStartsAtWorstMistakeAndSteps() {
        WindowDriver app;
        QVERIFY(!app.show<ExplanationPage>().emptyMessage().isEmpty());
        QVERIFY(trainWeakModel(app));
        const ExplanationPage& page = app.show<ExplanationPage>();
        const SplitResult& result = app.run()->splits.front();
        for (const int probe : sortProbesByMargin(result) | std::views::take(2)) {
            QVERIFY(waitUntilIdle(app));
            QVERIFY(
                page.sheet().summary.startsWith(toQString(app.run()->dataset->samples[result.split.test[probe]].name)));
            QVERIFY(page.sheet().headline.endsWith(
                "taken for " +
                toQString(app.run()->dataset->people[result.people[predictClass(result.scores, probe)]])));
            app.click("next face");
        }
        QVERIFY(waitUntilIdle(app));
        QVERIFY(app.exportFigure(directory_.filePath("why.pdf")));
    }

    void resultsOverviewAndProbeLinkToPage() {
        WindowDriver app;
        QVERIFY(trainWeakModel(app));
        const auto& page = app.find<ExplanationPage>();

        auto& mistakes = WindowDriver::requireChild<ImageGrid>(app.show<OverviewPage>(), "Worst mistakes");
        mistakes.grab();
        QTest::mouseClick(&mistakes, Qt::LeftButton, {}, {mistakes.width() / 4, 5});
        QVERIFY(waitUntilIdle(app) && page.isVisible());
        QVERIFY(page.sheet().summary.startsWith(mistakes.images().front().toolTip));

        auto& table = WindowDriver::requireChild<QTableView>(app.show<ResultsPage>());
        table.selectRow(3);
        app.click("explain result");
        QVERIFY(waitUntilIdle(app) && page.isVisible());
        const int sample = static_cast<ResultsModel*>(table.model())->sampleAt(3);
        QVERIFY(page.sheet().summary.startsWith(toQString(app.run()->dataset->samples[sample].name)));

        app.drop(directory_.filePath("faces/s2/7.png"));
        QVERIFY(waitUntilIdle(app));
        app.click("explain probe");
        QVERIFY(waitUntilIdle(app) && page.isVisible());
        QVERIFY(page.sheet().summary.startsWith("7.png"));
        QVERIFY(page.sheet().headline.startsWith("The best match is"));
    }

    void confusionViewLinksToPage() {
        WindowDriver app;
        QVERIFY(app.open(directory_.filePath("faces")));
        app.find<ExperimentMenu>().loadExperiment(
            {{.methods = {{{"pca", {{"rank", "2"}}}}}, .protocol = {{.count = 2, .repeatCount = 3}}}});
        app.document->experiment().run();
        QVERIFY(waitUntilIdle(app));
        app.show<ConfusionView>();
        QVERIFY(waitUntilIdle(app));
        const QString pair = app.find<QLabel>("confused pair").text().section(" in ", 0, 0);
        app.click("explain confusion");
        QVERIFY(waitUntilIdle(app) && app.find<ExplanationPage>().isVisible());
        QCOMPARE(app.find<ExplanationPage>().sheet().headline, QString(pair).replace("taken", "is taken"));
    }

    void overviewAndCodesViewShowTheFit() {
        WindowDriver app;
        QVERIFY(trainWeakModel(app));
        QVERIFY(app.find<QLabel>("classifier input").text().contains("signed coordinates"));
        QVERIFY(app.find<QLabel>("resolved settings").text().contains("Iterations=200"));

        const CodesView& view = app.show<CodesView>();
        QVERIFY(waitUntilIdle(app));
        const OrderedCodes codes = orderCodesByPerson(*app.run()->model);
        emit WindowDriver::requireChild<PersonHeatMap>(view).cellHovered(1, 5);
        QVERIFY(app.find<QLabel>("code cell").text().endsWith(QString::number(codes.values(1, 5), 'g', 3)));
        QVERIFY(app.exportFigure(directory_.filePath("codes.pdf")));
    }

    void menuExportsModelFeatures() {
        WindowDriver app;
        QVERIFY(!app.find<QAction>("export features").isEnabled());
        QVERIFY(trainWeakModel(app));
        const QString path = directory_.filePath("features.npz");
        acceptFileDialog(path, [&] { app.find<QAction>("export features").trigger(); });
        QVERIFY(waitUntilIdle(app));
        const Matrix features = readArray(path, "features.npy").transpose();
        QCOMPARE(features.cols(), 48);
        QVERIFY(features(Eigen::all, app.run()->splits.front().split.train)
                    .isApprox(app.run()->model->gallery.getClassifierInput().features, 1e-4F));
    }

    void menuExportsEmbeddings() {
        if (getFaceDataDirectory().empty())
            QSKIP("Set FACEFACTOR_DATA to run the tests on real faces.");
        useFaceNetwork();
        WindowDriver app;
        QVERIFY(app.open(fromPath(getFaceDataDirectory() / "orl" / "s1")));
        const QString path = directory_.filePath("embeddings.npz");
        acceptFileDialog(path, [&] { app.find<QAction>("export embeddings").trigger(); });
        QVERIFY(waitUntilIdle(app));
        QCOMPARE(getImageSize(readArray(path, "embeddings.npy")),
                 (ImageSize{app.document->getNetwork().getSpec().dimension, 10}));
    }
};

FACEFACTOR_TEST(explanation_page, ExplanationPageTest);

} // namespace facefactor::test

#include "explanation_page_test.moc"

#include <algorithm>
