#include "core/data/demo_faces.h"
#include "core/data/edits.h"
#include "core/experiment/run.h"
#include "core/report/exploration/overview.h"
#include "core/report/exploration/preprocessing_stages.h"
#include "core/report/exploration/sample_flags.h"
#include "core/report/exploration/scatter_layout.h"
#include "tests/support/test.h"

#include <numeric>

namespace facefactor {

class ExploreTest : public QObject {
    Q_OBJECT

    static Dataset makeDataset(const std::vector<Image>& images, const Strings& people) {
        Dataset dataset{.name = "test", .workingSize = getImageSize(images.front())};
        for (const Image& image : images)
            dataset.samples.push_back({.name = std::to_string(dataset.samples.size()),
                                       .image = std::make_shared<const StoredImage>(image),
                                       .originalSize = getImageSize(image)});
        assignPeople(dataset, people);
        return dataset;
    }

    /// Each person is one random pattern, and each image that pattern with a little noise.
    static Dataset makeClusteredDataset(int people, int imagesPerPerson, ImageSize size = {12, 12}) {
        Random random(3);
        std::vector<Image> images;
        Strings names;
        for (int person = 0; person < people; ++person) {
            const Image pattern = random.drawUniformMatrix(size.height, size.width);
            for (int i = 0; i < imagesPerPerson; ++i) {
                images.emplace_back(0.9F * pattern + 0.1F * random.drawUniformMatrix(size.height, size.width));
                names.push_back("p" + std::to_string(person));
            }
        }
        return makeDataset(images, names);
    }

    static std::vector<SampleFlags> computeFlags(const Dataset& dataset) {
        return flagSamples(dataset, findCosineNeighbors(computeContrastFeatures(dataset)));
    }

private slots:
    void editsApplyBySampleName() {
        Dataset dataset = makeClusteredDataset(2, 2);
        std::ranges::reverse(dataset.samples);
        const Dataset edited = applySampleEdits(dataset, {{"0", {.person = " Zoë "}},
                                                          {"1", {.isExcluded = true, .person = ""}},
                                                          {"3", {.weight = 2.5F}},
                                                          {"gone", {.isExcluded = true}}});
        QCOMPARE(edited.people, (Strings{"p1", "Zoë"}));
        QCOMPARE(getPersonName(edited, 3), "Zoë");
        QCOMPARE(edited.samples[2].person, unlabeled);
        QCOMPARE(listIncludedSamples(edited), (Indices{0, 1, 3}));
        QCOMPARE(edited.samples[0].weight, 2.5F);
        QCOMPARE(computeFingerprint(applySampleEdits(dataset, {{"0", {}}})), computeFingerprint(dataset));
    }

    void rejectsInvalidWeights() {
        for (const float weight : {0.0F, -1.0F, 101.0F, std::numeric_limits<float>::quiet_NaN()})
            VERIFY_CONTAINS(test::captureError([&] {
                                applySampleEdits(makeClusteredDataset(1, 1), {{"0", {.weight = weight}}});
                            }).what(),
                            "must be above 0");
    }

    void overviewCountsAndAverages() {
        const Dataset dataset = makeDataset({Image::Constant(4, 3, 0.2F), Image::Constant(8, 6, 0.6F),
                                             Image::Ones(4, 3), Image::Ones(4, 3), Image::Ones(4, 3)},
                                            {"a", "a", "a", "b", ""});
        const DatasetOverview overview =
            computeOverview(applySampleEdits(dataset, {{"2", {.isExcluded = true}}, {"3", {.isExcluded = true}}}));
        QCOMPARE(overview.excludedCount, 2);
        QCOMPARE(overview.unlabeledCount, 1);
        QCOMPARE(overview.people[0].samples, (Indices{0, 1}));
        QVERIFY(overview.people[0].meanFace == ByteImage::Constant(4, 3, 102));
        QCOMPARE(overview.people[1].meanFace.size(), 0);
        QCOMPARE(toText(overview.sizes[0].size), "3x4");
        QCOMPARE(overview.sizes[0].imageCount, 4);
        QCOMPARE(overview.sizes[1].imageCount, 1);
    }

    void nearestNeighborsMatchFullSort() {
        const Matrix points = Random(1).drawNormalMatrix(5, 300);
        const Eigen::MatrixXd unit = points.cast<double>().colwise().normalized();
        const NeighborIndices found = findCosineNeighbors(points);
        for (int i = 0; i < points.cols(); ++i) {
            Indices order(points.cols());
            std::iota(order.begin(), order.end(), 0);
            std::ranges::sort(order, {}, [&](int other) { return (unit.col(other) - unit.col(i)).norm(); });
            QCOMPARE(Indices(found.col(i).begin(), found.col(i).end()), Indices(order.begin() + 1, order.begin() + 11));
        }
    }

    void pixelFeaturesPreserveDistances_data() {
        QTest::addColumn<int>("imagesPerPerson");
        QTest::newRow("all at once") << 5;
        QTest::newRow("in batches") << 130;
    }

