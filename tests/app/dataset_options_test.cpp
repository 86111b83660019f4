#include "core/base/random.h"
#include "core/io/datasets/mat_file.h"
#include "core/io/files/qt_text.h"
#include "core/io/storage/npy.h"
#include "tests/app/workspace.h"
#include "tests/support/test.h"

#include <algorithm>

namespace facefactor::test {

class DatasetOptionsTest : public QObject {
    Q_OBJECT

    Workspace workspace_;

    [[nodiscard]] MatVariable readExported(const char* name) const {
        const MatVariables variables = listMatVariables(toPath(workspace_.getPath("factors.mat")));
        return variables.at(std::ranges::find(variables, name, &MatVariable::name) - variables.begin());
    }

private slots:
    void initTestCase() {
        workspace_.writeFaces("faces", {"Ana", "Ben", "Cy"}, 4);
        workspace_.writeFile("a.toml", "dataset.path = 'faces'\nprotocol.train-first = 2\n[[method]]\nid = 'none'\n");
    }

    void commandsPrintInferredOptions() {
        for (const QString line : {"train faces --method none -o model", "evaluate faces --method none --train-first 2",
                                   "cluster faces", "run a.toml -o out"})
            VERIFY_CONTAINS(workspace_.runCli(line).standardError, "Guessed: --name-pattern '{person}/*'");
        QCOMPARE(workspace_.runCli("cluster faces --name-pattern {person}/*").standardError, "");
    }

    void evaluatePrintsSampleCounts() {
        const ProcessResult processResult = workspace_.runCli("evaluate faces --method none --train-first 3");
        VERIFY_CONTAINS(processResult.standardOutput, "12 images of 3 people");
        VERIFY_CONTAINS(processResult.standardOutput, "9 trained, 3 tested");
        VERIFY_CONTAINS(workspace_.runCli("evaluate faces/Ana --train-first 2").standardError,
                        "Give them with --labels");
    }

    void clusterReadsEveryPhotoAndScoresOnlyConfirmedLabels() {
        workspace_.writeFaces("albums", {"Rome", "Home"}, 4);
        workspace_.writeFile("albums/loose.pgm", workspace_.readFile("faces/Cy/1.pgm"));
        const QJsonDocument guessed = workspace_.runCli("cluster albums --baseline --json").parseJson();
        QCOMPARE(guessed["images"].toArray().size(), 9);
        QVERIFY(guessed["nmi"].isUndefined() && guessed["baseline"].isUndefined());
        QVERIFY(workspace_.runCli("cluster albums --name-pattern {person}/* --json").parseJson()["nmi"].isDouble());
    }

    void exportedFactorsReconstructFeatureVectors() {
        Random random(1);
        const Matrix values = (30 * random.drawUniformMatrix(60, 3) * random.drawUniformMatrix(3, 1800)).array() + 2;
        workspace_.writeFile("vectors.npy", QByteArray::fromStdString(encodeNpy(values)));
        for (const QString option : {"", " --features"}) {
            VERIFY_DONE(workspace_.runCli("train vectors.npy --method nmf --set rank=4 -o model" + option));
            VERIFY_DONE(workspace_.runCli("export model -o factors.mat"));
            QVERIFY(
                (readExported("W").readFloats() * readExported("H").readFloats()).isApprox(values.transpose(), 0.02F));
        }
        workspace_.writeFile("labels.txt", QByteArray("a\nb\n").repeated(30));
        workspace_.writeFile(
            "b.toml",
            "[dataset]\npath = 'vectors.npy'\nfeatures = true\nlabels = 'labels.txt'\n[[method]]\nid = 'none'\n");
        const ProcessResult processResult = workspace_.runCli("run b.toml -o vectors --json");
        VERIFY_DONE(processResult);
        QVERIFY(!processResult.parseJson()["cells"][0]["settings"].toString().contains("normalize"));
        VERIFY_CONTAINS(workspace_.runCli("cluster vectors.npy --labels labels.txt --csv labels.txt").standardError,
                        "input");
    }

    void exportRecordsInputTransformations() {
        workspace_.writeFile("noise.npy",
                             QByteArray::fromStdString(encodeNpy(Matrix(200 * Random(2).drawUniformMatrix(9, 120)))));
        VERIFY_DONE(
            workspace_.runCli("train noise.npy --image-size 10x12 --orientation 4 --working-size 6x5 --train-noise "
                              "gaussian:0.1 --method nmf --set rank=2 -o model"));
        VERIFY_DONE(workspace_.runCli("export model -o factors.mat"));
        const std::string settings = joinText(readExported("settings").readStrings(), "\n");
        for (const char* line : {"input.sample_axis=first", "input.orientation=Transposed", "input.divisor=255",
                                 "input.resized=6x5", "input.noise=gaussian:0.1"})
            VERIFY_CONTAINS(settings, line);
    }
};

FACEFACTOR_TEST(dataset_options, DatasetOptionsTest);

} // namespace facefactor::test

#include "dataset_options_test.moc"
