// Ablations on real faces: each method against the same pipeline with its distinguishing term disabled. It prints the
// results that docs/methods.md shows.
#include "core/experiment/clustering/clusterer.h"
#include "core/experiment/run.h"
#include "core/io/dataset_reader.h"
#include "core/linalg/least_squares.h"
#include "core/linalg/product.h"
#include "tests/support/test.h"

#include <ranges>

namespace facefactor::test {

class AblationTest : public QObject {
    Q_OBJECT

    static constexpr int splitCount = 5;
    static constexpr const char* orl = "mat/ORL_32x32.mat";
    static constexpr const char* yaleB = "mat/YaleB_32x32.mat";

    struct Task {
        const char* file = orl;
        /// Applies to both the variant and its ablation.
        PipelineConfig common{};
        std::optional<CorruptionSpec> testNoise{};
        std::optional<CorruptionSpec> trainingNoise{};
    };

    static std::shared_ptr<const Dataset> loadFaces(const char* file) {
        return std::make_shared<const Dataset>(readDataset({getFaceDataDirectory() / file}, Monitor::silent()).dataset);
    }

    /// `configText` is a method and its settings, as in "nmf rank=40".
    static PipelineConfig parseConfig(PipelineConfig common, const std::string& configText) {
        const Strings parts = splitText(configText, ' ');
        common.method = parts.front();
        for (const auto& part : parts | std::views::drop(1))
            common.settings[splitText(part, '=').front()] = splitText(part, '=').back();
        return common;
    }

    static void verifyImprovement(const std::function<double(const std::string&)>& measure, const Strings& variants,
                                  const std::string& ablated, double minGain) {
        const double ablatedScore = measure(ablated);
        for (const auto& configText : variants) {
            const double variantScore = measure(configText);
            qInfo("%s: %.1f; %s: %.1f", configText.c_str(), variantScore, ablated.c_str(), ablatedScore);
            QVERIFY2(variantScore > ablatedScore + minGain, configText.c_str());
        }
    }

    static void verifyHigherAccuracy(const Task& task, const Strings& variants, const std::string& ablated,
                                     double minGain) {
        const auto dataset = loadFaces(task.file);
        const Protocol protocol{{.count = 5, .repeatCount = splitCount}, task.testNoise, task.trainingNoise};
        const auto measureAccuracy = [&](const std::string& configText) {
            return 100 * evaluate(dataset, parseConfig(task.common, configText), protocol, Monitor::silent())
                             .summary.accuracy.mean;
        };
        verifyImprovement(measureAccuracy, variants, ablated, minGain);
    }

    /// The percentage of the clean test faces' variance that the bases explain, when every fifth training image is
    /// heavily corrupted.
    static double measureExplainedVariance(const std::string& configText) {
        const auto clean = loadFaces(orl);
        double sum = 0;
        for (const Split& split : makeSplits(*clean, {.count = 5, .repeatCount = splitCount}, 1)) {
            const auto corrupted = std::make_shared<Dataset>(*clean);
            for (const int i : split.train | std::views::stride(5)) {
                auto& image = corrupted->samples[i].image;
                image = std::make_shared<StoredImage>(
                    applyCorruption(image->toFloatImage(), {"salt-pepper", 0.5}, Random(i)));
            }
            PreprocessingCache cache(corrupted);
            const Model model = planAndTrainModel(cache, split.train, parseConfig({}, configText), Monitor::silent());
            const Matrix x = cache.getPreprocessed(model.pipeline.getSpec().steps).getColumns(split.test);
            const Matrix span = orthonormalize(model.pipeline.getFitResult().bases.images);
            const Matrix centered = x.colwise() - x.rowwise().mean();
            sum += 1 - computeSquaredResidual(x, span, multiply(transposeView(span), x)) / computeSquaredNorm(centered);
        }
        return 100 * sum / splitCount;
    }

