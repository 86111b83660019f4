#include "core/experiment/planning/pipeline_text.h"
#include "core/io/files/qt_text.h"
#include "core/io/models/model_file.h"
#include "core/vision/dlib/dlib_files.h"
#include "core/vision/embedding_model.h"
#include "tests/app/workspace.h"
#include "tests/support/test.h"

#include <QDir>
#include <QImage>
#include <QPainter>

namespace facefactor {

class PhotosTest : public QObject {
    Q_OBJECT

    static QString getQuotedDataPath(const char* name) {
        return '"' + fromPath(test::getFaceDataDirectory() / name) + '"';
    }

    [[nodiscard]] QJsonObject runForJson(const QString& line) const {
        const QJsonDocument json = workspace_.runCli(line + " --json").parseJson();
        return json.isArray() ? json[0].toObject() : json.object();
    }

    void copyOrl(const QString& directory, int personCount, int imagesPerPerson) const {
        for (int i = 0; i < personCount * imagesPerPerson; ++i) {
            const QString name = QString("s%1/%2.pgm").arg(i / imagesPerPerson + 1).arg(i % imagesPerPerson + 1);
            QFile file(test::getFaceDataDirectory() / "orl" / toPath(name));
            QVERIFY(file.open(QIODevice::ReadOnly));
            workspace_.writeFile(directory + '/' + name, file.readAll());
        }
    }

    test::Workspace workspace_;

private slots:
    void initTestCase() {
        SKIP_WITHOUT_REAL_FACES();
        copyOrl("one", 1, 1);
        copyOrl("four", 4, 4);
    }

    void init() { test::useFaceNetwork(); }

    void autoTrainsOnSingleImage() {
        const QJsonObject trained = runForJson("train one --method auto -o model");
        QCOMPARE(trained["pipeline"]["preprocess"][0].toString(), "network:signed");
        QCOMPARE_GT(trained["expected_named"].toDouble(), 0.8);
        QCOMPARE(runForJson("recognize model four/s1/3.pgm")["person"].toString(), "s1");
        QCOMPARE(runForJson("recognize model four/s2/3.pgm")["status"].toString(), "unknown");

        VERIFY_DONE(workspace_.runCli("enroll model Ada four/s2/1.pgm"));
        QCOMPARE(runForJson("recognize model four/s2/3.pgm")["person"].toString(), "Ada");
        VERIFY_DONE(workspace_.runCli("enroll model s1 --remove"));
        QCOMPARE(runForJson("recognize model four/s1/3.pgm")["status"].toString(), "unknown");
        QCOMPARE(runForJson("recognize model four/s2/3.pgm")["person"].toString(), "Ada");
        VERIFY_CONTAINS(workspace_.runCli("enroll model Ada --remove").standardError, "at least one person");
    }

    void autoWorksWithoutNetworkAndRecordsIt() {
        copyOrl("singles", 4, 1);
        const auto trainAndGetFirstStep = [&](const QString& options) {
            const QJsonObject trained = runForJson("train singles --method auto -o model" + options);
            return trained["pipeline"]["preprocess"][0].toString();
        };
        QCOMPARE(trainAndGetFirstStep(""), "network:signed");
        QCOMPARE(trainAndGetFirstStep(" --set network=false"), "shrink:1600");

        workspace_.writeFile("a.toml",
                             "[dataset]\npath = 'four'\n[protocol]\ntrain-first = 1\n[[method]]\nid = 'auto'\n");
        QCOMPARE(runForJson("run a.toml -o results --figures")["computed"].toInt(), 1);
        QVERIFY(workspace_.readFile("results/results.csv").contains("network=true"));
        QVERIFY(QFile::exists(workspace_.getPath("results/figures/cmc.pdf")));
        qputenv("FACEFACTOR_NETWORKS", "/dev/null/networks");
        QCOMPARE(runForJson("run a.toml -o results")["computed"].toInt(), 1);
        QVERIFY(workspace_.readFile("results/results.csv").contains("network=false"));
        QVERIFY(!QFile::exists(workspace_.getPath("results/figures/cmc.pdf")));
    }

    void autoHandlesNoiseOnSmallCrops() {
        QCOMPARE_GT(runForJson("evaluate " + getQuotedDataPath("orl") +
                               " --method auto --train-per-person 5 --test-noise gaussian:0.2")["accuracy_mean"]
                        .toDouble(),
                    0.9);
    }

