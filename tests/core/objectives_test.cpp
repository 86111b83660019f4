// Each objective has a reference implementation here, in double precision. A solver passes if it reports that value and
// ends where the finite-difference gradient allows no descent.
#include "core/estimators/decomposition/solvers/nmf_solver.h"
#include "core/experiment/planning/method_catalog.h"
#include "core/linalg/product.h"
#include "tests/core/small_problem.h"
#include "tests/support/test.h"

namespace facefactor::test {

class ObjectivesTest : public QObject {
    Q_OBJECT

    using Point = std::map<std::string, DoubleMatrix>;
    using Function = std::function<double(const Point&)>;

    const DoubleMatrix x_ = toDouble(makeFormulaImages(0, 24));

    /// The largest first-order change, as a fraction of the objective, from rescaling any one element.
    static double computeMaxRelativeGradient(const Function& objective, Point point, const Strings& variables) {
        double maxGradient = 0;
        for (const auto& name : variables) {
            for (double& element : point.at(name).reshaped()) {
                const double value = element;
                element = value * (1 + 1e-5);
                const double above = objective(point);
                element = value * (1 - 1e-5);
                const double below = objective(point);
                element = value;
                maxGradient = std::max(maxGradient, std::abs(above - below) / 2e-5);
            }
        }
        return maxGradient / objective(point);
    }

    static void verifyStationaryPoint(const std::string& method, Settings settings, const Strings& variables,
                                      const std::function<double(const Point&, const FitResult&)>& objective) {
        settings.insert({{"rank", "3"}, {"iterations", "6000"}, {"tolerance", "0"}});
        const bool hasSolvers = Parameters(findMethod(method).parameters, {}).contains("solver");
        const Strings solvers = settings.contains("solver") ? Strings{settings["solver"]} : Strings{"fast", "paper"};
        for (const auto& solver : hasSolvers ? solvers : Strings{""}) {
            if (hasSolvers)
                settings["solver"] = solver;
            const FitResult fit = fitSmallProblem(method, settings);
            Point point;
            for (const auto& [name, factor] : fit.factors)
                point[name] = toDouble(factor);
            const Function function = [&](const Point& at) { return objective(at, fit); };
            const double reported = fit.stages[fit.mainStage].records.back().getObjective();
            const double descent = computeMaxRelativeGradient(function, point, variables);
            const auto context = QString("%1: reported %2, is %3, descent %4")
                                     .arg(solver.c_str())
                                     .arg(reported)
                                     .arg(function(point))
                                     .arg(descent);
            QVERIFY2(std::abs(reported / function(point) - 1) < 2e-3 && descent < 0.02, qPrintable(context));
        }
    }

    [[nodiscard]] DoubleMatrix computeResidual(const Point& at) const { return x_ - at.at("W") * at.at("H"); }

    [[nodiscard]] double computeKlDivergence(const DoubleMatrix& y) const {
        return (x_.array() * (x_.array().max(1e-30) / y.array().max(1e-30)).log() - x_.array() + y.array()).sum();
    }

    static DoubleMatrix computeLaplacian(const MatrixPreview& graph) {
        const DoubleMatrix s = unpermutePreview(graph);
        return DoubleMatrix(s.rowwise().sum().asDiagonal()) - s;
    }

    /// tr(H M H') once the bases have unit length.
    static double computePenalty(const Point& at, const DoubleMatrix& m) {
        const DoubleMatrix h = at.at("W").colwise().norm().eval().asDiagonal() * at.at("H");
        return DoubleMatrix(h * m).cwiseProduct(h).sum();
    }

    [[nodiscard]] double
    computeKernelLoss(const Point& at, const std::function<double(const DoubleMatrix&, const DoubleMatrix&)>& k) const {
        const auto computeKernel = [&](const DoubleMatrix& a, const DoubleMatrix& b) -> DoubleMatrix {
            return DoubleMatrix::NullaryExpr(a.cols(), b.cols(),
                                             [&](Index i, Index j) { return k(a.col(i), b.col(j)); });
        };
        const DoubleMatrix& w = at.at("W");
        const DoubleMatrix& h = at.at("H");
        return computeKernel(x_, x_).trace() +
               (computeKernel(w, w) * h - 2 * computeKernel(w, x_)).cwiseProduct(h).sum();
    }

private slots:
    void nmfMinimizesObjective() {
        for (const char* start : {"random", "nndsvd", "kmeans", "samples", "regions"})
            verifyStationaryPoint("nmf", {{"init", start}}, {"W", "H"},
                                  [&](const Point& at, const FitResult&) { return computeResidual(at).squaredNorm(); });
    }

