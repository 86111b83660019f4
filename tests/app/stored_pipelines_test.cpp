#include "core/experiment/open_set.h"
#include "core/io/experiments/result_directory.h"
#include "core/io/files/qt_text.h"
#include "core/io/projects/project_file.h"
#include "tests/app/workspace.h"
#include "tests/support/test.h"

#include <QDirIterator>
#include <QFile>

namespace facefactor::test {

/// The files in tests/stored/*/pipelines give the scores and decisions that the JSON file beside each one records.
class StoredPipelinesTest : public QObject {
    Q_OBJECT

    static QJsonDocument readJson(const QString& path) {
        QFile file(path);
        return file.open(QIODevice::ReadOnly) ? QJsonDocument::fromJson(file.readAll()) : QJsonDocument();
    }

    static void addRowsMatching(const QString& pattern) {
        QTest::addColumn<QFileInfo>("file");
        for (QDirIterator files("tests/stored", {pattern}, QDir::Files, QDirIterator::Subdirectories);
             files.hasNext();) {
            if (const QString path = files.next(); path.contains("/pipelines/"))
                QTest::newRow(qPrintable(path)) << QFileInfo(path);
        }
    }

    static double findScore(const QJsonValue& face, const QJsonValue& person) {
        for (const QJsonArray candidates = face["candidates"].toArray(); const QJsonValue candidate : candidates) {
            if (candidate["person"] == person)
                return candidate["score"].toDouble();
        }
        return std::nan("");
    }

private slots:
    void modelReproducesScoresAndDecisions_data() { addRowsMatching("*.ffmodel"); }

    void modelReproducesScoresAndDecisions() {
        QFETCH(QFileInfo, file);
        const bool needsNetwork = file.baseName().startsWith("network");
        if (needsNetwork) {
            SKIP_WITHOUT_REAL_FACES();
            useFaceNetwork();
        }
        // The network multiplies in bfloat16 on processors that have it.
        const double tolerance = needsNetwork ? 0.05 : 0.002;
        const ProcessResult processResult = Workspace().runCli(
            QString(R"(recognize "%1" "%2/probes" --json)").arg(file.absoluteFilePath(), file.absolutePath()));
        VERIFY_DONE(processResult);
        const QJsonArray actual = processResult.parseJson().array();
        const QJsonArray expected = readJson(file.dir().filePath(file.baseName() + ".json")).array();
        QVERIFY(!expected.isEmpty());
        QCOMPARE(actual.size(), expected.size());
        for (qsizetype i = 0; i < expected.size(); ++i) {
            const QJsonValue actualFace = actual[i];
            const QJsonValue stored = expected[i];
            QVERIFY(actualFace["image"].toString().endsWith(stored["image"].toString()));
            for (const char* key : {"strength", "threshold", "covered"})
                QVERIFY2(std::abs(actualFace[key].toDouble() - stored[key].toDouble()) < tolerance, key);
            const QJsonArray candidates = stored["candidates"].toArray();
            for (const QJsonValue candidate : candidates)
                QVERIFY(std::abs(findScore(actualFace, candidate["person"]) - candidate["score"].toDouble()) <
                        tolerance);
            const double margin = std::abs(stored["strength"].toDouble() - stored["threshold"].toDouble());
            if (candidates.isEmpty() || margin > tolerance)
                QCOMPARE(actualFace["status"], stored["status"]);
            if (!needsNetwork)
                QCOMPARE(actualFace["person"], stored["person"]);
        }
    }

    void projectKeepsOpenSetMetrics_data() { addRowsMatching("strangers.ffproject"); }

    void projectKeepsOpenSetMetrics() {
        QFETCH(QFileInfo, file);
        const auto [project, problems] = loadProject(toPath(file.filePath()), Monitor::silent());
        QCOMPARE(joinText(problems, " "), "");
        QCOMPARE(project.runs.size(), 2U);
        for (const ProjectRun& stored : project.runs) {
            const QJsonDocument expected =
                readJson(file.dir().filePath("strangers-" + toQString(stored.title) + ".json"));
            const OpenSetPoint point =
                evaluateOpenSet(stored.run->splits, defaultFalseAcceptRate).value().calibrated.value();
            QCOMPARE(stored.run->summary.accuracy.mean, expected["accuracy_mean"].toDouble(-1));
            QCOMPARE(point.tpir, expected["open_set"]["identification_rate"].toDouble(-1));
            QCOMPARE(point.fpir, expected["open_set"]["false_accept_rate"].toDouble(-1));
        }
    }

    void resultDirectoryKeepsMetrics_data() { addRowsMatching("results.json"); }

    void resultDirectoryKeepsMetrics() {
        QFETCH(QFileInfo, file);
        const ResultDirectory directory(toPath(file.dir().filePath("results")));
        const ExperimentFile experiment = readExperiment(directory.getExperimentPath());
        const SweepResults stored =
            directory
                .loadLastRun(planSweep(experiment.experiment, loadExperimentDataset(experiment, Monitor::silent())))
                .value();
        const QJsonArray expected = readJson(file.filePath())["cells"].toArray();
        QCOMPARE(std::ssize(stored.results), expected.size());
        for (qsizetype i = 0; i < expected.size(); ++i) {
            const QJsonValue cell = expected[i];
            QVERIFY(stored.results[i] != nullptr);
            const OpenSetPoint point =
                evaluateOpenSet(stored.results[i]->splits, defaultFalseAcceptRate).value().calibrated.value();
            QCOMPARE(stored.results[i]->summary.accuracy.mean, cell["accuracy_mean"].toDouble(-1));
            QCOMPARE(point.tpir, cell["identification_rate"].toDouble(-1));
        }
    }
};

FACEFACTOR_TEST(stored_pipelines, StoredPipelinesTest);

} // namespace facefactor::test

#include "stored_pipelines_test.moc"
