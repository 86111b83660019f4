#include "core/io/files/qt_text.h"
#include "tests/app/workspace.h"
#include "tests/support/test.h"

#include <QDir>

namespace facefactor::test {

/// The commands that show what a model computes: `transform`, the figures `codes` and `why`, and resolved values.
class TransformTest : public QObject {
    Q_OBJECT

    Workspace workspace_;

private slots:
    void initTestCase() {
        workspace_.writeFaces("faces", {"Ana", "Ben", "Zoë"}, 4);
        workspace_.writeFaces("others", {"Cy", "Di", "Ed", "Flo"}, 3);
        VERIFY_DONE(workspace_.runCli(
            "train faces --method nmf --set rank=4 --set projection=nnls --preprocess none -o nmf.ffmodel"));
    }

    void featuresMatchScipy() {
        const QString python = qEnvironmentVariable("FACEFACTOR_PYTHON");
        if (python.isEmpty())
            QSKIP("Set FACEFACTOR_PYTHON to a Python with NumPy, SciPy and Pillow.");
        VERIFY_DONE(workspace_.runCli("transform nmf.ffmodel others -o checked.npz"));
        VERIFY_DONE(workspace_.runCli("export nmf.ffmodel -o nmf.mat"));
        VERIFY_DONE(workspace_.runProgram(
            python, {QDir().absoluteFilePath("tests/app/check_features.py"), "checked.npz", "nmf.mat", "others"}));
    }

    void featureFileOpensAsDatasetAndReplacesOnlyItsKind() {
        for (int repeat = 0; repeat < 2; ++repeat)
            QCOMPARE(workspace_.runCli("transform nmf.ffmodel others -o f.npz --json").parseJson()["images"].toInt(),
                     12);
        const QJsonDocument dataset = workspace_.runCli("inspect f.npz --json").parseJson();
        QCOMPARE(dataset["features"].toInt(), 4);
        QCOMPARE(dataset["people"].toInt(), 4);
        VERIFY_CONTAINS(workspace_.runCli("transform nmf.ffmodel f.npz -o f.npz").standardError, "input");
        VERIFY_CONTAINS(workspace_.runCli("transform nmf.ffmodel f.npz -o g.npz").standardError,
                        "feature vectors of length 4");
        workspace_.writeFile("own.npz", "other content");
        QCOMPARE(workspace_.runCli("transform nmf.ffmodel others -o own.npz").exitCode, 1);

        VERIFY_DONE(workspace_.runCli("train f.npz --method pca --set rank=2 -o pca.ffmodel"));
        QCOMPARE(workspace_.runCli("transform pca.ffmodel f.npz -o g.npz --json").parseJson()["features"].toInt(), 2);
    }

    void figureDrawsCodesAndExplanation() {
        VERIFY_DONE(workspace_.runCli("figure nmf.ffmodel --of codes -o codes.svg"));
        VERIFY_CONTAINS(workspace_.readFile("codes.svg").toStdString(), ">Zoë<");
        VERIFY_DONE(
            workspace_.runCli("figure nmf.ffmodel --image faces/Ben/1.pgm --person Ana --columns 2 -o why.svg"));
        VERIFY_CONTAINS(workspace_.readFile("why.svg").toStdString(), "Ana is taken for Ben");
        QCOMPARE(workspace_.runCli("figure nmf.ffmodel --of why -o why.svg").exitCode, 2);
        QCOMPARE(workspace_.runCli("figure nmf.ffmodel nmf.ffmodel --of codes -o codes.svg").exitCode, 2);
        VERIFY_CONTAINS(
            workspace_.runCli("figure nmf.ffmodel --image faces/Ben/1.pgm --person Bob -o why.svg").standardError,
            "'Bob'");
    }

    void resolvedValuesAreReportedAndStored() {
        const QJsonValue lambda =
            workspace_.runCli("train faces --method lrr -o lrr.ffmodel --json").parseJson()["resolved"]["lambda"];
        QCOMPARE_GT(lambda.toDouble(), 0);
        // This value cannot be derived from the factors, so it comes from the model file.
        VERIFY_DONE(workspace_.runCli("figure lrr.ffmodel -o lrr.svg"));
        VERIFY_CONTAINS(workspace_.readFile("lrr.svg").toStdString(), "resolved.lambda=" + toText(lambda.toDouble()));

        const QJsonValue splits =
            workspace_.runCli("evaluate faces --method kpca --train-per-person 2 --repeats 2 --json")
                .parseJson()["splits"];
        QVERIFY(splits[0]["resolved"] != splits[1]["resolved"]);
        workspace_.writeFile("a.toml", "dataset.path = 'faces'\nprotocol.train-per-person = 2\nprotocol.repeats = 2\n"
                                       "[[method]]\nid = 'kpca'\n");
        for (const int reusedCount : {0, 1}) {
            const QJsonDocument sweep = workspace_.runCli("run a.toml -o results --figures --json").parseJson();
            QCOMPARE(sweep["reused"].toInt(-1), reusedCount);
            QCOMPARE(sweep["cells"][0]["resolved"][1], splits[1]["resolved"]);
            VERIFY_CONTAINS(workspace_.readFile("results/results.csv").toStdString(), "landmarks=6, rank=5");
        }
        for (const char* figure : {"results/figures/codes.pdf", "results/figures/why.pdf"})
            QVERIFY(QFile::exists(workspace_.getPath(figure)));
    }

    void selfRepresentationGraphClustersYaleB() {
        if (getFaceDataDirectory().empty())
            QSKIP("Set FACEFACTOR_DATA to run the tests on real faces.");
        const auto clusterFile = [&](const char* file, const QString& options) {
            const QString path = fromPath(std::filesystem::absolute(getFaceDataDirectory() / "mat" / file));
            return workspace_.runCli(QString("cluster \"%1\" --json %2").arg(path, options)).parseJson();
        };
        const QJsonDocument automatic = clusterFile("YaleB_32x32.mat", "--clusters 38");
        QCOMPARE(automatic["resolved"]["graph"].toString(), "self-representation");
        QCOMPARE_GE(automatic["nmi"].toDouble(), 0.97);
        QCOMPARE_GE(
            clusterFile("YaleB_32x32.mat", "--clusters 38 --method regnmf --set graph=self-representation")["nmi"]
                .toDouble(),
            0.9);
        QCOMPARE(clusterFile("ORL_32x32.mat", "--clusters 40")["resolved"]["graph"].toString(), "knn");
    }
};

FACEFACTOR_TEST(transform, TransformTest);

} // namespace facefactor::test

#include "transform_test.moc"