    void klNmfMinimizesObjective() {
        verifyStationaryPoint("nmf", {{"loss", "kl"}}, {"W", "H"}, [&](const Point& at, const FitResult&) {
            return computeKlDivergence(at.at("W") * at.at("H"));
        });
    }

    void l1NmfMinimizesObjective() {
        // The returned bases have unit length, so each basis and its codes are rescaled to minimize the penalty.
        const auto computeL1Penalty = [](const Point& at) {
            const Eigen::ArrayXd products =
                at.at("W").colwise().sum().transpose().array() * at.at("H").rowwise().sum().array();
            return 2 * (0.002 * 24 * 0.004 * 6 * products).sqrt().sum();
        };
        verifyStationaryPoint("nmf", {{"l1-w", "0.002"}, {"l1-h", "0.004"}}, {"W", "H"},
                              [&](const Point& at, const FitResult&) {
                                  return computeResidual(at).squaredNorm() + 2 * computeL1Penalty(at);
                              });
        verifyStationaryPoint("nmf", {{"l1-w", "0.002"}, {"l1-h", "0.004"}, {"loss", "kl"}}, {"W", "H"},
                              [&](const Point& at, const FitResult&) {
                                  return computeKlDivergence(at.at("W") * at.at("H")) + computeL1Penalty(at);
                              });
    }

    void projectiveNmfMinimizesObjective() {
        verifyStationaryPoint("projective-nmf", {}, {"W"}, [&](const Point& at, const FitResult&) {
            // H = W' X recovers the norms of the bases before normalization.
            const DoubleMatrix& w = at.at("W");
            const Eigen::VectorXd squares = at.at("H").rowwise().norm().cwiseQuotient(
                DoubleMatrix(DoubleMatrix(w.transpose()) * x_).rowwise().norm());
            return (x_ - DoubleMatrix(w * squares.asDiagonal()) * DoubleMatrix(DoubleMatrix(w.transpose()) * x_))
                .squaredNorm();
        });
    }

    void lnmfMinimizesObjective() {
        verifyStationaryPoint("lnmf", {}, {"W", "H"}, [&](const Point& at, const FitResult& fit) {
            const Eigen::ArrayXXd w = at.at("W").array().rowwise() / at.at("W").colwise().sum().array();
            DoubleMatrix h = toDouble(fit.factors.at("W")).colwise().sum().eval().asDiagonal() * at.at("H");
            const Eigen::ArrayXd masses = x_.colwise().sum();
            h *= (masses / h.colwise().sum().transpose().array()).matrix().eval().asDiagonal();
            return computeKlDivergence(w.matrix() * h) +
                   (masses * (std::sqrt(3.0) * h.colwise().norm().transpose().array() / masses).log()).sum();
        });
    }

    void sparseNmfIsOptimalUnderSparsenessConstraint() {
        verifyStationaryPoint("sparse-nmf", {{"sparseness", "0.5"}}, {"H"},
                              [&](const Point& at, const FitResult&) { return computeResidual(at).squaredNorm(); });
        for (const char* solver : {"fast", "paper"}) {
            const FitResult fit =
                fitSmallProblem("sparse-nmf", {{"rank", "1"}, {"sparseness", "0.5"}, {"solver", solver}});
            const DoubleMatrix w = toDouble(fit.factors.at("W"));
            QVERIFY(w.minCoeff() >= 0 && std::abs((std::sqrt(6.0) - w.sum()) / (std::sqrt(6.0) - 1) - 0.5) < 1e-4);
            // No random basis with the same support and at least this sparseness explains more.
            Random random(6);
            for (int trial = 0; trial < 2000; ++trial) {
                const DoubleMatrix other = w.cwiseProduct(toDouble(random.drawUniformMatrix(6, 1))).normalized();
                if (other.sum() <= w.sum())
                    QVERIFY(DoubleMatrix(other.transpose() * x_).norm() <=
                            DoubleMatrix(w.transpose() * x_).norm() * (1 + 1e-4));
            }
        }
    }

