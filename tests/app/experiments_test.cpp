#include "tests/app/workspace.h"
#include "tests/support/test.h"

#include <QDir>
#include <QProcess>
#include <QXmlStreamReader>

namespace facefactor::test {

/// Tests `facefactor-cli run`. The names of people and methods contain characters that the exports must escape.
class ExperimentsTest : public QObject {
    Q_OBJECT

    const QByteArray experiment_ = "title = \"<b> & 100%\"\n"
                                   "seed = 42\n"
                                   "dataset.path = \"faces\"\n"
                                   "protocol = { train-per-person = 2, repeats = 3, test-noise = \"gaussian:2\" }\n"
                                   "sweep = [{ key = \"rank\", values = [2, 4] }]\n"
                                   "method = [{ id = \"nmf\", label = \"=1+1\" }, { id = \"pca\", label = \"<b>\" }, { "
                                   "id = \"kpca\", label = \"a_b&c\" }]\n";
    Workspace workspace_;
    QJsonObject localResult_;

    static QList<QJsonValue> collectMetrics(const QJsonObject& report) {
        QList<QJsonValue> metrics;
        for (const auto cell : report["cells"].toArray())
            metrics << cell.toObject().value("accuracies") << cell.toObject().value("equal_error_rate");
        return metrics;
    }

    [[nodiscard]] QJsonObject runExperiment(const QString& line) const {
        return workspace_.runCli("run --json " + line).parseJson().object();
    }

private slots:
    void initTestCase() {
        workspace_.writeFaces("faces", {"=1+1", "<b>", "a_b&c"}, 6);
        workspace_.writeFile("a.toml", experiment_);
        const ProcessResult processResult = workspace_.runCli("run a.toml -o out --json --scores --factors");
        VERIFY_DONE(processResult);
        localResult_ = processResult.parseJson().object();
        QCOMPARE(localResult_["computed"].toInt(), 6);
    }

    void runMatchesEvaluate() {
        const auto evaluation =
            workspace_.runCli("evaluate faces --method pca --set rank=4 --train-per-person 2 --repeats 3 "
                              "--test-noise gaussian:2 --seed 42 --json");
        QCOMPARE(localResult_["cells"].toArray().at(3)["cmc"], evaluation.parseJson()["cmc"]);
    }

    void runReusesStoredCells() {
        QCOMPARE(runExperiment("a.toml -o again")["computed"].toInt(), 6);
        workspace_.writeFile("b.toml", QByteArray(experiment_).replace("[2, 4]", "[4, 3]"));
        const QJsonObject second = runExperiment("b.toml -o again");
        QCOMPARE(second["computed"].toInt(), 3);
        QCOMPARE(second["reused"].toInt(), 3);
    }

    void exportsRecordProvenanceAndEscapeNames() {
        for (const char* name :
             {"results.csv", "results.tex", "results.md", "report.html", "scores/cell1-settings.txt"}) {
            const std::string text = workspace_.readFile(QString("out/") + name).toStdString();
            for (const QString& fact : {localResult_["fingerprint"].toString(), localResult_["version"].toString()})
                VERIFY_CONTAINS(text, fact.toStdString());
            VERIFY_CONTAINS(text, "test-noise=gaussian:2 train-noise=none seed=42");
        }
        VERIFY_CONTAINS(workspace_.readFile("out/results.csv").toStdString(), "\n'=1+1,2,");
        VERIFY_CONTAINS(workspace_.readFile("out/results.tex").toStdString(),
                        "=1+1 & \\textless{}b\\textgreater{} & a\\_b\\&c & Pixel baseline \\\\");
        VERIFY_CONTAINS(workspace_.readFile("out/results.md").toStdString(), "| =1+1 | \\<b\\> | a\\_b\\&c |");
        QXmlStreamReader html(workspace_.readFile("out/report.html"));
        QStringList elements;
        QStringList tableCells;
        while (!html.atEnd()) {
            if (html.readNext() != QXmlStreamReader::StartElement)
                continue;
            elements << html.name().toString();
            if (elements.constLast() == "td")
                tableCells << html.readElementText(QXmlStreamReader::IncludeChildElements);
        }
        QVERIFY2(!html.hasError(), qPrintable(html.errorString()));
        QVERIFY(!elements.contains("b") && tableCells.contains("<b>") && tableCells.contains("a_b&c"));
        QCOMPARE(elements.count("svg"), 5);
    }

