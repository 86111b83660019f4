#include "core/biometrics/enrollment.h"
#include "core/biometrics/face_identifier.h"
#include "core/biometrics/occlusion/graph_cut.h"
#include "core/biometrics/scoring.h"
#include "core/data/demo_faces.h"
#include "core/data/image_operations.h"
#include "core/experiment/run.h"
#include "core/io/dataset_reader.h"
#include "tests/support/test.h"

#include <algorithm>

namespace facefactor::test {

class RobustTest : public QObject {
    Q_OBJECT

    const std::shared_ptr<const Dataset> faces_ = std::make_shared<Dataset>(generateDemoFaces({12, 8, {36, 44}}));
    const Split split_ = makeSplits(*faces_, {.count = 5}, 1).front();
    PreprocessingCache cache_{faces_};
    const Settings robust_{{"projection", "robust"}};
    const PipelineConfig descriptorConfig_{"nmf", {{"projection", "robust"}, {"descriptor", "joined"}}, {}, {"mirror"}};

    Model trainOnSplit(const PipelineConfig& pipeline) {
        return planAndTrainModel(cache_, split_.train, pipeline, Monitor::silent());
    }

    [[nodiscard]] Image getTestFace(int index) const {
        return faces_->samples[split_.test[index]].image->toFloatImage();
    }

    static double measureAccuracy(const Model& model, PreprocessingCache& cache, const Split& split,
                                  const char* noise) {
        return summarizeSplits({testModel(model, cache, split, Corruption{parseCorruption(noise), Random(3)})})
            .accuracy.mean;
    }

    static QByteArray formatPair(double first, double second) {
        return QString("%1, %2").arg(first).arg(second).toUtf8();
    }

private slots:
    void minCutMatchesExhaustiveSearch() {
        for (std::uint64_t seed = 0; seed < 20; ++seed) {
            const Image costs = Random(seed).drawNormalMatrix(3, 4);
            const auto computeCost = [&](const Image& region) {
                return costs.cwiseProduct(region).sum() + 0.4F * computeBoundaryLength(region);
            };
            float minimum = 0;
            for (unsigned bits = 0; bits < 4096; ++bits)
                minimum = std::min(minimum, computeCost(Image::NullaryExpr(3, 4, [&](Index y, Index x) {
                                       return static_cast<float>(bits >> (3 * x + y) & 1U);
                                   })));
            QVERIFY(std::abs(computeCost(solveMinCut(costs, 0.4F)) - minimum) < 1e-4F);
        }
    }

    void detectsOcclusionAndReconstructsFace() {
        const Model model = trainOnSplit({"nmf", robust_, Strings{}});
        for (const char* noise : {"occlusion:20", "texture:20", "mask:0.4"}) {
            double intersectionCount = 0;
            double unionCount = 0;
            double errorBefore = 0;
            double errorAfter = 0;
            for (int i = 0; i < std::ssize(split_.test); ++i) {
                const Image face = getTestFace(i);
                const Image probe = applyCorruption(face, parseCorruption(noise), Random(i));
                const OcclusionMask occlusion = detectOcclusion(model.gallery.getState().coder.value().detector, probe);
                const auto isOccluded = (probe.array() != face.array()).eval();
                intersectionCount += static_cast<double>((isOccluded && occlusion.visible.array() == 0).count());
                unionCount += static_cast<double>((isOccluded || occlusion.visible.array() == 0).count());
                errorBefore += (probe - face).squaredNorm();
                errorAfter += isOccluded.select(occlusion.reconstruction - face, 0).squaredNorm();
            }
            QVERIFY2(intersectionCount / unionCount > 0.65 && errorAfter < 0.5 * errorBefore,
                     noise + (": " + formatPair(intersectionCount / unionCount, errorAfter / errorBefore)));
        }
    }

