#include "core/io/datasets/matrix_geometry.h"
#include "tests/io/sample_files.h"
#include "tests/support/test.h"

namespace facefactor::test {

class RealDatasetsTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { SKIP_WITHOUT_REAL_FACES(); }

    void loadsBenchmarkDatasets_data() {
        QTest::addColumn<int>("images");
        QTest::addColumn<int>("people");
        QTest::addColumn<QString>("size");
        QTest::newRow("orl") << 400 << 40 << "92x112";
        QTest::newRow("yale") << 165 << 15 << "320x243";
        QTest::newRow("mat/ORL_32x32.mat") << 400 << 40 << "32x32";
        QTest::newRow("mat/ORL_32x32_v73.mat") << 400 << 40 << "32x32";
        QTest::newRow("mat/orlraws10P.mat") << 100 << 10 << "92x112";
        QTest::newRow("mat/olivettifaces.mat") << 400 << 0 << "64x64";
        QTest::newRow("mat/Yale_64x64.mat") << 165 << 15 << "64x64";
        QTest::newRow("mat/YaleB_32x32.mat") << 2414 << 38 << "32x32";
        QTest::newRow("mat/YaleB_32x32_columns.mat") << 2414 << 38 << "32x32";
        QTest::newRow("mat/COIL20.mat") << 1440 << 20 << "32x32";
    }
    void loadsBenchmarkDatasets() {
        QFETCH(int, images);
        QFETCH(int, people);
        QFETCH(QString, size);
        const auto path = getFaceDataDirectory() / QTest::currentDataTag();
        const LoadedDataset loaded = loadDataset(path);
        QCOMPARE(std::ssize(loaded.dataset.samples), images);
        QCOMPARE(std::ssize(loaded.dataset.people), people);
        QCOMPARE(toText(loaded.dataset.workingSize), size.toStdString());
        // These files all hold upright images in MATLAB's order.
        QCOMPARE(loaded.resolvedOptions.orientation.value_or(0), 0);
        float peak = 0;
        for (const Sample& sample : loaded.dataset.samples)
            peak = std::max(peak, sample.image->toFloatImage().maxCoeff());
        QVERIFY(peak > 0.9F && peak <= 1);
        QCOMPARE(std::ssize(loadDataset(path, {.labelVariable = ""}).dataset.samples), images);
    }

    void detectsYaleDuplicatePairs() {
        QCOMPARE(findDuplicateGroups(loadDataset(getFaceDataDirectory() / "yale").dataset).size(), 9U);
    }

    void detectsSidewaysUncroppedFaces() {
        const Dataset orl = loadDataset(getFaceDataDirectory() / "orl").dataset;
        Matrix upright(92 * 112, 400);
        Matrix sideways(92 * 112, 400);
        for (int i = 0; i < 400; ++i) {
            const Image face = orl.samples[i].image->toFloatImage();
            upright.col(i) = face.reshaped();
            sideways.col(i) = face.reshaped<Eigen::RowMajor>();
        }
        QVERIFY(!isMeanImageSideways(upright, {92, 112}));
        QVERIFY(isMeanImageSideways(sideways, {112, 92}));
    }

    void findsNoLabelsInPhotos() {
        const Dataset photos = loadDataset(getFaceDataDirectory() / "photos").dataset;
        QCOMPARE(photos.samples.size(), 40U);
        QVERIFY(photos.people.empty());
    }

    void sixMatricesAreAmbiguous() {
        const auto path = getFaceDataDirectory() / "mat/ORL_32x32_six_matrices.mat";
        VERIFY_CONTAINS(getLoadError(path), "X, Xn05, Xn10");
        QCOMPARE(computeFingerprint(loadDataset(path, {.dataVariable = "X"}).dataset),
                 computeFingerprint(loadDataset(getFaceDataDirectory() / "mat/ORL_32x32.mat").dataset));
    }

    void matrixImagesMatchDirectoryImages() {
        const Dataset fromDirectory = loadDataset(getFaceDataDirectory() / "orl").dataset;
        const Dataset matrix = loadDataset(getFaceDataDirectory() / "mat/orlraws10P.mat").dataset;
        // Counted with SciPy and Pillow; the others are slightly different photos.
        QCOMPARE(findDuplicateGroups(appendTestSet(fromDirectory, matrix)).size(), 82U);
    }
};

FACEFACTOR_TEST(real_datasets, RealDatasetsTest);

} // namespace facefactor::test

#include "real_datasets_test.moc"
