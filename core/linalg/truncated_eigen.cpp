// Shifted subspace iteration (Halko, Martinsson and Tropp, 2011). Spectra's Lanczos solver takes twice as long on one
// thread, and cannot parallelize its products (`./run bench decompositions`).
#include "core/linalg/truncated_eigen.h"

#include "core/base/random.h"
#include "core/linalg/least_squares.h"

namespace facefactor {
namespace {

struct SubspaceIterationOptions {
    /// The limit on products with the matrix.
    int maxIterations = 60;
    /// The number of iterations for Precision::Coarse.
    int coarseIterations = 2;
    /// The number of iterations between convergence tests for Precision::Precise.
    int checkInterval = 6;
    /// The residual norm that passes that test, as a fraction of the last eigenvalue.
    float tolerance = 0.1F;
};
constexpr SubspaceIterationOptions subspaceIterationOptions;

struct IterationPlan {
    Index blockSize;
    int checkInterval;
    /// The residual norm |A v - value v| that ends the iteration, as a fraction of the eigenvalue.
    float tolerance;

    [[nodiscard]] bool isWorthwhile(Index size) const { return 4 * blockSize <= size; }
};

IterationPlan planIteration(Index count, Precision precision) {
    constexpr Index vectorWidth = 8;
    if (precision == Precision::Coarse)
        return {count + vectorWidth, subspaceIterationOptions.coarseIterations, std::numeric_limits<float>::max()};
    return {(count + count / 4 + 2 * vectorWidth) / vectorWidth * vectorWidth, subspaceIterationOptions.checkInterval,
            subspaceIterationOptions.tolerance};
}

Eigenpairs runSubspaceIteration(const std::function<Matrix(const Matrix&)>& applyMatrix, Index size, Index count,
                                const IterationPlan& plan) {
    // The result is insensitive to this fixed initialization.
    Matrix basis = orthonormalize(applyMatrix(Random(0).drawUniformMatrix(size, plan.blockSize).array() - 0.5F));
    for (int iteration = 1;; ++iteration) {
        Matrix next = applyMatrix(basis);
        if (iteration % plan.checkInterval == 0) {
            const Matrix projected = multiply(transposeView(basis), next);
            Eigenpairs pairs = computeSymmetricEigenpairs(0.5F * (projected + projected.transpose()), count);
            // The last eigenpair converges slowest, so only its residual is tested.
            const auto last = pairs.vectors.rightCols<1>();
            const float value = pairs.values(pairs.values.size() - 1);
            const float residual = (next * last - value * (basis * last)).norm();
            if (residual / plan.tolerance <= value + 1e-5F * pairs.values(0) ||
                iteration >= subspaceIterationOptions.maxIterations) {
                pairs.vectors = multiply(basis, pairs.vectors);
                return pairs;
            }
        }
        // The remaining eigenvalues lie between zero and about the block's last. A shift that centers them on zero
        // speeds convergence.
        next -= 0.5F * basis.rightCols<1>().dot(next.rightCols<1>()) * basis;
        basis = orthonormalize(next, (iteration + 1) % plan.checkInterval == 0 ? 2 : 1);
    }
}

} // namespace

Eigenpairs computeTopEigenpairs(const Matrix& symmetric, Index count, Precision precision) {
    const IterationPlan plan = planIteration(count, precision);
    if (!plan.isWorthwhile(symmetric.cols()))
        return computeSymmetricEigenpairs(symmetric, count);
    return runSubspaceIteration([&](const Matrix& basis) { return multiply(symmetric, basis); }, symmetric.cols(),
                                count, plan);
}

Eigenpairs computeTopGramEigenpairs(const MatrixOperand& tall, Index count, Precision precision) {
    const IterationPlan plan = planIteration(count, precision);
    const Index vectors = plan.blockSize * (plan.checkInterval + 1);
    if (tall.columns * (tall.rows / 2 + vectors) < 2 * tall.rows * vectors || !plan.isWorthwhile(tall.columns))
        return computeTopEigenpairs(computeGram(tall), count, precision);
    return runSubspaceIteration(
        [&](const Matrix& basis) { return multiply(transposeView(tall), multiply(tall, basis)); }, tall.columns, count,
        plan);
}

Matrix solveGeneralizedEigenproblem(const Matrix& a, const Matrix& b, float ridge, Index count) {
    const Matrix t = computeWhiteningMatrix(b, ridge);
    const Matrix whitened = multiply(transposeView(t), multiply(a, t));
    return multiply(t, computeSymmetricEigenpairs(0.5F * (whitened + transposeCopy(whitened)), count).vectors);
}

} // namespace facefactor
