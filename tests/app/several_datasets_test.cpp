#include "tests/app/workspace.h"
#include "tests/support/test.h"

#include <QDir>
#include <QFile>

namespace facefactor::test {

class SeveralDatasetsTest : public QObject {
    Q_OBJECT

    const QByteArray settings_ = "protocol = { train-per-person = 2, repeats = 8, test-noise = 'gaussian:0.3' }\n"
                                 "method = [{ id = 'none' }, { id = 'pca', label = 'Tiny', set = { rank = 1 } }, "
                                 "{ id = 'pca', label = 'Small', set = { rank = 4 } }]\n";
    const QByteArray experiment_ = "against = 'none'\n" + settings_ +
                                   "[[dataset]]\npath = 'a'\n[[dataset]]\npath = 'b'\n"
                                   "[[dataset]]\npath = 'a'\nname = 'a, top'\ncrop = [0, 0, 1, 0.5]\n"
                                   "[[dataset.edit]]\nexclude = true\nimages = ['p1/1.pgm']\n";
    Workspace workspace_;
    QJsonObject report_;

    [[nodiscard]] QJsonObject runExperiment(const QString& line) const {
        return workspace_.runCli("run --json " + line).parseJson().object();
    }

    static QJsonObject getCell(const QJsonObject& report, int index) { return report["cells"][index].toObject(); }

private slots:
    void initTestCase() {
        workspace_.writeFaces("a", {"p1", "p2", "p3", "p4", "p5", "p6"}, 7);
        workspace_.writeFaces("b", {"q1", "q2", "q3", "q4", "q5", "q6", "q7", "q8"}, 6);
        workspace_.writeFile("all.toml", experiment_);
        const ProcessResult result =
            workspace_.runCli("run all.toml -o out --json --marks mcnemar --scores-npz --figures --format svg");
        VERIFY_DONE(result);
        workspace_.writeFile("report.json", QByteArray::fromStdString(result.standardOutput));
        report_ = result.parseJson().object();
        QCOMPARE(report_["computed"].toInt(), 9);
    }

    void cellsMatchSingleDatasetRuns() {
        const auto evaluation = workspace_.runCli(
            "evaluate b --method pca --set rank=4 --train-per-person 2 --repeats 8 --test-noise gaussian:0.3 --json");
        QCOMPARE(getCell(report_, 7).value("point")["dataset"].toString(), "b");
        QCOMPARE(getCell(report_, 7).value("cmc"), evaluation.parseJson()["cmc"]);
    }

    void statisticsMatchScipy() {
        const QString python = qEnvironmentVariable("FACEFACTOR_PYTHON");
        if (python.isEmpty())
            QSKIP("Set FACEFACTOR_PYTHON to a Python with SciPy and scikit-learn.");
        VERIFY_DONE(workspace_.runProgram(
            python, {QDir().absoluteFilePath("tests/app/check_statistics.py"), "out", "report.json"}));
    }

    void exportsCarryMarksAndDiagram() {
        const std::string latex = workspace_.readFile("out/results.tex").toStdString();
        for (const char* part : {"\\toprule\nDataset &", "\\rlap{*}", "differs from", "Friedman", "McNemar"})
            VERIFY_CONTAINS(latex, part);
        for (const auto dataset : report_["datasets"].toArray())
            VERIFY_CONTAINS(latex, dataset.toObject().value("fingerprint").toString().toStdString());
        VERIFY_CONTAINS(workspace_.readFile("out/figures/critical-difference.svg").toStdString(), "Tiny (3.00)");
        VERIFY_CONTAINS(workspace_.readFile("out/report.html").toStdString(), "Critical difference");
    }

    void addedDatasetReusesCells() {
        workspace_.writeFile("one.toml", settings_);
        QCOMPARE(runExperiment("one.toml --dataset b -o grown --scores-npz")["computed"].toInt(), 3);
        const QJsonObject grown = runExperiment("one.toml --dataset a --dataset b -o grown");
        QCOMPARE(grown["reused"].toInt(), 3);
        QCOMPARE(grown["computed"].toInt(), 3);
        QVERIFY(!QFile::exists(workspace_.getPath("grown/scores.npz")));
    }

    void shardsAndStoredRunsKeepDatasetsAndEdits() {
        VERIFY_DONE(workspace_.runCli("run all.toml -o shards --slurm 2"));
        const QString copy = "shards/" + QDir(workspace_.getPath("shards")).entryList({"slurm-*.toml"}).value(0);
        VERIFY_DONE(workspace_.runCli("run " + copy + " -o shards --shard 1/2"));
        VERIFY_DONE(workspace_.runCli("run " + copy + " -o shards --shard 2/2"));
        const QJsonObject stored = runExperiment("shards/experiment.toml -o shards --stored --against Tiny");
        QCOMPARE(stored.value("datasets"), report_.value("datasets"));
        QCOMPARE(getCell(stored, 2).value("accuracies"), getCell(report_, 2).value("accuracies"));
        QCOMPARE(getCell(stored, 2).value("tests")["against"].toString(), "Tiny");
    }

    void verificationUsesEachDataset() {
        workspace_.writeFile("pairs.toml", "task = 'verification'\n" + settings_);
        const QJsonObject both = runExperiment("pairs.toml --dataset a --dataset b -o pairs");
        const QJsonObject second = runExperiment("pairs.toml --dataset b -o pairs-b");
        QCOMPARE(getCell(both, 3)["auc"].toDouble(), getCell(second, 1)["auc"].toDouble(-1));
        QVERIFY(getCell(both, 2)["auc"].toDouble() != getCell(both, 3)["auc"].toDouble());
        QCOMPARE(both["friedman"].toArray().size(), 1);
    }

    void rejectsInvalidFiles() {
        const auto getMessage = [&](const QByteArray& text) {
            workspace_.writeFile("bad.toml", text);
            return workspace_.runCli("run bad.toml -o bad").standardError;
        };
        const auto replace = [&](const char* from, const char* to) {
            return QByteArray(experiment_).replace(from, to);
        };
        VERIFY_CONTAINS(getMessage(replace("against = 'none'", "against = 'pca'")), "exactly one method");
        VERIFY_CONTAINS(getMessage(replace("against = 'none'", "marks = 'z'")), "t, wilcoxon, mcnemar");
        VERIFY_CONTAINS(getMessage(replace("path = 'b'", "")), "needs a 'path'");
        VERIFY_CONTAINS(getMessage(replace("exclude", "exlude")), "no key 'exlude'");
        VERIFY_CONTAINS(getMessage(replace("p1/1.pgm", "p1/1.png")), "edits 1 image that 'a, top' lacks");
        VERIFY_CONTAINS(getMessage(experiment_ + "[[sweep]]\nkey = 'dataset'\nvalues = ['a']"), "[[dataset]]");
    }
};

FACEFACTOR_TEST(several_datasets, SeveralDatasetsTest);

} // namespace facefactor::test

#include "several_datasets_test.moc"
