#include "tests/support/interrupted_save.h"

#include "core/base/parallel.h"
#include "core/io/experiments/result_directory.h"
#include "core/io/experiments/slurm_job.h"
#include "core/io/models/model_file.h"
#include "core/io/projects/project_file.h"
#include "core/report/tables/result_export.h"
#include "tests/io/sample_files.h"
#include "tests/support/test.h"

namespace facefactor::test {

/// Every save must be atomic when the process is killed or the disk is full.
class InterruptedSaveTest : public QObject {
    Q_OBJECT

    SampleDirectory directory_;
    ExperimentFile experiment_;
    SweepResults sweep_;
    Project project_;

    template <typename Save>
    QString checkInterruptedSave(const QString& name, Save save) {
        const auto file = directory_.getPath(name);
        return QString::fromStdString(checkInterruptedSaves(file, [&] { save(file); }));
    }

    [[nodiscard]] const Model& getModel() const { return *project_.runs.front().run->model; }

private slots:
    void initTestCase() {
        // A forked child has none of its parent's threads.
        setThreadCount(1);
        experiment_ = readExperiment("tests/stored/0.1.0/experiment.toml");
        experiment_.experiment.protocol.split.repeatCount = 1;
        sweep_ = runSweep(planSweep(experiment_.experiment, loadExperimentDataset(experiment_, Monitor::silent())),
                          Monitor::silent());
        project_ = loadProject("tests/stored/0.1.0/project.ffproject", Monitor::silent()).project;
    }

    void cleanupTestCase() { setThreadCount(0); }

    void modelSaveIsAtomic() {
        QCOMPARE(checkInterruptedSave("a.ffmodel", [&](auto& file) { saveModel(getModel(), file); }), "");
    }

    void factorExportIsAtomic() {
        QCOMPARE(checkInterruptedSave("a.mat", [&](auto& file) { exportFactors(getModel(), file); }), "");
    }

    void projectSaveIsAtomic() {
        QCOMPARE(checkInterruptedSave("a.ffproject", [&](auto& file) { saveProject(project_, file); }), "");
    }

    void experimentSaveIsAtomic() {
        QCOMPARE(checkInterruptedSave("a.toml", [&](auto& file) { writeExperiment(file, experiment_); }), "");
    }

    void resultDirectorySaveIsAtomic() {
        ResultDirectory results(directory_.getPath("results"));
        const Cell& cell = sweep_.cells.front();
        QCOMPARE(checkInterruptedSave("results/experiment.toml", [&](auto&) { results.saveExperiment(experiment_); }),
                 "");
        QCOMPARE(checkInterruptedSave(QString::fromStdString("results/cells/" + cell.key + ".zip"),
                                      [&](auto&) { results.save(cell, *sweep_.results.front()); }),
                 "");
    }

    void reportExportIsAtomic() {
        for (const char* name : {"a.csv", "a.tex", "a.md", "a.html"})
            QCOMPARE(checkInterruptedSave(name, [&](auto& file) { exportResults(file, sweep_); }), "");
    }

    void scoreExportIsAtomic() {
        QCOMPARE(checkInterruptedSave("scores.csv", [&](auto& file) { exportBobScores(file, sweep_, 0); }), "");
    }

    void slurmScriptSaveIsAtomic() {
        const auto write = [&](auto& file) { writeSlurmJob(file.parent_path(), experiment_, 2, "facefactor-cli"); };
        QCOMPARE(checkInterruptedSave("slurm.sh", write), "");
    }
};

FACEFACTOR_TEST(interrupted_save, InterruptedSaveTest);

} // namespace facefactor::test

#include "interrupted_save_test.moc"
