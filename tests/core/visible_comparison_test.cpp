#include "core/biometrics/enrollment.h"
#include "core/biometrics/face_identifier.h"
#include "core/data/demo_faces.h"
#include "core/experiment/open_set.h"
#include "core/io/dataset_reader.h"
#include "core/io/models/model_file.h"
#include "core/report/inspection/match_explanation.h"
#include "tests/support/test.h"

#include <QTemporaryDir>

namespace facefactor::test {

class VisibleComparisonTest : public QObject {
    Q_OBJECT

    const PipelineConfig config_{"nmf", {{"projection", "robust"}}};
    const std::shared_ptr<const Dataset> faces_ = std::make_shared<Dataset>(generateDemoFaces({16, 7, {46, 56}}));
    const Split split_ = makeSplits(*faces_, {.count = 5, .nonMatedPersonCount = 4}, 1).front();
    PreprocessingCache cache_{faces_};
    Model model_;

    [[nodiscard]] Image makeOccludedFace(int sample) const {
        return applyCorruption(faces_->samples[sample].image->toFloatImage(), {"occlusion", 28}, Random(sample));
    }

    static bool hasCohort(const Model& model) {
        return std::get<0>(model.comparator->getParameters()).value().cohort.has_value();
    }

private slots:
    void initTestCase() {
        model_ = planAndTrainModel(cache_, split_.train, config_, Monitor::silent(), {.isCalibrated = true});
    }

    void occludedGalleryImageMatchesAndReportsOcclusion() {
        const FaceIdentifier identifier(model_);
        const int sample = split_.train.front();
        const IdentificationResult bare = identifier.identify(faces_->samples[sample].image->toFloatImage());
        const IdentificationResult occluded = identifier.identify(makeOccludedFace(sample));
        QVERIFY(bare.comparisonScore > 0.95F);
        QCOMPARE(bare.penalty.issue, QualityIssue::None);
        QCOMPARE(occluded.getNearestPerson(), bare.getNearestPerson());
        QCOMPARE(occluded.decision, Decision::Match);
        QCOMPARE(occluded.penalty.issue, QualityIssue::Occluded);
        QVERIFY(occluded.threshold > bare.threshold);
    }

    void evaluationAndIdentificationGiveEqualScores() {
        const auto corruption = makeTestCorruption({.testNoise = CorruptionSpec{"sunglasses", 0.2}}, 1, 0);
        const Vector scores = testModel(model_, cache_, split_, corruption).comparisonScores.value();
        const PreprocessedDataset& inputs = cache_.getPreprocessed(model_.pipeline.getSpec().steps);
        for (Index j = 0; j < scores.size(); j += 5) {
            const IdentificationResult result =
                FaceIdentifier(model_).identify(inputs.getFaceImage(split_.test[j], corruption));
            QVERIFY(std::abs(result.comparisonScore - result.penalty.thresholdOffset - scores(j)) < 1e-3F);
        }
    }

    void bestMatchImagesFollowCandidateOrder() {
        for (const int sample : split_.test) {
            const AlignedFace face{makeOccludedFace(sample)};
            const IdentificationResult result = FaceIdentifier(model_).identify(face.image);
            const Indices images = findBestMatchImages(model_, face, result, 7);
            QCOMPARE(images.size(), 7U);
            for (std::size_t i = 0; i < images.size(); ++i)
                QCOMPARE(model_.gallery.getImages()[images[i]].person, result.candidates[i / 5].person);
        }
    }

    void storedModelKeepsScoreAndThreshold() {
        const QTemporaryDir directory;
        const std::filesystem::path path = directory.filePath("robust.ffmodel").toStdString();
        saveModel(model_, path);
        const Model loaded = loadModel(path);
        const Image probe = makeOccludedFace(split_.test.front());
        const IdentificationResult expected = FaceIdentifier(model_).identify(probe);
        const IdentificationResult actual = FaceIdentifier(loaded).identify(probe);
        QCOMPARE(actual.comparisonScore, expected.comparisonScore);
        QCOMPARE(actual.threshold, expected.threshold);
    }

    void loadingRejectsCohortIndexOutOfRange() {
        ScoreNormalizer normalizer = std::get<0>(model_.comparator->getParameters()).value();
        normalizer.cohort.value().images.front() = static_cast<int>(model_.gallery.getImages().size());
        Model damaged = model_;
        damaged.comparator = makeComparator(damaged.gallery, normalizer);
        const QTemporaryDir directory;
        const std::filesystem::path path = directory.filePath("damaged.ffmodel").toStdString();
        saveModel(damaged, path);
        VERIFY_CONTAINS(captureError([&] { loadModel(path); }).what(), "yardstick/cohort/images");
    }

    void editingKeepsComparatorType() {
        const auto removeFirstPerson = [](const Model& model) {
            return removePerson(model, model.gallery.getPeople().front());
        };
        QVERIFY(hasCohort(removeFirstPerson(model_)));
        QVERIFY(!hasCohort(removeFirstPerson(loadModel("tests/stored/0.2.0/pipelines/robust.ffmodel"))));
    }

    void identifiesCorruptedRealFacesAndRejectsStrangers() {
        SKIP_WITHOUT_REAL_FACES();
        const auto orl =
            std::make_shared<const Dataset>(readDataset({getFaceDataDirectory() / "orl"}, Monitor::silent()).dataset);
        const Split split = makeSplits(*orl, {.count = 5, .nonMatedPersonCount = 10}, 2).front();
        PreprocessingCache cache(orl);
        const Model model = planAndTrainModel(cache, split.train, config_, Monitor::silent(), {.isCalibrated = true});
        for (const char* noise : {"occlusion:65", "gaussian:0.05"}) {
            const auto corruption = makeTestCorruption({.testNoise = parseCorruption(noise)}, 2, 0);
            const OpenSetPoint point =
                evaluateOpenSet({testModel(model, cache, split, corruption)}, defaultFalseAcceptRate)
                    .value()
                    .calibrated.value();
            QVERIFY2(point.tpir >= 0.65 && point.fpir <= 0.08,
                     qPrintable(QString("%1: TPIR %2, FPIR %3").arg(noise).arg(point.tpir).arg(point.fpir)));
        }
    }
};

FACEFACTOR_TEST(visible_comparison, VisibleComparisonTest);

} // namespace facefactor::test

#include "visible_comparison_test.moc"
