#include "core/estimators/decomposition/common/parameters.h"
#include "core/experiment/run.h"
#include "core/io/dataset_reader.h"
#include "core/linalg/product.h"
#include "tests/support/test.h"

namespace facefactor::test {

class AccuracyTest : public QObject {
    Q_OBJECT

    static std::shared_ptr<const Dataset> loadFaces(const std::string& file) {
        return std::make_shared<const Dataset>(readDataset({getFaceDataDirectory() / file}, Monitor::silent()).dataset);
    }
    static Run runEvaluation(const std::string& file, const PipelineConfig& pipeline, int repeats = 1,
                             int imagesPerPerson = 5) {
        return evaluate(loadFaces(file), pipeline, {.split = {.count = imagesPerPerson, .repeatCount = repeats}},
                        Monitor::silent());
    }
    static double computeMeanSparseness(const Matrix& w) {
        const float root = std::sqrt(static_cast<float>(w.rows()));
        return static_cast<double>((root - w.colwise().sum().cwiseQuotient(w.colwise().norm()).mean()) / (root - 1));
    }

private slots:
    void initTestCase() { SKIP_WITHOUT_REAL_FACES(); }

    void defaultsReachExpectedAccuracyOnOrl() {
        for (const Method& method : getMethods() | test::builtInFilter) {
            const bool isHeadline = method.family == family::headline;
            QVERIFY2(runEvaluation("orl", {method.id}, isHeadline ? 10 : 2).summary.accuracy.mean >=
                         (isHeadline ? 0.92 : 0.9),
                     method.id.c_str());
        }
    }

    void sparseMethodsLearnSparseBases() {
        const auto measureSparseness = [](const char* id) {
            return computeMeanSparseness(runEvaluation("orl", {id}).model->pipeline.getFitResult().factors.at("W"));
        };
        for (const char* id : {"projective-nmf", "sparse-nmf", "lnmf"})
            QVERIFY2(measureSparseness(id) >= 0.75, id);
        for (const char* id : {"swnmf", "snmf"})
            QVERIFY2(measureSparseness(id) >= measureSparseness("nmf") + 0.15, id);
    }

    void gkbnnmfBasesDependOnKernel() {
        const FitResult rbf = runEvaluation("orl", {"gkbnnmf"}).model->pipeline.getFitResult();
        const Matrix& a = rbf.factors.at("A");
        QVERIFY(3 * a.cols() < a.rows());
        QVERIFY(a.colwise().maxCoeff().cwiseQuotient(a.colwise().sum()).mean() < 0.6F);
        const auto& curve = rbf.stages[rbf.mainStage].records;
        QVERIFY(curve.size() > 15 && curve.back().loss < 0.95 * curve.front().loss);

        const auto standardize = [](const Matrix& images) {
            return normalizeColumns(images.colwise() - images.rowwise().mean());
        };
        const Matrix linear =
            runEvaluation("orl", {"gkbnnmf", {{"kernel", "linear"}}}).model->pipeline.getFitResult().bases.images;
        const Vector similarities = standardize(rbf.bases.images).cwiseProduct(standardize(linear)).colwise().sum();
        QVERIFY((similarities.array() < 0.8F).count() >= a.cols() / 5);
    }

    void hugeKernelWidthIsClampedWithWarning() {
        const Settings atFullRank{{"kernel.t", "1e6"}, {"rank", "200"}, {"projection", "pseudo-inverse"}};
        for (const PipelineConfig& pipeline :
             {PipelineConfig{"gkbnnmf", atFullRank, {}, {}, "mean"}, PipelineConfig{"gkbnnmf", {{"kernel.t", "1e12"}}},
              PipelineConfig{"fknmf", {{"kernel", "chi2"}, {"kernel.width", "1e12"}}},
              PipelineConfig{"kpca", {{"kernel.t", "1e12"}}}, PipelineConfig{"knmf-rbf", {{"kernel.t", "1e12"}}},
              PipelineConfig{"pnmf", {{"kernel.offset", "1e12"}}}}) {
            const Run result = runEvaluation("mat/ORL_32x32.mat", pipeline);
            QVERIFY2(result.summary.accuracy.mean > 0.85, describe(pipeline).c_str());
            VERIFY_CONTAINS(joinText(result.model->record.warnings, " "), "was lowered");
        }
    }

    void gkbnnmfIsAccurateAroundLandmarkLimit() {
        // Just below and above the image count at which the landmark approximation starts.
        for (const int imagesPerPerson : {39, 50})
            QVERIFY(runEvaluation("mat/YaleB_32x32.mat", {"gkbnnmf"}, 1, imagesPerPerson).summary.accuracy.mean > 0.88);
    }
};

FACEFACTOR_TEST(accuracy, AccuracyTest);

} // namespace facefactor::test

#include "accuracy_test.moc"