    /// The mean clustering NMI on ORL over three seeds, in percent.
    static double measureClusteringNmi(const std::string& configText) {
        constexpr int seedCount = 3;
        const auto dataset = loadFaces(orl);
        Clusterer clusterer(*dataset);
        double sum = 0;
        for (std::uint64_t seed = 1; seed <= seedCount; ++seed) {
            const ClusteringResult found =
                clusterer.cluster({parseConfig({.seed = seed}, configText), 40}, Monitor::silent());
            sum += evaluateClustering(*dataset, found.labels).value_or(ClusteringMetrics{}).nmi;
        }
        return 100 * sum / seedCount;
    }

private slots:
    void initTestCase() { SKIP_WITHOUT_REAL_FACES(); }

    void fractionalKernelImprovesAccuracyUnderIllumination() {
        const Task task{yaleB, {.preprocess = Strings{}}};
        for (const std::string id : {"gkbnnmf", "fknmf", "kpca"})
            verifyHigherAccuracy(task, {id + " kernel=fractional"}, id + " kernel=linear", 3);
        verifyHigherAccuracy(task, {"fpknmf"}, "fpknmf kernel.power=1", 3);
    }

    void nonlinearKernelsBeatLinearKernel() {
        const Task task{orl,
                        {.settings = {{"classifier.kernel", "linear"}, {"rank", "100"}},
                         .preprocess = Strings{"shrink:25", "normalize"}}};
        verifyHigherAccuracy(task, {"gkbnnmf"}, "gkbnnmf kernel=linear", 1);
        verifyHigherAccuracy(task, {"pnmf"}, "pnmf kernel.degree=1", 1);
        verifyHigherAccuracy(task, {"knmf-rbf"}, "pnmf kernel.degree=1", 1);
    }

    void sparseBasesImproveKnnAccuracy() {
        const Task task{orl, {.settings = {{"projection", "nnls"}, {"rank", "40"}}, .classifier = "knn"}};
        verifyHigherAccuracy(task, {"projective-nmf", "sparse-nmf", "lnmf"}, "nmf", 5);
        verifyHigherAccuracy(task, {"snmf"}, "snmf threshold=0", 5);
    }

    void swnmfThresholdImprovesAccuracyUnderNoise() {
        const Task task{orl,
                        {.settings = {{"projection", "pseudo-inverse"}, {"rank", "100"}}, .classifier = "knn"},
                        CorruptionSpec{"gaussian", 0.2}};
        verifyHigherAccuracy(task, {"swnmf"}, "swnmf threshold=0", 5);
    }

    void convexAndMultilayerNmfBeatNmfAtHighRank() {
        const Task task{orl,
                        {.settings = {{"projection", "pseudo-inverse"}, {"rank", "150"}, {"iterations", "100"}},
                         .classifier = "mean"}};
        verifyHigherAccuracy(task, {"cnmf", "mlnmf"}, "nmf", 2);
    }

    void lrnfIsRobustToCorruptedPixels() {
        verifyHigherAccuracy({.trainingNoise = CorruptionSpec{"salt-pepper", 0.2}}, {"lrnf"},
                             "lrnf alpha=0 beta=1000000", 5);
    }

    void sampleWeightsSuppressCorruptedImages() {
        verifyImprovement(measureExplainedVariance, {"swnmf"}, "swnmf image-weights=user", 1);
        verifyImprovement(measureExplainedVariance, {"wnmf"}, "wnmf image-weights=user", 1);
    }

    void graphRegularizationImprovesNmi() {
        verifyImprovement(measureClusteringNmi, {"gnmf init=random"}, "gnmf init=random lambda=0", 2);
        verifyImprovement(measureClusteringNmi, {"regnmf"}, "regnmf lambda=0", 2);
    }

    void dgnmfPenaltiesImproveAccuracyUnderIllumination() {
        const Task task{yaleB, {.classifier = "knn"}};
        verifyHigherAccuracy(task, {"dgnmf"}, "dgnmf lambda2=0", 1);
        verifyHigherAccuracy(task, {"dgnmf"}, "dgnmf lambda=0", 5);
    }

    void rmnmfLossIsRobustToCorruptedImages() { verifyImprovement(measureExplainedVariance, {"rmnmf"}, "gnmf", 2); }

    void supervisedMethodsBeatPcaUnderIllumination() {
        verifyHigherAccuracy({yaleB}, {"lda", "lpp", "elpp"}, "pca", 3);
    }
};

FACEFACTOR_TEST(ablation, AblationTest);

} // namespace facefactor::test

#include "ablation_test.moc"
