#include "core/base/cancellation.h"
#include "core/data/demo_faces.h"
#include "core/io/experiments/recipes.h"
#include "core/io/experiments/result_directory.h"
#include "core/io/files/atomic_file.h"
#include "core/io/files/qt_text.h"
#include "tests/support/test.h"

#include <QTemporaryDir>

namespace facefactor::test {

class ExperimentFileTest : public QObject {
    Q_OBJECT

    const std::string text_ = "title = \"Zoë's \\\"ranks\\\"\"\n"
                              "seed = 3\n"
                              "[dataset]\n"
                              "path = \"my faces\"\n"
                              "working-size = \"12x15\"\n"
                              "[protocol]\n"
                              "train-per-person = 3\n"
                              "repeats = 2\n"
                              "[[sweep]]\n"
                              "key = \"rank\"\n"
                              "values = [3, 5]\n"
                              "[common]\n"
                              "preprocess = \"normalize, dwt:haar:1\"\n"
                              "set = { kernel.t = 1e3 }\n"
                              "[[method]]\n"
                              "id = \"pca\"\n"
                              "published = [90.5, nan]\n"
                              "[[method]]\n"
                              "id = \"kpca\"\n";
    const std::shared_ptr<const Dataset> faces_ = std::make_shared<Dataset>(generateDemoFaces({4, 5, {12, 15}}));

    [[nodiscard]] SweepResults makeSweepPlan() const {
        return planSweep(parseExperiment(text_, "/").experiment, faces_);
    }

private slots:
    void experimentFileRoundTrips() {
        const ExperimentFile file = parseExperiment(text_, "/lab");
        QCOMPARE(file.experiment.title, "Zoë's \"ranks\"");
        QCOMPARE(file.dataset.value_or(DatasetSource{}).path.string(), "/lab/my faces");
        QVERIFY(file.experiment.protocol == (Protocol{{.count = 3, .repeatCount = 2}}));
        QVERIFY(file.experiment.methods[0].pipeline.settings.empty());
        QVERIFY(file.experiment.methods[1].pipeline ==
                (PipelineConfig{"kpca", {{"kernel.t", "1000"}}, Strings{"normalize", "dwt:haar:1"}}));
        QVERIFY(parseExperiment(toToml(file, "/lab/results"), "/lab/results") == file);
        VERIFY_CONTAINS(toToml(file, "/lab/results"), "\"../my faces\"");
        const std::string windows = "\xEF\xBB\xBF" + toQString(text_).replace("\n", "\r\n").toStdString();
        QVERIFY(parseExperiment(windows, "/lab") == file);
    }

    void parseErrorReportsLineNumber() {
        const auto getParseError = [&](const char* right, const char* wrong) -> std::string {
            return captureError([&] { parseExperiment(toQString(text_).replace(right, wrong).toStdString(), "/"); })
                .what();
        };
        VERIFY_CONTAINS(getParseError("repeats", "repeat"), "Line 8: There is no key 'repeat'");
        VERIFY_CONTAINS(getParseError("repeats = 2", "repeats = 2,5"), "Line 8");
        VERIFY_CONTAINS(getParseError("repeats = 2", "folds = 2"), "more than one way");
        VERIFY_CONTAINS(getParseError("[[sweep]]", "[sweep]"), "double brackets");
        VERIFY_CONTAINS(getParseError("kernel.t", "kernel.tt"), "kernel.tt");
        VERIFY_CONTAINS(getParseError("\"pca\"", "\"pcb\""), "no method 'pcb'");
    }

