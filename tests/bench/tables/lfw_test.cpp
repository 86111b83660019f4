#include "core/estimators/cluster/agglomerative.h"
#include "core/experiment/clustering/clustering_result.h"
#include "core/experiment/open_set.h"
#include "core/experiment/run.h"
#include "core/io/files/qt_text.h"
#include "core/io/images/file_identification.h"
#include "core/report/inspection/feature_map_parts.h"
#include "tests/io/sample_files.h"
#include "tests/support/test.h"

#include <QPainter>

#include <algorithm>

namespace facefactor {

/// Prints the figures of docs/photos.md.
class LfwTest : public QObject {
    Q_OBJECT

    /// People with at least four photos can be enrolled; those with one are non-mated probes. `unseenOnly` excludes the
    /// even-numbered people, on whom the threshold was fitted.
    [[nodiscard]] Split drawSplit(int people, int each, bool unseenOnly, Random random) const {
        std::vector<Indices> imagesByPerson(lfw_->people.size());
        for (int i = 0; i < std::ssize(lfw_->samples); ++i) {
            if (const int person = lfw_->samples[i].person; !unseenOnly || person % 2 == 1)
                imagesByPerson[person].push_back(i);
        }
        random.shuffle(imagesByPerson);
        Split split;
        for (Indices& images : imagesByPerson) {
            random.shuffle(images);
            if (images.size() == 1) {
                split.test.push_back(images.front());
            } else if (images.size() >= 4 && people-- > 0) {
                split.train.insert(split.train.end(), images.begin(), images.begin() + each);
                split.test.insert(split.test.end(), images.begin() + each, images.end());
            }
        }
        return split;
    }

    std::shared_ptr<const Dataset> lfw_;
    std::unique_ptr<PreprocessingCache> cache_;

private slots:
    void initTestCase() {
        SKIP_WITHOUT_REAL_FACES();
        test::useFaceNetwork();
        lfw_ = std::make_shared<Dataset>(test::loadDataset(test::getFaceDataDirectory() / "lfw").dataset);
        cache_ = std::make_unique<PreprocessingCache>(lfw_);
    }

    void openSetIdentificationMeetsTpirAndFpir_data() {
        constexpr int everyone = 1000;
        QTest::addColumn<int>("people");
        QTest::addColumn<int>("each");
        QTest::addColumn<bool>("unseenOnly");
        QTest::addColumn<double>("leastFirst");
        QTest::addColumn<double>("leastNamed");
        for (const bool unseenOnly : {false, true}) {
            const char* among = unseenOnly ? "unseen" : "all";
            QTest::addRow("%s, 1 each", among) << everyone << 1 << unseenOnly << 0.97 << 0.8;
            QTest::addRow("%s, 3 each", among) << everyone << 3 << unseenOnly << 0.99 << 0.95;
        }
        for (const int people : {1, 5, 20}) {
            for (const int each : {1, 3})
                QTest::addRow("%d unseen, %d each", people, each) << people << each << true << 0.95 << 0.75;
        }
    }

    void openSetIdentificationMeetsTpirAndFpir() {
        constexpr int repeats = 5;
        QFETCH(int, people);
        QFETCH(int, each);
        QFETCH(bool, unseenOnly);
        std::vector<SplitResult> results;
        double expected = 0;
        for (int repeat = 0; repeat < repeats; ++repeat) {
            const Split split = drawSplit(people, each, unseenOnly, Random(1).makeStream("split", repeat));
            const Model model = planAndTrainModel(*cache_, split.train, {autoValue}, Monitor::silent(),
                                                  {.isKept = false, .isCalibrated = true});
            results.push_back(testModel(model, *cache_, split, {}));
            expected += model.threshold.estimateTpir().value_or(0) / repeats;
        }
        const double rank1Accuracy = summarizeSplits(results).accuracy.mean;
        const auto [fpir, tpir] = evaluateOpenSet(results, defaultFalseAcceptRate)
                                      .value_or(OpenSetMetrics{})
                                      .calibrated.value_or(OpenSetPoint{});
        qInfo("first %.1f, named %.1f (expected %.1f), strangers %.2f", 100 * rank1Accuracy, 100 * tpir, 100 * expected,
              100 * fpir);
        QFETCH(double, leastFirst);
        QFETCH(double, leastNamed);
        QCOMPARE_GE(rank1Accuracy, leastFirst);
        QCOMPARE_GE(tpir, leastNamed);
        QCOMPARE_LE(fpir, 0.025);
        QVERIFY(people < 20 || std::abs(expected - tpir) < 0.07);
    }

    void clusteringWorksWithoutClusterCount() {
        const Matrix embeddings =
            cache_->getPreprocessed({parseStep("network:signed")}).getColumns(listIncludedSamples(*lfw_));
        const double pairwiseF =
            evaluateClustering(*lfw_,
                               clusterAgglomerative(embeddings, std::nullopt,
                                                    getDefaultEmbeddingModel().getSpec().scorePrior.linkageCosine))
                .value_or(ClusteringMetrics{})
                .pairwiseF1;
        qInfo("pairwise F %.1f", 100 * pairwiseF);
        QCOMPARE_GE(pairwiseF, 0.9);
    }