    void pythonReproducesMetricsFromScores() {
        const QString python = qEnvironmentVariable("FACEFACTOR_PYTHON");
        if (python.isEmpty())
            QSKIP("Set FACEFACTOR_PYTHON to a Python with SciPy and scikit-learn.");
        VERIFY_DONE(workspace_.runProgram(python, {QDir().absoluteFilePath("tests/app/check_results.py"), "out"}));
    }

    void runResumesAfterKill() {
        // The first cell is quick, and the second takes minutes.
        const QByteArray start =
            "dataset.path = 'faces'\nprotocol.train-per-person = 2\n[[method]]\nid = 'pca'\n[[method]]\n";
        workspace_.writeFile("slow.toml",
                             start + "id = 'mlnmf'\nset = { iterations = 100000, tolerance = 0, rank = 200 }");
        QProcess process;
        process.start(FACEFACTOR_CLI,
                      {"run", workspace_.getPath("slow.toml"), "-o", workspace_.getPath("killed"), "--threads", "1"});
        QTRY_VERIFY_WITH_TIMEOUT(!QDir(workspace_.getPath("killed/cells")).entryList({"*.zip"}).isEmpty(), 120'000);
        process.kill();
        process.waitForFinished(-1);
        QCOMPARE(process.exitStatus(), QProcess::CrashExit);
        workspace_.writeFile("slow.toml", start + "id = 'nmf'");
        const QJsonObject resumed = runExperiment("slow.toml -o killed");
        QCOMPARE(resumed["reused"].toInt(), 1);
        QCOMPARE(resumed["computed"].toInt(), 1);
    }

    void slurmArrayMatchesLocalRun() {
        const QString directory = "it's $HOME";
        QCOMPARE(runExperiment("a.toml --slurm 4 -o \"" + directory + '"')["tasks"].toInt(), 4);
        for (const QString task : {"3", "1", "4", "2"}) {
            QVERIFY(workspace_.readFile(directory + "/report.html").isEmpty());
            VERIFY_DONE(workspace_.runProgram("env", {"SLURM_ARRAY_TASK_ID=" + task, "sh", directory + "/slurm.sh"}));
        }
        QVERIFY(!workspace_.readFile(directory + "/report.html").isEmpty());
        const QJsonObject gathered = runExperiment(QString("\"%1/experiment.toml\" -o \"%1\"").arg(directory));
        QCOMPARE(gathered["reused"].toInt(), 6);
        QCOMPARE(collectMetrics(gathered), collectMetrics(localResult_));
    }

    void runReportsFailedCellsAndKeepsOthers() {
        workspace_.writeFile("c.toml", QByteArray(experiment_).replace("[2, 4]", "[2, 9]"));
        const ProcessResult processResult = workspace_.runCli("run c.toml -o failed --json");
        QCOMPARE(processResult.exitCode, 1);
        VERIFY_CONTAINS(processResult.standardError, "<b> at rank=9: ");
        QCOMPARE(processResult.parseJson()["cells"][2]["status"].toString(), "done");
        VERIFY_CONTAINS(workspace_.readFile("failed/results.md").toStdString(), "Failed cells");
    }

    void runRejectsInvalidInputBeforeWriting() {
        VERIFY_CONTAINS(workspace_.runCli("run :gkbnnmf-table2 -o none").standardError, "--dataset. JAFFE");
        VERIFY_CONTAINS(workspace_.runCli("run :table9 -o none").standardError, "gkbnnmf-table3");
        VERIFY_CONTAINS(workspace_.runCli("run missing.toml -o none").standardError, "missing.toml");
        QCOMPARE(workspace_.runCli("run a.toml").exitCode, 2);
        QCOMPARE(workspace_.runCli("run a.toml -o none --shard 3/2").exitCode, 2);
        QVERIFY(!QDir(workspace_.getPath("none")).exists());
    }
};

FACEFACTOR_TEST(experiments, ExperimentsTest);

} // namespace facefactor::test

#include "experiments_test.moc"