    void rejectsOverlongKeysAndPaths() {
        const auto getParseError = [](const QByteArray& text) -> std::string {
            return captureError([&] { parseExperiment(text.toStdString(), "/"); }).what();
        };
        // NOLINTNEXTLINE(modernize-raw-string-literal): moc misreads the raw form
        for (const QByteArray part : {"a.", "'=' . ", "\"\\\"\"."})
            VERIFY_CONTAINS(getParseError("\n" + part.repeated(100'000) + "a = 1"),
                            "Line 2 has a key of more than 16 parts");
        VERIFY_CONTAINS(getParseError("dataset.path = '" + QByteArray(5000, 'a') + "'"), "'path' cannot be followed");
    }

    void sweepSkipsChoiceUnsupportedByMethod() {
        const auto makeProjectionCells = [](const std::string& value) {
            return makeCells({.methods = {{{"nmf"}}, {{"pca"}}}, .axes = {{"projection", {value}}}}, "");
        };
        QCOMPARE(makeProjectionCells("nnls").at(0).pipeline.settings.at("projection"), "nnls");
        QCOMPARE(makeProjectionCells("nnls").at(1).pipeline.settings.at("projection"), "linear");
        VERIFY_CONTAINS(captureError([&] { makeProjectionCells("nlns"); }).what(), "must be one of");
    }

    void rejectsSettingsThatAffectNoMethod() {
        const auto getError = [](const std::string& toml) -> std::string {
            return captureError([&] {
                       const Experiment experiment = parseExperiment(toml, {}).experiment;
                       validateAxesApply(experiment.axes, makeCells(experiment, ""));
                   })
                .what();
        };
        const std::string methods = "method = [{ id = 'pca' }, { id = 'gkbnnmf' }]\n";
        const std::string widths = "{ key = 'kernel.width', values = [1, 10] }";
        const std::string expected = "needs kernel=chi2. gkbnnmf has kernel=rbf, which takes 'kernel.t'.";
        VERIFY_CONTAINS(getError(methods + "sweep = [" + widths + "]"), expected);
        VERIFY_CONTAINS(getError(methods + "common.set = { 'kernel.width' = 3 }"), expected);
        QCOMPARE(getError(methods + "sweep = [" + widths + ", { key = 'kernel', values = ['rbf', 'chi2'] }]"), "");
        QCOMPARE(getError(methods + "common.set = { 'kernel.width' = 3, kernel = '0.7*rbf + 0.3*chi2' }"), "");
        VERIFY_CONTAINS(
            getError("method = [{ id = 'pca' }]\nsweep = [{ key = 'projection', values = ['linear', 'nnls'] }]"),
            "None of the methods offers projection=nnls");
        VERIFY_CONTAINS(getError("task = 'clustering'\n" + methods +
                                 "sweep = [{ key = 'classifier.kernel', values = ['rbf', 'linear'] }]"),
                        "'classifier.kernel' affects no method");
    }

    void separatesEqualCommandsInDifferentDirectories() {
        const auto makeMethod = [](const char* directory) {
            return SweepMethod{{"external", {{"command", "python3 method.py"}, {"command-folder", directory}}}};
        };
        const SweepResults sweep = planSweep({.methods = {makeMethod("/ours"), makeMethod("/theirs")}}, faces_);
        QCOMPARE_NE(sweep.cells[0].key, sweep.cells[1].key);
        QCOMPARE(computeMaxShardCount(sweep), 2);
    }

    void everyRecipeIsWellFormed() {
        QVERIFY(getRecipes().size() >= 17);
        for (const Recipe& recipe : getRecipes()) {
            QVERIFY(!recipe.file.dataset && !recipe.file.datasetHint.empty());
            QCOMPARE(captureError([&] { makeCells(recipe.file.experiment, ""); }).what(), "");
            QVERIFY2(parseExperiment(toToml(recipe.file, {}), {}) == recipe.file, recipe.id.c_str());
        }
    }

    void sweepResumesAfterCancellation() {
        const QTemporaryDir directory;
        ResultDirectory store(toPath(directory.path()));
        std::stop_source stop;
        int finished = 0;
        try {
            const CancellationScope scope(stop.get_token());
            runSweep(makeSweepPlan(), Monitor::silent(), {&store, {0, 2}, [&](int, const auto&) {
                                                              ++finished;
                                                              stop.request_stop();
                                                          }});
        } catch (const OperationCanceled&) {
            QCOMPARE(finished, 1);
        }
        SweepResults stored = makeSweepPlan();
        QCOMPARE(loadStoredCells(stored, store), finished);
        const SweepResults resumed = runSweep(makeSweepPlan(), Monitor::silent(), {&store});
        const SweepResults uninterrupted = runSweep(makeSweepPlan(), Monitor::silent());
        for (int cell = 0; cell < 4; ++cell) {
            QVERIFY(resumed.results[cell]->splits[1].scores.values ==
                    uninterrupted.results[cell]->splits[1].scores.values);
            QVERIFY(!stored.results[cell] || stored.results[cell]->fitSeconds == resumed.results[cell]->fitSeconds);
        }
    }

    void cacheIgnoresCorruptOrMismatchedCells() {
        const QTemporaryDir directory;
        ResultDirectory store(toPath(directory.path()));
        const SweepResults done = runSweep(makeSweepPlan(), Monitor::silent(), {&store});
        const auto getCellPath = [&](int cell) {
            return toPath(directory.path()) / "cells" / (done.cells[cell].key + ".zip");
        };
        std::filesystem::resize_file(getCellPath(0), 300);
        std::filesystem::copy_file(getCellPath(2), getCellPath(1), std::filesystem::copy_options::overwrite_existing);
        SweepResults again = makeSweepPlan();
        QCOMPARE(loadStoredCells(again, store), 2);
        Dataset relabeled = *faces_;
        relabeled.samples[0].person = 1;
        SweepResults other = planSweep(done.experiment, std::make_shared<Dataset>(relabeled));
        QCOMPARE(loadStoredCells(other, store), 0);
    }

    void saveDoesNotOverwriteUserExperiment() {
        const QTemporaryDir directory;
        const ResultDirectory store(toPath(directory.path()));
        writeText(store.getExperimentPath(), text_);
        VERIFY_CONTAINS(captureError([&] { store.saveExperiment(getRecipes().front().file); }).what(),
                        "another folder");
        store.saveExperiment(readExperiment(store.getExperimentPath()));
        QCOMPARE(std::filesystem::file_size(store.getExperimentPath()), text_.size());
    }
};

FACEFACTOR_TEST(experiment_file, ExperimentFileTest);

} // namespace facefactor::test

#include "experiment_file_test.moc"
