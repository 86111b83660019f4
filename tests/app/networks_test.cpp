#include "core/io/files/qt_text.h"
#include "core/io/storage/npy.h"
#include "core/io/storage/zip.h"
#include "tests/app/workspace.h"
#include "tests/support/test.h"

#include <QFile>
#include <QImage>

namespace facefactor {

class NetworksTest : public QObject {
    Q_OBJECT

    static QString getQuotedDataPath(const QString& name) {
        return '"' + fromPath(test::getFaceDataDirectory() / toPath(name)) + '"';
    }

    [[nodiscard]] QJsonObject runForJson(const QString& line) const {
        const QJsonDocument json = workspace_.runCli(line + " --json").parseJson();
        return json.isArray() ? json[0].toObject() : json.object();
    }

    static QByteArray readDataFile(const QString& name) {
        QFile file(test::getFaceDataDirectory() / toPath(name));
        return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
    }

    /// A length-delimited protobuf field of fewer than 128 bytes.
    static QByteArray encodeField(int number, const QByteArray& bytes) {
        return QByteArray(1, static_cast<char>(8 * number + 2)) + static_cast<char>(bytes.size()) + bytes;
    }

    /// An ONNX model of one node, whose declared input is 1 x 3 x `side` x `side`.
    static QByteArray encodeOnnxModel(const QByteArray& operatorName, char side) {
        QByteArray shape;
        for (const char length : {char{1}, char{3}, side, side})
            shape += encodeField(1, QByteArray("\x08") + length);
        const QByteArray type = encodeField(2, encodeField(1, "\x08\x01" + encodeField(2, shape)));
        return "\x08\x07" + encodeField(8, "\x10\x0b") +
               encodeField(7, encodeField(1, encodeField(1, "x") + encodeField(2, "y") + encodeField(4, operatorName)) +
                                  encodeField(11, encodeField(1, "x") + type) +
                                  encodeField(12, encodeField(1, "y") + type));
    }

    [[nodiscard]] Matrix readEmbeddings(const QString& name) const {
        return decodeNpy<Matrix>(readZip(toPath(workspace_.getPath(name)), [](const std::string&) { return true; })
                                     .value()
                                     .at("embeddings.npy"));
    }

    test::Workspace workspace_;

private slots:
    void initTestCase() {
        SKIP_WITHOUT_REAL_FACES();
        test::useFaceNetwork();
        for (int i = 0; i < 36; ++i) {
            const QString name = QString("s%1/%2.pgm").arg(i / 3 + 1).arg(i % 3 + 1);
            workspace_.writeFile("twelve/" + name, readDataFile("orl/" + name));
            if (i < 6)
                workspace_.writeFile("two/" + name, readDataFile("orl/" + name));
        }
        workspace_.writeFile("own.onnx", readDataFile("networks/face_recognition_sface_2021dec.onnx"));
    }

    void userNetworkMatchesBuiltInOne() {
        VERIFY_DONE(workspace_.runCli("embed two -o built-in.npz"));
        VERIFY_DONE(workspace_.runCli("embed two --network own.onnx+0..255 -o own.npz"));
        const Matrix expected = readEmbeddings("built-in.npz");
        QCOMPARE(expected.rows(), 6);
        QCOMPARE(expected.cols(), 128);
        // The tolerance allows for the built-in network's integer products.
        QVERIFY(readEmbeddings("own.npz").isApprox(expected, 3e-3F));
        VERIFY_DONE(workspace_.runCli("embed two --network own.onnx -o own.npz"));
        QVERIFY(!readEmbeddings("own.npz").isApprox(expected, 0.1F));
    }

    void embeddingsOpenAsDataset() {
        VERIFY_DONE(workspace_.runCli("embed two -o two.npz"));
        QCOMPARE(runForJson("inspect two.npz")["people"].toInt(), 2);
        QCOMPARE(runForJson("evaluate two.npz --method none --train-first 1")["accuracy_mean"].toDouble(), 1.0);
    }

