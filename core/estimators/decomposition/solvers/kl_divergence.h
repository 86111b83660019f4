#pragma once

#include "core/estimators/decomposition/solvers/nmf_solver.h"

namespace facefactor {

/// The generalized Kullback-Leibler divergence D(X, Y) = sum of x log(x / y) - x + y for Y = W V', and the numerators
/// of its multiplicative updates. X is features x samples, W features x rank, and V samples x rank. `x` must outlive
/// this object.
class KlDivergence {
public:
    explicit KlDivergence(const Matrix& x);

    struct BasisTerms {
        /// (X ./ W V') V
        Matrix numerator;
        double divergence = 0;
    };

    [[nodiscard]] BasisTerms computeBasisTerms(const Matrix& w, const Matrix& v) const;
    /// (X ./ W V')' W
    [[nodiscard]] Matrix computeCodeNumerator(const Matrix& w, const Matrix& v) const;
    /// Half the sum of X. Near a good fit, sqrt(D / scale) is a relative error.
    [[nodiscard]] double getLossScale() const { return scale_; }

private:
    const Matrix& x_;
    Matrix xTransposed_;
    double scale_;
};

/// The multiplicative update of `factor` (n x rank) for D + l1 sum(F) + `l2Weight` |F|^2, which never increases it.
/// `linearWeights` (n x rank) holds the other factor's column sums plus l1.
void applyKlUpdate(Matrix& factor, const Matrix& numerator, Matrix linearWeights, float l2Weight);

/// The momentum step from `previous` through `current`, which stays strictly positive.
Matrix extrapolateKlFactor(const MatrixView& current, const MatrixView& previous, float momentum);

/// Minimizes D + `l1Penalty` + `l2Penalty` over W, V >= 0 by Lee and Seung's multiplicative updates, with momentum if
/// `extrapolates`. `initial` must be strictly positive, and `x` must outlive the solver.
std::unique_ptr<NmfSolver> makeKlSolver(const Matrix& x, Factors initial, L1Penalty l1Penalty, bool extrapolates,
                                        L2Penalty l2Penalty = {});

} // namespace facefactor