    void methodsTrainOnEmbeddings() {
        for (const char* options : {"nmf --set rank=6 --preprocess network", "gkbnnmf --preprocess network,normalize",
                                    "lda --preprocess network:signed --augment shift --classifier svm"})
            QCOMPARE(
                runForJson(QString("evaluate four --train-first 2 --method ") + options)["accuracy_mean"].toDouble(),
                1.0);
        VERIFY_CONTAINS(workspace_.runCli("train four --method nmf --preprocess network:signed -o model").standardError,
                        "Negative values come from the step 'network:signed'");
    }

    void missingNetworkErrorNamesInstallCommand() {
        VERIFY_DONE(workspace_.runCli("train one --method auto -o model"));
        qputenv("FACEFACTOR_NETWORKS", workspace_.getPath("nowhere").toUtf8());
        for (const char* line :
             {"recognize model one", "verify one/s1/1.pgm one/s1/1.pgm", "train four --preprocess network -o other"})
            VERIFY_CONTAINS(workspace_.runCli(line).standardError, "facefactor-cli get network");
        VERIFY_DONE(workspace_.runCli("enroll model s1 --rename Ada"));
    }

    void getInstallsOnlyVerifiedFiles() {
        qputenv("FACEFACTOR_NETWORKS", workspace_.getPath("installed").toUtf8());
        workspace_.writeFile("wrong/" + toQString(embeddingFile.name), "<html>");
        VERIFY_CONTAINS(workspace_.runCli("get network --from wrong").standardError, "fails its check");
        QVERIFY(QDir(workspace_.getPath("installed")).isEmpty());
        QCOMPARE(runForJson("get network --from " + getQuotedDataPath("networks"))["files"].toArray().size(), 3);
        const QString verify = "verify four/s1/1.pgm four/s1/2.pgm";
        VERIFY_DONE(workspace_.runCli(verify));
        for (const NetworkFile& file : getDefaultEmbeddingModel().getSource().files) {
            workspace_.writeFile("installed/" + toQString(file.name), QByteArray(file.byteCount, 'x'));
            VERIFY_CONTAINS(workspace_.runCli(verify).standardError, "is damaged");
            VERIFY_DONE(workspace_.runCli("get network --from " + getQuotedDataPath("networks")));
        }
        VERIFY_DONE(workspace_.runCli(verify));
    }

    void attendanceAndClusteringWorkOnPhotos() {
        VERIFY_DONE(workspace_.runCli("train four --method auto --preprocess network:signed -o model"));
        const QJsonObject attendance = runForJson("recognize model four/s1/1.pgm four/s3/2.pgm " +
                                                  getQuotedDataPath("orl/s9/1.pgm") + " --attendance --csv class.csv");
        QCOMPARE(attendance["present"].toArray(), (QJsonArray{"s1", "s3"}));
        QCOMPARE(attendance["absent"].toArray(), (QJsonArray{"s2", "s4"}));
        QCOMPARE(attendance["unknown_faces"].toInt(), 1);
        QVERIFY(workspace_.readFile("class.csv").contains("s2,absent"));

        QCOMPARE(runForJson("cluster four --csv groups.csv")["pairwise_f"].toDouble(), 1.0);
        QCOMPARE(runForJson("inspect groups.csv")["people"].toInt(), 4);
    }

    void attendanceRejectsUnreadablePhotoAndWarnsWithoutFace() {
        VERIFY_DONE(workspace_.runCli("train four --method auto --preprocess network:signed -o model"));
        VERIFY_DONE(workspace_.runCli("recognize model four/s1/1.pgm --attendance --csv monday.csv"));
        const QByteArray earlier = workspace_.readFile("monday.csv");
        for (const char* photos : {"mistyped.jpg", "four/s2/1.pgm mistyped.jpg"}) {
            const auto processResult =
                workspace_.runCli(QString("recognize model %1 --attendance --csv monday.csv").arg(photos));
            QCOMPARE(processResult.exitCode, 1);
            VERIFY_CONTAINS(processResult.standardError, "mistyped.jpg");
            QCOMPARE(workspace_.readFile("monday.csv"), earlier);
        }
        workspace_.writeFile("wall.pgm", "P5 300 200 255\n" + QByteArray(30'000, 'A') + QByteArray(30'000, 'z'));
        VERIFY_CONTAINS(workspace_.runCli("recognize model wall.pgm --attendance").standardError,
                        "No face was found in wall.pgm");
    }

