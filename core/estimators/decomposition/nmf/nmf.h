#pragma once

#include "core/estimators/decomposition/method.h"
#include "core/estimators/decomposition/solvers/nmf_solver.h"

#include <optional>
#include <vector>

namespace facefactor {

/// The terms added to |X - W H|^2 / 2 or to the divergence.
struct NmfPenalties {
    L1Penalty l1{};
    L2Penalty l2{};
};

/// The inputs of `solveNmf` besides the parameters of the method "nmf".
struct NmfSetup {
    /// Replaces the parameters `l1-w` and `l1-h`.
    NmfPenalties penalties{};
    /// Replaces the parameters `init` and `rank`.
    std::optional<Factors> initialFactors{};
    /// Gives each basis the norm of its codes wherever neither a penalty nor `initialFactors` determines their scale.
    bool balancesNorms = false;
    /// Sets `StoppingCriteria::checksEarly` after the multilevel initialization of the squared error.
    bool checksEarly = false;
};

struct NmfSolution {
    /// At the scale at which the penalties were evaluated.
    Factors factors{};
    /// The last stage minimizes the objective; an earlier one is a warm start.
    std::vector<SolverStage> stages{};
};

/// The factorization of the method "nmf", without its transformer.
NmfSolution solveNmf(FitContext& context, const NmfSetup& setup);

} // namespace facefactor
