#include "core/estimators/decomposition/fit_method.h"
#include "core/estimators/decomposition/imputer.h"
#include "core/estimators/decomposition/solvers/masked_data.h"
#include "tests/core/low_rank_problem.h"
#include "tests/support/test.h"

#include <Eigen/Cholesky>

#include <format>

namespace facefactor::test {

class MissingValuesTest : public QObject {
    Q_OBJECT

    static double computeMissingRmse(const Matrix& estimate, const Matrix& truth, const Matrix& incomplete) {
        const MissingMask missing = incomplete.array().isNaN();
        return missing.select(estimate - truth, 0.0F).matrix().norm() / std::sqrt(missing.count());
    }

private slots:
    void nmfRecoversAnExactLowRankMatrix() {
        const Matrix x = makeLowRankMatrix(80, 60, 4, 0, Random(1));
        const LowRankProblem problem("nmf", {{"rank", "4"}}, hideValues(x, 0.5F, Random(2)));
        const FitResult fit = fitMethod(problem.method, problem.getContext());
        QVERIFY(computeMissingRmse(fit.bases.images * fit.codes, x, problem.x) < 0.005 * x.mean());
    }

    void eachMethodFitsTheObservedValuesOrRejectsThem() {
        const Matrix x = makeLowRankMatrix(64, 60, 3, 0.02F, Random(3));
        const Matrix incomplete = hideValues(x, 0.3F, Random(4));
        const double meanError = computeMissingRmse(fillWithFeatureMeans(incomplete), x, incomplete);
        int acceptingCount = 0;
        for (const Method& method : getDecompositionMethods()) {
            if (!method.traits.acceptsMissingValues) {
                const LowRankProblem problem(method.id, {}, incomplete);
                VERIFY_CONTAINS(captureError([&] { fitMethod(method, problem.getContext()); }).what(),
                                "the method " + method.id + " cannot take them. Choose from: dgnmf, gnmf, nmf,");
                continue;
            }
            ++acceptingCount;
            for (const char* solver : {"fast", "paper"}) {
                const LowRankProblem problem(method.id, {{"rank", "3"}, {"solver", solver}}, incomplete);
                const FitResult fit = fitMethod(method, problem.getContext());
                const Matrix product = fit.bases.images * fit.codes;
                // A graph penalty adds an error even to the fit of the complete matrix.
                const FitResult complete = fitMethod(method, problem.getContext().withData(x));
                const double completeError = computeMissingRmse(complete.bases.images * complete.codes, x, incomplete);
                const double missingError = computeMissingRmse(product, x, incomplete);
                QVERIFY2(missingError < std::min(meanError, completeError + 0.3 * meanError),
                         std::format("{} {}: {}, {}, {}", method.id, solver, completeError, missingError, meanError)
                             .c_str());
                const MissingMask missing = incomplete.array().isNaN();
                const double error =
                    missing.select(0.0F, product - x).matrix().norm() / missing.select(0.0F, x).matrix().norm();
                QVERIFY2(std::abs(fit.reconstructionError.value() - error) < 1e-3, method.id.c_str());
                const auto& records = fit.stages.front().records;
                for (std::size_t i = 1; i < records.size() && method.traits.isMonotone; ++i)
                    QVERIFY2(records[i].getObjective() <= records[i - 1].getObjective() * (1 + 1e-4),
                             method.id.c_str());
            }
        }
        QCOMPARE(acceptingCount, 7);
    }

    void maskedObjectiveMatchesItsFormula() {
        Random random(5);
        const Matrix x = random.drawUniformMatrix(37, 21);
        const MissingMask missing = hideValues(x, 0.4F, random).array().isNaN();
        const Matrix w = random.drawUniformMatrix(37, 3);
        const Matrix v = random.drawUniformMatrix(21, 3);
        const Vector norms = w.colwise().norm().cwiseProduct(v.colwise().norm());
        MaskedData data(x, missing, true);
        const Objective objective = data.refill(w, v, norms.cwiseAbs2());

        const Matrix product = w * v.transpose();
        const double loss = missing.select(0.0F, x - product).matrix().squaredNorm();
        const double lambda =
            0.4 * missing.cast<double>().mean() * std::sqrt(loss / (37 * 21)) * (std::sqrt(37) + std::sqrt(21));
        QVERIFY(std::abs(objective.loss / loss - 1) < 1e-5);
        QVERIFY(std::abs(objective.penalty / (2 * lambda * norms.sum() - 3 * lambda * lambda) - 1) < 1e-5);
        QVERIFY(data.getFilled().isApprox(missing.select(product, x).matrix()));
    }

