#pragma once

#include "core/linalg/product.h"
#include "core/linalg/symmetric_eigen.h"

namespace facefactor {

/// Precise gives about three significant digits for the last eigenvalue, and more for the earlier ones. Coarse runs a
/// fixed number of iterations, which suffices for an initialization.
enum class Precision { Precise, Coarse };

/// The `count` largest eigenpairs of a positive semi-definite matrix; by subspace iteration if `count` is small
/// relative to its size.
Eigenpairs computeTopEigenpairs(const Matrix& symmetric, Index count, Precision precision = Precision::Precise);

/// The same for the Gram matrix of `tall`, which is formed explicitly only if that is cheaper.
Eigenpairs computeTopGramEigenpairs(const MatrixOperand& tall, Index count, Precision precision);

/// The `count` leading generalized eigenvectors, as columns: the x that maximize x' A x / x' (B + ridge I) x, scaled to
/// a denominator of 1.
Matrix solveGeneralizedEigenproblem(const Matrix& a, const Matrix& b, float ridge, Index count);

} // namespace facefactor