    void removalErasesThePersonsEmbeddings() {
        VERIFY_DONE(workspace_.runCli("train four --method auto --preprocess network:signed -o model"));
        VERIFY_CONTAINS(workspace_.runCli("enroll model s2 --remove").standardOutput, "Refitted");
        const Model model = loadModel(toPath(workspace_.getPath("model")));
        QCOMPARE(model.pipeline.getFitResult().factors.at("X").cols(), 12);
        QCOMPARE(model.gallery.getImages().size(), 12U);
        QCOMPARE(runForJson("recognize model four/s3/1.pgm")["person"].toString(), "s3");
    }

    void embeddingRunUsesPixelBaseline() {
        const auto evaluateWith = [&](const char* split, const char* steps) {
            return runForJson(
                QString("evaluate four %1 --test-noise occlusion:60 --method none --preprocess %2").arg(split, steps));
        };
        for (const char* split : {"--train-first 1", "--leave-one-out"})
            QCOMPARE(evaluateWith(split, "network:signed").value("baseline")["accuracy_mean"].toDouble(-1),
                     evaluateWith(split, "network:pixels,shrink:1600,normalize")["accuracy_mean"].toDouble());
        QCOMPARE(formatTitle({.method = "auto", .preprocess = Strings{"network"}}), "Face network (dlib)");
    }

    void verifyUsesMostSimilarFacePair() {
        QImage group(520, 260, QImage::Format_RGB32);
        group.fill(Qt::gray);
        QPainter painter(&group);
        painter.drawImage(QRect(150, 10, 197, 240), QImage(workspace_.getPath("four/s1/1.pgm")));
        painter.drawImage(QRect(390, 60, 115, 140), QImage(workspace_.getPath("four/s2/1.pgm")));
        painter.end();
        QVERIFY(group.save(workspace_.getPath("group.png")));
        QCOMPARE(runForJson("verify four/s2/2.pgm group.png")["same"], QJsonValue(true));
        QCOMPARE(runForJson("verify four/s3/2.pgm group.png")["same"], QJsonValue(false));
    }

    void verifyReportsSkippedPairs() {
        copyOrl("gaps", 2, 2);
        workspace_.writeFile("gaps/s2/3.pgm", "P5 92 112 255\n" + QByteArray(10'304, 'x'));
        workspace_.writeFile("gaps.txt", "s1 1 2\ns2 1 3\ns1 1 s2 1\ns1 1 s2 9\n");
        const QJsonObject result = runForJson("verify gaps --pairs gaps.txt");
        QCOMPARE(result["accuracy_mean"].toDouble(), 1.0);
        QCOMPARE(result["pairs"].toInt(), 2);
        QCOMPARE(result["skipped_pairs"].toArray().size(), 2);
        QCOMPARE(result.value("skipped_pairs")[1]["reason"].toString(), "No face was found in s2/3.pgm.");
    }

    void verifyComparesTwoImages() {
        QCOMPARE(runForJson("verify four/s1/1.pgm four/s1/2.pgm")["same"], QJsonValue(true));
        QCOMPARE(runForJson("verify four/s1/1.pgm four/s2/1.pgm")["same"], QJsonValue(false));
        workspace_.writeFile("blank.pgm", "P5 100 100 255\n" + QByteArray(10'000, 'x'));
        VERIFY_CONTAINS(workspace_.runCli("verify four/s1/1.pgm blank.pgm").standardError,
                        "blank.pgm: No face was found");
        QCOMPARE(workspace_.runCli("verify four/s1/1.pgm").exitCode, 2);
    }

    void verifyEvaluatesPairList() {
        workspace_.writeFile("pairs.txt", "\xEF\xBB\xBF"
                                          "2\t1\r\ns1\t1\t2\r\ns1\t1\ts2\t1\r\n\r\ns3 1 4\r\ns3,2,s4,2\r\n");
        const QJsonObject result = runForJson("verify four --pairs pairs.txt");
        QCOMPARE(result["accuracy_mean"].toDouble(), 1.0);
        QCOMPARE(result["equal_error_rate"], QJsonValue(0));
        workspace_.writeFile("pairs.txt", "1 1\ns1 1 2\ns1 1 s2 9\n");
        VERIFY_CONTAINS(workspace_.runCli("verify four --pairs pairs.txt").standardOutput,
                        "Line 3 names the image 's2 9'");
        workspace_.writeFile("pairs.txt", "2 1\ns1 1 2\n");
        VERIFY_CONTAINS(workspace_.runCli("verify four --pairs pairs.txt").standardError, "promises 4");
    }
};

FACEFACTOR_TEST(photos, PhotosTest);

} // namespace facefactor

#include "photos_test.moc"
