// Subspace iteration with Zhou and Saad's Chebyshev filter (2007). Unlike the Lanczos method it finds the full
// multiplicity of an eigenvalue, and a Laplacian has a zero eigenvalue for each connected component.
#include "core/estimators/graph/laplacian_eigen.h"

#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/linalg/least_squares.h"
#include "core/linalg/product.h"
#include "core/linalg/symmetric_eigen.h"

#include <algorithm>
#include <cmath>

namespace facefactor {
namespace {

struct ChebyshevOptions {
    /// The filter's amplification at eigenvalue 0. A higher one leaves the columns too nearly parallel for single
    /// precision.
    float maxGain = 200;
    /// The limit on filter applications.
    int maxIterations = 30;
    /// The residual norm that ends the iteration, as a fraction of the last requested eigenvalue.
    float relativeTolerance = 0.05F;
    /// Added to that, as a fraction of the Laplacian's largest eigenvalue.
    float absoluteTolerance = 2e-5F;
};
constexpr ChebyshevOptions chebyshevOptions;

constexpr Index filterWidth = 16;

/// The `count` smallest eigenpairs of a dense symmetric matrix.
LaplacianEigenpairs computeSmallestEigenpairs(const Matrix& symmetric, Index count) {
    auto [values, vectors] = computeSymmetricEigenpairs(-0.5F * (symmetric + symmetric.transpose()), count);
    return {(-values).cwiseMax(0.0F), std::move(vectors)};
}

/// p(L) times `basis`, for a Chebyshev polynomial p with |p| <= 1 on [`cutoff`, `bound`] that grows steeply below it.
Matrix applyChebyshevFilter(const Graph& laplacian, Matrix basis, float cutoff, float bound) {
    const float center = (bound + cutoff) / 2;
    const float radius = (bound - cutoff) / 2;
    const auto degree =
        static_cast<int>(std::clamp(std::acosh(chebyshevOptions.maxGain) / std::acosh(center / radius), 1.0F, 200.0F));
    parallelForBlocks(basis.cols(), filterWidth, [&](Index first, Index /*count*/) {
        using Values = Eigen::Vector<float, filterWidth>;
        Eigen::Matrix<float, filterWidth, Eigen::Dynamic> current = basis.middleCols<filterWidth>(first).transpose();
        decltype(current) previous = decltype(current)::Zero(filterWidth, current.cols());
        for (int power = 1; power <= degree; ++power) {
            const float scale = (power == 1 ? 1.0F : 2.0F) / radius;
            for (Index i = 0; i < current.cols(); ++i) {
                Values sum = -center * current.col(i);
                for (int edge = laplacian.rowOffsets[i], end = laplacian.rowOffsets[i + 1]; edge < end; ++edge)
                    sum += laplacian.weights[edge] * current.col(laplacian.neighbors[edge]);
                previous.col(i) = scale * sum - previous.col(i);
            }
            current.swap(previous);
        }
        basis.middleCols<filterWidth>(first) = current.transpose();
    });
    return basis;
}

} // namespace

LaplacianEigenpairs computeLaplacianEigenpairs(const Graph& graph, Index count, bool isNormalized) {
    const Index n = graph.size();
    count = std::min(count, n);
    const Graph adjacency = isNormalized ? graph.computeNormalizedAdjacency() : graph;
    const Graph laplacian =
        computeWeightedSum(isNormalized ? Vector(Vector::Ones(n)) : graph.computeDegrees(), {{-1.0F, &adjacency}});
    const Index blockSize = (count + count / 4 + 4 + filterWidth) / filterWidth * filterWidth;
    if (3 * blockSize > n)
        return computeSmallestEigenpairs(laplacian.multiply(Matrix::Identity(n, n)), count);

    const float bound = isNormalized ? 2 : graph.estimateMaxLaplacianEigenvalue();
    // The result is insensitive to this fixed initialization.
    Matrix basis = Random(0).drawUniformMatrix(n, blockSize).array() - 0.5F;
    float cutoff = bound / 8;
    for (int iteration = 1;; ++iteration) {
        basis = orthonormalize(applyChebyshevFilter(laplacian, std::move(basis), cutoff, bound));
        const Matrix product = laplacian.multiply(basis);
        const auto [values, rotation] = computeSmallestEigenpairs(multiply(transposeView(basis), product), blockSize);
        basis = multiply(basis, rotation);
        const Matrix residuals =
            multiply(product, rotation.leftCols(count)) - basis.leftCols(count) * values.head(count).asDiagonal();
        if (residuals.colwise().norm().maxCoeff() <=
                chebyshevOptions.relativeTolerance * values(count - 1) + chebyshevOptions.absoluteTolerance * bound ||
            iteration == chebyshevOptions.maxIterations)
            return {values.head(count), basis.leftCols(count)};
        cutoff = std::clamp(values(blockSize - 1), 1e-4F * bound, 0.9F * bound);
    }
}

} // namespace facefactor
