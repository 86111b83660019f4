#include "tests/app/workspace.h"
#include "tests/support/test.h"

#include <QDir>
#include <QFile>

namespace facefactor {

class VerifyTest : public QObject {
    Q_OBJECT

    test::Workspace workspace_;

    QJsonObject runForJson(const QString& line) {
        const test::ProcessResult result = workspace_.runCli(line + " --json");
        if (result.exitCode != 0)
            qWarning("%s", result.standardError.c_str());
        return result.parseJson().object();
    }

    void writeExperimentFile(const QByteArray& protocol) {
        workspace_.writeFile("verify.toml", "task = \"verification\"\nby = \"sex\"\n[dataset]\npath = \"faces\"\n"
                                            "attributes = \"people.csv\"\n[protocol]\n" +
                                                protocol +
                                                "\n[[method]]\nid = \"pca\"\nset = { rank = 4 }\n"
                                                "[[method]]\nid = \"none\"\n");
    }

private slots:
    void initTestCase() {
        workspace_.writeFaces("faces", {"a", "b", "c", "d", "e", "f"}, 4);
        workspace_.writeFile("people.csv",
                             "person,sex,age\na,f,old\nb,f,old\nc,f,young\nd,m,old\ne,m,old\nf,m,young\n");
        workspace_.writeFile("pairs.txt", "2 2\na 1 2\nb 1 2\na 1 b 2\nb 1 d 3\ne 1 2\nf 1 3\ne 1 f 1\nc 1 f 9\n");
    }

    void metricsMatchSklearnAndScipy() {
        const QString python = qEnvironmentVariable("FACEFACTOR_PYTHON");
        if (python.isEmpty())
            QSKIP("Set FACEFACTOR_PYTHON to a Python with NumPy, SciPy and scikit-learn.");
        const test::Workspace workspace;
        VERIFY_DONE(
            workspace.runProgram(python, {QDir().absoluteFilePath("tests/app/check_verification.py"), FACEFACTOR_CLI}));
    }

    void methodVerifiesPairList() {
        const QString line = "verify faces --method pca --set rank=4 --pairs ";
        const QJsonObject report = runForJson(line + "pairs.txt --csv scores.csv --far 50%");
        QCOMPARE(report["pairs"].toInt(), 7);
        QCOMPARE(report["skipped_pairs"].toArray().size(), 1);
        QCOMPARE(report["tar_at_far"].toObject().keys(), QStringList{"0.5"});
        VERIFY_CONTAINS(report["protocol"].toString().toStdString(), "people outside it");
        QVERIFY(workspace_.readFile("scores.csv").startsWith("first,second,mated,score,fold\na/1.pgm,a/2.pgm,1,"));
        VERIFY_CONTAINS(workspace_.runCli(line + "pairs.txt").standardOutput, "standard error");
        // The scores are a pair list too, which is protected as an input.
        QCOMPARE(runForJson(line + "scores.csv")["worst_mated"], report["worst_mated"]);
        VERIFY_CONTAINS(workspace_.runCli(line + "scores.csv --csv scores.csv").standardError, "this command's input");
    }

    void splitGivesAllPairsAndFigures() {
        const QJsonObject report = runForJson("verify faces --method nmf --set rank=4 --train-per-person 2 --repeats 2 "
                                              "--attributes people.csv --by sex,age --threshold 2 --figures figures");
        QCOMPARE(report["pairs"].toInt(), 2 * 12 * 11 / 2);
        QCOMPARE(report["false_non_matches"].toInt(), 12);
        QVERIFY(report["accuracy_mean"].isNull());
        QCOMPARE(report["by_group"]["groups"].toArray().size(), 4);
        QCOMPARE(report["by_group"]["groups"][0]["false_non_match_rate"]["rate"].toDouble(), 1.0);
        for (const char* name : {"roc", "scores", "worst-pairs", "by-false-match-rate"})
            QVERIFY(QFile::exists(workspace_.getPath(QString("figures/%1.pdf").arg(name))));
    }

