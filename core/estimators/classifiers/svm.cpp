// Objective: a soft-margin SVM for each pair of classes (one-vs-one). A class's score is its vote count, plus a
// tie-breaker below 1/3 from the sum of its decision values. A class that wins every vote also gets its minimum margin,
// which separates mated from non-mated probes.
// Departure: with many classes, SVMs are trained per probe, among the few classes whose affine hulls are nearest to it.
#include "core/base/parallel.h"
#include "core/estimators/classifiers/binary_svm.h"
#include "core/estimators/classifiers/similarity.h"
#include "core/estimators/metrics/identification.h"
#include "core/linalg/columns.h"
#include "core/linalg/least_squares.h"
#include "core/linalg/product.h"
#include "core/linalg/simd/vectors.h"

#include <algorithm>
#include <limits>

namespace facefactor {

namespace setting {
constexpr Parameter<double> svmCost{
    "classifier.c", "Cost C", "100", {1e-6, 1e6}, "The price of a margin error, for features scaled to unit variance."};
} // namespace setting

namespace {

struct SvmOptions {
    /// Up to this many classes, every pair gets an SVM during the fit.
    Index maxExhaustiveClasses = 100;
    /// With more classes, the number that compete for each probe.
    Index candidateCount = 8;
    /// Added to the kernel, so that the weights of the nearest point in a class's span sum to about 1.
    float affineOffset = 30;
    /// Regularizes the kernel matrix of each class's affine hull.
    float hullRidge = 0.05F;
    /// The maximum number of samples that span a class's affine hull.
    float maxHullSamples = 32;
};
constexpr SvmOptions svmOptions;

struct PairwiseSvms {
    /// Classes x samples. Element (q, j) is sample j's dual coefficient in the SVM of its class against class q, with
    /// its own class positive.
    Matrix coefficients;
    Matrix thresholds;
};

PairwiseSvms fitPairwiseSvms(const LabeledFeatures& gallery, const NamedMatrices& scale, const Parameters& parameters) {
    const Matrix& features = gallery.features;
    const auto classIndices = groupIndicesByClass(gallery.labels, gallery.classCount);
    const Matrix fullKernel = features.cols() <= maxExactGallerySize
                                  ? computeClassifierKernel(parameters, scale, features, features)
                                  : Matrix();
    const auto computeSubmatrix = [&](const std::vector<int>& samples) {
        if (fullKernel.size() > 0)
            return Matrix(fullKernel(samples, samples));
        const Matrix subset = gatherColumns(features, samples);
        return computeClassifierKernel(parameters, scale, subset, subset);
    };
    const auto computeWeightedSums = [&](const std::vector<int>& samples, const std::vector<int>& supports,
                                         const Vector& weights) -> Vector {
        if (fullKernel.size() > 0)
            return multiply(Matrix(fullKernel(samples, supports)), weights);
        const Matrix supportVectors = gatherColumns(features, supports);
        if (parameters[setting::classifierKernel] == setting::ClassifierKernel::Rbf)
            return multiply(
                computeClassifierKernel(parameters, scale, gatherColumns(features, samples), supportVectors), weights);
        // A linear kernel needs only the primal weight vector.
        const Vector center = scale.at("centre");
        const Vector primalWeights =
            multiply(centerColumns(supportVectors, center), weights) * (2 / scale.at("spread")(0));
        const double offset = simd::dot(primalWeights.data(), center.data(), primalWeights.size());
        return Vector::NullaryExpr(std::ssize(samples), [&](Index j) {
            return static_cast<float>(simd::dot(primalWeights.data(), &features(0, samples[j]), primalWeights.size()) -
                                      offset);
        });
    };
    const SvmKernel kernel{computeSubmatrix, computeWeightedSums};
    PairwiseSvms svms{Matrix::Zero(gallery.classCount, features.cols()),
                      Matrix::Zero(gallery.classCount, gallery.classCount)};
    parallelFor(gallery.classCount, [&](Index p) {
        parallelFor(gallery.classCount - p - 1, [&](Index offset) {
            const Index q = p + 1 + offset;
            std::vector<int> pairSamples = classIndices[p];
            pairSamples.append_range(classIndices[q]);
            const auto positiveCount = std::ssize(classIndices[p]);
            const BinarySvm svm = fitBinarySvm(pairSamples, positiveCount, kernel, parameters[setting::svmCost]);
            for (Index i = 0; i < std::ssize(pairSamples); ++i)
                svms.coefficients(i < positiveCount ? q : p, pairSamples[i]) = std::abs(svm.dualCoefficients(i));
            svms.thresholds(p, q) = svm.threshold;
        });
    });
    return svms;
}

/// The score of each class, from one probe's `kernel` values with the samples.
Vector computeVoteScores(const Matrix& coefficients, const Matrix& thresholds, const std::vector<int>& labels,
                         const Vector& kernel) {
    const Index classCount = thresholds.rows();
    // Element (q, p) is the contribution of class p's samples to the SVM of p against q.
    Matrix contributions = Matrix::Zero(classCount, classCount);
    for (Index j = 0; j < kernel.size(); ++j)
        contributions.col(labels[j]) += kernel(j) * coefficients.col(j);
    Matrix decisions = contributions.transpose() - contributions - thresholds + thresholds.transpose();
    const Eigen::ArrayXf sums = decisions.rowwise().sum();
    const Vector votes = (decisions.array() > 0).cast<float>().rowwise().sum() + sums / (3 * (sums.abs() + 1));
    decisions.diagonal().setConstant(std::numeric_limits<float>::max());
    return votes + 4 * static_cast<float>(classCount) * decisions.rowwise().minCoeff().cwiseMax(0.0F);
}

/// For each class, the inverse Cholesky factor of its first samples' kernel matrix, stored in those samples' columns.
Matrix fitAffineHulls(const LabeledFeatures& gallery, const NamedMatrices& scale, const Parameters& parameters) {
    auto classIndices = groupIndicesByClass(gallery.labels, gallery.classCount);
    const auto rows = static_cast<Index>(
        std::min(countClassSizes(gallery.labels, gallery.classCount).maxCoeff(), svmOptions.maxHullSamples));
    Matrix hulls = Matrix::Zero(rows, gallery.features.cols());
    parallelFor(gallery.classCount, [&](Index classIndex) {
        std::vector<int>& indices = classIndices[classIndex];
        indices.resize(std::min(std::ssize(indices), rows));
        const Matrix features = gatherColumns(gallery.features, indices);
        hulls(Eigen::seqN(0, features.cols()), indices) = computeWhiteningMatrix(
            computeClassifierKernel(parameters, scale, features, features).array() + svmOptions.affineOffset,
            svmOptions.hullRidge);
    });
    return hulls;
}

/// The negative squared distance to each class's affine hull, up to a constant.
Vector scoreAffineHulls(const Matrix& hulls, const std::vector<std::vector<int>>& classIndices, const Vector& kernel) {
    Vector hullScores = Vector::Zero(std::ssize(classIndices));
    for (Index classIndex = 0; classIndex < hullScores.size(); ++classIndex) {
        const std::vector<int>& indices = classIndices[classIndex];
        for (Index axis = 0; axis < std::min(std::ssize(indices), hulls.rows()); ++axis) {
            float coordinate = 0;
            for (Index i = 0; i <= axis; ++i)
                coordinate += hulls(i, indices[axis]) * (kernel(indices[i]) + svmOptions.affineOffset);
            hullScores(classIndex) += coordinate * coordinate;
        }
    }
    return hullScores;
}

NamedMatrices fitSvm(const LabeledFeatures& gallery, const Parameters& parameters) {
    NamedMatrices state = fitFeatureScale(gallery.features);
    // Above this, training all pairs costs more than training per probe for as many probes as there are samples.
    if (gallery.classCount >
        std::max<Index>(svmOptions.maxExhaustiveClasses, 10 * gallery.features.cols() / gallery.classCount)) {
        Matrix hulls = fitAffineHulls(gallery, state, parameters);
        state["flats"] = std::move(hulls);
        return state;
    }
    auto [coefficients, thresholds] = fitPairwiseSvms(gallery, state, parameters);
    state["coefficients"] = std::move(coefficients);
    state["thresholds"] = std::move(thresholds);
    return state;
}

Matrix scoreCandidates(const LabeledFeatures& gallery, const NamedMatrices& state, const Parameters& parameters,
                       const Matrix& kernel) {
    const Matrix& hulls = getStateMatrix(state, "flats", -1, gallery.features.cols());
    const auto classIndices = groupIndicesByClass(gallery.labels, gallery.classCount);
    Matrix scores(gallery.classCount, kernel.cols());
    parallelFor(kernel.cols(), [&](Index probe) {
        const Vector hullScores = scoreAffineHulls(hulls, classIndices, kernel.col(probe));
        const std::vector<int> nearest = findTopIndices(hullScores, svmOptions.candidateCount);
        LabeledFeatures candidates;
        std::vector<int> candidateSamples;
        for (const int classIndex : nearest) {
            candidateSamples.append_range(classIndices[classIndex]);
            candidates.labels.resize(candidateSamples.size(), candidates.classCount++);
        }
        candidates.features = gatherColumns(gallery.features, candidateSamples);
        const PairwiseSvms svms = fitPairwiseSvms(candidates, state, parameters);
        // The other classes rank below every candidate, in order of distance.
        scores.col(probe) = hullScores.array() - hullScores.maxCoeff() - 1;
        scores(nearest, probe) =
            computeVoteScores(svms.coefficients, svms.thresholds, candidates.labels, kernel(candidateSamples, probe));
    });
    return scores;
}

Matrix scoreSvm(const LabeledFeatures& gallery, const NamedMatrices& state, const Parameters& parameters,
                const Matrix& probes) {
    const Matrix kernel = computeClassifierKernel(parameters, state, gallery.features, probes);
    if (state.contains("flats"))
        return scoreCandidates(gallery, state, parameters, kernel);
    const Matrix& coefficients = getStateMatrix(state, "coefficients", gallery.classCount, gallery.features.cols());
    const Matrix& thresholds = getStateMatrix(state, "thresholds", gallery.classCount, gallery.classCount);
    Matrix scores(gallery.classCount, probes.cols());
    parallelFor(probes.cols(), [&](Index probe) {
        scores.col(probe) = computeVoteScores(coefficients, thresholds, gallery.labels, kernel.col(probe));
    });
    return scores;
}

} // namespace

Classifier describeSvm() {
    return {.id = "svm",
            .title = "Support vector machine",
            .help = "One machine for each pair of people; they vote.",
            .parameters = {setting::classifierKernel.withDefault("linear"), setting::svmCost},
            .fit = fitSvm,
            .decisionFunction = scoreSvm};
}

} // namespace facefactor
