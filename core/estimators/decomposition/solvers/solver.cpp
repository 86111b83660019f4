#include "core/estimators/decomposition/solvers/solver.h"

#include "core/base/cancellation.h"
#include "core/base/error.h"
#include "core/base/stopwatch.h"

#include <cmath>
#include <format>

namespace facefactor {
namespace {

struct ConvergenceOptions {
    /// The number of iterations over which the change is averaged: an extrapolating solver stalls for single steps.
    std::size_t window = 10;
    /// For `StoppingCriteria::checksEarly`: the shortest window, and the iterations before it.
    std::size_t minWindow = 3;
    std::size_t skippedCount = 2;
    /// An objective below this fraction of the loss scale counts as converged.
    double exactFitThreshold = 1e-11;
};
constexpr ConvergenceOptions convergenceOptions;

bool hasConverged(const std::vector<IterationRecord>& records, const StoppingCriteria& criteria, double scale) {
    const double tolerance = criteria.tolerance;
    const double current = records.back().getObjective();
    if (tolerance > 0 && std::abs(current) <= convergenceOptions.exactFitThreshold * scale)
        return true;
    std::size_t window = convergenceOptions.window;
    if (criteria.checksEarly && records.size() <= window &&
        records.size() >= convergenceOptions.skippedCount + convergenceOptions.minWindow)
        window = records.size() - convergenceOptions.skippedCount;
    return records.size() > window && std::abs(records[records.size() - 1 - window].getObjective() - current) <
                                          static_cast<double>(window) * tolerance * std::abs(current);
}

} // namespace

const char* toText(StopReason reason) {
    switch (reason) {
    case StopReason::Converged:
        return "converged";
    case StopReason::TargetReached:
        return "target-error";
    case StopReason::IterationLimit:
        break;
    }
    return "iteration-limit";
}

SolverStage runSolver(const std::string& name, Solver& solver, const StoppingCriteria& criteria, Monitor& monitor) {
    const Stopwatch watch;
    const std::function<Matrix()> computeBases = [&] { return solver.getBasisImages(); };
    const double scale = std::max(solver.getLossScale(), 1e-30);
    SolverStage stage{name};
    monitor.onStageStarted(name, criteria.maxIterations);
    monitor.onIteration(0, {}, computeBases);
    for (int iteration = 1; iteration <= criteria.maxIterations; ++iteration) {
        throwIfCanceled();
        solver.step();
        const Objective objective = solver.getObjective();
        if (!std::isfinite(objective.getTotal()))
            throw Error(
                std::format("Training diverged in iteration {} of '{}': the objective is {}, but must be finite. "
                            "Lower the penalty weights or the kernel's degree.",
                            iteration, name, objective.getTotal()));
        stage.records.push_back({watch.getElapsedSeconds(), objective.loss, objective.penalty});
        stage.relativeError = std::sqrt(std::max(objective.loss, 0.0) / scale);
        monitor.onIteration(iteration, stage.records.back(), computeBases);
        if (criteria.targetError > 0 && stage.relativeError <= criteria.targetError) {
            stage.stopReason = StopReason::TargetReached;
            break;
        }
        if (hasConverged(stage.records, criteria, scale)) {
            stage.stopReason = StopReason::Converged;
            break;
        }
    }
    return stage;
}

} // namespace facefactor
