#pragma once

#include "core/base/matrix.h"

namespace facefactor {

/// (G + ridge I)^-1 B for a positive semi-definite `gram` G, with `ridge` increased likewise.
Matrix computeWhiteningMatrix(const Matrix& gram, float ridge);

/// (G + ridge I)^-1 B for a positive semi-definite G.
Matrix solveRidge(Matrix gram, float ridge, Matrix b);

/// (M'M + e^2 I)^-1 M', where e is `damping` times the root mean square of M's singular values, with a lower limit for
/// single precision.
Matrix computeDampedPseudoInverse(const Matrix& m, float damping);

/// The Q of the thin QR decomposition of `m`. With `passes` = 1, it is only approximately orthonormal.
Matrix orthonormalize(const Matrix& m, int passes = 2);

/// The mean eigenvalue, trace / size, but at least 1e-20.
inline float computeMeanDiagonal(const Matrix& square) {
    return std::max(square.diagonal().mean(), 1e-20F);
}

} // namespace facefactor