    void userNetworkIsCalibratedFromGallery() {
        const QString options = " --method auto --preprocess network:signed --network own.onnx+0..255 -o model";
        VERIFY_CONTAINS(workspace_.runCli("train two" + options).standardOutput, "at least 10 people");
        QCOMPARE(runForJson("recognize model two/s1/1.pgm")["status"].toString(), "uncalibrated");
        VERIFY_DONE(workspace_.runCli("train twelve" + options));
        QCOMPARE(runForJson("recognize model " + getQuotedDataPath("orl/s3/9.pgm"))["person"].toString(), "s3");
        QCOMPARE(runForJson("recognize model " + getQuotedDataPath("orl/s32/1.pgm"))["status"].toString(), "unknown");
        QVERIFY(QFile::rename(workspace_.getPath("own.onnx"), workspace_.getPath("moved.onnx")));
        VERIFY_CONTAINS(workspace_.runCli("recognize model two").standardError, "was not found");
        VERIFY_DONE(workspace_.runCli("recognize model two/s1/1.pgm --network moved.onnx+0..255"));
        QVERIFY(QFile::rename(workspace_.getPath("moved.onnx"), workspace_.getPath("own.onnx")));
        QVERIFY(runForJson("verify two/s1/1.pgm two/s1/2.pgm --network own.onnx").value("same").isNull());
    }

    void unusableNetworkIsNamedWithCause() {
        workspace_.writeFile("operator.onnx", encodeOnnxModel("Frobnicate", 112));
        workspace_.writeFile("output.onnx", encodeOnnxModel("Relu", 112));
        workspace_.writeFile("input.onnx", encodeOnnxModel("Relu", 96));
        workspace_.writeFile("text.onnx", "<html>");
        for (const auto& [name, cause] : {std::pair("operator.onnx", "Frobnicate"),
                                          {"output.onnx", "[1, 3, 112, 112]"},
                                          {"input.onnx", "[1, 3, 96, 96]"},
                                          {"text.onnx", "cannot be loaded"},
                                          {"absent.onnx", "was not found"},
                                          {"own.onnx+sha256=ff", "has changed"},
                                          {"vgg", "sface, dlib"}})
            VERIFY_CONTAINS(workspace_.runCli(QString("embed two -o x.npz --network ") + name).standardError, cause);
    }

    void networksAreColumnsOfAnExperiment() {
        workspace_.writeFile("a.toml",
                             "dataset.path = 'two'\nprotocol.train-first = 1\ncommon.preprocess = ['network']\n"
                             "method = [{ id = 'none' }, { id = 'none', network = 'dlib' },\n"
                             "          { id = 'none', network = 'own.onnx+0..255' }]\n");
        VERIFY_DONE(workspace_.runCli("run a.toml -o results"));
        for (const char* title : {"(SFace)", "(dlib)", "(own.onnx"})
            QVERIFY2(workspace_.readFile("results/report.html").contains(title), title);
    }

    void fallbackKeepsPixelAccuracyUnderCorruption() {
        for (const char* noise : {"occlusion:30", "occlusion:65", "salt-pepper:0.3"}) {
            const QString line = QString("evaluate twelve --method auto --train-first 1 --test-noise ") + noise;
            const double pixelAccuracy = runForJson(line + " --set network=false")["accuracy_mean"].toDouble();
            QCOMPARE_GT(pixelAccuracy, 0.4);
            QCOMPARE_GE(runForJson(line)["accuracy_mean"].toDouble(), pixelAccuracy - 1.0 / 24);
        }
    }

