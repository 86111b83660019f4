#include "tests/app/workspace.h"
#include "tests/support/test.h"

#include <QFile>
#include <QImage>

namespace facefactor::test {

class CleaningTest : public QObject {
    Q_OBJECT

    Workspace workspace_;

    [[nodiscard]] QJsonObject runJson(const QString& line) const {
        return workspace_.runCli(line + " --json").parseJson().object();
    }

private slots:
    void initTestCase() {
        workspace_.writeFaces("faces", {"ann", "bob", "cy", "dee"}, 4);
        workspace_.writeFile("faces/ann/copy.pgm", workspace_.readFile("faces/ann/2.pgm"));
        workspace_.writeFile("faces/cy/copy.pgm", workspace_.readFile("faces/bob/1.pgm"));
    }

    void listOmitsDuplicatesAndReopens() {
        const ProcessResult result = workspace_.runCli("clean faces --exclude dee/4.pgm -o clean.csv --json");
        VERIFY_DONE(result);
        QCOMPARE(result.parseJson()["removed_duplicates"].toArray(), (QJsonArray{"ann/copy.pgm", "cy/copy.pgm"}));
        QVERIFY(result.parseJson()["image_directory"].isNull());
        VERIFY_CONTAINS(result.standardError, "'bob/1.pgm' is kept as 'bob'");
        const QJsonObject reopened = runJson("inspect clean.csv");
        QCOMPARE(reopened["images"].toInt(), 15);
        QCOMPARE(reopened["people"].toInt(), 4);
        QVERIFY(reopened["duplicates"].toArray().isEmpty());
    }

    void croppedListHasSamePixels() {
        const QString crop = " --crop 0.25,0.2,0.5,0.6";
        VERIFY_DONE(workspace_.runCli("clean faces --keep-duplicates -o cropped.csv" + crop));
        QCOMPARE(runJson("inspect cropped.csv").value("fingerprint"),
                 runJson("inspect faces" + crop).value("fingerprint"));
        const QImage original(workspace_.getPath("faces/ann/1.pgm"));
        QCOMPARE(QImage(workspace_.getPath("cropped-images/000001-ann_1.pgm.png")), original.copy(6, 6, 12, 18));
        VERIFY_CONTAINS(workspace_.runCli("inspect faces --crop 10,10,50,50").standardError, "fractions of the image");
    }

    void cropKeepsColor() {
        QImage photo(40, 20, QImage::Format_RGB32);
        photo.fill(Qt::red);
        photo.setPixelColor(30, 10, Qt::blue);
        workspace_.writeFile("color/ann/1.png", {});
        QVERIFY(photo.save(workspace_.getPath("color/ann/1.png")));
        VERIFY_DONE(workspace_.runCli("clean color --crop 0.5,0.5,0.5,0.5 -o color.csv"));
        QCOMPARE(QImage(workspace_.getPath("color-images/000001-ann_1.png.png")), photo.copy(20, 10, 20, 10));
    }

    void neverReplacesUsersList() {
        const QByteArray list = "path,person\nfaces/ann/1.pgm,ann\n";
        workspace_.writeFile("mine.csv", list);
        QCOMPARE(workspace_.runCli("clean faces -o mine.csv").exitCode, 1);
        QCOMPARE(workspace_.readFile("mine.csv"), list);
    }

    void targetComesFromNamesInLabeledList() {
        VERIFY_DONE(workspace_.runCli("clean faces -o list.csv"));
        const QString options = " list.csv --attribute-pattern {shot} --target shot --method none";
        const QJsonObject report = runJson("evaluate --folds 4 --csv tests.csv" + options);
        const QJsonValue metrics = report["classification"];
        QCOMPARE(metrics["group_by"].toString(), "person");
        QCOMPARE(metrics["chance_level"].toDouble(), 0.25);
        QCOMPARE(metrics["classes"].toArray().size(), 4);
        QCOMPARE(metrics["recall"].toDouble(), report["accuracy_mean"].toDouble());
        QVERIFY(workspace_.readFile("tests.csv").startsWith("split,image,class,"));
        VERIFY_CONTAINS(workspace_.runCli("evaluate --leave-one-out" + options).standardOutput,
                        "16 images of 4 classes");

        VERIFY_DONE(workspace_.runCli("train -o shot.ffmodel" + options));
        VERIFY_CONTAINS(workspace_.runCli("recognize shot.ffmodel faces/bob/3.pgm --top 1 --json").standardOutput,
                        "\"3\"");
    }
};

FACEFACTOR_TEST(cleaning, CleaningTest);

} // namespace facefactor::test

#include "cleaning_test.moc"
