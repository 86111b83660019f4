#include "core/biometrics/crop_geometry.h"
#include "core/biometrics/descriptor_comparator.h"
#include "core/biometrics/enrollment.h"
#include "core/biometrics/face_identifier.h"
#include "core/biometrics/scoring.h"
#include "core/data/demo_faces.h"
#include "core/experiment/open_set.h"
#include "core/experiment/sweep/sweep_engine.h"
#include "core/report/inspection/match_explanation.h"
#include "tests/support/test.h"

namespace facefactor::test {

class RecognitionTest : public QObject {
    Q_OBJECT

    static Run runOpenSet(const PipelineConfig& pipeline, int repeats) {
        const auto faces = std::make_shared<const Dataset>(generateDemoFaces({24, 8, {32, 40}}));
        return evaluate(faces, pipeline, {{.count = 5, .repeatCount = repeats, .nonMatedPersonCount = 6}},
                        Monitor::silent());
    }

    /// The plain quantile of these ascending scores.
    static DecisionThreshold makeThreshold(std::vector<float> nonMatedScores) {
        return DecisionThreshold({EmpiricalThresholdParameters{.maxThreshold = 1e9F}, std::move(nonMatedScores)});
    }

private slots:
    void cropMatchesBoxRegion() {
        const Image image = Random(1).drawUniformMatrix(20, 30);
        QVERIFY(cropImage(image, {10, 8, 6, 4}, {6, 4}).isApprox(image.block(6, 7, 4, 6), 1e-4F));
        // The top edge of a box that is rotated clockwise lies on the right.
        const Image rotated = image.block(5, 7, 6, 6).transpose().colwise().reverse();
        QVERIFY(cropImage(image, {10, 8, 6, 6, 90}, {6, 6}).isApprox(rotated, 1e-3F));
    }

    void fpirIsSlightlyBelowTarget() {
        QVERIFY(std::isinf(DecisionThreshold().computeThreshold(0.02)));
        // The quantiles of the exponential distribution, whose survival function is exp(-t).
        for (const int count : {150, 600}) {
            std::vector<float> scores;
            for (int above = count; above > 0; --above)
                scores.push_back(static_cast<float>(-std::log(above / (count + 1.0))));
            for (const double rate : {0.005, 0.02, 0.1, 0.5}) {
                const double fpir = std::exp(-static_cast<double>(makeThreshold(scores).computeThreshold(rate)));
                QVERIFY2(fpir > 0.6 * rate && fpir < rate, QByteArray::number(fpir / rate));
            }
        }
    }

    void openSetCurveCountsOnlyRankOneMatches() {
        SplitResult split{.split = {}, .threshold = makeThreshold(std::vector(99, 2.5F))};
        // Comparison scores: 5 (correct), 4 (non-mated), 3 (misranked), 2 (correct) and 1 (non-mated).
        split.scores = {Matrix{{5, 4, 3, 2, 1}, {0, 0, 0, 0, 0}}, {0, unlabeled, 1, 0, unlabeled}};
        split.comparisonScores = split.scores.values.row(0).transpose();
        const OpenSetMetrics openSet = evaluateOpenSet({split}, 0.02).value();
        QCOMPARE(openSet.calibrated.value().fpir, 0.5);
        QCOMPARE(openSet.calibrated.value().tpir, 1.0 / 3);
        QCOMPARE(openSet.curve.size(), 3U);
        QCOMPARE(openSet.curve[1].fpir, 0.5);
        QCOMPARE(openSet.curve[1].tpir, 2.0 / 3);
    }

    void everyClassifierApproximatesTargetFpir() {
        for (const Classifier& classifier : getClassifiers()) {
            const Run run = runOpenSet({.method = "lda", .classifier = classifier.id}, 6);
            const OpenSetPoint point = evaluateOpenSet(run.splits, 0.1).value().calibrated.value();
            const QString context = QString("%1 %2 %3").arg(classifier.id.c_str()).arg(point.fpir).arg(point.tpir);
            QVERIFY2(point.fpir > 0.02 && point.fpir < 0.2 && point.tpir > 0.5, qPrintable(context));
        }
    }

    void sweepOpenSetMetricsMatchRun() {
        const Run run = runOpenSet({.method = "pca"}, 2);
        const auto sweep = runSweep(planSweep({.methods = {{run.pipeline}}, .protocol = run.protocol}, run.dataset),
                                    Monitor::silent());
        const OpenSetPoint point = evaluateOpenSet(run.splits, defaultFalseAcceptRate).value().calibrated.value();
        QVERIFY(point.tpir > 0);
        QCOMPARE(sweep.results[0]->openSetPoint.value().tpir, point.tpir);
        QCOMPARE(sweep.results[0]->openSetPoint.value().fpir, point.fpir);
    }

    void affineHullDistanceMatchesClosedForm() {
        // Images at (-1, 0) and (1, 0), a probe at (0, 2). The nearest point is the midpoint; each weight of 1/2 adds a
        // ridge penalty of 5/40.
        QVERIFY(std::abs(computeAffineHullDistance(Vector{{5, 5}}, Matrix{{0, 4}, {4, 0}}, 1) - std::sqrt(4.25F)) <
                1e-4F);
    }

