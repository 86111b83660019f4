// Objective: that of kernel_ridge.cpp, approximated. The kernel is split into a low-rank part, on which the whole
// gallery is regressed, and a residual kernel, which links a probe to few samples. The regression on those samples is
// solved exactly for each probe. A Nystrom approximation alone drops the residual, which is what separates thousands of
// classes.
// Source: Snelson and Ghahramani, Local and global sparse Gaussian process approximations, 2007, for the split.
// Departure: each probe selects its own neighbors, by the residual kernel.
#include "core/estimators/classifiers/local_ridge.h"

#include "core/base/parallel.h"
#include "core/estimators/classifiers/similarity.h"
#include "core/estimators/metrics/identification.h"
#include "core/linalg/columns.h"
#include "core/linalg/least_squares.h"
#include "core/linalg/truncated_eigen.h"

namespace facefactor {
namespace {

struct LocalRidgeOptions {
    /// The number of kernel matrix columns in memory at a time.
    Index batchSize = 1024;
    /// The number of Nystrom landmarks, if the gallery has as many samples.
    Index maxLandmarks = 1000;
    /// The number of samples from which the components are estimated.
    Index maxSubsampleSize = 4000;
    /// The minimum rank of the low-rank part.
    Index minComponents = 40;
    /// The maximum rank of the low-rank part.
    Index maxComponents = 150;
    /// The number of eigenvalues across which an eigengap is measured.
    Index eigengapWidth = 16;
    /// The ratio of eigenvalues, that far apart, above which there is an eigengap.
    float eigengapRatio = 4;
    /// The number of gallery samples in each probe's exact regression.
    Index neighborCount = 64;
};
constexpr LocalRidgeOptions localRidgeOptions;

/// The rank of the low-rank part, given the descending `eigenvalues`. It stops before an eigengap, which marks the
/// intrinsic dimension of the features: a residual kernel with none of those dimensions would find no neighbors.
Index selectComponentCount(const Vector& eigenvalues) {
    const Index last = std::max<Index>(eigenvalues.size() - localRidgeOptions.eigengapWidth - 1, 1);
    Index count = std::min(localRidgeOptions.minComponents, last);
    while (count < last &&
           eigenvalues(count) <= localRidgeOptions.eigengapRatio * eigenvalues(count + localRidgeOptions.eigengapWidth))
        ++count;
    return count;
}

/// Components x landmarks: maps a sample's kernel values with the landmarks to its low-rank coordinates.
Matrix fitLowRankMap(const Matrix& features, const Matrix& landmarks, const Parameters& parameters,
                     const NamedMatrices& state) {
    const Matrix whitening =
        computeWhiteningMatrix(computeClassifierKernel(parameters, state, landmarks, landmarks), 1e-3F);
    const Matrix subset = subsampleColumns(features, std::min(features.cols(), localRidgeOptions.maxSubsampleSize));
    const Matrix mapped = multiply(computeClassifierKernel(parameters, state, subset, landmarks), whitening);
    const auto [values, vectors] = computeTopGramEigenpairs(
        mapped, localRidgeOptions.maxComponents + localRidgeOptions.eigengapWidth + 1, Precision::Coarse);
    const Index count = selectComponentCount(values);
    // Each component leaves as much variance in the residual kernel as the first omitted component has.
    const Vector shrinkage =
        (1 - values(count) / (values.head(count).array().abs() + 1e-20F)).max(0.0F).min(1.0F).sqrt();
    return transposeCopy(multiply(whitening, Matrix(vectors.leftCols(count) * shrinkage.asDiagonal())));
}

} // namespace

void fitLocalRidge(const LabeledFeatures& gallery, const Parameters& parameters, NamedMatrices& state) {
    const Matrix& features = gallery.features;
    const Matrix landmarks = subsampleColumns(features, std::min(features.cols(), localRidgeOptions.maxLandmarks));
    const Matrix components = fitLowRankMap(features, landmarks, parameters, state);
    Matrix coordinates(components.rows(), features.cols());
    for (Index first = 0; first < features.cols(); first += localRidgeOptions.batchSize) {
        const Matrix subset =
            features.middleCols(first, std::min(localRidgeOptions.batchSize, features.cols() - first));
        multiplyInto(coordinates.middleCols(first, subset.cols()), components,
                     computeClassifierKernel(parameters, state, landmarks, subset));
    }
    const Vector residualVariances =
        (computeKernelDiagonal(parameters, state, features) - computeSquaredColumnNorms(coordinates))
            .array()
            .max(0.0F) +
        resolveRidge(parameters);
    state["place_weights"] =
        transposeCopy(solveRidge(computeGram(transposeView(coordinates)), residualVariances.mean(),
                                 computeClassSums(coordinates, gallery.labels, gallery.classCount)));
    state["components"] = components;
    state["places"] = std::move(coordinates);
    state["rest_scales"] = residualVariances.cwiseSqrt().cwiseInverse();
}

bool isLocalRidge(const NamedMatrices& state) {
    return state.contains("places");
}

Matrix scoreLocalRidge(const LabeledFeatures& gallery, const NamedMatrices& state, const Parameters& parameters,
                       const Matrix& probes) {
    const Index sampleCount = gallery.features.cols();
    const Matrix& coordinates = getStateMatrix(state, "places", -1, sampleCount);
    const Matrix& components = getStateMatrix(state, "components", coordinates.rows(), -1);
    const Matrix& coordinateWeights = getStateMatrix(state, "place_weights", gallery.classCount, coordinates.rows());
    const Matrix& residualScales = getStateMatrix(state, "rest_scales", sampleCount, 1);
    const std::vector<int> landmarks = makeEvenlySpacedIndices(sampleCount, components.cols());
    Matrix scores = Matrix::Zero(gallery.classCount, probes.cols());
    for (Index first = 0; first < probes.cols(); first += localRidgeOptions.batchSize) {
        const Index count = std::min(localRidgeOptions.batchSize, probes.cols() - first);
        Matrix residualKernel =
            computeClassifierKernel(parameters, state, gallery.features, probes.middleCols(first, count));
        Matrix residualCoordinates = multiply(components, Matrix(residualKernel(landmarks, Eigen::all)));
        multiplyInto(residualKernel, transposeView(coordinates), residualCoordinates, -1, 1);
        parallelFor(count, [&](Index j) {
            const std::vector<int> nearest =
                findTopIndices(residualKernel.col(j).cwiseProduct(residualScales), localRidgeOptions.neighborCount);
            const Matrix features = gatherColumns(gallery.features, nearest);
            const Matrix neighborCoordinates = gatherColumns(coordinates, nearest);
            const Vector weights = solveRidge(computeClassifierKernel(parameters, state, features, features) -
                                                  computeGram(neighborCoordinates),
                                              resolveRidge(parameters), residualKernel(nearest, j));
            residualCoordinates.col(j) -= neighborCoordinates * weights;
            for (Index i = 0; i < weights.size(); ++i)
                scores(gallery.labels[nearest[i]], first + j) += weights(i);
        });
        multiplyInto(scores.middleCols(first, count), coordinateWeights, residualCoordinates, 1, 1);
    }
    return scores;
}

} // namespace facefactor
