#include "core/data/demo_faces.h"
#include "core/estimators/metrics/confusion_matrix.h"
#include "core/experiment/breakdown.h"
#include "core/experiment/feature_extraction.h"
#include "core/report/charts/code_chart.h"
#include "core/report/figures/explanation_sheet.h"
#include "core/report/inspection/face_explanation.h"
#include "tests/core/small_problem.h"
#include "tests/support/test.h"

#include <Eigen/QR>

#include <algorithm>
#include <format>

namespace facefactor::test {

class FaceExplanationTest : public QObject {
    Q_OBJECT

    std::shared_ptr<const Dataset> faces_ = std::make_shared<const Dataset>(generateDemoFaces({6, 6, {24, 30}}));

    [[nodiscard]] std::shared_ptr<const Run> makeRun(const PipelineConfig& config,
                                                     const std::optional<CorruptionSpec>& noise = {}) const {
        return std::make_shared<const Run>(
            evaluate(faces_, config, {{.count = 3, .repeatCount = 2}, noise}, Monitor::silent()));
    }

    [[nodiscard]] NearestSampleFinder makeFinder(const std::shared_ptr<const Run>& run, int splitIndex) const {
        return {run, splitIndex, std::make_shared<PreprocessingCache>(faces_)};
    }

private slots:
    void explanationReproducesTheScoresOfEverySplit() {
        for (const PipelineConfig& config :
             {PipelineConfig{"nmf", {{"rank", "8"}}}, PipelineConfig{"gkbnnmf"}, PipelineConfig{"none"},
              PipelineConfig{"nmf", {{"rank", "8"}, {"projection", "robust"}, {"descriptor", "gradients"}}}}) {
            const auto run = makeRun(config, CorruptionSpec{"gaussian", 0.2});
            for (const int splitIndex : {0, 1}) {
                const NearestSampleFinder finder = makeFinder(run, splitIndex);
                const SplitResult& result = run->splits[splitIndex];
                const int probe = sortProbesByMargin(result).front();
                const int sample = result.split.test[probe];
                const FaceExplanation explanation = explainFace(finder.getSplitModel(), finder.getTestFace(sample));
                QCOMPARE_LT(
                    computeRelativeError(toDouble(explanation.scores), toDouble(result.scores.values.col(probe))),
                    2e-3);

                const ExplanationSheet sheet = makeExplanationSheet(finder, sample);
                const std::string& predicted = faces_->people[result.people[predictClass(result.scores, probe)]];
                const std::string truth = getPersonName(*faces_, sample);
                QCOMPARE(sheet.headline.toStdString(), truth == predicted
                                                           ? truth + " is recognised"
                                                           : std::format("{} is taken for {}", truth, predicted));
                QCOMPARE(sheet.codes.values.rows(), 3);
                QVERIFY(!sheet.evidence.images.empty());
                for (const std::string& name : {truth, predicted})
                    VERIFY_CONTAINS(sheet.nearest.captions.join(' ').toStdString(), name + "\n");
            }
        }
    }

    void evidenceMatchesNearestCentroidFormula() {
        const auto run = makeRun({.method = "nmf", .settings = {{"rank", "8"}}, .classifier = "mean"});
        const FaceExplanation explanation =
            explainFace(*run->model, makeFinder(run, 0).getTestFace(run->splits[0].split.test[0]));
        const auto computeMargin = [&](const Vector& features) {
            return (features - explanation.rivalMean).norm() - (features - explanation.predictedMean).norm();
        };
        QCOMPARE(explanation.featureKind, FeatureKind::OrthonormalCoordinates);
        QCOMPARE(explanation.basisEvidence.size(), 8);
        for (Index basis = 0; basis < 8; ++basis) {
            Vector neutral = explanation.features;
            neutral(basis) = (explanation.predictedMean(basis) + explanation.rivalMean(basis)) / 2;
            QCOMPARE_LT(std::abs(explanation.basisEvidence(basis) - computeMargin(explanation.features) +
                                 computeMargin(neutral)),
                        1e-3F);
        }
        const DoubleMatrix w = toDouble(run->model->pipeline.getFitResult().bases.images);
        const DoubleMatrix projection = w * w.householderQr().solve(toDouble(explanation.input.reshaped()));
        QCOMPARE_LT(computeRelativeError(toDouble(explanation.reconstruction.reshaped()), projection), 1e-2);
    }