    void imputerGivesTheGaussianConditionalMean() {
        const LowRankProblem problem("pca", {{"rank", "3"}}, makeLowRankMatrix(20, 50, 3, 0.1F, Random(6)));
        const Eigen::MatrixXd bases = fitMethod(problem.method, problem.getContext()).bases.images.cast<double>();
        const Eigen::VectorXd mean = problem.x.cast<double>().rowwise().mean();
        const Eigen::MatrixXd centered = problem.x.cast<double>().colwise() - mean;
        const Eigen::MatrixXd projected = bases * bases.transpose() * centered;
        Eigen::MatrixXd covariance = projected * projected.transpose() / 50;
        covariance.diagonal().array() += (centered - projected).squaredNorm() / (20 * 50);

        const Imputer imputer(bases.cast<float>(), problem.x);
        for (const int missingCount : {3, 15}) {
            const int observedCount = 20 - missingCount;
            Vector sample = problem.x.col(0);
            sample.head(missingCount).setConstant(missingValue);
            const Eigen::VectorXd expected =
                mean.head(missingCount) + covariance.topRightCorner(missingCount, observedCount) *
                                              covariance.bottomRightCorner(observedCount, observedCount)
                                                  .llt()
                                                  .solve(centered.col(0).tail(observedCount));
            const Vector actual = imputer.fill(sample);
            QVERIFY(actual.head(missingCount).cast<double>().isApprox(expected.cwiseMax(0), 1e-3));
            QVERIFY(actual.tail(observedCount) == sample.tail(observedCount));
        }
        QVERIFY(imputer.fill(Vector::Constant(20, missingValue)).cast<double>().isApprox(mean, 1e-5));
    }

    void newSamplesAreFilledFromTheBases() {
        const Matrix x = makeLowRankMatrix(80, 70, 4, 0.01F, Random(7));
        const LowRankProblem problem("nmf", {{"rank", "4"}}, x.leftCols(50));
        const FitResult fit = fitMethod(problem.method, problem.getContext());
        const Matrix probes = hideValues(x.rightCols(20), 0.6F, Random(8));
        const Matrix filled = fillMissingValues(problem.method, problem.parameters, fit, probes);
        QVERIFY(computeMissingRmse(filled, x.rightCols(20), probes) < 0.013);
    }

    void emptyRowsColumnsAndMatrices() {
        Matrix x = makeLowRankMatrix(30, 20, 2, 0.01F, Random(9));
        x.row(3).setConstant(missingValue);
        x.col(5).setConstant(missingValue);
        const LowRankProblem problem("nmf", {{"rank", "2"}}, x);
        const FitResult fit = fitMethod(problem.method, problem.getContext());
        QVERIFY(fit.bases.images.allFinite() && fit.codes.allFinite());
        VERIFY_CONTAINS(fit.warnings.at(0), "1 of the 30 pixels or features are missing in every training sample");

        const LowRankProblem empty("nmf", {}, Matrix::Constant(5, 5, missingValue));
        VERIFY_CONTAINS(captureError([&] { fitMethod(empty.method, empty.getContext()); }).what(), "All values");
        const LowRankProblem divergence("nmf", {{"loss", "kl"}}, x);
        VERIFY_CONTAINS(captureError([&] { fitMethod(divergence.method, divergence.getContext()); }).what(),
                        "nmf cannot take them with loss=kl");
    }
};

FACEFACTOR_TEST(missing_values, MissingValuesTest);

} // namespace facefactor::test

#include "missing_values_test.moc"
