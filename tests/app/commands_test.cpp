#include "core/estimators/decomposition/method.h"
#include "core/experiment/planning/method_catalog.h"
#include "core/io/files/qt_text.h"
#include "tests/app/workspace.h"
#include "tests/support/test.h"

namespace facefactor {

class CommandsTest : public QObject {
    Q_OBJECT

    test::Workspace workspace_;
    QStringList people_{"Ana", "José Núñez", "Zoë", "李雷"};

private slots:
    void initTestCase() {
        workspace_.writeFaces("faces", people_, 6);
        VERIFY_DONE(workspace_.runCli("train faces --method pca -o modèle.ffmodel"));
    }

    void everyCommandPrintsHelp() {
        const std::string overview = workspace_.runCli("--help").standardOutput;
        for (const std::string command : {"methods", "inspect", "train", "evaluate", "recognize", "enroll", "export"}) {
            VERIFY_CONTAINS(overview, command);
            const auto help = workspace_.runCli(toQString(command + " --help"));
            VERIFY_DONE(help);
            VERIFY_CONTAINS(help.standardOutput, "Usage: facefactor-cli " + command);
            VERIFY_CONTAINS(help.standardOutput, "--threads");
        }
    }

    void methodsListsEveryMethod() {
        const QJsonArray list = workspace_.runCli("methods --json").parseJson().array();
        QCOMPARE(list.size(), std::ssize(getMethods()));
        for (int i = 0; const auto& method : getMethods()) {
            QCOMPARE(list[i]["id"].toString(), toQString(method.id));
            QCOMPARE(list[i]["title"].toString(), toQString(method.title));
            QCOMPARE(list[i++]["parameters"].toArray().size(), std::ssize(method.parameters));
        }
        VERIFY_CONTAINS(workspace_.runCli("methods nmf").standardOutput, "solver=fast");
    }

    void inspectReportsSkippedAndDuplicateFiles() {
        workspace_.writeFaces("messy", people_, 3);
        workspace_.writeFile("messy/Ana/copy.pgm", workspace_.readFile("messy/Ana/1.pgm"));
        workspace_.writeFile("messy/Zoë/cut.pgm", workspace_.readFile("messy/Ana/1.pgm").left(100));
        const QJsonDocument report = workspace_.runCli("inspect messy --json").parseJson();
        QCOMPARE(report["images"].toInt(), 13);
        QCOMPARE(report["people"].toInt(), 4);
        QCOMPARE(report["skipped"][0]["path"].toString(), "Zoë/cut.pgm");
        QVERIFY(!report["skipped"][0]["reason"].toString().isEmpty());
        QCOMPARE(report["duplicates"][0].toArray(), (QJsonArray{"Ana/1.pgm", "Ana/copy.pgm"}));
        VERIFY_CONTAINS(workspace_.runCli("inspect messy").standardOutput, "Zoë/cut.pgm");

        const QString line = "evaluate messy --method none --train-first 2 --json";
        VERIFY_CONTAINS(workspace_.runCli(line).standardError, "skipped 1 file");
        QCOMPARE(workspace_.runCli(line).parseJson()["splits"][0]["test_images"].toInt(), 4);
        QCOMPARE(workspace_.runCli(line + " --allow-duplicates").parseJson()["splits"][0]["test_images"].toInt(), 5);
    }

    void trainReportsObjectiveAndStopReason() {
        const QString line = "train faces --method nmf -o nmf.ffmodel --json --threads 1 ";
        const QJsonDocument report =
            workspace_.runCli(line + "--set rank=1 --set iterations=7 --set tolerance=0").parseJson();
        QCOMPARE(report["objective"].toArray().size(), 7);
        QVERIFY(report["objective"][6].toDouble() <= report["objective"][0].toDouble());
        QCOMPARE(report["stop_reason"].toString(), "iteration-limit");
        QVERIFY(report["fit_seconds"].toDouble() > 0);

        const QJsonDocument stopped = workspace_.runCli(line + "--set rank=12 --set target-error=0.2").parseJson();
        QCOMPARE(stopped["stop_reason"].toString(), "target-error");
        QVERIFY(stopped["relative_error"].toDouble(1) <= 0.2);
        QVERIFY(workspace_.runCli(line + "--set rank=1 --train-noise gaussian:0.1")
                    .parseJson()["relative_error"]
                    .toDouble() > report["relative_error"].toDouble());
    }

