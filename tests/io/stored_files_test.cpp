#include "core/biometrics/face_identifier.h"
#include "core/io/datasets/table_text.h"
#include "core/io/experiments/result_directory.h"
#include "core/io/files/qt_text.h"
#include "core/io/models/model_file.h"
#include "core/io/projects/project_file.h"
#include "tests/support/test.h"

#include <QDir>

#include <set>

namespace facefactor::test {

/// The files that each release wrote into tests/stored still open. Fix a failure in the reader, never in the files.
class StoredFilesTest : public QObject {
    Q_OBJECT

    static std::filesystem::path getStoredPath(const char* name) {
        QFETCH_GLOBAL(QString, release);
        return "tests/stored" / toPath(release) / name;
    }

private slots:
    void initTestCase_data() {
        QTest::addColumn<QString>("release");
        for (const QString& release : QDir("tests/stored").entryList(QDir::Dirs | QDir::NoDotAndDotDot))
            QTest::newRow(qPrintable(release)) << release;
    }

    void storedProjectLoadsDataAndRun() {
        const auto [project, problems] = loadProject(getStoredPath("project.ffproject"), Monitor::silent());
        QCOMPARE(joinText(problems, " "), "");
        QVERIFY(equivalent(project.datasets.at(0).source.path, getStoredPath("faces")));
        QFETCH_GLOBAL(QString, release);
        QCOMPARE(project.datasets.at(0).source.options.usesFirstGuessVersion(),
                 release.startsWith("0.1.") || release.startsWith("0.2."));
        QVERIFY(project.edits == (Edits{{"d/2.pgm", {.weight = 2}}}));
        QCOMPARE(project.runs.at(0).title, "First run");
        QCOMPARE(project.runs.at(0).run->splits.at(0).split.test.size(), 4U);
    }

    void storedModelReproducesScores() {
        const Model model = loadModel(getStoredPath("model.ffmodel"));
        QCOMPARE(joinText(model.gallery.getPeople(), ""), "abcd");
        const auto run = loadProject(getStoredPath("project.ffproject"), Monitor::silent()).project.runs.at(0).run;
        const SplitResult& storedResults = run->splits.at(0);
        PreprocessingCache faces(run->dataset);
        QVERIFY(testModel(model, faces, storedResults.split, {})
                    .scores.values.isApprox(storedResults.scores.values, 1e-3F));
    }

    void storedModelMatchesGalleryAndRejectsNoise() {
        const Model model = loadModel(getStoredPath("model.ffmodel"));
        const FaceIdentifier identifier(model);
        const auto getDecision = [&](const Image& framed) { return identifier.identify(framed).decision; };
        const Image galleryImage = model.gallery.getImages().front().thumbnail.cast<float>() / 255;
        QCOMPARE(getDecision(galleryImage), Decision::Match);
        QCOMPARE(getDecision(Random(1).drawUniformMatrix(galleryImage.rows(), galleryImage.cols())), Decision::NoMatch);
    }

    void storedExperimentParsesUnchanged() {
        const ExperimentFile file = readExperiment(getStoredPath("experiment.toml"));
        const PipelineConfig pipeline{"nmf", {{"iterations", "20"}}, Strings{"resize:8x10"}, {}, "knn"};
        const Experiment expected{.title = "Rank against noise",
                                  .methods = {{pipeline, "Parts", {50, std::nan("")}}},
                                  .axes = {{"rank", {"2", "4"}}},
                                  .protocol = {{.count = 2, .repeatCount = 2}, CorruptionSpec{"gaussian", 0.3}},
                                  .seed = 7};
        QVERIFY(file.experiment == expected);
        QVERIFY(readExperiment(getStoredPath("results/experiment.toml")) == file);
    }

    void storedCellsMatchCsvAccuracies() {
        QFile csv(fromPath(getStoredPath("results/results.csv")));
        QVERIFY(csv.open(QIODevice::ReadOnly));
        const TableRows rows = parseTable(QString::fromUtf8(csv.readAll()), u',');
        const qsizetype column = rows.at(0).cells.indexOf("accuracy_mean");
        std::multiset<double> csvAccuracies;
        for (std::size_t row = 1; row < rows.size(); ++row)
            csvAccuracies.insert(rows[row].cells.value(column).toDouble());

        const ResultDirectory directory(getStoredPath("results"));
        const ExperimentFile file = readExperiment(directory.getExperimentPath());
        const SweepResults storedResults =
            directory.loadLastRun(planSweep(file.experiment, loadExperimentDataset(file, Monitor::silent())))
                .value_or(SweepResults{});
        QFETCH_GLOBAL(QString, release);
        QCOMPARE(toQString(storedResults.release), release);
        std::multiset<double> stored;
        for (const SharedCellResult& cell : storedResults.results) {
            QVERIFY(cell != nullptr);
            stored.insert(cell->summary.accuracy.mean);
        }
        QCOMPARE(stored.size(), 2U);
        QCOMPARE(stored, csvAccuracies);
    }
};

FACEFACTOR_TEST(stored_files, StoredFilesTest);

} // namespace facefactor::test

#include "stored_files_test.moc"
