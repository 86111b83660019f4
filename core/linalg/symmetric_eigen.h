#pragma once

#include "core/base/matrix.h"

#include <functional>

namespace facefactor {

struct Eigenpairs {
    /// In descending order.
    Vector values;
    /// A unit-norm column for each eigenvalue.
    Matrix vectors;
};

/// The `count` largest eigenpairs of a symmetric matrix. Throws an Error if it is not finite.
/// Eigen's solver takes 5 to 7 times as long (`./run bench decompositions`), and like LAPACK's it cannot be canceled.
Eigenpairs computeSymmetricEigenpairs(const Matrix& symmetric, Index count);

/// f(A) = V f(Lambda) V', for the eigendecomposition A = V Lambda V'.
Matrix applyMatrixFunction(const Matrix& symmetric, const std::function<float(float)>& function);

} // namespace facefactor
