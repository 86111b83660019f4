#include "core/base/named_matrices.h"
#include "core/estimators/decomposition/solvers/graph_penalties.h"
#include "core/estimators/decomposition/transformer.h"
#include "core/estimators/kernels/kernel.h"
#include "core/linalg/least_squares.h"
#include "core/linalg/nnls.h"
#include "core/linalg/onednn.h"
#include "core/linalg/product.h"
#include "core/linalg/simd/vectors.h"
#include "core/linalg/svd.h"
#include "core/linalg/symmetric_eigen.h"
#include "core/linalg/truncated_eigen.h"
#include "tests/core/small_problem.h"
#include "tests/support/test.h"

#include <Eigen/Eigenvalues>
#include <Eigen/LU>

#include <numeric>

#include <Eigen/Cholesky>

namespace facefactor::test {

class NumericTest : public QObject {
    Q_OBJECT

    static DoubleMatrix toDense(const Graph& graph) {
        return toDouble(graph.multiply(Matrix::Identity(graph.size(), graph.size())));
    }

    static DoubleMatrix computeMatrixExponential(const DoubleMatrix& symmetric) {
        const Eigen::SelfAdjointEigenSolver<DoubleMatrix> solver(symmetric);
        const DoubleMatrix scaled = solver.eigenvectors() * solver.eigenvalues().array().exp().matrix().asDiagonal();
        return scaled * solver.eigenvectors().transpose();
    }

private slots:
    void simdDispatchObeysAvx2Limit() {
        if (qgetenv("ONEDNN_MAX_CPU_ISA") != "AVX2")
            QSKIP("ONEDNN_MAX_CPU_ISA is not AVX2; the test core.avx2 sets it.");
        QCOMPARE_LE(simd::getLaneCount(), 8);
    }

    void errorsNameParameterValueAndConstraint() {
        const auto getMessage = [](const auto& function) { return std::string(captureError(function).what()); };
        const NamedMatrices state{{"means", Matrix::Zero(2, 3)}};
        VERIFY_CONTAINS(getMessage([&] { requireMatrix(state, "classifier", "means", -1, 4); }),
                        "classifier's 'means' is 2 x 3, but must be 2 x 4");
        VERIFY_CONTAINS(getMessage([&] { requireMatrix(state, "classifier", "prior", 1, 1); }), "'prior' is missing");
        VERIFY_CONTAINS(getMessage([] { transform({.weights = Matrix::Zero(2, 3)}, Matrix::Zero(5, 1)); }),
                        "'weights' takes 3 values, but its input has 5");
        VERIFY_CONTAINS(getMessage([] { parseKernel("0*rbf"); }),
                        "'kernel' has the term '0*rbf', but a weight must be");
        VERIFY_CONTAINS(getMessage([] { parseKernel(" "); }), "'kernel' is empty, but must name at least one of: rbf");
    }

    void inferenceConvolutionMatchesReference() {
        Random random(1);
        // Small integers are exact in bfloat16, which 8 input channels select where the processor has it.
        const auto drawIntegers = [&](Index rows, Index columns) -> Matrix {
            return (3 * random.drawNormalMatrix(rows, columns)).array().round();
        };
        for (const onednn::ConvolutionShape shape :
             {onednn::ConvolutionShape{2, 9, 3, 4, 3, 2, 0}, {2, 5, 8, 16, 3, 1, 1}}) {
            const auto [batchSize, inputSize, channels, filters, kernelSize, stride, padding] = shape;
            const int outputSize = shape.getOutputSize();
            const Matrix input = drawIntegers(channels, batchSize * inputSize * inputSize);
            const Matrix weights = drawIntegers(channels * kernelSize * kernelSize, filters);
            const Matrix bias = drawIntegers(filters, 1);
            Matrix expected = bias.replicate(1, batchSize * outputSize * outputSize);
            for (int pixel = 0; pixel < expected.cols(); ++pixel) {
                const int image = pixel / (outputSize * outputSize);
                for (int i = 0; i < weights.rows(); ++i) {
                    const int x = pixel % outputSize * stride - padding + i % kernelSize;
                    const int y = pixel / outputSize % outputSize * stride - padding + i / kernelSize % kernelSize;
                    if (std::min(x, y) >= 0 && std::max(x, y) < inputSize)
                        expected.col(pixel) +=
                            weights.row(i).transpose() *
                            input(i / (kernelSize * kernelSize), (image * inputSize + y) * inputSize + x);
                }
            }
            QVERIFY(onednn::InferenceConvolution(shape, weights, bias, onednn::Activation::Identity).forward(input) ==
                    expected);
            QVERIFY(onednn::InferenceConvolution(shape, weights, bias, onednn::Activation::Relu).forward(input) ==
                    expected.cwiseMax(0.0F));
        }
    }

