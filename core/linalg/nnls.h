#pragma once

#include "core/base/matrix.h"

namespace facefactor {

// Updates of a factor F >= 0 (n x rank) for the objective tr(F G F') - 2 tr(F' B), where `gram` G is rank x rank and
// `targets` B is n x rank. With G = V'V and B = X V, it is |X - F V'|^2 up to a constant. The rows of F are
// independent.

/// The lower limit of a factor's values under multiplicative updates, which would otherwise decay to slow denormals.
inline constexpr float minFactorValue = 1e-12F;

/// A momentum step after a sweep: result = max(0, next + weight (next - previous)). A null `result` disables it.
struct Extrapolation {
    const Matrix* previous = nullptr;
    float weight = 0;
    /// May alias the sweep's `initial` matrix.
    Matrix* result = nullptr;
};

/// Runs `sweeps` passes of exact coordinate descent (HALS) from `initial` into `next`, which may be the same matrix.
void runHalsSweeps(const Matrix& initial, Matrix& next, const Matrix& gram, const Matrix& targets, int sweeps,
                   const Extrapolation& extrapolation = {});

struct NnlsStoppingCriteria {
    /// An iteration is eight coordinate sweeps and a momentum step.
    int maxIterations = 40;
    /// A column is final once an iteration changes it by at most this fraction, in the L1 norm weighted by sqrt(G_kk).
    /// 0 disables the test.
    float tolerance = 0;
};

/// Non-negative least squares: for each column b of `targets` (rank x n), the h >= 0 that minimizes h' G h - 2 b' h.
/// A column's solution does not depend on the other columns.
Matrix solveNnls(const Matrix& gram, const Matrix& targets, const NnlsStoppingCriteria& criteria = {});

/// The multiplicative update: factor = max(factor .* numerator ./ denominator, `minFactorValue`).
void scaleByRatio(Matrix& factor, const Matrix& numerator, const Matrix& denominator);

} // namespace facefactor