    void smallStepRuleFitsBlackImage() {
        for (const float brightness : {0.0F, 0.01F}) {
            Matrix x = makeFormulaImages(0, 24);
            x.col(5) *= brightness;
            for (const char* start : {"nndsvd", "random"}) {
                const FitResult fit = fitSmallProblem("swnmf", {{"rank", "3"}, {"init", start}, {"threshold", "0"}}, x);
                QVERIFY(computeRelativeError(toDouble(fit.factors.at("W")) * toDouble(fit.factors.at("H")),
                                             toDouble(x)) < 0.25);
            }
        }
    }

    void gnmfMinimizesObjective() {
        verifyStationaryPoint("gnmf", {{"lambda", "0.1"}}, {"W", "H"}, [&](const Point& at, const FitResult& fit) {
            return computeResidual(at).squaredNorm() + 0.1 * computePenalty(at, computeLaplacian(fit.previews[0]));
        });
    }

    void regnmfMinimizesObjective() {
        DoubleMatrix exponential;
        verifyStationaryPoint("regnmf", {{"lambda", "0.002"}, {"laplacian", "raw"}, {"neighbours", "3"}}, {"W", "H"},
                              [&](const Point& at, const FitResult& fit) {
                                  if (exponential.size() == 0) {
                                      DoubleMatrix term = exponential = DoubleMatrix::Identity(24, 24);
                                      for (int k = 1; k < 60; ++k)
                                          exponential += term = term * computeLaplacian(fit.previews[0]) / k;
                                  }
                                  return computeResidual(at).squaredNorm() + 0.002 * computePenalty(at, exponential);
                              });
    }

    void dgnmfMinimizesObjective() {
        double maxEigenvalue = 0;
        verifyStationaryPoint("dgnmf", {{"lambda", "0.5"}, {"lambda2", "0.02"}}, {"W", "H"},
                              [&](const Point& at, const FitResult& fit) {
                                  const DoubleMatrix betweenClassLaplacian = computeLaplacian(fit.previews[1]);
                                  DoubleMatrix v = toDouble(Random(1).drawNormalMatrix(24, 1));
                                  for (int pass = 0; pass < 500 && maxEigenvalue == 0; ++pass)
                                      v = betweenClassLaplacian * v.normalized();
                                  maxEigenvalue = maxEigenvalue == 0 ? 1.03 * v.norm() : maxEigenvalue;
                                  return computeResidual(at).squaredNorm() +
                                         computePenalty(at, 0.5 * computeLaplacian(fit.previews[0]) -
                                                                0.02 / maxEigenvalue * betweenClassLaplacian);
                              });
    }

    void weightedNmfMinimizesObjective() {
        const auto objective = [&](const Point& at, const FitResult&) {
            const DoubleMatrix weights = at.at("pixel_weights") * DoubleMatrix(at.at("image_weights").transpose());
            return computeResidual(at).cwiseAbs2().cwiseProduct(weights).sum();
        };
        verifyStationaryPoint("wnmf", {{"mask", "oval"}}, {"W", "H"}, objective);
        verifyStationaryPoint("swnmf", {{"mask", "oval"}, {"threshold", "0"}}, {"W", "H"}, objective);
        QVERIFY(fitSmallProblem("wnmf", {{"image-weights", "user"}})
                    .factors.at("image_weights")
                    .isApprox(Vector::LinSpaced(24, 0.5F, 2)));
    }

    void thresholdsLeaveNoSmallValues() {
        for (const std::string mode : {"zero-each", "binary-each", "binary-end"}) {
            const Matrix w = fitSmallProblem("snmf", {{"rank", "3"}, {"threshold", "0.3"}, {"threshold-mode", mode}})
                                 .factors.at("W");
            const Eigen::ArrayXXf fractions = w.array().rowwise() / w.colwise().maxCoeff().array();
            QVERIFY((fractions == 0).any() &&
                    (fractions == 0 || fractions >= (mode == "zero-each" ? 0.299F : 0.999F)).all());
        }
    }