    void productsMatchDoublePrecision() {
        Random random(1);
        for (int trial = 0; trial < 12; ++trial) {
            const Matrix a = random.drawNormalMatrix(1 + random.uniformInt(90), 1 + random.uniformInt(260));
            const Matrix b = random.drawNormalMatrix(a.cols(), trial < 3 ? 1 : 1 + random.uniformInt(70));
            const DoubleMatrix expected = toDouble(a) * toDouble(b);
            QVERIFY(computeRelativeError(toDouble(multiply(a, b)), expected) < 1e-5);
            QVERIFY(computeRelativeError(toDouble(multiply(transposeView(transposeCopy(a)), b)), expected) < 1e-5);
            QVERIFY(computeRelativeError(toDouble(multiply(a, transposeView(transposeCopy(b)))), expected) < 1e-5);
            QVERIFY(computeRelativeError(toDouble(computeGram(a)), toDouble(transposeCopy(a)) * toDouble(a)) < 1e-5);
        }
    }

    void blockedProductsMatchReference() {
        Random random(2);
        for (const auto& [rows, depth, columns] : {std::array{2100, 800, 700}, {700, 2100, 800}, {800, 700, 2100}}) {
            const Matrix a = random.drawUniformMatrix(rows, depth);
            const Matrix b = random.drawUniformMatrix(depth, columns);
            const DoubleMatrix probe = toDouble(random.drawUniformMatrix(columns, 1));
            QVERIFY(computeRelativeError(toDouble(multiply(a, b)) * probe,
                                         toDouble(a) * DoubleMatrix(toDouble(b) * probe)) < 1e-6);
        }
    }

    void eigenpairsMatchEigen() {
        Random random(3);
        for (const int n : {1, 2, 17, 70, 150}) {
            const Matrix half = random.drawNormalMatrix(n, n);
            for (const Matrix& a : {Matrix(half + half.transpose()), computeGram(random.drawUniformMatrix(3, n)),
                                    Matrix(Matrix::Identity(n, n))}) {
                const auto [values, vectors] = computeSymmetricEigenpairs(a, n);
                QVERIFY(computeRelativeError(
                            toDouble(values),
                            Eigen::SelfAdjointEigenSolver<DoubleMatrix>(toDouble(a)).eigenvalues().reverse()) < 1e-5);
                QVERIFY(computeRelativeError(toDouble(a) * toDouble(vectors), toDouble(vectors * values.asDiagonal())) <
                        1e-4);
                QVERIFY(computeRelativeError(toDouble(computeGram(vectors)), DoubleMatrix::Identity(n, n)) < 1e-4);
            }
        }
    }

    void largeSvdFindsPlantedValues() {
        Random random(4);
        const Vector planted = Vector::LinSpaced(8, 9, 2);
        const Matrix u = orthonormalize(random.drawNormalMatrix(1700, 8)) * planted.asDiagonal();
        const Matrix x = multiply(u, transposeView(orthonormalize(random.drawNormalMatrix(1600, 8))));
        QVERIFY(computeRelativeError(toDouble(computeTruncatedSvd(x, 5).values), toDouble(planted.head(5))) < 1e-4);
    }

    void dampedPseudoInverseSurvivesIllConditioning() {
        Random random(5);
        const Vector spectrum = Vector::LinSpaced(60, 0, -9).array().exp();
        const Matrix m = multiply(Matrix(orthonormalize(random.drawNormalMatrix(90, 60)) * spectrum.asDiagonal()),
                                  orthonormalize(random.drawNormalMatrix(60, 60)));
        const DoubleMatrix transpose = toDouble(transposeCopy(m));
        DoubleMatrix normal = transpose * toDouble(m);
        normal.diagonal().array() += 1e-6 * normal.diagonal().mean();
        QVERIFY(computeRelativeError(toDouble(computeDampedPseudoInverse(m, 1e-3F)),
                                     DoubleMatrix(normal.inverse()) * transpose) < 5e-3);
    }

