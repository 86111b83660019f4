#include "core/io/files/qt_text.h"
#include "tests/app/workspace.h"
#include "tests/support/test.h"

namespace facefactor {

class RealFacesCliTest : public QObject {
    Q_OBJECT

    test::Workspace workspace_;

private slots:
    void initTestCase() {
        SKIP_WITHOUT_REAL_FACES();
        std::filesystem::create_symlink(std::filesystem::absolute(test::getFaceDataDirectory()),
                                        toPath(workspace_.getPath("data")));
    }

    void methodReachesPublishedAccuracy_data() {
        QTest::addColumn<QString>("options");
        QTest::addColumn<double>("minAccuracy");
        const QString paper = "--method gkbnnmf --preprocess dwt:db2:2 --set kernel=rbf --set kernel.t=1000 "
                              "--set rank=440 --train-per-person 3 --test-noise ";
        QTest::newRow("gkbnnmf, gaussian") << paper + "gaussian:0.2" << 0.84;
        QTest::newRow("gkbnnmf, speckle") << paper + "speckle:0.2" << 0.905;
        QTest::newRow("cnn") << "--method cnn --train-per-person 5" << 0.84;
    }

    void methodReachesPublishedAccuracy() {
        QFETCH(QString, options);
        QFETCH(double, minAccuracy);
        const auto processResult = workspace_.runCli("evaluate data/orl --repeats 10 --json " + options);
        VERIFY_DONE(processResult);
        const double accuracy = processResult.parseJson()["accuracy_mean"].toDouble();
        QVERIFY2(accuracy >= minAccuracy, QByteArray::number(accuracy));
    }

    void autoPrefersPixelsForExpressionAndLighting() {
        test::useFaceNetwork();
        const auto processResult =
            workspace_.runCli("evaluate data/yale --target condition --method auto --train-fraction 0.7 --json");
        VERIFY_DONE(processResult);
        // The face network's embeddings reach about a third.
        QVERIFY(processResult.parseJson()["accuracy_mean"].toDouble() > 0.5);
    }

    void inspectAppliesReadOptions() {
        const QString several = "inspect data/mat/ORL_32x32_six_matrices.mat --json";
        VERIFY_CONTAINS(workspace_.runCli(several).standardError, "--data-variable");
        QCOMPARE(workspace_.runCli(several + " --data-variable X --label-variable gnd").parseJson()["people"].toInt(),
                 40);
        const QString tall = "inspect data/mat/orlraws10P.mat --json";
        QCOMPARE(workspace_.runCli(tall).parseJson()["read_with"]["image-size"]["value"].toString(), "92x112");
        QCOMPARE(workspace_.runCli(tall + " --image-size 184x56").parseJson()["sizes"][0]["size"].toString(), "184x56");
        const QJsonDocument yale = workspace_.runCli("inspect data/yale --working-size 64x48 --json").parseJson();
        QCOMPARE(yale["duplicates"].toArray().size(), 9);
        QCOMPARE(yale["working_size"].toString(), "64x48");
    }
};

FACEFACTOR_TEST(real_faces, RealFacesCliTest);

} // namespace facefactor

#include "real_faces_test.moc"