    void evaluateSupportsEverySplitKind_data() {
        QTest::addColumn<QString>("options");
        QTest::addColumn<int>("splits");
        QTest::addColumn<int>("trained");
        QTest::addColumn<int>("tested");
        QTest::newRow("random") << "--train-per-person 2 --repeats 3" << 3 << 8 << 16;
        QTest::newRow("first") << "--train-first 5" << 1 << 20 << 4;
        QTest::newRow("fraction") << "--train-fraction 0.5" << 1 << 12 << 12;
        QTest::newRow("folds") << "--folds 3" << 3 << 16 << 8;
        QTest::newRow("leave one out") << "--leave-one-out" << 24 << 23 << 1;
        QTest::newRow("test set") << "--test faces --allow-duplicates" << 1 << 24 << 24;
        QTest::newRow("all") << "--train-on-all" << 1 << 24 << 0;
    }

    void evaluateSupportsEverySplitKind() {
        QFETCH(QString, options);
        const auto processResult = workspace_.runCli("evaluate faces --method none --json " + options);
        VERIFY_DONE(processResult);
        const QJsonArray splits = processResult.parseJson()["splits"].toArray();
        QTEST(static_cast<int>(splits.size()), "splits");
        QTEST(splits[0]["train_images"].toInt(), "trained");
        QTEST(splits[0]["test_images"].toInt(), "tested");
    }

    void evaluateIsDeterministicForSeed() {
        const QString line = "evaluate faces --train-per-person 2 --repeats 6 --test-noise gaussian:0.9 --json --seed ";
        const QJsonDocument report = workspace_.runCli(line + "5").parseJson();
        const QJsonArray cmc = report["cmc"].toArray();
        QCOMPARE(cmc.size(), 4);
        QCOMPARE(cmc.first().toDouble(), report["accuracy_mean"].toDouble());
        QCOMPARE(cmc.last().toDouble(), 1.0);
        QVERIFY(report["accuracy_std"].toDouble() > 0);
        QCOMPARE(workspace_.runCli(line + "5").parseJson()["cmc"].toArray(), cmc);
        QVERIFY(workspace_.runCli(line + "6").parseJson()["cmc"].toArray() != cmc);
    }

    void recognizePreservesInputOrder() {
        const QString images = R"(faces/李雷/2.pgm "faces/José Núñez/1.pgm" faces/Ana/3.pgm)";
        const QJsonDocument results =
            workspace_.runCli("recognize modèle.ffmodel --top 2 --json " + images).parseJson();
        QCOMPARE(results[0]["image"].toString(), "faces/李雷/2.pgm");
        QCOMPARE(results[0]["person"].toString(), "李雷");
        QCOMPARE(results[1]["person"].toString(), "José Núñez");
        QCOMPARE(results[2]["candidates"].toArray().size(), 2);
        QCOMPARE(results[2]["candidates"][0]["person"].toString(), "Ana");
        QVERIFY(results[2]["candidates"][0]["score"].toDouble() > results[2]["candidates"][1]["score"].toDouble());
    }

    void recognizePreservesUnicodeInCLocale() {
        const auto processResult = workspace_.runProgram(
            "env", {"LC_ALL=C", FACEFACTOR_CLI, "recognize", "modèle.ffmodel", "faces/Zoë/1.pgm"});
        VERIFY_DONE(processResult);
        VERIFY_CONTAINS(processResult.standardOutput, "faces/Zoë/1.pgm: Zoë");
    }

    void recognizeContinuesAfterUnreadableImage() {
        const auto processResult = workspace_.runCli("recognize modèle.ffmodel absent.png faces/Zoë/1.pgm --json");
        QCOMPARE(processResult.exitCode, 1);
        VERIFY_CONTAINS(processResult.standardError, "absent.png");
        QVERIFY(processResult.parseJson()[0]["person"].isNull());
        QCOMPARE(processResult.parseJson()[1]["person"].toString(), "Zoë");
    }
};

FACEFACTOR_TEST(commands, CommandsTest);

} // namespace facefactor

#include "commands_test.moc"