    void halsMatchesCoordinateDescent() {
        Random random(6);
        for (const int rank : {1, 4, 7, 18}) {
            const Matrix g = computeGram(random.drawUniformMatrix(40, rank));
            const Matrix b = 20 * random.drawNormalMatrix(131, rank);
            Matrix actual = random.drawUniformMatrix(131, rank);
            DoubleMatrix expected = toDouble(actual);
            for (Index step = 0; step < 2 * rank; ++step) {
                const Index k = step % rank;
                const DoubleMatrix gradient = expected * toDouble(g.col(k)) - toDouble(b.col(k));
                expected.col(k) = (expected.col(k) - gradient / g(k, k)).cwiseMax(0.0);
            }
            runHalsSweeps(actual, actual, g, b, 2);
            QVERIFY(computeRelativeError(toDouble(actual), expected) < 1e-5);
        }
    }

    void nonNegativeSolutionMeetsItsOptimalityConditions() {
        Random random(7);
        const Matrix g = computeGram(random.drawUniformMatrix(50, 12));
        const Matrix b = multiply(g, random.drawNormalMatrix(12, 9));
        const Matrix h = solveNnls(g, b);
        QVERIFY(h.minCoeff() >= 0);
        QVERIFY(h.cwiseMin(multiply(g, h) - b).cwiseAbs().maxCoeff() < 1e-3F);
    }

    void knnGraphObeysNeighborRule() {
        const Matrix x = Random(8).drawUniformMatrix(5, 24);
        const auto labels = makeFormulaLabels();
        for (const auto rule : {NeighborRule::AnyClass, NeighborRule::SameClass, NeighborRule::DifferentClass}) {
            DoubleMatrix expected = DoubleMatrix::Zero(24, 24);
            for (int j = 0; j < 24; ++j) {
                std::map<float, int> others;
                for (int i = 0; i < 24; ++i) {
                    if (i != j && (rule == NeighborRule::AnyClass ||
                                   (labels[i] == labels[j]) == (rule == NeighborRule::SameClass)))
                        others[(x.col(i) - x.col(j)).norm()] = i;
                }
                for (auto neighbor = others.begin(); neighbor != std::next(others.begin(), 3); ++neighbor)
                    expected(neighbor->second, j) = expected(j, neighbor->second) = 1;
            }
            QVERIFY(toDense(buildKnnGraph(x, labels, {3, rule})) == expected);
        }
    }

    void subspaceIterationFindsTopEigenpairs() {
        Random random(4);
        for (const Index rows : {200, 3000}) {
            const Vector singularValues = Vector::LinSpaced(200, 1, 200).array().pow(-0.7F);
            const Matrix rotation = orthonormalize(random.drawNormalMatrix(200, 200));
            const Matrix tall =
                multiply(Matrix(orthonormalize(random.drawNormalMatrix(rows, 200)) * singularValues.asDiagonal()),
                         transposeView(rotation));
            for (const Index count : {2, 20}) {
                const auto [values, vectors] = computeTopGramEigenpairs(tall, count, Precision::Precise);
                for (Index k = 0; k < count; ++k) {
                    QVERIFY(std::abs(std::sqrt(values(k)) / singularValues(k) - 1) < 1e-3F);
                    QVERIFY(std::abs(vectors.col(k).dot(rotation.col(k))) > 0.995F);
                }
            }
        }
    }

    void dampedPseudoInverseHandlesDominantDirection() {
        // Like a wide kernel's matrix: nearly constant, with the informative part 1e5 times weaker.
        constexpr Index size = 300;
        const Matrix m = Matrix::Ones(size, size) + 3e-4F * Random(5).drawNormalMatrix(size, size);
        const DoubleMatrix normal = DoubleMatrix(toDouble(m).transpose()) * toDouble(m);
        const DoubleMatrix damped = normal + 1e-8 * normal.diagonal().mean() * DoubleMatrix::Identity(size, size);
        const DoubleMatrix expected = damped.llt().solve(normal);
        QVERIFY(computeRelativeError(toDouble(computeDampedPseudoInverse(m, 1e-4F)) * toDouble(m), expected) < 0.02);
    }

