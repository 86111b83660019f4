#include "core/base/parallel.h"
#include "core/io/files/qt_text.h"
#include "core/io/images/image_reader.h"
#include "core/pipeline/preprocessed_dataset.h"
#include "core/vision/color_image.h"
#include "core/vision/dlib/dlib_files.h"
#include "core/vision/dlib/resnet.h"
#include "core/vision/dlib/shape_predictor.h"
#include "core/vision/embedding_model.h"
#include "tests/io/dlib_reference.h"
#include "tests/io/sample_files.h"
#include "tests/support/test.h"

#include <QDir>
#include <QPainter>
#include <opencv2/core.hpp>

#include <numbers>

namespace facefactor {

class FaceNetworkTest : public QObject {
    Q_OBJECT

    static std::filesystem::path getColorPhotoPath() { return test::getFaceDataDirectory() / "photos/image_0001.jpg"; }

    static Photo toPhoto(const QImage& image) {
        return decodePhoto(test::encodeImage(image, "bmp").toStdString(), PhotoDetail::FullColor).photo;
    }

    static const EmbeddingModel& getNetwork() {
        QFETCH_GLOBAL(QString, network);
        return findEmbeddingModel(network.toStdString());
    }

    static Vector computeMainEmbedding(const Photo& photo, const EmbeddingModel& network = getNetwork()) {
        return network.embedFace(photo, network.findFaces(photo, FaceSelection::All).at(0)).embedding.normalized();
    }

    Photo photo_;
    FaceBox face_;

private slots:
    void initTestCase_data() {
        QTest::addColumn<QString>("network");
        QTest::addColumn<float>("minCosine");
        // dlib's cosines lie in a sixth of the range.
        QTest::newRow("dlib") << "dlib" << 0.99F;
        QTest::newRow("sface") << "sface" << 0.9F;
    }

    void initTestCase() {
        SKIP_WITHOUT_REAL_FACES();
        test::useFaceNetwork();
        photo_ = readPhoto(getColorPhotoPath(), PhotoDetail::FullColor).photo;
        face_ = findEmbeddingModel("dlib").findFaces(photo_, FaceSelection::All).at(0);
    }

    void embeddingMatchesDlib() {
        const cv::Mat chip = cropColorImage(*photo_.colors, face_, {chipSide, chipSide});
        cv::Mat mirrored;
        cv::flip(chip, mirrored, 1);
        const Matrix actual = computeResnetOutputs(chip);
        for (const auto& [column, image] : {std::pair(0, chip), {1, mirrored}}) {
            const auto reference =
                test::computeDlibEmbedding(getNetworkDirectory() / embeddingFile.name, {image.data, chipSide});
            QCOMPARE(std::ssize(reference), embeddingLength);
            const Eigen::Map<const Vector> expected(reference.data(), embeddingLength);
            QCOMPARE_GT(expected.norm(), 1.0F);
            // The tolerance allows for 16-bit products. Two photos of one person are about 50 times as far apart.
            QCOMPARE_LT((actual.col(column) - expected).norm(), 0.01F);
        }
    }

    void landmarksAndAlignmentMatchDlib() {
        constexpr int side = 300;
        const cv::Mat image = cropColorImage(*photo_.colors, face_.transform(0, 0, 1.5F, 10), {side, side});
        const auto reference =
            test::computeDlibAlignment(getNetworkDirectory() / landmarkFile.name, {image.data, side}, 70, 230);
        // dlib puts pixel centers at integer coordinates, and rounds its landmarks.
        const PlanePoint half(0.5F, 0.5F);
        const Landmarks actual = findLandmarks(image, {150.5F, 150.5F, 160, 160});
        for (std::size_t i = 0; i < actual.size(); ++i)
            QCOMPARE_LT(std::abs(actual[i] - half - reference.landmarks[i]), 0.75F);
        const FaceBox chip = alignFace(reference.landmarks, dlibAlignmentTemplate);
        QCOMPARE_LT(std::abs(PlanePoint(chip.x, chip.y) - reference.chipCenter), 0.1F);
        QCOMPARE_LT(std::abs(chip.width - reference.chipSide), 0.1F);
        QCOMPARE_LT(std::abs(chip.degrees * std::numbers::pi_v<float> / 180 - reference.chipRadians), 1e-3F);
    }

    void embeddingIsDeterministicAcrossThreads() {
        const Vector serial = computeMainEmbedding(photo_);
        const EmbeddingModel& network = getNetwork();
        std::vector<Vector> concurrent(4);
        parallelFor(std::ssize(concurrent), [&](Index i) { concurrent[i] = computeMainEmbedding(photo_, network); });
        for (const Vector& embedding : concurrent)
            QVERIFY(embedding == serial);
    }

    void detectsOneLargeFaceInClutteredPhotos() {
        for (const QFileInfo& file : QDir(fromPath(getColorPhotoPath().parent_path())).entryInfoList(QDir::Files)) {
            const auto faces = getNetwork().findFaces(readPhoto(toPath(file.filePath()), PhotoDetail::FullColor).photo,
                                                      FaceSelection::All);
            // Some backgrounds hold small pictures of faces.
            const auto isLarge = [](const FaceBox& face) { return face.width > 60; };
            QVERIFY2(std::ranges::count_if(faces, isLarge) == 1 && faces[0].width > 120 &&
                         std::abs(faces[0].degrees) < 15,
                     qPrintable(file.fileName()));
        }
    }

    void detectsRotatedFace() {
        QFETCH_GLOBAL(float, minCosine);
        const Vector upright = computeMainEmbedding(photo_);
        for (const int degrees : {-40, 25, 90, 180, 270}) {
            const QImage rotated = QImage(fromPath(getColorPhotoPath()))
                                       .transformed(QTransform().rotate(degrees), Qt::SmoothTransformation);
            QCOMPARE_GT(computeMainEmbedding(toPhoto(rotated)).dot(upright), minCosine);
        }
    }

    void detectsNoFaceInNoise() {
        for (const ImageSize size : {ImageSize{1, 1}, {3000, 2}, {2, 3000}, {200, 200}})
            QVERIFY(getNetwork()
                        .findFaces({Random(1).drawUniformMatrix(size.height, size.width)}, FaceSelection::All)
                        .empty());
    }

    void datasetEmbeddingUsesFullResolutionColor() {
        QFETCH_GLOBAL(float, minCosine);
        QImage large(3000, 2000, QImage::Format_RGB32);
        large.fill(Qt::gray);
        QPainter(&large).drawImage(QRect(2000, 300, 250, 165), QImage(fromPath(getColorPhotoPath())));
        const test::NamedFiles files{{"a/1.jpg", test::encodeImage(large, "jpeg")}};
        test::SampleDirectory directory(files);
        const auto computeFirstEmbedding = [](const Dataset& dataset) -> Vector {
            return PreprocessedDataset(std::make_shared<Dataset>(dataset),
                                       parseSteps({"network:signed"}, getNetwork().getSpec().id))
                .getColumns({0});
        };
        const Dataset onDisk = test::loadDataset(directory.getPath()).dataset;
        const Vector embedding = computeFirstEmbedding(onDisk);
        QCOMPARE_GT(embedding.dot(computeMainEmbedding(photo_)), 2 * minCosine - 1);
        QVERIFY(computeFirstEmbedding(test::loadDataset(directory.writeArchive("a.zip", files)).dataset) == embedding);
    }
};

FACEFACTOR_TEST(face_network, FaceNetworkTest);

} // namespace facefactor

#include "face_network_test.moc"
