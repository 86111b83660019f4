#include "core/base/parallel.h"
#include "core/data/demo_faces.h"
#include "core/estimators/decomposition/solvers/nmf_solver.h"
#include "core/estimators/kernels/distance_cache.h"
#include "core/experiment/sweep/sweep_engine.h"
#include "tests/support/test.h"

#include <set>

namespace facefactor::test {

class SweepTest : public QObject {
    Q_OBJECT

    const std::shared_ptr<const Dataset> faces_ = std::make_shared<Dataset>(generateDemoFaces({5, 6, {12, 15}}));
    const Experiment experiment_{.methods = {{{.method = "nmf", .settings = {{"iterations", "10"}}}},
                                             {{.method = "kpca"}},
                                             {{.method = "none"}}},
                                 .axes = {{"rank", {"3", "6"}}, {axis::testNoise, {"none", "gaussian:0.1"}}},
                                 .protocol = {{.count = 3, .repeatCount = 3}},
                                 .seed = 7};

    [[nodiscard]] SweepResults runExperiment(const Experiment& experiment, const SweepOptions& options = {}) const {
        return runSweep(planSweep(experiment, faces_), Monitor::silent(), options);
    }

private slots:
    void cleanup() { setThreadCount(0); }

    void eachCellMatchesStandaloneRun() {
        Experiment experiment = experiment_;
        experiment.axes.push_back({axis::trainPerPerson, {"2", "3"}});
        experiment.axes.push_back({axis::preprocess, {"none", "dwt:haar:1"}});
        experiment.axes.push_back({"kernel.t", {"5", "50"}});
        setThreadCount(3);
        const SweepResults sweep = runExperiment(experiment);
        setThreadCount(1);
        QCOMPARE(sweep.cells.size(), 96U);
        for (int index = 0; index < 96; ++index) {
            const Cell& cell = sweep.cells[index];
            QCOMPARE(computeCellIndex(experiment, cell.method, cell.position), index);
            QCOMPARE(cell.protocol.split.count, 2 + cell.position[2]);
            QCOMPARE(sweep.results[index]->failure, "");
            const Run standalone = evaluate(faces_, cell.pipeline, cell.protocol, Monitor::silent());
            for (int split = 0; split < 3; ++split)
                QVERIFY(sweep.results[index]->splits[split].scores.values == standalone.splits[split].scores.values);
        }
    }

    void sharesFitsAndEqualCells() {
        const SweepResults sweep = runExperiment(experiment_);
        // Two separate fits would not have identical timings.
        QVERIFY(sweep.results[0]->fitSeconds == sweep.results[1]->fitSeconds);
        QVERIFY(sweep.results[0]->splits[0].scores.values != sweep.results[1]->splits[0].scores.values);
        // Raw pixels have no rank.
        QVERIFY(sweep.results[8] == sweep.results[10]);
        QCOMPARE(computeMaxShardCount(sweep), 5);
    }

    void distanceCacheComputesOnceWithinBudget() {
        MatrixCache cache(4);
        static int computeCount = 0;
        const auto requestDistances = [&](DistanceCache& fit, const char* metric, float value) {
            const KernelType kind{
                .id = metric, .formula = "", .computeDistances = [](const Matrix&, const Matrix&) -> Matrix {
                    ++computeCount;
                    return Matrix::Zero(2, 2);
                }};
            fit.getDistances(kind, Matrix::Ones(3, 2), Matrix::Constant(3, 2, value));
            return computeCount;
        };
        DistanceCache first(cache);
        DistanceCache second(cache);
        QCOMPARE(requestDistances(first, "a", 1), 1);
        QCOMPARE(requestDistances(second, "a", 1), 1);
        QCOMPARE(requestDistances(first, "b", 1), 2);
        QCOMPARE(requestDistances(first, "a", 2), 3);
        QCOMPARE(requestDistances(first, "a", 2), 4);
    }

    void distanceCacheReportsSecondsSaved() {
        MatrixCache cache(100);
        const KernelType slow{
            .id = "slow", .formula = "", .computeDistances = [](const Matrix&, const Matrix&) -> Matrix {
                QTest::qSleep(200);
                return Matrix::Zero(2, 2);
            }};
        DistanceCache producer(cache);
        DistanceCache consumer(cache);
        for (DistanceCache* fit : {&producer, &consumer})
            fit->getDistances(slow, Matrix::Ones(3, 2), Matrix::Ones(3, 2));
        QCOMPARE(producer.getSecondsSaved(), 0.0);
        QVERIFY(consumer.getSecondsSaved() > 0);
    }