    void visibleFractionAccountsForPaddingAndStretch() {
        const CropGeometry geometry{{80, 100}};
        QCOMPARE(computeVisibleFraction(geometry, {400, 300}, {200, 150, 160, 200}), 0.9F);
        QCOMPARE(computeVisibleFraction(geometry, {400, 300}, {40, 150, 160, 200}), 0.9F * 0.75F);
        QCOMPARE(computeVisibleFraction(geometry, {100, 100}, makeFullImageBox({100, 100})), 0.8F);
    }

    void duplicateIdentitiesAreSuppressed() {
        std::vector<IdentificationResult> results{
            {{{3, 0}}, 0.5F}, {{{3, 0}}, 0.8F}, {{{1, 0}}, 0.4F}, {{{3, 0}}, 0.6F}};
        suppressDuplicateIdentities(results);
        for (std::size_t i = 0; i < results.size(); ++i) {
            results[i].applyRule(makeThreshold(std::vector(99, 0.1F)).makeRule(0.02));
            QCOMPARE(results[i].decision, i == 1 || i == 2 ? Decision::Match : Decision::NoMatch);
        }
    }

    void trainingSkipsBlankImagesAndRejectsPartialLabels() {
        Dataset faces = generateDemoFaces({3, 3, {16, 20}});
        faces.samples[0].image = std::make_shared<StoredImage>(Image(Image::Zero(20, 16)));
        const Run run = evaluate(std::make_shared<Dataset>(faces), {"pca"},
                                 {{.type = SplitType::FirstPerPerson, .count = 2}}, Monitor::silent());
        QCOMPARE(run.splits[0].split.train, (Indices{1, 3, 4, 6, 7}));
        VERIFY_CONTAINS(run.model->record.warnings.at(0), faces.samples[0].name);
        faces.samples[1].person = unlabeled;
        PreprocessingCache cache(std::make_shared<Dataset>(faces));
        VERIFY_CONTAINS(captureError([&] {
                            planAndTrainModel(cache, listIncludedSamples(faces), {"pca"}, Monitor::silent());
                        }).what(),
                        "others have none");
    }

    void calibrationIgnoresTheTestImages() {
        const Run run = runOpenSet({.method = "pca"}, 1);
        auto corrupted = std::make_shared<Dataset>(*run.dataset);
        for (const int i : run.splits[0].split.test)
            corrupted->samples[i].image = std::make_shared<StoredImage>(Image(Random(i).drawUniformMatrix(40, 32)));
        PreprocessingCache cache(corrupted);
        const Model model = planAndTrainModel(cache, run.splits[0].split.train, run.pipeline, Monitor::silent(),
                                              {.isCalibrated = true});
        QVERIFY(model.threshold.isCalibrated());
        QVERIFY(model.threshold.getState().nonMatedScores == run.model->threshold.getState().nonMatedScores);
    }

    void removingEnrolledPersonRestoresScores() {
        const Run run = runOpenSet({.method = "pca", .augment = {"mirror"}}, 1);
        const Image face = generateDemoFaces({1, 1, {32, 40}, 9}).samples[0].image->toFloatImage();
        const Model enrolled = enrollPerson(*run.model, " Ada ", {{"ada.png", {face}}});
        const IdentificationResult result = FaceIdentifier(enrolled).identify(face);
        const Image input = enrolled.pipeline.getPreprocessor().transform(face);
        QCOMPARE(enrolled.gallery.getPeople()[result.candidates[0].person], "Ada");
        QCOMPARE(enrolled.gallery.getImages()[findNearestGalleryImages(enrolled, input, 1)[0]].name, "ada.png");
        const Model restored = removePerson(enrolled, "Ada");
        QCOMPARE(restored.gallery.getImages().size(), run.model->gallery.getImages().size());
        QVERIFY(scoreInputs(restored, input.reshaped()).isApprox(scoreInputs(*run.model, input.reshaped()), 1e-3F));
    }

    void occlusionSensitivityPeaksWhereClassesDiffer() {
        Dataset marks{"marks", {12, 12}};
        for (int i = 0; i < 2; ++i) {
            Image image = Image::Zero(12, 12);
            image.block(2, 8 * i, 2, 2).setOnes();
            marks.samples.push_back({std::to_string(i), std::make_shared<StoredImage>(image)});
        }
        assignPeople(marks, {"a", "b"});
        PreprocessingCache cache(std::make_shared<const Dataset>(marks));
        const Model model = planAndTrainModel(
            cache, {0, 1}, {.method = "none", .preprocess = Strings{}, .classifier = "mean"}, Monitor::silent());
        const Image regions = computeOcclusionSensitivity(model, marks.samples[1].image->toFloatImage(), 1);
        QCOMPARE(regions(1, 4), 1.0F);
        QCOMPARE((regions.array() > 0.1F).count(), 1);
    }
};

FACEFACTOR_TEST(recognition, RecognitionTest);

} // namespace facefactor::test

#include "recognition_test.moc"