    void externalMethodVerifiesItsFeatures() {
        const QString python = qEnvironmentVariable("FACEFACTOR_PYTHON");
        if (python.isEmpty())
            QSKIP("Set FACEFACTOR_PYTHON to a Python with NumPy, SciPy and scikit-learn.");
        workspace_.writeFile("identity.py", "import sys, scipy.io\nd = scipy.io.loadmat(sys.argv[1])\n"
                                            "scipy.io.savemat(sys.argv[2], {'test_features': d['test']})\n");
        const QString line = "verify faces --train-first 2 --method ";
        const QJsonValue worst = runForJson(line + "none")["worst_mated"];
        QVERIFY(!worst.toArray().empty());
        QCOMPARE(runForJson(line + "external --set \"command=" + python + " identity.py\"")["worst_mated"], worst);
    }

    void evaluateReportsErrorsByGroup() {
        const QJsonObject report = runForJson(
            "evaluate faces --method none --train-first 2 --attributes people.csv --by sex --false-accept 0.1");
        const QJsonValue group = report["by_group"]["groups"][0];
        QCOMPARE(group["people"].toInt(), 3);
        QCOMPARE(group["rank_1_accuracy"]["rate"], report["by"][0]["accuracy"]);
        // Six probes against the two other people of their group.
        QCOMPARE(group["false_match_rate"]["trials"].toInt(), 12);
    }

    void experimentMatchesCommandAndResumes_data() {
        QTest::addColumn<QByteArray>("protocol");
        QTest::addColumn<QString>("options");
        QTest::newRow("list") << QByteArray("pairs = \"pairs.txt\"") << "--pairs pairs.txt";
        QTest::newRow("split") << QByteArray("train-per-person = 2\nrepeats = 2") << "--train-per-person 2 --repeats 2";
    }
    void experimentMatchesCommandAndResumes() {
        QFETCH(QByteArray, protocol);
        QFETCH(QString, options);
        writeExperimentFile(protocol + "\nfar = [0.5, 1e-5]");
        const QJsonObject expected = runForJson("verify faces --method pca --set rank=4 --far 0.5,1e-5 --attributes "
                                                "people.csv --by sex --csv expected.csv " +
                                                options);
        const QJsonObject first = runForJson("run verify.toml -o results --scores --figures");
        QCOMPARE(first["computed"].toInt(), 2);
        for (const char* key : {"auc", "tar_at_far", "accuracies", "by_group", "roc"})
            QCOMPARE(first["cells"][0][key], expected[key]);
        QCOMPARE(workspace_.readFile("results/scores/cell1.csv"), workspace_.readFile("expected.csv"));
        VERIFY_CONTAINS(workspace_.readFile("results/results.csv").toStdString(), "equal_error_rate,tar_at_far_0.5,");
        VERIFY_CONTAINS(workspace_.readFile("results/results.md").toStdString(), "False match rate");
        const QJsonObject second = runForJson("run results/experiment.toml -o results");
        QCOMPARE(second["reused"].toInt(), 2);
        QCOMPARE(second["cells"], first["cells"]);
        QCOMPARE(runForJson("run verify.toml -o results --stored")["cells"], first["cells"]);
    }

    void changedPairListIsVerifiedAgain() {
        writeExperimentFile("pairs = \"changing.txt\"");
        for (const char* list : {"a 1 2\na 1 b 1\n", "a 1 3\na 1 b 1\n"}) {
            workspace_.writeFile("changing.txt", list);
            QCOMPARE(runForJson("run verify.toml -o changing")["computed"].toInt(), 2);
        }
    }

    void invalidOptionsNameTheirCause() {
        for (const auto& [options, expected] : {std::pair{"", "exactly one of"},
                                                {"--all-pairs --pairs pairs.txt", "exactly one of"},
                                                {"--all-pairs --method nmf", "no image to fit nmf"},
                                                {"--all-pairs --set rank=3", "needs '--method'"},
                                                {"--all-pairs --method none --far 1", "'--far' holds '1'"},
                                                {"--all-pairs --method none --by shoes", "no attribute 'shoes'"},
                                                {"--pairs pairs.txt --repeats 2", "need a split"},
                                                {"--train-first 3 --method none", "no mated pair"},
                                                {"faces/a/1.pgm --csv x.csv", "two images were given"}})
            VERIFY_CONTAINS(workspace_.runCli(QString("verify faces ") + options).standardError, expected);
    }
};

FACEFACTOR_TEST(verify, VerifyTest);

} // namespace facefactor

#include "verify_test.moc"