    void overcompleteNmfMatchesLeeSeungUpdates() {
        Random random(1);
        const Matrix x = random.drawUniformMatrix(12, 5);
        Matrix w = random.drawUniformMatrix(12, 20);
        Matrix v = random.drawUniformMatrix(5, 20);
        const auto solver = makeNmfSolver(x, {w, v}, {.rule = UpdateRule::Multiplicative});
        for (int step = 0; step < 3; ++step) {
            solver->step();
            w.array() *= x.lazyProduct(v).array() / w.lazyProduct(v.transpose().lazyProduct(v)).eval().array();
            v.array() *=
                x.transpose().lazyProduct(w).array() / v.lazyProduct(w.transpose().lazyProduct(w)).eval().array();
        }
        QVERIFY(solver->getFactors().w.isApprox(w, 1e-4F) && solver->getFactors().v.isApprox(v, 1e-4F));
        QVERIFY(std::abs(solver->getObjective().loss / (x - w.lazyProduct(v.transpose())).squaredNorm() - 1) < 1e-3);
    }

    void cellKeyChangesWithAnySetting() {
        const std::vector<std::function<void(Experiment&)>> changes{
            [](Experiment&) {},
            [](Experiment& e) { e.seed = 8; },
            [](Experiment& e) { e.axes[0].values[0] = "4"; },
            [](Experiment& e) { e.axes[1].values[0] = "speckle:0.1"; },
            [](Experiment& e) { e.protocol.split.count = 2; },
            [](Experiment& e) { e.protocol.split.repeatCount = 4; },
            [](Experiment& e) { e.protocol.split.nonMatedPersonCount = 1; },
            [](Experiment& e) { e.protocol.split.allowDuplicates = true; },
            [](Experiment& e) { e.protocol.split.type = SplitType::KFold; },
            [](Experiment& e) { e.protocol.trainingNoise = parseCorruption("occlusion:2"); },
            [](Experiment& e) { e.methods[0].pipeline.settings["solver"] = "paper"; },
            [](Experiment& e) { e.methods[0].pipeline.preprocess = Strings{"dwt"}; },
            [](Experiment& e) { e.methods[0].pipeline.augment = {"mirror"}; }};
        std::set<std::string> keys{makeCells(experiment_, "other data")[0].key};
        for (const auto& change : changes) {
            Experiment changed = experiment_;
            change(changed);
            QVERIFY(keys.insert(makeCells(changed, "data")[0].key).second);
        }
        Experiment renamed = experiment_;
        renamed.title = renamed.methods[0].label = "New";
        QVERIFY(keys.contains(makeCells(renamed, "data")[0].key));
    }

    void failedCellDoesNotStopSweep() {
        const SweepResults sweep = runExperiment(
            {.methods = {{{.method = "pca"}}}, .axes = {{"rank", {"500", "4"}}}, .protocol = experiment_.protocol});
        VERIFY_CONTAINS(sweep.results[0]->failure, "rank");
        QCOMPARE(sweep.results[1]->accuracies.size(), 3U);
        QCOMPARE(captureError([&] { makeRunFromCell(sweep, 0, Monitor::silent()); }).what(), sweep.results[0]->failure);
        QVERIFY(!compareCells(*sweep.results[1], *sweep.results[0]));
    }

    void shardsComputeEachCellOnce() {
        std::vector<int> callCounts(12);
        for (int shard = 0; shard < 3; ++shard)
            std::ignore =
                runExperiment(experiment_, {nullptr, {shard, 3}, [&](int cell, const auto&) { ++callCounts[cell]; }});
        QCOMPARE(callCounts, std::vector(12, 1));
    }

    void runFromCellReproducesScores() {
        const SweepResults sweep = runExperiment(experiment_);
        const Run run = makeRunFromCell(sweep, 3, Monitor::silent());
        PreprocessingCache cache(faces_);
        setThreadCount(1);
        QVERIFY(
            testModel(*run.model, cache, run.splits[0].split, makeTestCorruption(run.protocol, 7, 0)).scores.values ==
            run.splits[0].scores.values);
        const ConfusionMatrix confusion = computeConfusionMatrix(*faces_, run.splits);
        QCOMPARE(confusion.counts.sum(), 45);
        QCOMPARE(confusion.counts.trace() / 45.0, run.summary.accuracy.mean);
    }

    void rejectsInvalidGrids() {
        const auto getValidationError = [&](const std::vector<SweepAxis>& axes) -> std::string {
            return captureError([&] { makeCells({.methods = experiment_.methods, .axes = axes}, ""); }).what();
        };
        VERIFY_CONTAINS(getValidationError({{"rnak", {"1"}}}), "Choose from");
        VERIFY_CONTAINS(getValidationError({{"rank", {"many"}}}), "many");
        VERIFY_CONTAINS(getValidationError({{"rank", {}}}), "no values");
        VERIFY_CONTAINS(getValidationError({{"rank", {"1"}}, {"rank", {"2"}}}), "twice");
        VERIFY_CONTAINS(getValidationError({{"rank", Strings(100, "1")}, {"iterations", Strings(100, "1")}}),
                        "limit is 5000");
    }
};

FACEFACTOR_TEST(sweep, SweepTest);

} // namespace facefactor::test

#include "sweep_test.moc"
