#pragma once

#include "core/estimators/decomposition/solvers/solver.h"
#include "core/linalg/missing_values.h"

namespace facefactor {

/// The data of a factorization X ~ W V' with missing values, by expectation-maximization (Zhang, Wang, Ford and
/// Makedon, SDM 2006): each missing value is the current W V', so that the solvers for a complete matrix apply. An
/// iteration costs one more product, where a mask in coordinate descent would need a Gram matrix for each row and
/// column.
///
/// Against overfitting, the objective may include 2 lambda sum of |w_k| |v_k|, an upper bound of the nuclear norm that
/// is quadratic below lambda. Lambda follows the residual's spectral norm and the missing fraction, so it vanishes for
/// an exact fit. It never rises.
class MaskedData {
public:
    /// `x` (features x samples) has a first estimate of each value that `missing` marks.
    MaskedData(const Matrix& x, const MissingMask& missing, bool isRegularized);

    /// X with the current estimates. The reference stays valid.
    [[nodiscard]] const Matrix& getFilled() const { return filled_; }
    /// Over the observed values.
    [[nodiscard]] double getSquaredNorm() const { return squaredNorm_; }

    /// Sets the missing values to `w` `v`', and returns the squared error of the observed values and the penalty.
    /// `energies` has |w_k|^2 |v_k|^2 for each basis.
    Objective refill(const Matrix& w, const Matrix& v, const Vector& energies);

    /// Scales the diagonal of W'W or V'V so that the subproblem majorizes the penalty at the last `refill`.
    void addRidge(Matrix& gram) const;

private:
    /// X with `missingValue`.
    Matrix observed_;
    Matrix filled_;
    double squaredNorm_;
    /// Lambda over the norm of the residual.
    double lambdaRatio_ = 0;
    double lambda_ = std::numeric_limits<double>::infinity();
    Vector diagonalScales_;
};

} // namespace facefactor
