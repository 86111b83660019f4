#include "core/estimators/decomposition/solvers/graph_penalties.h"

#include "core/base/error.h"
#include "core/estimators/graph/laplacian_eigen.h"
#include "core/linalg/product.h"
#include "core/linalg/symmetric_eigen.h"

#include <format>
#include <numbers>
#include <numeric>

namespace facefactor {
namespace {

struct ExponentialPenaltyOptions {
    /// The clamp on the exponent of the scaled Laplacian.
    float maxExponent = 8;
    /// The largest eigenvalue of lambda exp(L) for the raw Laplacian, if lambda is "auto".
    float defaultMaxEigenvalue = 30;
    /// The largest eigenvalue of lambda exp(L) that the solvers can use in single precision.
    float eigenvalueLimit = 1e20F;
};
constexpr ExponentialPenaltyOptions exponentialOptions;

CodePenalty makeDensePenalty(const Matrix& m, float maxEigenvalue) {
    return {[positive = Matrix(m.cwiseMax(0.0F)), negative = Matrix((-m).cwiseMax(0.0F))](const Matrix& v) {
                return SignedParts{multiply(positive, v), multiply(negative, v)};
            },
            [m](const Matrix& v) { return multiply(m, v); }, maxEigenvalue};
}

/// attraction L(within) - repulsion L(between)
CodePenalty makeSparsePenalty(float attraction, const Graph& within, float repulsion, const Graph& between) {
    const Vector withinDegrees = attraction * within.computeDegrees();
    const Vector betweenDegrees = repulsion * between.computeDegrees();
    return {[positive = computeWeightedSum(withinDegrees, {{repulsion, &between}}),
             negative = computeWeightedSum(betweenDegrees, {{attraction, &within}})](const Matrix& v) {
                return SignedParts{positive.multiply(v), negative.multiply(v)};
            },
            [combined =
                 computeWeightedSum(withinDegrees - betweenDegrees, {{-attraction, &within}, {repulsion, &between}})](
                const Matrix& v) { return combined.multiply(v); },
            attraction * within.estimateMaxLaplacianEigenvalue()};
}

/// exp(I - A) = e exp(-A), by Horner's rule. The eigenvalues of A lie in [-1, 1], so few terms reach single precision.
Matrix computeNormalizedExponential(const Graph& graph) {
    constexpr int degree = 9;
    const Graph adjacency = graph.computeNormalizedAdjacency();
    Matrix sum = Matrix::Identity(graph.size(), graph.size());
    for (int power = degree; power > 0; --power) {
        sum = adjacency.multiply(sum) * (-1 / static_cast<float>(power));
        sum.diagonal().array() += 1;
    }
    return std::numbers::e_v<float> * sum;
}

} // namespace

CodePenalty makeLaplacianPenalty(const Graph& graph, float lambda) {
    return makeSparsePenalty(lambda, graph, 0, {std::vector<int>(graph.size() + 1)});
}

CodePenalty makeDiscriminantPenalty(const Graph& within, float lambda, const Graph& between, float repulsion) {
    return makeSparsePenalty(lambda, within, repulsion / std::max(between.estimateMaxLaplacianEigenvalue(), 1e-6F),
                             between);
}

CodePenalty makeScaledExponentialPenalty(const Graph& graph, float lambda, Index eigenpairCount) {
    LaplacianEigenpairs eigenpairs = computeLaplacianEigenpairs(graph, eigenpairCount);
    // Each connected component adds a zero eigenvalue, and all of them must be included.
    while (eigenpairs.eigenvalues.maxCoeff() < minLaplacianEigenvalue && eigenpairs.eigenvalues.size() < graph.size())
        eigenpairs = computeLaplacianEigenpairs(graph, 2 * eigenpairs.eigenvalues.size());
    const float scale =
        exponentialOptions.maxExponent / std::max(eigenpairs.eigenvalues.maxCoeff(), minLaplacianEigenvalue);
    const float maxWeight = lambda * std::exp(exponentialOptions.maxExponent);
    const Vector reduction = (maxWeight - lambda * (scale * eigenpairs.eigenvalues.array()).exp()).max(0.0F);
    // The matrix is maxWeight I - R R'.
    const Matrix root = eigenpairs.eigenvectors * reduction.cwiseSqrt().asDiagonal();
    const auto applyLowRankTerm = [root, rows = transposeCopy(root)](const Matrix& v) {
        return multiply(root, multiply(rows, v));
    };
    // No eigenvalue exceeds maxWeight, so a multiplicative update with maxWeight V in its denominator still descends.
    return {[=](const Matrix& v) {
                const Matrix lowRankTerm = applyLowRankTerm(v);
                return SignedParts{maxWeight * v - lowRankTerm.cwiseMin(0.0F), lowRankTerm.cwiseMax(0.0F)};
            },
            [=](const Matrix& v) -> Matrix { return maxWeight * v - applyLowRankTerm(v); }, maxWeight};
}

CodePenalty makeNormalizedExponentialPenalty(const Graph& graph, float lambda) {
    return graph.size() > maxDenseExponentialSize
               ? makePolynomialExponentialPenalty(graph, lambda)
               : makeDensePenalty(lambda * computeNormalizedExponential(graph), lambda * std::exp(2.0F));
}

float computeRawLogLambda(const Graph& graph) {
    return std::log(exponentialOptions.defaultMaxEigenvalue) - graph.estimateMaxLaplacianEigenvalue();
}

CodePenalty makeRawExponentialPenalty(const Graph& graph, std::optional<float> lambda) {
    const float logLambda = lambda ? std::log(*lambda) : computeRawLogLambda(graph);
    std::vector<int> all(graph.size());
    std::iota(all.begin(), all.end(), 0);
    Matrix laplacian = -graph.extractSubmatrix(all);
    laplacian.diagonal() += graph.computeDegrees();
    float maxEigenvalue = 0;
    const Matrix exponential = applyMatrixFunction(laplacian, [&](float value) {
        maxEigenvalue = std::max(maxEigenvalue, std::exp(logLambda + value));
        return std::exp(logLambda + value);
    });
    if (maxEigenvalue > exponentialOptions.eigenvalueLimit)
        throw Error(std::format("'laplacian' is raw, and the largest eigenvalue of lambda exp(L) is {:.3g}, but must "
                                "be at most {:g} for single precision. Lower 'lambda', or use the scaled Laplacian.",
                                maxEigenvalue, exponentialOptions.eigenvalueLimit),
                    "laplacian");
    return makeDensePenalty(exponential, maxEigenvalue);
}

CodePenalty makePolynomialExponentialPenalty(const Graph& graph, float lambda) {
    // With L = I - A, exp(L) = e cosh(A) - e sinh(A), and both series are non-negative.
    constexpr int degree = 7;
    constexpr float e = std::numbers::e_v<float>;
    const auto applySplit = [adjacency = graph.computeNormalizedAdjacency(), lambda](const Matrix& v) {
        Matrix term = lambda * e * v;
        SignedParts parts{term, Matrix::Zero(v.rows(), v.cols())};
        for (int power = 1; power <= degree; ++power) {
            term = adjacency.multiply(term) / static_cast<float>(power);
            (power % 2 == 0 ? parts.positive : parts.negative) += term;
        }
        return parts;
    };
    const auto combined = [applySplit](const Matrix& v) -> Matrix {
        const SignedParts parts = applySplit(v);
        return parts.positive - parts.negative;
    };
    return {applySplit, combined, lambda * e * e};
}

} // namespace facefactor