    void fpirStaysLowOnOtherDatasets() {
        // One gallery image per person does not always reveal Yale's three lookalikes.
        for (const auto& [name, nonMatedPersonCount, each, maxFpir] :
             {std::tuple("orl", 10, 3, 0.025), {"orl", 10, 1, 0.025}, {"yale", 5, 3, 0.025}, {"yale", 5, 1, 0.08}}) {
            const auto faces =
                std::make_shared<const Dataset>(test::loadDataset(test::getFaceDataDirectory() / name).dataset);
            const Run run = evaluate(faces, {.method = autoValue, .preprocess = Strings{"network:signed"}},
                                     {{.count = each, .repeatCount = 60, .nonMatedPersonCount = nonMatedPersonCount}},
                                     Monitor::silent());
            const auto [fpir, tpir] = evaluateOpenSet(run.splits, defaultFalseAcceptRate)
                                          .value_or(OpenSetMetrics{})
                                          .calibrated.value_or(OpenSetPoint{});
            qInfo("%s, %d each: named %.1f, strangers %.2f", name, each, 100 * tpir, 100 * fpir);
            QVERIFY(fpir <= maxFpir && tpir > 0.9);
        }
    }

    void networkPartsAreSpatiallyConsistent() {
        const Model model =
            planAndTrainModel(*cache_, drawSplit(20, 1, false, Random(1)).train, {autoValue}, Monitor::silent());
        const FeatureMapParts parts = factorizeFeatureMaps(model);
        QCOMPARE(parts.maps.size(), 20U);
        Matrix same = Matrix::Zero(FeatureMapParts::partCount, FeatureMapParts::partCount);
        for (std::size_t face = 1; face < parts.maps.size(); ++face) {
            for (Index i = 0; i < same.size(); ++i)
                same(i) += parts.maps[face][i % same.rows()]
                               .normalized()
                               .cwiseProduct(parts.maps[face - 1][i / same.rows()].normalized())
                               .sum();
        }
        QCOMPARE_GT(same.diagonal().mean(), 2 * same.mean());
    }

    void identifiesFacesInCollage() {
        constexpr int people = 30;
        // The typical face width in LFW, in pixels.
        constexpr double faceWidth = 110;
        Random random(1);
        const Split split = drawSplit(people, 3, false, random.makeStream("split"));
        const Model model =
            planAndTrainModel(*cache_, split.train, {autoValue}, Monitor::silent(), {.isCalibrated = true});
        QImage collage(4000, 3000, QImage::Format_RGB32);
        collage.fill(Qt::gray);
        QPainter painter(&collage);
        painter.setRenderHint(QPainter::SmoothPixmapTransform);
        std::vector<QPointF> centers;
        for (const std::string& person : model.gallery.getPeople()) {
            const int probe = *std::ranges::find(split.test, person, [&](int i) { return getPersonName(*lfw_, i); });
            const auto [row, column] = std::div(static_cast<int>(centers.size()), 6);
            const QPointF center = centers.emplace_back(333 + 666 * column, 300 + 600 * row);
            const double zoom = (100 + 200 * static_cast<double>(random.uniform())) / faceWidth;
            painter.setTransform(QTransform::fromTranslate(center.x(), center.y())
                                     .rotate(50 * static_cast<double>(random.uniform()) - 25)
                                     .scale(zoom, zoom));
            const QImage photo(fromPath(test::getFaceDataDirectory() / "lfw" / lfw_->samples[probe].name));
            painter.drawImage(-85, -95, photo, 40, 30, 170, 190);
        }
        painter.end();
        const test::SampleDirectory directory({{"collage.jpg", test::encodeImage(collage, "jpeg")}});
        const auto identifiedFiles =
            identifyFiles(model, {fromPath(directory.getPath("collage.jpg"))}, {}, Monitor::silent());
        int detectedCount = 0;
        int identifiedCount = 0;
        for (int person = 0; person < people; ++person) {
            const auto face = std::ranges::find_if(identifiedFiles[0].faces, [&](const IdentifiedFace& each) {
                return QLineF(QPointF(each.box.x, each.box.y), centers[person]).length() < each.box.width / 3;
            });
            if (face == identifiedFiles[0].faces.end())
                continue;
            ++detectedCount;
            if (face->result.decision == Decision::Match)
                identifiedCount += face->result.getNearestPerson() == person ? 1 : 0;
        }
        qInfo("found %d, named %d", detectedCount, identifiedCount);
        QCOMPARE(detectedCount, people);
        QCOMPARE_GE(identifiedCount, 28);
    }
};

FACEFACTOR_TEST(lfw, LfwTest);

} // namespace facefactor

#include "lfw_test.moc"