    void occlusionMaskIsExposureInvariant() {
        const OcclusionDetector detector =
            trainOnSplit({"nmf", robust_, Strings{}}).gallery.getState().coder.value().detector;
        const Image probe = applyCorruption(getTestFace(0), {"occlusion", 20}, Random(1));
        const OcclusionMask occlusion = detectOcclusion(detector, probe);
        QVERIFY(occlusion.getOccludedFraction() > 0.2F);
        QVERIFY(detectOcclusion(detector, 0.5F * probe.array() + 0.25F).visible == occlusion.visible);
    }

    void featuresCorrelateAsTheVisiblePixelsDo() {
        const RobustCoder coder =
            trainOnSplit({"nmf", {{"projection", "robust"}, {"rank", "10"}}}).gallery.getState().coder.value();
        const Matrix reconstruction = coder.subspace * coder.codes;
        Image visible = Image::Ones(44, 36);
        visible.block(20, 3, 24, 25).setZero();
        const auto normalizeVisible = [&](const Vector& face) -> Vector {
            const Vector weights = visible.reshaped();
            return (weights.array() * (face.array() - face.dot(weights) / weights.sum())).matrix().normalized();
        };
        const Image probe = (visible.array() > 0).select(reshapeToImage(reconstruction.col(0), {36, 44}), 9);
        const VisibleFeatures features = computeVisibleFeatures(coder, probe, visible);
        for (Index j = 0; j < reconstruction.cols(); ++j)
            QVERIFY(std::abs(features.probe.normalized().dot(features.gallery.col(j).normalized()) -
                             normalizeVisible(reconstruction.col(0)).dot(normalizeVisible(reconstruction.col(j)))) <
                    2e-3F);
    }

    void weightsMarkOccludedDescriptors() {
        const Image face = Random(1).drawUniformMatrix(60, 48);
        Image visible = Image::Ones(60, 48);
        visible.bottomLeftCorner(30, 24).setZero();
        for (const char* text : {"lbp", "gradients:plain:12", "resize:24x30,gradients:local:6,blur:0.1"}) {
            const auto steps = parseSteps(splitText(text, ','));
            const Eigen::ArrayXXf weights = propagateWeights(steps, visible);
            const Eigen::ArrayXXf change =
                (applySteps(steps, face) - applySteps(steps, face.cwiseProduct(visible))).cwiseAbs();
            QVERIFY2((change * weights).sum() / weights.sum() <
                         0.4F * (change * (1 - weights)).sum() / (1 - weights).sum(),
                     text);
        }
        for (const char* text : {"joined", "joined:0:16:0:32", "joined:3:0:2:5"})
            QVERIFY(getImageSize(propagateWeights({parseStep(text)}, visible)) ==
                    getImageSize(applySteps({parseStep(text)}, face)));
    }

    void robustProjectionImprovesAccuracyUnderOcclusion() {
        for (const Method& method : getMethods()) {
            if (!std::ranges::contains(method.parameters, "projection", &ParameterSpec::key))
                continue;
            const double robust = measureAccuracy(trainOnSplit({method.id, robust_}), cache_, split_, "occlusion:22");
            const double plain = measureAccuracy(trainOnSplit({method.id}), cache_, split_, "occlusion:22");
            QVERIFY2(robust > plain + 0.1, method.id.c_str() + (": " + formatPair(robust, plain)));
        }
    }

    void unoccludedFaceKeepsItsScores() {
        const Matrix plain = testModel(trainOnSplit({"nmf"}), cache_, split_, {}).scores.values;
        const Matrix robust = testModel(trainOnSplit({"nmf", robust_}), cache_, split_, {}).scores.values;
        QVERIFY(((plain - robust).colwise().norm().array() == 0).cast<double>().mean() > 0.7);
    }

    void robustModelBeatsDescriptorsUnderCorruption() {
        const Model robust = trainOnSplit(descriptorConfig_);
        const Model descriptorOnly = trainOnSplit({"none", {}, Strings{"joined"}, {"mirror"}});
        for (const char* noise : {"gaussian:0.02", "occlusion:22"}) {
            const double with = measureAccuracy(robust, cache_, split_, noise);
            const double without = measureAccuracy(descriptorOnly, cache_, split_, noise);
            QVERIFY2(with > without + 0.2, noise + (": " + formatPair(with, without)));
        }
    }

