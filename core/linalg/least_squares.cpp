#include "core/linalg/least_squares.h"

#include "core/base/error.h"
#include "core/linalg/product.h"

#include <Eigen/Cholesky>

#include <format>
#include <vector>

namespace facefactor {
namespace {

/// Replaces a positive definite matrix by the inverse of its upper Cholesky factor, or returns false. The recursion
/// turns nearly all work into matrix products. Eigen's LLT takes five times as long (`./run bench decompositions`), and
/// cannot be canceled.
bool invertCholesky(Eigen::Ref<Matrix> g) {
    constexpr Index leafSize = 32;
    const Index n = g.cols();
    if (n <= leafSize) {
        const Eigen::LLT<Matrix, Eigen::Upper> cholesky(g);
        g = cholesky.matrixU().solve(Matrix::Identity(n, n));
        return cholesky.info() == Eigen::Success && g.allFinite();
    }
    const Index half = (n / 2 + 15) / 16 * 16;
    auto head = g.topLeftCorner(half, half);
    auto corner = g.topRightCorner(half, n - half);
    auto tail = g.bottomRightCorner(n - half, n - half);
    if (!invertCholesky(head))
        return false;
    const Matrix coupling = multiply(transposeView(head), corner);
    tail -= computeGram(coupling);
    if (!invertCholesky(tail))
        return false;
    multiplyInto(corner, multiply(head, coupling), tail, -1);
    g.bottomLeftCorner(n - half, half).setZero();
    return true;
}

/// Calls `factorize(ridge)` with an increasing ridge until it returns true.
template <typename Factorize>
void retryWithLargerRidge(const Matrix& gram, float ridge, const Factorize& factorize) {
    constexpr int maxAttempts = 12;
    for (int attempt = 0; attempt < maxAttempts; ++attempt) {
        if (factorize(ridge))
            return;
        ridge = std::max(10 * ridge, 1e-6F * computeMeanDiagonal(gram));
    }
    throw Error(std::format("Training diverged: a {0} x {0} Gram matrix must be positive definite, but is not even "
                            "with a ridge of {1:.3g}. Its values are too large for single precision.",
                            gram.cols(), ridge));
}

constexpr Index choleskyBlock = 128;

/// Blocked Cholesky factorization: stores the lower factor below the diagonal blocks of `g`, and leaves the rest
/// unchanged. `inverses` receives the inverse factor of each diagonal block. It costs a third of a full inversion.
bool factorizeBlocked(Matrix& g, float ridge, std::vector<Matrix>& inverses) {
    const Index n = g.cols();
    inverses.clear();
    for (Index first = 0; first < n; first += choleskyBlock) {
        const Index width = std::min(choleskyBlock, n - first);
        const Index below = n - first - width;
        Matrix strip = transposeCopy(g.block(first, first, width, n - first));
        multiplyInto(strip, g.bottomLeftCorner(n - first, first), transposeView(g.block(first, 0, width, first)), -1,
                     1);
        Matrix& inverse = inverses.emplace_back(strip.topRows(width));
        inverse.diagonal().array() += ridge;
        if (!invertCholesky(inverse))
            return false;
        multiplyInto(g.block(first + width, first, below, width), strip.bottomRows(below), inverse);
    }
    return true;
}

} // namespace

Matrix computeWhiteningMatrix(const Matrix& gram, float ridge) {
    Matrix factor;
    retryWithLargerRidge(gram, ridge, [&](float added) {
        factor = gram;
        factor.diagonal().array() += added;
        return invertCholesky(factor);
    });
    return factor;
}

Matrix solveRidge(Matrix gram, float ridge, Matrix b) {
    std::vector<Matrix> inverses;
    retryWithLargerRidge(gram, ridge, [&](float added) { return factorizeBlocked(gram, added, inverses); });
    const Index n = gram.cols();
    for (Index block = 0; block < std::ssize(inverses); ++block) {
        const Index first = block * choleskyBlock;
        Matrix residual = b.middleRows(first, inverses[block].cols());
        multiplyInto(residual, gram.block(first, 0, residual.rows(), first), b.topRows(first), -1, 1);
        multiplyInto(b.middleRows(first, residual.rows()), transposeView(inverses[block]), residual);
    }
    for (Index block = std::ssize(inverses) - 1; block >= 0; --block) {
        const Index first = block * choleskyBlock;
        Matrix residual = b.middleRows(first, inverses[block].cols());
        const Index end = first + residual.rows();
        multiplyInto(residual, transposeView(gram.block(end, first, n - end, residual.rows())), b.bottomRows(n - end),
                     -1, 1);
        multiplyInto(b.middleRows(first, residual.rows()), inverses[block], residual);
    }
    return b;
}

Matrix computeDampedPseudoInverse(const Matrix& m, float damping) {
    if (m.cols() > m.rows())
        return transposeCopy(computeDampedPseudoInverse(transposeCopy(m), damping));
    // M'M squares the condition number, which exceeds single precision. So M is preconditioned by an approximate
    // whitening matrix T, and the normal equations are solved for M T.
    const Matrix normal = computeGram(m);
    const float ridge = std::max(damping * damping * computeMeanDiagonal(normal), 4e-12F * normal.trace());
    const Matrix t = computeWhiteningMatrix(normal, ridge + 1e-6F * normal.trace());
    const Matrix conditioned = multiply(m, t);
    const Matrix second = computeWhiteningMatrix(computeGram(conditioned) + ridge * computeGram(t), 0);
    const Matrix root = multiply(t, second);
    const Matrix approximate = multiply(root, transposeView(multiply(conditioned, second)));
    // Rounding errors from M's largest singular directions contaminate the smallest, amplified by their ratio. The
    // exact inverse times M is I - e^2 (M'M + e^2 I)^-1, and one Newton step towards that removes them.
    Matrix correction = -ridge * computeGram(transposeView(root));
    correction.diagonal().array() += 1;
    multiplyInto(correction, approximate, m, -1, 1);
    return approximate + multiply(correction, approximate);
}

Matrix orthonormalize(const Matrix& m, int passes) {
    // Cholesky QR: each pass removes the rounding errors of the previous one.
    Matrix q = normalizeColumns(m);
    for (int pass = 0; pass < passes; ++pass)
        q = multiply(q, computeWhiteningMatrix(computeGram(q), pass == 0 ? 1e-5F : 1e-7F));
    return q;
}

} // namespace facefactor
