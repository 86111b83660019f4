// Objective: min |Y - mean(Y) - A K|^2 + ridge tr(A K A'), kernel ridge regression onto one-hot labels Y.
// Departure: local_ridge.cpp approximates it for a large gallery.
#include "core/base/parallel.h"
#include "core/estimators/classifiers/local_ridge.h"
#include "core/estimators/classifiers/similarity.h"
#include "core/linalg/columns.h"
#include "core/linalg/least_squares.h"
#include "core/linalg/product.h"

#include <cmath>

namespace facefactor {
namespace {

/// Classes x features: the primal solution for a linear kernel, from a features x features system.
Matrix solvePrimalRidge(const LabeledFeatures& gallery, const Parameters& parameters, const NamedMatrices& state) {
    const Matrix centered = centerColumns(gallery.features, state.at("centre"));
    return transposeCopy(solveRidge(computeGram(transposeView(centered)),
                                    resolveRidge(parameters) * state.at("spread")(0) / 2,
                                    computeClassSums(centered, gallery.labels, gallery.classCount)));
}

NamedMatrices fitRidge(const LabeledFeatures& gallery, const Parameters& parameters) {
    const Matrix& features = gallery.features;
    NamedMatrices state = fitFeatureScale(features);
    const Vector prior = countClassSizes(gallery.labels, gallery.classCount) / static_cast<float>(features.cols());
    state["prior"] = prior;
    if (features.cols() > maxExactGallerySize) {
        if (parameters[setting::classifierKernel] == setting::ClassifierKernel::Linear &&
            features.rows() <= maxExactGallerySize)
            state.emplace("normals", solvePrimalRidge(gallery, parameters, state));
        else
            fitLocalRidge(gallery, parameters, state);
        return state;
    }
    Matrix targets = -prior.transpose().replicate(features.cols(), 1);
    for (Index j = 0; j < features.cols(); ++j)
        targets(j, gallery.labels[j]) += 1;
    state["weights"] = transposeCopy(solveRidge(computeClassifierKernel(parameters, state, features, features),
                                                resolveRidge(parameters), std::move(targets)));
    return state;
}

/// Distributes 1 minus the sum of `scores` over the classes, in proportion to `prior`.
void addPrior(Eigen::Ref<Vector> scores, const Vector& prior) {
    scores += (1 - scores.sum()) * prior;
}

Matrix scoreRidge(const LabeledFeatures& gallery, const NamedMatrices& state, const Parameters& parameters,
                  const Matrix& probes) {
    const Vector prior = getStateMatrix(state, "prior", gallery.classCount, 1);
    if (isLocalRidge(state) || state.contains("normals")) {
        Matrix scores = isLocalRidge(state)
                            ? scoreLocalRidge(gallery, state, parameters, probes)
                            : multiply(getStateMatrix(state, "normals", gallery.classCount, probes.rows()),
                                       centerColumns(probes, getStateMatrix(state, "centre", probes.rows(), 1)));
        for (Index j = 0; j < scores.cols(); ++j)
            addPrior(scores.col(j), prior);
        return scores;
    }
    // Release 0.1.0 stored landmarks for a large gallery.
    const Matrix& support =
        state.contains("support") ? getStateMatrix(state, "support", probes.rows(), -1) : gallery.features;
    Matrix scores = multiply(getStateMatrix(state, "weights", gallery.classCount, support.cols()),
                             computeClassifierKernel(parameters, state, support, probes));
    scores.colwise() += prior;
    return scores;
}

/// Groups the probes by the gallery's mean squared distance without their held-out sample. Rounding that distance to
/// 0.5% leaves few groups, and each needs one inversion.
std::map<float, std::vector<int>> groupByHeldOutSpread(const Matrix& features, const std::vector<int>& heldOutIndices) {
    constexpr double logStep = 0.005;
    const auto sampleCount = static_cast<double>(features.cols());
    const Eigen::VectorXd squares =
        computeSquaredColumnNorms(centerColumns(features, computeMeanColumn(features))).cast<double>();
    const double sum = squares.sum();
    std::map<float, std::vector<int>> groups;
    for (int j = 0; j < std::ssize(heldOutIndices); ++j) {
        const double spread =
            2 * (sum - sampleCount / (sampleCount - 1) * squares(heldOutIndices[j])) / (sampleCount - 2);
        groups[static_cast<float>(std::exp(logStep * std::round(std::log(std::max(spread, 1e-20)) / logStep)))]
            .push_back(j);
    }
    return groups;
}

/// With A the inverse of the regularized kernel matrix, holding out sample i subtracts A_i (A k)_i / A_ii from the
/// weights A k.
Matrix scoreRidgeLeaveOneOut(const LabeledFeatures& gallery, const Parameters& parameters, const Matrix& probes,
                             const std::vector<int>& heldOutIndices) {
    const Matrix& features = gallery.features;
    const Vector sizes = countClassSizes(gallery.labels, gallery.classCount);
    NamedMatrices state = fitFeatureScale(features);
    Matrix scores = Matrix::Zero(gallery.classCount, probes.cols());
    for (const auto& [spread, group] : groupByHeldOutSpread(features, heldOutIndices)) {
        state["spread"](0) = spread;
        std::vector<int> heldOut;
        for (const int j : group)
            heldOut.push_back(heldOutIndices[j]);
        const Matrix kernel = computeClassifierKernel(parameters, state, features, features);
        Matrix inverse = computeGram(transposeView(computeWhiteningMatrix(kernel, resolveRidge(parameters))));
        if (parameters[setting::classifierKernel] == setting::ClassifierKernel::Linear) {
            // Centering on the remaining samples is equivalent to constraining the weights to sum to 1.
            const Vector sums = computeMeanColumn(inverse);
            inverse -= sums * (sums.transpose() / sums.mean());
        }
        // A k is too ill-conditioned for single precision. The held-out sample's part of it is a unit vector, so only
        // the part from the probe's perturbation is computed.
        const Matrix subset = gatherColumns(probes, group);
        const Matrix perturbationWeights =
            subset == gatherColumns(features, heldOut)
                ? Matrix()
                : multiply(inverse, Matrix(computeClassifierKernel(parameters, state, features, subset) -
                                           gatherColumns(kernel, heldOut)));
        parallelFor(std::ssize(group), [&](Index j) {
            const int heldOutIndex = heldOut[j];
            Vector weights =
                perturbationWeights.size() > 0 ? Vector(perturbationWeights.col(j)) : Vector::Zero(features.cols());
            weights(heldOutIndex) += 1;
            weights -= weights(heldOutIndex) / inverse(heldOutIndex, heldOutIndex) * inverse.col(heldOutIndex);
            for (Index i = 0; i < weights.size(); ++i)
                scores(gallery.labels[i], group[j]) += weights(i);
            addPrior(scores.col(group[j]), (sizes - Vector::Unit(gallery.classCount, gallery.labels[heldOutIndex])) /
                                               static_cast<float>(features.cols() - 1));
        });
    }
    return scores;
}

} // namespace

Classifier describeKernelRidge() {
    return {.id = "ridge",
            .title = "Ridge regression",
            .help = "Fits a score to each person that is 1 on their images and 0 on the others.",
            .parameters = {setting::classifierKernel, setting::ridge},
            .fit = fitRidge,
            .decisionFunction = scoreRidge,
            .scoreLeaveOneOut = scoreRidgeLeaveOneOut};
}

} // namespace facefactor