    void fallbackFollowsEnrollmentAndRemoval() {
        const auto writeOccludedFace = [&](const QString& name, const QString& source) {
            QImage face = QImage::fromData(readDataFile("orl/" + source)).convertToFormat(QImage::Format_Grayscale8);
            for (int row = 30; row < 80; ++row)
                std::fill_n(face.scanLine(row) + 10, 72, 0);
            QVERIFY(face.save(workspace_.getPath(name)));
        };
        for (int person = 1; person <= 12; ++person)
            workspace_.writeFile(QString("single/s%1/1.pgm").arg(person),
                                 readDataFile(QString("orl/s%1/1.pgm").arg(person)));
        writeOccludedFace("s5.png", "s5/1.pgm");
        writeOccludedFace("s30.png", "s30/1.pgm");
        VERIFY_DONE(workspace_.runCli("train single --method auto -o single.ffmodel"));
        QVERIFY(runForJson("recognize single.ffmodel twelve/s5/2.pgm")["covered"].isNull());
        const QJsonObject occluded = runForJson("recognize single.ffmodel s5.png");
        QCOMPARE(occluded["person"].toString(), "s5");
        QCOMPARE_GT(occluded["covered"].toDouble(), 0.25);
        QCOMPARE(runForJson("recognize single.ffmodel s30.png")["status"].toString(), "unknown");

        VERIFY_DONE(workspace_.runCli("enroll single.ffmodel Ada " + getQuotedDataPath("orl/s30/1.pgm")));
        VERIFY_DONE(workspace_.runCli("enroll single.ffmodel s5 --remove"));
        QCOMPARE(runForJson("recognize single.ffmodel s30.png")["person"].toString(), "Ada");
        QCOMPARE(runForJson("recognize single.ffmodel s5.png")["status"].toString(), "unknown");
        QVERIFY(!workspace_.readFile("single.ffmodel").contains("s5/1.pgm"));
    }

    void dlibFallbackNeedsNoOtherNetwork() {
        for (const QString name : {"dlib_face_recognition_resnet_model_v1.dat", "shape_predictor_5_face_landmarks.dat",
                                   "yunet_120x160.onnx"})
            workspace_.writeFile("dlib/" + name, readDataFile("networks/" + name));
        qputenv("FACEFACTOR_NETWORKS", workspace_.getPath("dlib").toUtf8());
        const QJsonObject result =
            runForJson("evaluate twelve --method auto --network dlib --train-first 1 --test-noise occlusion:65");
        test::useFaceNetwork();
        QCOMPARE_GT(result["accuracy_mean"].toDouble(), 0.4);
    }

    void trainingWarningsAreInJson() {
        workspace_.writeFile("blank/s1/blank.pgm", "P5 92 112 255\n" + QByteArray(qsizetype{92} * 112, 0));
        for (const QString name : {"s1/1.pgm", "s2/1.pgm"})
            workspace_.writeFile("blank/" + name, readDataFile("orl/" + name));
        const QJsonArray notes = runForJson("train blank --method none -o blank.ffmodel")["notes"].toArray();
        VERIFY_CONTAINS(notes.first().toString().toStdString(), "No face was found in s1/blank.pgm");
    }

    void blurredStrangersStayApart() {
        const QString directory = "faults/v0.2/photos/blurred_strangers";
        QCOMPARE(runForJson("cluster " + getQuotedDataPath(directory))["assignments"].toArray().last().toInt(), 11);
        const QJsonObject result = runForJson("verify " + getQuotedDataPath(directory + "/IMG_0000.jpg") + " " +
                                              getQuotedDataPath(directory + "/IMG_0001.jpg"));
        QCOMPARE(result["same"], QJsonValue(false));
        QCOMPARE(result["quality"].toString(), "blurred");
    }

    void clusteringTakesEveryFace() {
        for (const QString name : {"group.jpg", "group_one_sideways.jpg"})
            workspace_.writeFile("groups/" + name, readDataFile("faults/v0.2/photos/" + name));
        const QJsonObject result = runForJson("cluster groups --csv groups.csv");
        QCOMPARE(result["other_faces"].toArray().size(), 6);
        QCOMPARE(result["clusters"].toInt(), 4);
        QVERIFY(workspace_.readFile("groups.csv").contains("also_shown"));
    }
};

FACEFACTOR_TEST(networks, NetworksTest);

} // namespace facefactor

#include "networks_test.moc"
