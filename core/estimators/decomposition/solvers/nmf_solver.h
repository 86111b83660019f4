#pragma once

#include "core/estimators/decomposition/solvers/solver.h"
#include "core/linalg/missing_values.h"

#include <memory>
#include <optional>

namespace facefactor {

// Solvers of min |X - W V'|^2 + sum over k of |w_k|^2 v_k' M v_k with W, V >= 0. X is features x samples, V is the
// transpose of the codes H, and M is samples x samples.
// For unit-norm bases the penalty equals tr(V' M V). This form is invariant to rescaling w_k against v_k.

struct Factors {
    /// Features x rank.
    Matrix w;
    /// Samples x rank.
    Matrix v;
};

/// Scales the columns of W to unit norm, and those of V so that W V' is unchanged.
Factors normalizeBases(Factors factors);

/// M V = positive - negative, both non-negative.
struct SignedParts {
    Matrix positive;
    Matrix negative;
};

/// The symmetric matrix M as a linear operator. Its eigenvalues must all exceed -1.
struct CodePenalty {
    /// M V: split by sign for multiplicative updates, and whole for coordinate descent.
    std::function<SignedParts(const Matrix& v)> applySplit;
    std::function<Matrix(const Matrix& v)> apply;
    /// May be an upper bound.
    float maxEigenvalue = 0;
};

enum class UpdateRule {
    /// Lee and Seung: f *= a / b, where b - a is proportional to the gradient.
    Multiplicative,
    /// SWNMF: f += f (a / b) (a - b) / (a + b).
    SmallStep,
    /// Hierarchical alternating least squares, with extrapolation unless W is constrained.
    Hals
};

/// The L1 penalty basisWeight sum(W) + codeWeight sum(V).
struct L1Penalty {
    float basisWeight = 0;
    float codeWeight = 0;

    [[nodiscard]] bool isZero() const { return basisWeight == 0 && codeWeight == 0; }
    [[nodiscard]] double evaluate(const Matrix& w, const Matrix& v) const;
    /// Rescales each w_k against v_k to minimize the penalty; W V' is unchanged.
    [[nodiscard]] Factors balanceFactors(Factors factors) const;
};

/// The L2 penalty basisWeight |W|^2 + codeWeight |V|^2.
struct L2Penalty {
    float basisWeight = 0;
    float codeWeight = 0;

    [[nodiscard]] bool isZero() const { return basisWeight == 0 && codeWeight == 0; }
    [[nodiscard]] double evaluate(const Matrix& w, const Matrix& v) const;
    /// Rescales each w_k against v_k to minimize the penalty; W V' is unchanged.
    [[nodiscard]] Factors balanceFactors(Factors factors) const;
};

struct NmfOptions {
    UpdateRule rule = UpdateRule::Hals;
    std::optional<CodePenalty> penalty{};
    /// Called after each update of W, to project the factors onto a constraint set.
    std::function<void(Factors&)> constrain{};
    /// Maps the factors to basis images, pixels x rank, if W is not in pixel space.
    std::function<Matrix(const Factors&)> computeBasisImages{};
    L1Penalty l1Penalty{};
    /// Cannot be combined with `penalty`.
    L2Penalty l2Penalty{};
    /// Null, or the values of X that the loss omits; X holds their first estimates. See `MaskedData`.
    const MissingMask* missing = nullptr;
};

class NmfSolver : public Solver {
public:
    /// The factors at which `getObjective` was evaluated.
    [[nodiscard]] virtual const Factors& getFactors() const = 0;
};

/// `x` must outlive the solver.
std::unique_ptr<NmfSolver> makeNmfSolver(const Matrix& x, Factors initial, NmfOptions options);

} // namespace facefactor
