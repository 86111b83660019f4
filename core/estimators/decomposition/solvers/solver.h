#pragma once

#include "core/base/monitor.h"

#include <vector>

namespace facefactor {

struct Objective {
    double loss = 0;
    double penalty = 0;

    [[nodiscard]] double getTotal() const { return loss + penalty; }
};

/// An iterative optimizer. Its constructor sets the initial point, and `step` runs one iteration.
class Solver {
public:
    Solver() = default;
    virtual ~Solver() = default;
    Solver(const Solver&) = delete;
    Solver& operator=(const Solver&) = delete;

    virtual void step() = 0;
    [[nodiscard]] virtual Objective getObjective() const = 0;
    /// The loss of the all-zero solution; the relative error is sqrt(loss / scale).
    [[nodiscard]] virtual double getLossScale() const = 0;
    /// The current basis images, pixels x rank; empty if the solver has none.
    [[nodiscard]] virtual Matrix getBasisImages() const { return {}; }
};

struct StoppingCriteria {
    int maxIterations = 0;
    /// Stop when the objective's relative change per iteration, averaged over the last ten, is below this; 0 disables
    /// it.
    double tolerance = 0;
    /// Stop at this relative error; 0 disables it.
    double targetError = 0;
    /// Applies `tolerance` from the fifth iteration on, to those after the second, for a start that may have converged.
    bool checksEarly = false;
};

enum class StopReason { Converged, TargetReached, IterationLimit };

const char* toText(StopReason reason);

/// The history of one solver's run.
struct SolverStage {
    std::string name;
    /// One record after each iteration.
    std::vector<IterationRecord> records{};
    StopReason stopReason = StopReason::IterationLimit;
    double relativeError = 0;
};

/// Steps `solver` until one of `criteria` is met, and reports each iteration to `monitor` as the stage `name`. Every
/// iterative method uses it. Throws an Error if the objective is not finite.
SolverStage runSolver(const std::string& name, Solver& solver, const StoppingCriteria& criteria, Monitor& monitor);

} // namespace facefactor
