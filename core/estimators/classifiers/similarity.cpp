#include "core/estimators/classifiers/similarity.h"

#include "core/base/named_matrices.h"
#include "core/estimators/kernels/kernel.h"
#include "core/linalg/columns.h"
#include "core/linalg/product.h"

#include <cmath>

namespace facefactor {

Matrix computeSimilarities(const Parameters& parameters, const Matrix& references, const Matrix& probes) {
    if (parameters[setting::metric] == setting::Metric::Cosine)
        return multiply(transposeView(normalizeColumns(references)), normalizeColumns(probes));
    Matrix distances = computeSquaredDistances(references, probes);
    distances = -distances.cwiseSqrt();
    return distances;
}

NamedMatrices fitFeatureScale(const Matrix& features) {
    return {{"centre", computeMeanColumn(features)},
            {"spread", Matrix::Constant(1, 1, static_cast<float>(computeMeanSquaredDistance(features)))}};
}

Matrix computeClassifierKernel(const Parameters& parameters, const NamedMatrices& state, const Matrix& references,
                               const Matrix& probes) {
    const auto spread = static_cast<double>(getStateMatrix(state, "spread", 1, 1)(0));
    if (parameters[setting::classifierKernel] == setting::ClassifierKernel::Rbf)
        return computeKernelMatrix({{"rbf", 1, {{"t", 2 * spread}}}}, references, probes);
    const Vector center = getStateMatrix(state, "centre", references.rows(), 1);
    const auto scale = static_cast<float>(std::sqrt(2 / spread));
    const auto scaled = [&](const Matrix& features) {
        Matrix centered = centerColumns(features, center);
        centered *= scale;
        return centered;
    };
    return &references == &probes ? computeGram(scaled(references))
                                  : multiply(transposeView(scaled(references)), scaled(probes));
}

Vector computeKernelDiagonal(const Parameters& parameters, const NamedMatrices& state, const Matrix& features) {
    if (parameters[setting::classifierKernel] == setting::ClassifierKernel::Rbf)
        return Vector::Ones(features.cols());
    return computeSquaredDistances(features, state.at("centre")) * (2 / state.at("spread")(0));
}

float resolveRidge(const Parameters& parameters) {
    return static_cast<float>(parameters[setting::ridge].value_or(
        parameters[setting::classifierKernel] == setting::ClassifierKernel::Rbf ? 1e-3 : 0.1));
}

const Matrix& getStateMatrix(const NamedMatrices& state, const char* name, Index rows, Index columns) {
    return requireMatrix(state, "classifier", name, rows, columns);
}

Matrix encodeOneHot(const std::vector<int>& labels, int classCount) {
    Matrix result = Matrix::Zero(classCount, std::ssize(labels));
    for (Index j = 0; j < result.cols(); ++j)
        result(labels[j], j) = 1;
    return result;
}

std::vector<std::vector<int>> groupIndicesByClass(const std::vector<int>& labels, int classCount) {
    std::vector<std::vector<int>> indices(classCount);
    for (int j = 0; j < std::ssize(labels); ++j)
        indices[labels[j]].push_back(j);
    return indices;
}

Vector countClassSizes(const std::vector<int>& labels, int classCount) {
    Vector sizes = Vector::Zero(classCount);
    for (const int label : labels)
        sizes(label) += 1;
    return sizes;
}

Matrix computeClassSums(const Matrix& features, const std::vector<int>& labels, int classCount) {
    Matrix sums = Matrix::Zero(features.rows(), classCount);
    for (Index j = 0; j < features.cols(); ++j)
        sums.col(labels[j]) += features.col(j);
    return sums;
}

Matrix computeClassMeans(const Matrix& features, const std::vector<int>& labels, int classCount) {
    Matrix means = computeClassSums(features, labels, classCount);
    means *= countClassSizes(labels, classCount).cwiseMax(1.0F).cwiseInverse().eval().asDiagonal();
    return means;
}

} // namespace facefactor