    void worksWithEveryClassifierOnALargeGallery() {
        for (const Classifier& classifier : getClassifiers()) {
            const Model model = trainOnSplit({"nmf", robust_, {}, {"mirror", "shift"}, classifier.id});
            QVERIFY2(measureAccuracy(model, cache_, split_, "occlusion:18") > 0.6, classifier.id.c_str());
        }
    }

    void identifiesOccludedEnrolledPerson() {
        const Model model = trainOnSplit(descriptorConfig_);
        const Image face = generateDemoFaces({1, 1, {36, 44}, 9}).samples[0].image->toFloatImage();
        const Image probe = applyCorruption(face, {"mask", 0.4}, Random(1));
        const Model enrolled = enrollPerson(model, "Ada", {{"ada.png", {face}}});
        const Model shifted = removePerson(enrolled, model.gallery.getPeople().front());
        const IdentificationResult result = FaceIdentifier(shifted).identify(probe);
        QCOMPARE(shifted.gallery.getPeople()[result.getNearestPerson()], "Ada");
        QVERIFY(result.occlusion.value().getOccludedFraction() > 0.15F);
        const Model restored = removePerson(enrolled, "Ada");
        const auto computeScores = [&](const Model& scoredModel) {
            return scoreInputs(scoredModel, scoredModel.pipeline.getPreprocessor().transform(probe).reshaped(),
                               [&](Index) { return Image(probe); });
        };
        QVERIFY(computeScores(restored).isApprox(computeScores(model), 1e-3F));
    }

    void tinyAndFlatImagesGiveScores() {
        for (const char* steps : {"resize:1x1", "resize:1x7", "resize:3x2", "resize:90x110"}) {
            const Model model = trainOnSplit({"nmf", {{"projection", "robust"}, {"rank", "2"}}, Strings{steps}});
            for (const char* noise : {"occlusion:20", "occlusion:100", "salt-pepper:1"})
                QVERIFY2(measureAccuracy(model, cache_, split_, noise) >= 0, steps);
        }
    }

    void rejectsInvalidRobustSettings() {
        const auto getValidationError = [](const PipelineConfig& pipeline) {
            return captureError([&] { parsePipeline(pipeline); });
        };
        VERIFY_CONTAINS(getValidationError({"nmf", robust_, Strings{"lbp"}}).what(), "descriptor=lbp");
        VERIFY_CONTAINS(getValidationError({"nmf", {{"descriptor", "lbp"}}}).what(), "needs projection=robust");
        for (const char* descriptor : {"shrink+sift", "detect+lbp"})
            QCOMPARE(getValidationError({"nmf", {{"projection", "robust"}, {"descriptor", descriptor}}}).getField(),
                     "descriptor");
    }

    void autoIsRobustOnRealFaces() {
        SKIP_WITHOUT_REAL_FACES();
        const auto orl =
            std::make_shared<const Dataset>(readDataset({getFaceDataDirectory() / "orl"}, Monitor::silent()).dataset);
        const Split split = makeSplits(*orl, {.count = 5}, 2).front();
        PreprocessingCache cache(orl);
        const Model model = planAndTrainModel(cache, split.train, {autoValue}, Monitor::silent());
        QVERIFY(model.pipeline.getFitResult().bases.images.cols() > 0);
        for (const auto& [noise, minimum] :
             {std::pair("occlusion:0", 0.985), {"occlusion:65", 0.92}, {"texture:65", 0.92}, {"gaussian:0.2", 0.93}})
            QVERIFY2(measureAccuracy(model, cache, split, noise) >= minimum, noise);
    }
};

FACEFACTOR_TEST(robust, RobustTest);

} // namespace facefactor::test

#include "robust_test.moc"