    void robustModelShowsVisiblePixelsOfOccludedFace() {
        const auto run = makeRun({"nmf", {{"rank", "12"}, {"projection", "robust"}}}, CorruptionSpec{"occlusion", 12});
        const NearestSampleFinder finder = makeFinder(run, 0);
        int occludedCount = 0;
        for (const int sample : run->splits[0].split.test) {
            const FaceExplanation explanation = explainFace(*run->model, finder.getTestFace(sample));
            const OcclusionMask& mask = explanation.occlusion.value();
            if (mask.getOccludedFraction() > 0 && mask.confidence > 0.1F) {
                ++occludedCount;
                QCOMPARE(explanation.featureKind, FeatureKind::VisibleCoordinates);
                QCOMPARE_GT(explanation.featureWeight, 0.5F + mask.confidence / 2 - 0.01F);
            }
        }
        QCOMPARE_GT(occludedCount, 0);
    }

    void classifierInputIsDescribedOnlyIfItIsNotTheCodes() {
        const auto describeInput = [&](const PipelineConfig& config) {
            return describeClassifierInput(*makeRun(config)->model);
        };
        for (const char* method : {"nmf", "gnmf", "gkbnnmf"})
            VERIFY_CONTAINS(describeInput({method}), "signed coordinates");
        QCOMPARE(describeInput({"nmf", {{"projection", "nnls"}}}), "");
        QCOMPARE(describeInput({"pca"}), "");
        QCOMPARE(describeInput({"none"}), "");
    }

    void codeChartIsAPermutationOfH() {
        Dataset shuffled = *faces_;
        std::ranges::reverse(shuffled.samples);
        PreprocessingCache cache(std::make_shared<const Dataset>(shuffled));
        const Model model =
            planAndTrainModel(cache, listIncludedSamples(shuffled), {"nmf", {{"rank", "7"}}}, Monitor::silent());
        const OrderedCodes codes = orderCodesByPerson(model);
        const HeatmapChart chart = makeCodeChart(model, codes);
        QCOMPARE(getImageSize(chart.values), (ImageSize{36, 7}));
        for (int column = 0; column < 36; ++column) {
            QCOMPARE(shuffled.samples[codes.images[column]].person, column / 6);
            QCOMPARE(chart.columns[column], column % 6 == 2 ? shuffled.people[column / 6] : "");
            for (int row = 0; row < 7; ++row)
                QCOMPARE(chart.values(row, column), model.pipeline.getFitResult().factors.at("H")(
                                                        std::stoi(chart.rows[row]) - 1, codes.images[column]));
        }
    }

    void transformDatasetGivesTheClassifierInput() {
        for (const PipelineConfig& config :
             {PipelineConfig{"gkbnnmf"},
              PipelineConfig{"nmf", {{"rank", "8"}, {"projection", "robust"}, {"descriptor", "gradients"}}}}) {
            const auto run = makeRun(config);
            const DatasetFeatures all = transformDataset(*run->model, *faces_, Monitor::silent());
            QCOMPARE(all.features.cols(), 36);
            QCOMPARE_LT(computeRelativeError(toDouble(all.features(Eigen::all, run->splits[0].split.train)),
                                             toDouble(run->model->gallery.getClassifierInput().features)),
                        1e-4);
            const DatasetFeatures resized =
                transformDataset(*run->model, generateDemoFaces({2, 2, {48, 60}}), Monitor::silent());
            QCOMPARE(resized.features.rows(), all.features.rows());
            VERIFY_CONTAINS(resized.warnings.at(0), "48x60");
        }
    }
};

FACEFACTOR_TEST(face_explanation, FaceExplanationTest);

} // namespace facefactor::test

#include "face_explanation_test.moc"