    void cnmfMinimizesObjective() {
        verifyStationaryPoint("cnmf", {}, {"G", "H"}, [&](const Point& at, const FitResult&) {
            return (x_ - DoubleMatrix(x_ * at.at("G")) * at.at("H")).squaredNorm();
        });
    }

    void mlnmfMinimizesObjective() {
        verifyStationaryPoint("mlnmf", {}, {"W1", "W2", "H"}, [&](const Point& at, const FitResult&) {
            return (x_ - DoubleMatrix(at.at("W1") * at.at("W2")) * at.at("H")).squaredNorm();
        });
    }

    void rmnmfMinimizesObjective() {
        const double unit = std::sqrt(2 * (x_.colwise() - x_.rowwise().mean()).squaredNorm() / 23);
        verifyStationaryPoint("rmnmf", {{"lambda", "0.05"}}, {"W", "H"}, [&](const Point& at, const FitResult& fit) {
            const double loss = (computeResidual(at).colwise().squaredNorm().array() + 1e-4 * unit * unit).sqrt().sum();
            return unit * loss + 0.05 * computePenalty(at, computeLaplacian(fit.previews[0]));
        });
    }

    void preImageMethodsMinimizeObjectives() {
        const double scale = x_.squaredNorm() / 24;
        verifyStationaryPoint("pnmf", {{"kernel.degree", "3"}}, {"W", "H"}, [&](const Point& at, const FitResult&) {
            return computeKernelLoss(at, [&](const DoubleMatrix& a, const DoubleMatrix& b) {
                return std::pow(a.cwiseProduct(b).sum() / scale, 3);
            });
        });
        verifyStationaryPoint("knmf-rbf", {{"kernel.t", "2"}}, {"W", "H"}, [&](const Point& at, const FitResult&) {
            return computeKernelLoss(
                at, [](const DoubleMatrix& a, const DoubleMatrix& b) { return std::exp(-(a - b).squaredNorm() / 2); });
        });
        verifyStationaryPoint("fpknmf", {}, {"W", "H"}, [&](const Point& at, const FitResult&) {
            return computeKernelLoss(
                at, [](const DoubleMatrix& a, const DoubleMatrix& b) { return a.cwiseProduct(b).cwiseSqrt().sum(); });
        });
    }

    void gkbnnmfStagesFitTheirMatrices() {
        verifyStationaryPoint("gkbnnmf", {{"solver", "paper"}}, {"B", "H"}, [&](const Point& at, const FitResult&) {
            return (at.at("S").transpose() - at.at("B") * at.at("H")).squaredNorm();
        });
        verifyStationaryPoint("gkbnnmf", {{"solver", "fast"}}, {"A", "H"}, [&](const Point& at, const FitResult&) {
            const DoubleMatrix mapped = at.at("S").transpose();
            return (mapped - DoubleMatrix(mapped * at.at("A")) * at.at("H")).squaredNorm();
        });
        const FitResult fit =
            fitSmallProblem("gkbnnmf", {{"rank", "5"}, {"kernel.t", "0.5"}, {"projection", "pseudo-inverse"}});
        const DoubleMatrix k = unpermutePreview(fit.previews[0]);
        const DoubleMatrix s = toDouble(fit.factors.at("S"));
        const DoubleMatrix a = toDouble(fit.factors.at("A"));
        QVERIFY(s.minCoeff() >= 0 && a.minCoeff() >= 0);
        QVERIFY(computeRelativeError(s * DoubleMatrix(s.transpose()), k) < 0.02);
        QVERIFY(computeRelativeError(toDouble(fit.transformer.weights) * DoubleMatrix(k * a),
                                     DoubleMatrix::Identity(5, 5)) < 1e-3);
        const DoubleMatrix h = toDouble(fit.factors.at("H"));
        const DoubleMatrix bases = DoubleMatrix(s.transpose()) * a;
        const DoubleMatrix reconstructionResidual = bases * h - s.transpose();
        QVERIFY(h.cwiseMin(DoubleMatrix(bases.transpose()) * reconstructionResidual).cwiseAbs().maxCoeff() < 0.02);
        QVERIFY(std::abs(fit.reconstructionError.value() - reconstructionResidual.norm() / s.norm()) < 1e-4);
    }

