#pragma once

#include "core/estimators/classifiers/classifier.h"

namespace facefactor {

namespace setting {
enum class Metric { Euclidean, Cosine };
inline constexpr Parameter<Metric> metric{"classifier.metric", "Distance", "euclidean", "euclidean, cosine",
                                          "Cosine ignores the length of the feature vectors."};
enum class ClassifierKernel { Rbf, Linear };
inline constexpr Parameter<ClassifierKernel> classifierKernel{
    "classifier.kernel", "Boundary", "rbf", "rbf, linear",
    "Linear separates people by planes; rbf bends them, with a width of "
    "twice the mean squared distance between gallery features."};
inline constexpr Parameter<Auto<double>> ridge{
    "classifier.ridge",
    "Ridge",
    autoValue,
    {1e-6, 1e6},
    "Larger values give smoother scores. Auto is 0.001 for rbf and 0.1 for linear.",
    true};
} // namespace setting

/// Reference samples x probes: the negative Euclidean distance or the cosine similarity, as `setting::metric` selects.
/// Both inputs are features x samples.
Matrix computeSimilarities(const Parameters& parameters, const Matrix& references, const Matrix& probes);

/// The state that makes a classifier invariant to the scale of `features`: "centre", the mean column, and "spread", the
/// mean squared distance between columns.
NamedMatrices fitFeatureScale(const Matrix& features);

/// Reference samples x probes: the kernel that `setting::computeClassifierKernel` selects, on features scaled as in
/// `state`.
Matrix computeClassifierKernel(const Parameters& parameters, const NamedMatrices& state, const Matrix& references,
                               const Matrix& probes);

/// k(x, x) for each column x of `features`, with the same kernel.
Vector computeKernelDiagonal(const Parameters& parameters, const NamedMatrices& state, const Matrix& features);

/// The value of `setting::ridge`; for "auto", the default of the selected kernel.
float resolveRidge(const Parameters& parameters);

/// The matrix `name` of a fitted state, which may come from a file. Throws an Error unless it is `rows` x `columns`; -1
/// matches any size.
const Matrix& getStateMatrix(const NamedMatrices& state, const char* name, Index rows, Index columns);

/// Classes x samples: the one-hot encoding of `labels`, which are in [0, `classCount`).
Matrix encodeOneHot(const std::vector<int>& labels, int classCount);

/// For each class, the ascending indices of its samples.
std::vector<std::vector<int>> groupIndicesByClass(const std::vector<int>& labels, int classCount);
Vector countClassSizes(const std::vector<int>& labels, int classCount);

/// Features x classes. The column of an empty class is zero.
Matrix computeClassSums(const Matrix& features, const std::vector<int>& labels, int classCount);
Matrix computeClassMeans(const Matrix& features, const std::vector<int>& labels, int classCount);

} // namespace facefactor
