#include "tests/app/workspace.h"
#include "tests/support/test.h"

#include <QFile>

namespace facefactor::test {

class RankSelectionTest : public QObject {
    Q_OBJECT

    Workspace workspace_;

    [[nodiscard]] QJsonObject runForJson(const QString& line) const {
        const ProcessResult result = workspace_.runCli(line + " --json");
        if (result.exitCode != 0)
            qWarning("%s", result.standardError.c_str());
        return result.parseJson().object();
    }

private slots:
    void initTestCase() { workspace_.writeFaces("faces", {"Ana", "Ben", "Cy", "Di", "Zoë"}, 6); }

    void selectRankReportsEachMeasure() {
        const QJsonObject json = runForJson("select-rank faces --method nmf --ranks 1:7:3 --restarts 3 --csv ranks.csv "
                                            "--figures figures --format svg");
        const QJsonArray ranks = json["ranks"].toArray();
        QCOMPARE(ranks.size(), 3);
        QCOMPARE(ranks[1].toObject().keys(),
                 (QStringList{"accuracy", "cophenetic", "held_out_error", "rank", "sparseness", "stability"}));
        QCOMPARE(ranks[1]["rank"].toInt(), 4);
        QVERIFY(ranks[2]["held_out_error"].toDouble() < ranks[0]["held_out_error"].toDouble());
        QCOMPARE(json["criterion"].toString(), "accuracy");
        QCOMPARE(json["suggested_rank"].toInt(),
                 ranks[ranks[2]["accuracy"].toDouble() > ranks[1]["accuracy"].toDouble() ? 2 : 1]["rank"].toInt());
        QVERIFY(workspace_.readFile("ranks.csv")
                    .startsWith("rank,held_out_error,stability,cophenetic,sparseness,accuracy"));
        QCOMPARE(json["figures"].toArray().size(), 5);

        const QJsonObject unlabeled = runForJson("select-rank faces --ranks 2,3 --restarts 2 --name-pattern=");
        QCOMPARE(unlabeled["criterion"].toString(), "held-out-error");
        QVERIFY(!unlabeled["ranks"][0].toObject().contains("accuracy"));
    }

    void surveyReadsNoTestImage() {
        workspace_.writeFaces("swapped", {"Ana", "Ben", "Cy", "Di", "Zoë"}, 6);
        const QByteArray first = workspace_.readFile("swapped/Ana/6.pgm");
        workspace_.writeFile("swapped/Ana/6.pgm", workspace_.readFile("swapped/Ben/6.pgm"));
        workspace_.writeFile("swapped/Ben/6.pgm", first);
        const QString options = " --ranks 2,4 --restarts 2 --train-first 4";
        const QJsonObject json = runForJson("select-rank faces" + options);
        QCOMPARE(json["train_images"].toInt(), 20);
        QCOMPARE(runForJson("select-rank swapped" + options), json);
    }

    void selectRankTunesOtherSettings() {
        const QJsonObject json =
            runForJson("select-rank faces --method gnmf --set rank=4 --vary lambda --values 0.01:1:x10 --restarts 2");
        QCOMPARE(json["values"][2]["value"].toDouble(), 1.0);
        QVERIFY(json["values"][2]["held_out_error"].toDouble() > json["values"][0]["held_out_error"].toDouble());
        QVERIFY(json["suggested_value"].isDouble());
        VERIFY_CONTAINS(workspace_.runCli("select-rank faces --method gkbnnmf --vary kernel.width").standardError,
                        "'kernel.width' is not a numeric setting of gkbnnmf");
        VERIFY_CONTAINS(workspace_.runCli("select-rank faces --ranks 60:5:5").standardError,
                        "LAST must be at least FIRST");
        VERIFY_CONTAINS(workspace_.runCli("select-rank faces --method auto").standardError, "has no rank to survey");
    }

    void stabilityScoresEachBasis() {
        const QJsonObject json = runForJson("stability faces --set rank=3 --restarts 2 --train-per-person 4");
        QCOMPARE(json["bases"].toArray().size(), 3);
        const QJsonValue basis = json["bases"][2];
        const double mean = (basis["correlations"][0].toDouble() + basis["correlations"][1].toDouble()) / 2;
        QVERIFY(mean > 0.3 && std::abs(basis["stability"].toDouble() - mean) < 1e-6);
        VERIFY_CONTAINS(workspace_.runCli("stability faces --method pca").standardError, "nothing to restart");
    }

    void experimentTakesRangesSeedsAndASurvey() {
        workspace_.writeFile("ranges.toml",
                             "dataset.path = 'faces'\nprotocol.train-per-person = 3\n"
                             "[select-rank]\nranks = '2:4:2'\nrestarts = 2\n"
                             "[[sweep]]\nkey = 'init-seed'\nvalues = '1:2'\n"
                             "[[sweep]]\nkey = 'test-noise'\nvalues = ['gaussian:0.1:0.2:0.1']\n"
                             "[[method]]\nid = 'nmf'\nset = {rank = 6, init = 'random', iterations = 5}\n");
        const QJsonObject json = runForJson("run ranges.toml -o out");
        const QJsonArray cells = json["cells"].toArray();
        QCOMPARE(cells.size(), 4);
        QCOMPARE(cells[3]["point"], QJsonValue(QJsonObject{{"init-seed", "2"}, {"test-noise", "gaussian:0.2"}}));
        // The start changes, and the split and the noise do not.
        QVERIFY(cells[1]["relative_error"] != cells[3]["relative_error"]);
        QCOMPARE(cells[1]["baseline"], cells[3]["baseline"]);
        QCOMPARE(json["surveys"][0]["ranks"].toArray().size(), 2);
        QCOMPARE(json["surveys"][0]["train_images"].toInt(), 15);
        QVERIFY(QFile::exists(workspace_.getPath("out/select-rank/method1/survey.csv")));
        QCOMPARE(runForJson("run out/experiment.toml -o out")["surveys"], json["surveys"]);

        workspace_.writeFile("bad.toml", "[[sweep]]\nkey = 'rank'\nvalues = ['5:60:0']\n[[method]]\nid = 'nmf'\n");
        VERIFY_CONTAINS(workspace_.runCli("run bad.toml -o bad").standardError, "STEP must be above 0");
    }
};

FACEFACTOR_TEST(rank_selection, RankSelectionTest);

} // namespace facefactor::test

#include "rank_selection_test.moc"
