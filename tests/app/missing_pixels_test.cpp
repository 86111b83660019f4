#include "core/base/random.h"
#include "tests/app/workspace.h"
#include "tests/support/test.h"

#include <QDir>

namespace facefactor::test {

class MissingPixelsTest : public QObject {
    Q_OBJECT

    static constexpr ImageSize size{16, 20};
    Workspace workspace_;

    [[nodiscard]] QJsonObject evaluateToJson(const QString& line) const {
        const ProcessResult result = workspace_.runCli("evaluate " + line + " --json");
        if (result.exitCode != 0)
            qWarning("%s", result.standardError.c_str());
        return result.parseJson().object();
    }

    /// A table of 30 demo faces from 0 to 255, and its mask. `missingCell` replaces about 30% of the pixels, if it is
    /// set.
    void writeTable(const QString& name, const QByteArray& missingCell) const {
        const Dataset faces = generateDemoFaces({5, 6, size});
        Random random(1);
        QByteArray table;
        QByteArray mask;
        for (const Sample& sample : faces.samples) {
            const ByteImage pixels = sample.image->toByteImage();
            for (const int value : pixels.reshaped()) {
                const bool isMissing = random.uniform() < 0.3F;
                table += (isMissing && !missingCell.isEmpty() ? missingCell : QByteArray::number(value)) + ',';
                mask += isMissing ? "0," : "1,";
            }
            table.back() = mask.back() = '\n';
        }
        workspace_.writeFile(name, table);
        workspace_.writeFile("mask.csv", mask);
    }

private slots:
    void initTestCase() { workspace_.writeFaces("faces", {"Ana", "Ben", "Cy", "Di", "Zoë"}, 6); }

    void corruptionIsFilledInForTrainingAndTest() {
        const QJsonObject json =
            evaluateToJson("faces --method nmf --set rank=8 --train-per-person 4 --train-noise missing:0.3 "
                           "--test-noise missing:0.6 --figures figures --format png");
        for (const auto& [role, fraction] : {std::pair{"training", 0.3}, {"test", 0.6}}) {
            const QJsonValue set = json["missing"][role];
            QVERIFY(std::abs(set["fraction"].toDouble() - fraction) < 0.02);
            QVERIFY(set["rmse"].toDouble() < 0.9 * set["mean_image_rmse"].toDouble());
            QVERIFY(std::abs(set["psnr"].toDouble() + 20 * std::log10(set["rmse"].toDouble())) < 1e-9);
        }
        QVERIFY(json["accuracy_mean"].toDouble() > 0.6 && json["baseline"]["accuracy_mean"].toDouble() > 0.3);
        QVERIFY(QFile::exists(workspace_.getPath("figures/filled-in.png")));
    }

    void nanAndMaskGiveTheSameFit() {
        writeTable("nan.csv", "NaN");
        writeTable("na.csv", "NA");
        writeTable("whole.csv", "");
        const QString options =
            " --method nmf --set rank=5 --train-on-all --image-size 16x20 --orientation 0 --divisor 255";
        const QJsonObject masked = evaluateToJson("whole.csv --mask mask.csv" + options);
        const QJsonValue training = masked["missing"]["training"];
        QVERIFY(training["rmse"].toDouble(1) < training["mean_image_rmse"].toDouble());
        for (const QString name : {"nan.csv", "na.csv"}) {
            const QJsonObject json = evaluateToJson(name + options);
            QCOMPARE(json["splits"][0]["relative_error"].toDouble(), masked["splits"][0]["relative_error"].toDouble());
            QCOMPARE(json["missing"]["training"]["fraction"], training["fraction"]);
            QVERIFY(json["missing"]["training"]["rmse"].isNull());
        }
        VERIFY_CONTAINS(workspace_.runCli("inspect nan.csv").standardOutput, "16x20");
        VERIFY_DONE(workspace_.runCli("train nan.csv --features --method nmf --set rank=3 -o model"));
        VERIFY_DONE(workspace_.runCli("cluster nan.csv --method gnmf --clusters 5 --baseline"));
    }

    void maskImagesAreMatchedByName() {
        constexpr ImageSize faceSize{24, 30};
        const auto makeMask = [](ImageSize maskSize) {
            QByteArray pixels(maskSize.getPixelCount(), '\xff');
            std::fill_n(pixels.begin(), pixels.size() / 4, '\0');
            return QString("P5 %1 %2 255\n").arg(maskSize.width).arg(maskSize.height).toLatin1() + pixels;
        };
        QDir(workspace_.getPath("")).mkpath("masks/Ben");
        workspace_.writeFile("masks/Ben/6.pgm", makeMask(faceSize));
        const QJsonValue missing = evaluateToJson("faces --mask masks --method nmf --train-first 4")["missing"];
        QCOMPARE(missing.toObject().keys(), QStringList{"test"});
        QCOMPARE(missing["test"]["images"].toInt(), 1);
        QVERIFY(std::abs(missing["test"]["fraction"].toDouble() - 0.25) < 0.03);

        workspace_.writeFile("small.pgm", makeMask({8, 8}));
        VERIFY_CONTAINS(workspace_.runCli("inspect faces --mask small.pgm").standardError,
                        "The mask 'small.pgm' is 8x8");
    }

    void otherMethodsAndStepsSayThatTheyCannot() {
        const auto getError = [&](const QString& options) {
            return workspace_.runCli("evaluate faces --train-first 4 --test-noise missing:0.5 " + options)
                .standardError;
        };
        VERIFY_CONTAINS(getError(""), "from the noise 'missing:0.5', and the method gkbnnmf cannot take them");
        VERIFY_CONTAINS(getError("--method auto"), "the method auto cannot take them");
        VERIFY_CONTAINS(getError("--method nmf --preprocess blur:1"), "the step 'blur' cannot take them");
        VERIFY_CONTAINS(getError("--method nmf --set projection=robust"), "with projection=robust");
        VERIFY_CONTAINS(workspace_.runCli("train nan.csv --method pca -o model").standardError,
                        "from samples such as 'pixels 1', and the method pca cannot take them");
    }

    void halfOfOrlIsFilledIn() {
        if (getFaceDataDirectory().empty())
            QSKIP("Set FACEFACTOR_DATA to run the tests on real faces.");
        const QString path = QString::fromStdString(getFaceDataDirectory() / "mat/ORL_32x32.mat");
        const QJsonObject json = evaluateToJson('"' + path +
                                                "\" --method nmf --set rank=40 --preprocess none "
                                                "--train-on-all --train-noise missing:0.5");
        QVERIFY(json["missing"]["training"]["rmse"].toDouble(1) <= 0.069);
    }
};

FACEFACTOR_TEST(missing_pixels, MissingPixelsTest);

} // namespace facefactor::test

#include "missing_pixels_test.moc"
