#pragma once

#include "core/estimators/decomposition/method.h"

namespace facefactor {

namespace family {
inline constexpr const char* headline = "Headline methods";
inline constexpr const char* nmf = "Non-negative factorisation";
inline constexpr const char* kernel = "Kernel factorisation";
inline constexpr const char* robust = "Robust and low-rank";
inline constexpr const char* subspace = "Subspace";
inline constexpr const char* baseline = "Baselines";
} // namespace family

namespace setting {
inline constexpr Parameter<Auto<Index>> rank{
    "rank", "Rank", autoValue, {1, 4000}, "The number of bases. Auto is 1.5 for each person, from 40 to 200."};
enum class Solver { Fast, Paper };
inline constexpr Parameter<Solver> solver{"solver", "Solver", "fast", "fast, paper",
                                          "Fast reaches the same objective sooner, by coordinate descent with "
                                          "extrapolation. Paper uses the published multiplicative updates."};
inline constexpr Parameter<Auto<int>> iterations{"iterations",
                                                 "Iterations",
                                                 autoValue,
                                                 {1, 1e6},
                                                 "The most iterations of each stage. Auto is 200 for the fast solver "
                                                 "and 300 otherwise, or 5000 with a target error."};
} // namespace setting

/// `specs`, with the default of each key in `defaults` replaced.
ParameterSpecs withDefaults(ParameterSpecs specs, const Settings& defaults);

/// The value of `setting::rank`. For "auto": 1.5 per class, clamped to [40, 200] and to both dimensions of the data.
Index resolveRank(const FitContext& context);

/// Throws an Error if an explicit rank exceeds `maxRank`. `reason` completes "must be at most 5, ...".
void requireRankAtMost(const Parameters& parameters, Index maxRank, const std::string& reason);

/// The parameters `iterations`, `tolerance` and `target-error`.
ParameterSpecs makeStoppingParameters();

/// Whether `solver` is "fast"; false for a method without that parameter.
bool usesFastSolver(const Parameters& parameters);
/// The criteria that `makeStoppingParameters` specify, with "auto" resolved.
StoppingCriteria resolveStoppingCriteria(const Parameters& parameters);

/// The parameters `iterations` and `tolerance`, for a loss that is not a squared error and so has no target error.
ParameterSpecs makeRobustStoppingParameters();
StoppingCriteria resolveRobustStoppingCriteria(const Parameters& parameters);

/// Runs `solver` as the stage `name`, with the stopping criteria and the monitor of `context`.
SolverStage runStage(const std::string& name, Solver& solver, const FitContext& context);

/// Adds a preview of a samples x samples matrix to `result`, if the monitor requests previews. `getSubmatrix` returns
/// the matrix for a list of sample indices.
void addPreview(FitResult& result, const FitContext& context, const std::string& title,
                const std::function<Matrix(const std::vector<int>&)>& getSubmatrix);

} // namespace facefactor