    void halsEscapesLocalMinimum() {
        // The bases start on the first two images, where the gradient is zero, but the third has the largest norm.
        const Matrix x = Vector{{2, 1, 3}}.asDiagonal();
        const Matrix start = Matrix::Identity(3, 2);
        const auto solver = makeNmfSolver(x, {start, start}, {});
        runSolver("", *solver, {.maxIterations = 200}, Monitor::silent());
        QVERIFY(std::abs(solver->getObjective().loss - 1) < 1e-3);
    }

    void fknmfReconstructsKernelAtFullRank() {
        const FitResult fit = fitSmallProblem("fknmf", {{"rank", "24"}, {"kernel.t", "0.5"}, {"init", "samples"}});
        const DoubleMatrix coefficients = toDouble(fit.factors.at("A")) * toDouble(fit.factors.at("H"));
        const DoubleMatrix k = unpermutePreview(fit.previews[0]);
        QVERIFY(computeRelativeError(k * coefficients, k) < 0.01);
    }

    void updatesMatchPublishedRules() {
        Random random(2);
        const Matrix x = makeFormulaImages(0, 24);
        const Factors start{random.drawUniformMatrix(6, 3), random.drawUniformMatrix(24, 3)};
        for (const auto rule : {UpdateRule::Multiplicative, UpdateRule::SmallStep}) {
            const auto applyUpdate = [&](const DoubleMatrix& data, const DoubleMatrix& f,
                                         const DoubleMatrix& other) -> DoubleMatrix {
                const Eigen::ArrayXXd a = data * other;
                const Eigen::ArrayXXd b = DoubleMatrix(f * DoubleMatrix(other.transpose())) * other;
                if (rule == UpdateRule::Multiplicative)
                    return f.array() * a / b;
                return f.array() + f.array() * (a / b) * (a - b) / (a + b);
            };
            const auto solver = makeNmfSolver(x, start, {rule});
            solver->step();
            const DoubleMatrix w = applyUpdate(x_, toDouble(start.w), toDouble(start.v));
            QVERIFY(computeRelativeError(toDouble(solver->getFactors().w), w) < 1e-5);
            QVERIFY(computeRelativeError(toDouble(solver->getFactors().v),
                                         applyUpdate(x_.transpose(), toDouble(start.v), w)) < 1e-5);
        }
    }

    // On clean data the minimizer is the projector onto the row space, whose nuclear norm is the rank of X.
    void lrrMatchesClosedForm() {
        Random random(3);
        const Matrix x = multiply(random.drawUniformMatrix(30, 4), random.drawUniformMatrix(4, 24));
        const FitResult fit =
            fitSmallProblem("lrr", {{"rank", "4"}, {"lambda", "5"}, {"iterations", "300"}, {"tolerance", "0"}}, x);
        const IterationRecord& end = fit.stages[0].records.back();
        QVERIFY2(
            std::abs(end.getObjective() - 4) < 0.05,
            qPrintable(QString("%1 + %2, rank %3").arg(end.loss).arg(end.penalty).arg(fit.factors.at("V").cols())));
    }

    void lrnfRecoversPlantedErrors() {
        Random random(4);
        const Matrix clean = multiply(random.drawUniformMatrix(60, 2), random.drawUniformMatrix(2, 24));
        const Matrix spikes = 2 * (random.drawUniformMatrix(60, 24).array() > 0.97F).cast<float>();
        const FitResult fit = fitSmallProblem(
            "lrnf", {{"rank", "2"}, {"beta", "0.1"}, {"iterations", "400"}, {"tolerance", "0"}}, clean + spikes);
        QVERIFY(computeRelativeError(toDouble(fit.factors.at("E")), toDouble(spikes)) < 0.1);
        QVERIFY(computeRelativeError(toDouble(multiply(fit.factors.at("W"), fit.factors.at("H"))), toDouble(clean)) <
                0.05);
    }
};

FACEFACTOR_TEST(objectives, ObjectivesTest);

} // namespace facefactor::test

#include "objectives_test.moc"