    void exponentialPenaltiesMatchReference() {
        Random random(9);
        const Graph graph =
            buildKnnGraph(random.drawUniformMatrix(5, 80), {}, {6, NeighborRule::AnyClass, EdgeWeights::Heat});
        const Matrix v = random.drawUniformMatrix(80, 70);
        const DoubleMatrix expected =
            0.5 *
            computeMatrixExponential(DoubleMatrix::Identity(80, 80) - toDense(graph.computeNormalizedAdjacency())) *
            toDouble(v);
        for (const auto& penalty :
             {makeNormalizedExponentialPenalty(graph, 0.5F), makePolynomialExponentialPenalty(graph, 0.5F)}) {
            const SignedParts parts = penalty.applySplit(v);
            QVERIFY(parts.positive.minCoeff() >= 0 && parts.negative.minCoeff() >= 0);
            QVERIFY(computeRelativeError(toDouble(parts.positive - parts.negative), expected) < 2e-4);
            QVERIFY(computeRelativeError(toDouble(penalty.apply(v)), expected) < 2e-4);
        }
    }

    void localProjectionsSolveTheirEigenproblems() {
        const Matrix x = makeFormulaImages(0, 24);
        const DoubleMatrix z = toDouble(x.colwise() - x.rowwise().mean());
        for (const bool isExponential : {false, true}) {
            const FitResult fit = isExponential ? fitSmallProblem("elpp", {{"rank", "2"}})
                                                : fitSmallProblem("lpp", {{"rank", "2"}, {"shrinkage", "0"}});
            const DoubleMatrix s = unpermutePreview(fit.previews[0]);
            const DoubleMatrix d = s.rowwise().sum().asDiagonal();
            DoubleMatrix degree = DoubleMatrix(z * d) * DoubleMatrix(z.transpose());
            DoubleMatrix laplacian = degree - DoubleMatrix(z * s) * DoubleMatrix(z.transpose());
            if (isExponential) {
                degree = computeMatrixExponential(degree.normalized());
                laplacian = computeMatrixExponential(laplacian.normalized());
            }
            const double minEigenvalue =
                Eigen::GeneralizedSelfAdjointEigenSolver<DoubleMatrix>(laplacian, degree).eigenvalues()(0);
            const DoubleMatrix first = toDouble(fit.factors.at("W").col(0));
            QVERIFY(computeRelativeError(laplacian * first, minEigenvalue * degree * first) < 2e-3);
        }
    }

    void kernelsMatchTheirFormulas() {
        const Matrix x = makeFormulaImages(0, 5).array() + 0.1F;
        const Eigen::ArrayXf a = x.col(1);
        const Eigen::ArrayXf b = x.col(3);
        const float meanSquare = x.squaredNorm() / 5;
        const std::map<std::string, float> expected{
            {"linear", (a * b).sum()},
            {"rbf", std::exp(-(a - b).square().sum() / 2)},
            {"polynomial", std::pow(((a * b).sum() + 1) / (meanSquare + 1), 3.0F)},
            {"fractional", (a.pow(0.3F) * b.pow(0.3F)).sum()},
            {"cosine", (a * b).sum() / (a.matrix().norm() * b.matrix().norm())},
            {"chi2", std::exp(-((a - b).square() / (a + b)).sum() / 3)},
            {"0.25*rbf + 2*linear", std::exp(-(a - b).square().sum() / 2) / 4 + 2 * (a * b).sum() / meanSquare}};
        for (const auto& [name, value] : expected) {
            const Parameters parameters(makeKernelParameters(), {{"kernel", name},
                                                                 {"kernel.t", "2"},
                                                                 {"kernel.degree", "3"},
                                                                 {"kernel.offset", "1"},
                                                                 {"kernel.power", "0.3"},
                                                                 {"kernel.width", "3"}});
            QVERIFY2(std::abs(computeKernelMatrix(fitKernel(parameters, x), x, x)(1, 3) / value - 1) < 1e-4F,
                     name.c_str());
        }
    }

    void solverReportsDivergence() {
        struct DivergingSolver : Solver {
            double value = 1;
            void step() override { value *= 1e100; }
            [[nodiscard]] Objective getObjective() const override { return {value}; }
            [[nodiscard]] double getLossScale() const override { return 1; }
        } solver;
        VERIFY_CONTAINS(captureError([&] { runSolver("test", solver, {10}, Monitor::silent()); }).what(),
                        "diverged in iteration 4");
    }
};

FACEFACTOR_TEST(numeric, NumericTest);

} // namespace facefactor::test

#include "numeric_test.moc"
