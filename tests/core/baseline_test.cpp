// Presets, and the pixel baseline beside every result.
#include "core/data/demo_faces.h"
#include "core/experiment/sweep/sweep_engine.h"
#include "core/io/experiments/experiment_file.h"
#include "core/report/tables/sweep_tables.h"
#include "tests/support/test.h"

namespace facefactor::test {

class BaselineTest : public QObject {
    Q_OBJECT

    const std::shared_ptr<const Dataset> faces_ = std::make_shared<Dataset>(generateDemoFaces({8, 6, {12, 15}}));
    const Protocol noisy_{
        {.count = 3, .repeatCount = 3}, CorruptionSpec{"gaussian", 0.1}, CorruptionSpec{"speckle", 0.1}};

    [[nodiscard]] SweepResults runExperiment(const std::string& methods) const {
        const std::string start = "[protocol]\ntrain-per-person = 3\nrepeats = 3\n"
                                  "[[sweep]]\nkey = 'test-noise'\nvalues = ['gaussian:0.05', 'gaussian:0.3']\n";
        return runSweep(planSweep(parseExperiment(start + methods, "/").experiment, faces_), Monitor::silent());
    }

private slots:
    void allMethodsShareTheirDefaults() {
        const PipelineConfig pixels = parsePipeline({"none"}).config;
        for (const Method& method : getMethods()) {
            const PipelineConfig config = parsePipeline({method.id}).config;
            QVERIFY(method.id == autoValue ||
                    (config.preprocess == pixels.preprocess && config.classifier == pixels.classifier));
        }
    }

    void optionsOverridePreset() {
        PipelineConfig requested{.method = "swnmf", .preset = "Paper"};
        const PipelineConfig paper = parsePipeline(requested).config;
        QCOMPARE(paper.classifier, "svm");
        QCOMPARE(paper.preprocess.value_or(Strings{}).size(), 2U);
        QCOMPARE(paper.settings.at("threshold-mode"), "binary-each");
        QVERIFY(parsePipeline(paper).config == paper);
        requested.settings["threshold-mode"] = "zero-each";
        requested.classifier = "knn";
        requested.preprocess.emplace();
        const PipelineConfig mixed = parsePipeline(requested).config;
        QVERIFY(mixed.classifier == "knn" && mixed.preprocess == Strings{});
        QCOMPARE(mixed.settings.at("threshold-mode"), "zero-each");
        QCOMPARE(mixed.settings.at("init"), "random");
        QCOMPARE(captureError([] { parsePipeline({.preset = "book"}); }).getField(), field::preset);
    }

    void experimentFileRoundTripsPreset() {
        const ExperimentFile file = parseExperiment(
            "[common]\npreset = 'paper'\n[[method]]\nid = 'gkbnnmf'\n[[method]]\nid = 'gkbnnmf'\npreset = 'default'\n",
            "/");
        const auto cells = makeCells(file.experiment, "");
        QCOMPARE(cells[0].pipeline.classifier, "mean");
        QCOMPARE(cells[1].pipeline.classifier, "ridge");
        QVERIFY(parseExperiment(toToml(file, "/"), "/") == file);
    }

    void onlyExperimentFilesInferLegacyClassifier() {
        QCOMPARE(captureError([] { parsePipeline({"swnmf", {{"classifier.c", "10"}}}); }).getField(), "classifier.c");
        const ExperimentFile file = parseExperiment(
            "[[sweep]]\nkey = 'classifier.k'\nvalues = [3]\n[[method]]\nid = 'none'\n[[method]]\nid = 'nmf'\n", "/");
        const auto cells = makeCells(file.experiment, "");
        QCOMPARE(cells[0].pipeline.settings.at("classifier.k"), "3");
        QCOMPARE(cells[1].pipeline.classifier, "ridge");
    }

    void baselineEqualsPixelRun() {
        PipelineConfig pipeline{"pca", {{"classifier.k", "3"}, {"rank", "2"}}, Strings{"equalize"}, {"shift"}, "knn",
                                4};
        const Run run = evaluate(faces_, pipeline, noisy_, Monitor::silent());
        pipeline.method = "none";
        pipeline.settings.erase("rank");
        const MeanStd pixels = evaluate(faces_, pipeline, noisy_, Monitor::silent()).summary.accuracy;
        const MeanStd baseline = run.summary.baseline.value_or(MeanStd{});
        QCOMPARE(baseline.mean, pixels.mean);
        QCOMPARE(baseline.standardDeviation, pixels.standardDeviation);
        QVERIFY(baseline.mean != run.summary.accuracy.mean);
    }

    void tableWithoutConfoundsHasOneBaseline() {
        const TextTable table = makeAccuracyTable(runExperiment("[[method]]\nid = 'pca'\n[[method]]\nid = 'none'\n"));
        QVERIFY(!table.title.contains("differ"));
        QCOMPARE(table.rows[0].back(), "Pixel baseline");
        QCOMPARE(table.rows[1][3], table.rows[1][2]);
        QCOMPARE(table.rows[2][3], table.rows[2][2]);
        QVERIFY(table.rows[1][3] != table.rows[2][3]);
    }

    void tableTitleReportsConfounds() {
        const TextTable table =
            makeAccuracyTable(runExperiment("[[method]]\nid = 'pca'\n[[method]]\nid = 'lda'\npreset = 'paper'\n"));
        VERIFY_CONTAINS(table.title, "differ in more than the method: classifier, preprocessing");
        VERIFY_CONTAINS(table.rows[1][1], "; pixels ");
    }
};

FACEFACTOR_TEST(baseline, BaselineTest);

} // namespace facefactor::test

#include "baseline_test.moc"
