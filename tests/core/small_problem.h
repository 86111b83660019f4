#pragma once

#include "core/estimators/decomposition/method.h"

namespace facefactor::test {

using DoubleMatrix = Eigen::MatrixXd;

inline DoubleMatrix toDouble(const Matrix& matrix) {
    return matrix.cast<double>();
}

inline double computeRelativeError(const DoubleMatrix& actual, const DoubleMatrix& expected) {
    return (actual - expected).norm() / expected.norm();
}

/// Columns of six values; column j shows person j % 3. A formula, so that other tools can reproduce the data.
Matrix makeFormulaImages(int first, int count);
std::vector<int> makeFormulaLabels();

/// Fits a method to the first 24 formula images, or to 24 others with the same labels, and keeps its previews.
FitResult fitSmallProblem(const std::string& method, const Settings& settings,
                          const Matrix& x = makeFormulaImages(0, 24));

/// A preview's matrix with its rows and columns restored to the order of the images.
DoubleMatrix unpermutePreview(const MatrixPreview& preview);

} // namespace facefactor::test
