#include "core/estimators/decomposition/common/initialization.h"

#include "core/base/parallel.h"
#include "core/estimators/classifiers/similarity.h"
#include "core/estimators/cluster/kmeans.h"
#include "core/estimators/decomposition/common/parameters.h"
#include "core/linalg/columns.h"
#include "core/linalg/nnls.h"
#include "core/linalg/product.h"
#include "core/linalg/svd.h"

namespace facefactor {
namespace {

struct InitializationOptions {
    /// The amplitude of the noise added to a structured initialization for HALS, as a fraction of the factor's mean.
    float halsNoise = 0.01F;
    /// The same for multiplicative updates, which recover slowly from small values.
    float multiplicativeNoise = 0.2F;
    /// The ratio of the sizes of two successive levels of the multilevel initialization.
    Index coarseningFactor = 4;
    /// Up to this rank the coarsest level uses NNDSVD, since a random initialization often reaches a poor minimum.
    /// Above it, a random one is as good and cheaper.
    Index maxNndsvdRank = 32;
    /// The limit on Lloyd iterations.
    int kMeansIterations = 10;
};
constexpr InitializationOptions initOptions;

Matrix sampleColumns(const Matrix& x, Index count, Random& random) {
    const auto order = random.drawPermutation(x.cols());
    Matrix drawn(x.rows(), count);
    for (Index k = 0; k < count; ++k)
        drawn.col(k) = x.col(order[k % x.cols()]);
    return drawn;
}

/// NNDSVD (Boutsidis and Gallopoulos, Pattern Recognition 41, 2008): the dominant non-negative part of each singular
/// pair.
Factors initializeNndsvd(const Matrix& x, Index rank) {
    const Svd svd = computeTruncatedSvd(x, rank, Precision::Coarse);
    Factors initial{Matrix::Zero(x.rows(), rank), Matrix::Zero(x.cols(), rank)};
    for (Index k = 0; k < svd.values.size(); ++k) {
        const auto computeNormProduct = [&](float sign) {
            return (sign * svd.u.col(k)).cwiseMax(0.0F).norm() * (sign * svd.v.col(k)).cwiseMax(0.0F).norm();
        };
        const float sign = computeNormProduct(1) >= computeNormProduct(-1) ? 1 : -1;
        const float norm = std::sqrt(svd.values(k) * computeNormProduct(sign));
        initial.w.col(k) = norm * (sign * svd.u.col(k)).cwiseMax(0.0F).normalized();
        initial.v.col(k) = norm * (sign * svd.v.col(k)).cwiseMax(0.0F).normalized();
    }
    return initial;
}

/// Clusters the pixels by their correlation across samples. Each basis is the mean image, masked to one cluster.
Factors initializeRegions(const Matrix& x, Index rank, Random& random) {
    const Vector mean = computeMeanColumn(x);
    const auto clusters = clusterColumns(normalizeColumns(transposeCopy(centerColumns(x, mean))), rank, random);
    const Matrix w =
        normalizeColumns(mean.asDiagonal() * transposeCopy(encodeOneHot(clusters, static_cast<int>(rank))));
    return {w, multiply(transposeView(x), w)};
}

/// A multiplicative update cannot change a zero, or separate two equal columns.
void addNoise(Matrix& factor, float noiseLevel, Random& random) {
    factor += (noiseLevel * factor.mean() + minFactorValue) * random.drawUniformMatrix(factor.rows(), factor.cols());
}

Factors perturbAndScale(const Matrix& x, Factors initial, FitContext& context) {
    const float noiseLevel =
        usesFastSolver(context.parameters) ? initOptions.halsNoise : initOptions.multiplicativeNoise;
    addNoise(initial.w, noiseLevel, context.random);
    addNoise(initial.v, noiseLevel, context.random);
    return scaleToMatchMean(x, std::move(initial));
}

Factors initializeRandom(const Matrix& x, Index rank, Random& random) {
    return scaleToMatchMean(x, {random.drawUniformMatrix(x.rows(), rank), random.drawUniformMatrix(x.cols(), rank)});
}

/// Averages each block of `coarseningFactor` rows; an incomplete last block is dropped.
Matrix averageRowBlocks(const Matrix& x) {
    Matrix merged = allocateMatrix(x.rows() / initOptions.coarseningFactor, x.cols());
    parallelForBlocks(x.cols(), 1 + (1 << 16) / x.rows(), [&](Index first, Index count) {
        for (Index j = first; j < first + count; ++j) {
            using Blocks = Eigen::Matrix<float, initOptions.coarseningFactor, Eigen::Dynamic>;
            merged.col(j) =
                Eigen::Map<const Blocks>(&x(0, j), initOptions.coarseningFactor, merged.rows()).colwise().mean();
        }
    });
    return merged;
}

/// Multilevel initialization (Gillis and Glineur, J. Comput. Appl. Math. 236, 2012): factorizes X with its larger
/// dimension coarsened, itself initialized recursively, and prolongs the factors.
Factors initializeMultilevel(const Matrix& x, Index rank, FitContext& context) {
    const auto iterations = static_cast<int>(std::min<Index>(8 + rank / 12, 20));
    if (std::max(x.rows(), x.cols()) < initOptions.coarseningFactor * std::max<Index>(2 * rank, 80))
        return rank <= initOptions.maxNndsvdRank ? perturbAndScale(x, initializeNndsvd(x, rank), context)
                                                 : initializeRandom(x, rank, context.random);
    const bool isTall = x.rows() > x.cols();
    const Matrix coarse = isTall ? averageRowBlocks(x) : subsampleColumns(x, x.cols() / initOptions.coarseningFactor);
    const auto solver = makeNmfSolver(coarse, initializeMultilevel(coarse, rank, context), {});
    runSolver("Start", *solver, {iterations}, Monitor::silent());
    const auto& [w, v] = solver->getFactors();
    Factors initial{w, v};
    if (isTall) {
        initial.w = Matrix::NullaryExpr(x.rows(), rank, [&](Index i, Index k) {
            return w(std::min(i / initOptions.coarseningFactor, w.rows() - 1), k);
        });
    } else {
        initial.v.setZero(x.cols(), rank);
        runHalsSweeps(initial.v, initial.v, computeGram(w), multiply(transposeView(x), w), 8);
    }
    return {initial.w.cwiseMax(minFactorValue), initial.v.cwiseMax(minFactorValue)};
}

} // namespace

Factors initializeFactors(const Matrix& x, Index rank, FitContext& context) {
    Random& random = context.random;
    using setting::InitMethod;
    const InitMethod method = context.parameters[setting::init];
    if (method == InitMethod::Auto && usesFastSolver(context.parameters))
        return initializeMultilevel(x, rank, context);
    if (method == InitMethod::Auto || method == InitMethod::Random)
        return initializeRandom(x, rank, random);
    Factors initial;
    if (method == InitMethod::Nndsvd) {
        initial = initializeNndsvd(x, rank);
    } else if (method == InitMethod::KMeans) {
        return initializeFromClusters(x, clusterColumns(x, rank, random), rank, context);
    } else if (method == InitMethod::Regions) {
        initial = initializeRegions(x, rank, random);
    } else {
        initial.v = makeSelectionMatrix(x.cols(), rank, random);
        initial.w = multiply(x, initial.v);
    }
    return perturbAndScale(x, std::move(initial), context);
}

Factors initializeFromClusters(const Matrix& x, const std::vector<int>& labels, Index rank, FitContext& context) {
    const auto count = static_cast<int>(rank);
    return perturbAndScale(x, {computeClassMeans(x, labels, count), transposeCopy(encodeOneHot(labels, count))},
                           context);
}

Matrix makeSelectionMatrix(Index sampleCount, Index rank, Random& random) {
    const auto order = random.drawPermutation(sampleCount);
    Matrix selection = random.drawUniformMatrix(sampleCount, rank) * (0.02F / static_cast<float>(sampleCount));
    for (Index k = 0; k < rank; ++k)
        selection(order[k % sampleCount], k) += 1;
    return selection;
}

std::vector<int> clusterColumns(const Matrix& x, Index clusterCount, Random& random) {
    return runLloydIterations(x, sampleColumns(x, clusterCount, random), initOptions.kMeansIterations);
}

Factors scaleToMatchMean(const Matrix& x, Factors factors) {
    // Matching the means needs no product with X.
    const float productMean = factors.w.colwise().mean().dot(factors.v.colwise().mean());
    factors.v *= std::max(computeMeanColumn(x).mean(), 1e-6F) / productMean;
    return factors;
}

} // namespace facefactor
