#include "tests/app/workspace.h"
#include "tests/support/test.h"

#include <QDir>

namespace facefactor::test {

class ClusterTest : public QObject {
    Q_OBJECT

    Workspace workspace_;
    const QByteArray task_ = "task = 'clustering'\ndataset.path = 'faces'\n";

private slots:
    void initTestCase() { workspace_.writeFaces("faces", {"Ana", "Ben", "Cy", "Di", "Zoë"}, 6); }

    void clusterAssignsEveryImageInOrder() {
        const ProcessResult processResult =
            workspace_.runCli("cluster faces --method gnmf --clusters 4 --baseline --json");
        VERIFY_DONE(processResult);
        const QJsonDocument json = processResult.parseJson();
        QCOMPARE(json["images"].toArray().size(), 30);
        QCOMPARE(json["images"][6].toString(), "Ben/1.pgm");
        QCOMPARE(json["assignments"].toArray().size(), 30);
        QCOMPARE(json["clusters"].toInt(), 4);
        QCOMPARE(json["baseline"]["nmi"].toDouble(-1),
                 workspace_.runCli("cluster faces --method none --clusters 4 --json").parseJson()["nmi"].toDouble());
        VERIFY_CONTAINS(workspace_.runCli("cluster faces").standardOutput, "NMI");
    }

    void clusterOmitsMetricsWithoutLabels() {
        const ProcessResult processResult = workspace_.runCli("cluster faces/Ana --json");
        VERIFY_DONE(processResult);
        QCOMPARE(processResult.parseJson()["assignments"].toArray().size(), 6);
        QVERIFY(processResult.parseJson()["nmi"].isUndefined());
    }

    void clusterRejectsInvalidOptions() {
        QCOMPARE(workspace_.runCli("cluster faces --method nmf").exitCode, 2);
        QCOMPARE(workspace_.runCli("cluster faces --clusters 0").exitCode, 2);
        VERIFY_CONTAINS(workspace_.runCli("cluster faces --clusters 31").standardError, "from 1 to 30");
        VERIFY_CONTAINS(workspace_.runCli("cluster faces --method lda --clusters 5").standardError, "labels");
        for (const auto& [lines, message] : {std::pair{"protocol.folds = 3\n", "folds"},
                                             {"[[sweep]]\nkey = 'test-noise'\nvalues = ['none']\n", "no meaning"},
                                             {"", "number of groups"}}) {
            workspace_.writeFile("bad.toml", task_ + lines + "[[method]]\nid = 'nmf'\n");
            VERIFY_CONTAINS(workspace_.runCli("run bad.toml -o bad").standardError, message);
        }
    }

    void clusteringExperimentAveragesOverSeeds() {
        workspace_.writeFile("groups.toml",
                             task_ + "protocol.repeats = 2\n[[sweep]]\nkey = 'clusters'\nvalues = [3, 8]\n"
                                     "[[method]]\nid = 'nmf'\npublished = [50, nan]\n[[method]]\nid = 'gnmf'\n");
        const ProcessResult first = workspace_.runCli("run groups.toml -o out --json");
        VERIFY_DONE(first);
        const QJsonValue cell = first.parseJson()["cells"][1];
        const QJsonDocument one = workspace_.runCli("cluster faces --method nmf --clusters 8 --json").parseJson();
        const QJsonDocument two =
            workspace_.runCli("cluster faces --method nmf --clusters 8 --seed 2 --json").parseJson();
        for (const QString key : {"accuracy", "nmi", "ari"})
            QCOMPARE(cell[key + "_mean"].toDouble(), (one[key].toDouble() + two[key].toDouble()) / 2);

        const ProcessResult again = workspace_.runCli("run out/experiment.toml -o out --json");
        QCOMPARE(again.parseJson()["reused"].toInt(), 4);
        QCOMPARE(again.parseJson()["cells"], first.parseJson()["cells"]);
        const QByteArrayList rows = workspace_.readFile("out/results.csv").split('\n');
        QCOMPARE(rows[2].split(',')[rows[0].split(',').indexOf("seeds")], QByteArray("2"));
        QVERIFY(std::abs(rows[2].split(',')[rows[0].split(',').indexOf("ari_mean")].toDouble() -
                         cell["ari_mean"].toDouble()) < 1e-5);
        for (const QString name : {"results.md", "results.tex", "report.html"}) {
            for (const char* part : {"NMI in percent", "ARI in percent", "Pixel baseline", "(50.00)"})
                VERIFY_CONTAINS(workspace_.readFile("out/" + name).toStdString(), part);
        }
    }

    void metricsMatchScikitLearn() {
        const QString python = qEnvironmentVariable("FACEFACTOR_PYTHON");
        if (python.isEmpty())
            QSKIP("Set FACEFACTOR_PYTHON to a Python with SciPy and scikit-learn.");
        for (const QString clusterCount : {"3", "5", "11"}) {
            workspace_.writeFile(
                "groups.json",
                QByteArray::fromStdString(
                    workspace_.runCli("cluster faces --method nmf --json --clusters " + clusterCount).standardOutput));
            VERIFY_DONE(
                workspace_.runProgram(python, {QDir().absoluteFilePath("tests/app/check_groups.py"), "groups.json"}));
        }
    }
};

FACEFACTOR_TEST(cluster, ClusterTest);

} // namespace facefactor::test

#include "cluster_test.moc"