    void pixelFeaturesPreserveDistances() {
        QFETCH(int, imagesPerPerson);
        const Dataset dataset = makeClusteredDataset(10, imagesPerPerson, {5, 6});
        const Matrix features = computePixelFeatures(dataset);
        for (int i = 1; i < features.cols(); ++i) {
            const float expected =
                (dataset.samples[i].image->toFloatImage() - dataset.samples[0].image->toFloatImage()).norm();
            QVERIFY(std::abs((features.col(i) - features.col(0)).norm() - expected) < 0.01F);
        }
    }

    void modelFeaturesPreserveGalleryDistances() {
        const auto dataset = std::make_shared<const Dataset>(makeClusteredDataset(6, 6));
        const Run run = evaluate(dataset, {.method = "pca", .settings = {{"rank", "3"}}, .preprocess = Strings{}}, {},
                                 Monitor::silent());
        const Matrix features = computeModelFeatures(*dataset, *run.model);
        const Matrix& gallery = run.model->gallery.getState().features.features;
        const Indices& trained = run.splits[0].split.train;
        const float expected = (gallery.col(0) - gallery.col(20)).norm();
        QCOMPARE(features.rows(), 3);
        QVERIFY(std::abs((features.col(trained[0]) - features.col(trained[20])).norm() / expected - 1) < 0.01F);
    }

    void flagsOnlyMislabeledSample() {
        const Dataset dataset = applySampleEdits(makeClusteredDataset(6, 12), {{"0", {.person = "p4"}}});
        const auto flags = computeFlags(dataset);
        QCOMPARE(std::ranges::count_if(
                     flags, [](const SampleFlags& sampleFlags) { return sampleFlags.conflictingNeighbor.has_value(); }),
                 1);
        QCOMPARE(getPersonName(dataset, flags[0].conflictingNeighbor.value_or(0)), "p0");
        QVERIFY(!computeFlags(applySampleEdits(dataset, {{"0", {.isExcluded = true}}}))[0].conflictingNeighbor);
    }

    void flagsDuplicatesUntilOneIsExcluded() {
        Dataset dataset = makeClusteredDataset(2, 3);
        dataset.samples[4].image = dataset.samples[1].image;
        QCOMPARE(flagSamples(dataset, {})[1].duplicate, 4);
        QCOMPARE(flagSamples(dataset, {})[4].duplicate, 1);
        QVERIFY(!flagSamples(dataset, {})[0].duplicate);
        QVERIFY(!flagSamples(applySampleEdits(dataset, {{"4", {.isExcluded = true}}}), {})[1].duplicate);
    }

    void neighborEmbeddingSeparatesBetterThanPca() {
        const Dataset dataset = makeClusteredDataset(40, 10);
        const Matrix features = computePixelFeatures(dataset);
        const auto countCorrectNeighbors = [&](const Matrix& points) {
            int count = 0;
            for (int i = 0; i < points.cols(); ++i) {
                Vector distances = (points.colwise() - points.col(i)).colwise().norm();
                distances(i) = std::numeric_limits<float>::max();
                const auto nearest = std::ranges::min_element(distances.begin(), distances.end()) - distances.begin();
                count += dataset.samples[nearest].person == dataset.samples[i].person ? 1 : 0;
            }
            return count;
        };
        const Matrix map = computeNeighborEmbedding(features);
        QVERIFY(countCorrectNeighbors(map) >= 390);
        QVERIFY(countCorrectNeighbors(map) > countCorrectNeighbors(computePcaLayout(features)));
        QVERIFY(map == computeNeighborEmbedding(features));
    }

    void blankAndTinyDatasetsGiveFiniteMaps() {
        for (const int count : {1, 2, 12}) {
            for (const int side : {1, 8}) {
                const Dataset blank =
                    makeDataset(std::vector<Image>(count, Image::Zero(side, side)), Strings(count, "a"));
                for (const Matrix& features : {computePixelFeatures(blank), computeContrastFeatures(blank)}) {
                    const Matrix map = computeNeighborEmbedding(features);
                    QCOMPARE(map.cols(), count);
                    QVERIFY(map.allFinite());
                }
            }
        }
    }

    void lastStageEqualsMethodInput() {
        const Image face = generateDemoFaces({.personCount = 1, .imagesPerPerson = 1}).samples[0].image->toFloatImage();
        const Preprocessor preprocessor(parseSteps({"resize:16x20", "dwt:haar:1"}), {32, 40});
        const auto stages = computePreprocessingStages(preprocessor, face);
        QCOMPARE(stages.size(), 3);
        QCOMPARE(toText(getImageSize(stages[0].image)), "32x40");
        QCOMPARE(stages[1].step, "resize:16x20");
        QVERIFY(stages[2].image == preprocessor.transform(preprocessor.extractFaceImage(face)));
    }
};

FACEFACTOR_TEST(explore, ExploreTest);

} // namespace facefactor

#include "explore_test.moc"
