#include "tests/app/workspace.h"
#include "tests/support/test.h"

#include <QDir>
#include <QJsonArray>
#include <QJsonObject>
#include <QProcess>

#include <csignal>

using namespace facefactor;

class ExternalMethodCliTest : public QObject {
    Q_OBJECT

    [[nodiscard]] test::ProcessResult runEvaluate(const QString& options) const {
        return workspace_.runCli("evaluate faces --train-per-person 2 --repeats 2 --test-noise gaussian:0.3 --json " +
                                 options);
    }

    [[nodiscard]] QString makeExternalOptions(const QString& behavior) const {
        return QString(R"(--method external --set "command=%1 own_method.py" --set does=)").arg(python_) + behavior;
    }

    void copyToWorkspace(const QString& source, const QString& name) const {
        QFile file(source);
        QVERIFY(file.open(QIODevice::ReadOnly));
        workspace_.writeFile(name, file.readAll());
    }

    QString python_ = qEnvironmentVariable("FACEFACTOR_PYTHON");
    test::Workspace workspace_;

private slots:
    void initTestCase() {
        if (python_.isEmpty()) {
            test::markFaceDataMissing();
            QSKIP("Set FACEFACTOR_PYTHON to a Python with NumPy and SciPy.");
        }
        workspace_.writeFaces("faces", {"Ada", "Bob", "Cy", "Dee", "Eve"}, 6);
        copyToWorkspace("tests/app/own_method.py", "own_method.py");
    }

    void externalMethodMatchesBuiltInMethod() {
        const auto computeCmc = [&](const QString& options) {
            return runEvaluate(options).parseJson()["cmc"].toArray();
        };
        QCOMPARE(computeCmc(makeExternalOptions("features") + " --augment mirror").size(), 5);
        QCOMPARE(computeCmc(makeExternalOptions("features") + " --augment mirror"),
                 computeCmc("--method none --augment mirror"));
        QCOMPARE(computeCmc(makeExternalOptions("scores")),
                 computeCmc("--method none --classifier knn --set classifier.metric=euclidean"));
        VERIFY_DONE(
            runEvaluate(makeExternalOptions("check") +
                        R"( --seed 9 --set Lambda=0.5 --set max-iter=3 --set fast=false --set "note=$HOME; *")"));
    }

    void threadsAreDividedAmongSplits() {
        VERIFY_CONTAINS(runEvaluate(makeExternalOptions("threads") + " --threads 3").standardError, "1 threads");
        VERIFY_CONTAINS(
            workspace_.runCli("evaluate faces --train-first 2 --threads 3 " + makeExternalOptions("threads"))
                .standardError,
            "3 threads");
    }

    void exampleScriptsSucceed() {
        for (const auto& [program, script] : {std::pair(python_, "my_method.py"), {"octave --no-gui", "my_method.m"}}) {
            if (program != python_ && QProcess::execute("octave", {"--version"}) != 0)
                QSKIP("This needs Octave.");
            copyToWorkspace(QString("examples/external/") + script, script);
            const test::ProcessResult processResult = workspace_.runCli(
                QString(
                    R"(evaluate faces --train-first 4 --json --method external --set "command=%1 %2" --set rank=8 --figures out --format svg)")
                    .arg(program, script));
            VERIFY_DONE(processResult);
            QCOMPARE_GE(processResult.parseJson()["accuracy_mean"].toDouble(), 0.7);
            QCOMPARE_LT(processResult.parseJson()["splits"][0]["relative_error"].toDouble(1), 0.2);
            QCOMPARE(QDir(workspace_.getPath("out")).entryList(QDir::Files),
                     (QStringList{"bases.svg", "cmc.svg", "codes.svg", "convergence.svg", "rebuilt.svg"}));
        }
    }

    void failuresReportTheirCause() {
        VERIFY_CONTAINS(runEvaluate(makeExternalOptions("fail")).standardError, "ValueError: the matrix is singular");
        VERIFY_CONTAINS(runEvaluate(makeExternalOptions("transpose")).standardError,
                        "features x training images: any number x 10. Transpose it.");
        VERIFY_CONTAINS(runEvaluate(makeExternalOptions("nan")).standardError, "'test_features' with NaN");
        VERIFY_CONTAINS(runEvaluate("--method external --set command=true").standardError, "without writing");
        VERIFY_CONTAINS(runEvaluate("--method external --set command=no-such-program").standardError,
                        "could not be started");
        VERIFY_CONTAINS(workspace_.runCli("train faces -o model " + makeExternalOptions("features")).standardError,
                        "never runs a command");
    }

    void externalMethodAcceptsSingleTestImage() {
        workspace_.writeFaces("few", {"Ada", "Bob"}, 3);
        copyToWorkspace("examples/external/my_method.py", "my_method.py");
        const QString example =
            QString(R"(--method external --set "command=%1 my_method.py" --set rank=3)").arg(python_);
        // own_method.py squeezes the test image to one dimension.
        for (const QString& method : {example, makeExternalOptions("features")}) {
            const test::ProcessResult processResult =
                workspace_.runCli("evaluate few --leave-one-out --json " + method);
            VERIFY_DONE(processResult);
            QCOMPARE(processResult.parseJson()["splits"].toArray().size(), 6);
            QCOMPARE_GE(processResult.parseJson()["accuracy_mean"].toDouble(), 0.8);
        }
    }

