#include "tests/app/workspace.h"
#include "tests/support/test.h"

#include <QDir>

namespace facefactor {

class CliErrorsTest : public QObject {
    Q_OBJECT

    test::Workspace workspace_;
    QByteArray originalModel_;

private slots:
    void initTestCase() {
        workspace_.writeFaces("faces", {"a", "b", "c"}, 4);
        workspace_.writeFaces("alone", {"a"}, 4);
        workspace_.writeFaces("singles", {"a", "b", "c"}, 1);
        for (const QString name : {"IMG_0001", "IMG_0002", "IMG_0003"})
            workspace_.writeFile("photos/" + name + ".pgm",
                                 workspace_.readFile("faces/a/1.pgm").chopped(1) + name.right(1).toLatin1());
        QVERIFY(QDir().mkpath(workspace_.getPath("empty")));
        VERIFY_DONE(workspace_.runCli("train photos --method nmf -o unlabelled.ffmodel"));
        VERIFY_DONE(workspace_.runCli("train faces --method none -o model"));
        originalModel_ = workspace_.readFile("model");
        workspace_.writeFile("cut", originalModel_.left(originalModel_.size() / 2));
    }

    void invalidCommandReportsCause_data() {
        QTest::addColumn<int>("status");
        QTest::addColumn<QString>("message");
        const auto addFailureRow = [](const char* line, const char* message) { QTest::newRow(line) << 1 << message; };
        addFailureRow("train alone -o model", "at least two people");
        addFailureRow("train singles --method lda -o model", "two training images");
        addFailureRow("evaluate faces --train-per-person 5", "has only 4");
        addFailureRow("train faces --method pca --set rank=500 -o model", "must be at most 11");
        addFailureRow("train faces --method nmf --set rank=0 -o model", "'rank' is '0'");
        addFailureRow("train faces --method nmf --preprocess standardize -o model", "the step 'standardize'");
        addFailureRow("train empty -o model", "no images");
        addFailureRow("train absent -o model", "absent");
        addFailureRow("evaluate photos --train-per-person 1", "labels");
        addFailureRow("recognize unlabelled.ffmodel faces/a/1.pgm", "without labels");
        addFailureRow("train faces --method nfm -o model", "nmf");
        addFailureRow("train faces --method nmf --set rnak=3 -o model", "Valid settings: rank");
        addFailureRow("train faces --set kernel.t=0,5 -o model", "decimal point");
        addFailureRow("train faces --preprocess resize:big -o model", "WIDTHxHEIGHT");
        addFailureRow("evaluate faces --folds 2 --test-noise fog:1", "gaussian");
        addFailureRow("train faces -o absent/model", "no folder 'absent'");
        addFailureRow("train faces -o empty", "is a folder");
        addFailureRow("export model -o ./model", "this command's input");
        addFailureRow("recognize absent faces/a/1.pgm", "does not exist");
        addFailureRow("recognize faces/a/1.pgm model", "not a FaceFactor model");
        addFailureRow("recognize cut faces/a/1.pgm", "cut off");

        const auto addUsageErrorRow = [](const char* line, const char* message) {
            QTest::newRow(line) << 2 << message;
        };
        addUsageErrorRow("--quiet", "Commands:");
        addUsageErrorRow("learn faces", "Choose from: methods");
        addUsageErrorRow("inspect", "needs DATASET");
        addUsageErrorRow("inspect my faces", "quotes");
        addUsageErrorRow("inspect faces --colour", "colour");
        addUsageErrorRow("inspect faces --image-size 92", "WIDTHxHEIGHT");
        addUsageErrorRow("inspect faces --threads many", "whole number");
        addUsageErrorRow("train faces", "-o FILE");
        addUsageErrorRow("train faces --set rank -o model", "KEY=VALUE");
        addUsageErrorRow("train faces --seed 1.5 -o model", "whole number");
        addUsageErrorRow("evaluate faces", "exactly one of");
        addUsageErrorRow("evaluate faces --folds 2 --leave-one-out", "exactly one of");
        addUsageErrorRow("evaluate faces --train-first 2 --repeats 3", "no --repeats");
        addUsageErrorRow("evaluate faces --test faces --test singles", "'--test' is given more than once");
        addUsageErrorRow("train faces -o model --output other", "'--output' is given more than once");
        addUsageErrorRow("train faces --set rank=2 --set Rank=3 -o model", "'rank' is set more than once");
        addUsageErrorRow("recognize model", "IMAGE");
        addUsageErrorRow("recognize model faces/a/1.pgm --top 0", "at least 1");
    }

    void invalidCommandReportsCause() {
        QFETCH(QString, message);
        const auto processResult = workspace_.runCli(QString(QTest::currentDataTag()) + " --json");
        VERIFY_CONTAINS(processResult.standardError, message.toStdString());
        QTEST(processResult.exitCode, "status");
        QCOMPARE(processResult.standardOutput, "");
        QCOMPARE(workspace_.readFile("model"), originalModel_);
    }

    void nonUtf8PathIsRejected() {
        VERIFY_CONTAINS(workspace_.runProgram("sh", {"-c", "exec \"$0\" inspect `printf 'caf\\351'`", FACEFACTOR_CLI})
                            .standardError,
                        "'caf%E9' is not UTF-8");
    }

    void emptyDatasetPathIsRejected() {
        QCOMPARE(workspace_.runProgram(FACEFACTOR_CLI, {"inspect", ""}).exitCode, 2);
        QVERIFY(workspace_.runCli("inspect :demo --json").parseJson()["synthetic"].toBool());
    }
};

FACEFACTOR_TEST(errors, CliErrorsTest);

} // namespace facefactor

#include "errors_test.moc"
