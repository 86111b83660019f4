#include "tests/app/workspace.h"
#include "tests/support/test.h"

#include <QDir>

namespace facefactor {

class OpenSetCliTest : public QObject {
    Q_OBJECT

    test::Workspace workspace_;

    [[nodiscard]] QJsonObject recognizeFirstProbe(const QString& line) const {
        return workspace_.runCli("recognize --json " + line).parseJson()[0].toObject();
    }

private slots:
    void initTestCase() {
        workspace_.writeFaces("faces", QString("a b c d e f g h i j new").split(' '), 6);
        QVERIFY(QDir(workspace_.getPath("")).rename("faces/new", "new"));
        VERIFY_DONE(workspace_.runCli("train faces --method pca -o model"));
    }

    void nonMatedProbeIsUnknownWithCandidates() {
        const QJsonObject result = recognizeFirstProbe("model new/1.pgm");
        QVERIFY(result["person"].isNull());
        QCOMPARE(result["status"].toString(), "unknown");
        QCOMPARE(result["candidates"].toArray().size(), 5);
        QVERIFY(recognizeFirstProbe("model new/1.pgm --false-accept 0.5")["threshold"].toDouble() <
                result["threshold"].toDouble());
    }

    void calibrationRequiresTwoDistinctPeople() {
        workspace_.writeFaces("few", {"a", "b"}, 2);
        VERIFY_DONE(workspace_.runCli("train few --method pca -o small"));
        QCOMPARE(recognizeFirstProbe("small few/a/1.pgm")["person"].toString(), "a");
        for (const char* shot : {"/1.pgm", "/2.pgm"})
            workspace_.writeFile(QString("few/b") + shot, workspace_.readFile(QString("few/a") + shot));
        VERIFY_CONTAINS(workspace_.runCli("train few --method pca -o small").standardOutput,
                        "'a' and 'b' have the same face");
        const QJsonObject result = recognizeFirstProbe("small few/a/1.pgm");
        QVERIFY(result["person"].isNull());
        QCOMPARE(result["status"].toString(), "uncalibrated");
    }

    void recognizeReportsImageWithoutFace() {
        workspace_.writeFile("wall.pgm", "P5 300 200 255\n" + QByteArray(30'000, 'A') + QByteArray(30'000, 'z'));
        const auto processResult = workspace_.runCli("recognize model wall.pgm");
        VERIFY_DONE(processResult);
        VERIFY_CONTAINS(processResult.standardOutput, "no face");
        QCOMPARE(recognizeFirstProbe("model wall.pgm")["status"].toString(), "no-face");
    }

    void recognizeExpandsDirectoryToImages() {
        workspace_.writeFile("new/notes.txt", "not an image");
        QCOMPARE(workspace_.runCli("recognize model new --json").parseJson().array().size(), 6);
    }

    void enrollAddsRenamesAndRemovesPerson() {
        VERIFY_DONE(workspace_.runCli("enroll model Zoë new -o larger"));
        QCOMPARE(recognizeFirstProbe("larger new/1.pgm")["person"].toString(), "Zoë");
        VERIFY_DONE(workspace_.runCli("enroll larger Zoë --rename Zoltan"));
        QCOMPARE(recognizeFirstProbe("larger new/1.pgm")["person"].toString(), "Zoltan");
        VERIFY_DONE(workspace_.runCli("enroll larger Zoltan --remove"));
        QVERIFY(!workspace_.readFile("larger").contains("Zoltan"));
        VERIFY_DONE(workspace_.runCli("enroll larger a --remove"));
        QCOMPARE(recognizeFirstProbe("larger faces/j/1.pgm")["person"].toString(), "j");
    }

    void rejectedEnrollmentLeavesModelUnchanged() {
        const QByteArray before = workspace_.readFile("model");
        for (const auto& [line, cause] : {std::pair("Ada new/1.pgm absent.png", "absent.png"),
                                          {"Ada --remove", "nobody called"},
                                          {"a --rename b", "already knows"},
                                          {"a --remove new/1.pgm", "exactly one"}}) {
            const auto processResult = workspace_.runCli(QString("enroll model ") + line);
            QVERIFY(processResult.exitCode > 0);
            VERIFY_CONTAINS(processResult.standardError, cause);
        }
        QVERIFY(workspace_.readFile("model") == before);
    }
};

FACEFACTOR_TEST(open_set, OpenSetCliTest);

} // namespace facefactor

#include "open_set_test.moc"