    void cancellationTerminatesChildProcesses_data() {
        QTest::addColumn<int>("signalNumber");
        QTest::newRow("SIGTERM") << SIGTERM;
        QTest::newRow("SIGHUP") << SIGHUP;
    }

    void cancellationTerminatesChildProcesses() {
        QFETCH(int, signalNumber);
        QFile::remove(workspace_.getPath("running"));
        QProcess cli;
        // The tests themselves may run under nohup.
        cli.setChildProcessModifier([] { std::signal(SIGHUP, SIG_DFL); });
        cli.setWorkingDirectory(workspace_.getPath(""));
        cli.start(FACEFACTOR_CLI,
                  QProcess::splitCommand("evaluate faces --train-first 2 " + makeExternalOptions("hang")));
        QTRY_VERIFY_WITH_TIMEOUT(QFile::exists(workspace_.getPath("running")), 60'000);
        QCOMPARE(kill(static_cast<pid_t>(cli.processId()), signalNumber), 0);
        QVERIFY(cli.waitForFinished());
        const QStringList traces = QString(workspace_.readFile("running")).split(' ');
        for (const QString& trace : {"/proc/" + traces[0] + "/cwd", "/proc/" + traces[1] + "/cwd", traces[2]})
            QTRY_VERIFY(!QFile::exists(trace));
    }

    void experimentRequiresConsentAndReusesCellsOnlyToResume() {
        workspace_.writeFile("paper/wrap.py", "import helper\n");
        copyToWorkspace("tests/app/own_method.py", "paper/helper.py");
        workspace_.writeFile(
            "paper/a.toml",
            QString("by = 'person'\n[dataset]\npath = '../faces'\n[protocol]\ntrain-per-person = 2\nrepeats = 2\n"
                    "[[sweep]]\nkey = 'weight'\nvalues = [0, 10]\n[[method]]\nid = 'pca'\n"
                    "[[method]]\nid = 'external'\nlabel = '李 & Zoë'\nset = { command = '%1 wrap.py' }\n")
                .arg(python_)
                .toUtf8());
        const test::ProcessResult rejected = workspace_.runCli("run paper/a.toml -o results");
        QVERIFY(rejected.exitCode == 1 && rejected.standardError.contains("wrap.py") &&
                !QFile::exists(workspace_.getPath("results")));
        VERIFY_CONTAINS(workspace_.runCli("run paper/a.toml -o warned --allow-commands").standardError,
                        "no method declares it");
        const auto run = [&] {
            return workspace_.runCli("run paper/a.toml -o results --allow-commands --json").parseJson();
        };
        const QJsonDocument first = run();
        QCOMPARE(first["cells"][3]["by"].toArray().size(), 5);
        const QByteArray helper = workspace_.readFile("paper/helper.py");
        workspace_.writeFile("paper/helper.py", "raise ValueError('edited')\n");
        const QJsonDocument edited = run();
        QCOMPARE(edited["reused"].toInt(), 2);
        VERIFY_CONTAINS(edited["cells"][3]["failure"].toString().toStdString(), "ValueError: edited");

        // The three shards are PCA and the two weights.
        workspace_.writeFile("paper/helper.py", helper);
        const auto runShard = [&](const QString& shard) {
            return workspace_.runCli("run paper/a.toml -o results --allow-commands --json --shard " + shard)
                .parseJson();
        };
        QCOMPARE(runShard("2/3")["left"].toInt(), 1);
        const QJsonDocument resumed = run();
        QCOMPARE(resumed["computed"].toInt(), 1);
        QCOMPARE(resumed["cells"][3]["accuracies"], first["cells"][3]["accuracies"]);
        QCOMPARE(runShard("1/3")["left"].toInt(-1), 0);
        QCOMPARE(run()["computed"].toInt(), 2);

        VERIFY_CONTAINS(workspace_.readFile("results/results.tex").toStdString(), "\\bfseries");
        workspace_.writeFile(
            "paper.tex",
            R"(\documentclass[twocolumn]{article}\begin{document}Text.\input{results/results}\end{document})");
        const test::ProcessResult latex = workspace_.runProgram("pdflatex", {"-interaction=nonstopmode", "paper.tex"});
        if (latex.standardOutput.empty())
            QSKIP("This needs pdflatex.");
        QVERIFY2(latex.exitCode == 0 && !latex.standardOutput.contains("Overfull"), latex.standardOutput.c_str());
    }

    void exportedSplitsReproduceResult() {
        const QJsonDocument drawn =
            runEvaluate("--method pca --by person --export-splits splits --with-images --csv tests.csv").parseJson();
        const QJsonDocument read =
            workspace_.runCli("evaluate faces --split-file splits --test-noise gaussian:0.3 --method pca --json")
                .parseJson();
        QCOMPARE(read["cmc"], drawn["cmc"]);
        double correctCount = 0;
        for (const QJsonValue person : drawn["by"].toArray())
            correctCount += person["images"].toInt() * person["accuracy"].toDouble();
        QCOMPARE(qRound(correctCount), workspace_.readFile("tests.csv").count(",right,"));
        QCOMPARE(correctCount / 40, drawn["accuracy_mean"].toDouble());
    }
};

FACEFACTOR_TEST(external_method, ExternalMethodCliTest);

#include "external_method_test.moc"
