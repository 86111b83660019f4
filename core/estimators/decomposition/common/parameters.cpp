#include "core/estimators/decomposition/common/parameters.h"

#include "core/base/error.h"

#include <algorithm>
#include <format>
#include <numeric>

namespace facefactor {
namespace {

struct SolverDefaults {
    /// The lower limit of the "auto" rank.
    Index minRank = 40;
    /// Its upper limit.
    Index maxRank = 200;
    /// The "auto" iteration limit of the fast solver.
    int fastIterations = 200;
    /// That of the paper's solver.
    int paperIterations = 300;
    /// That of either solver if a target error is set.
    int targetErrorIterations = 5000;
    /// The "auto" tolerance of the fast solver without a target error.
    double fastTolerance = 1e-4;
};
constexpr SolverDefaults solverDefaults;

} // namespace

namespace setting {
constexpr Parameter<Auto<double>> tolerance{
    "tolerance",
    "Tolerance",
    autoValue,
    {0, 1},
    "Stop once the last ten iterations gained less than this share of the objective each; 0 never stops early. "
    "Auto is 0.0001 for the fast solver without a target error, and 0 otherwise.",
    true};
constexpr Parameter<double> targetError{"target-error",
                                        "Target error",
                                        "0",
                                        {0, 1},
                                        "Stop at this relative error, |X - W H| / |X|; 0 sets no target.",
                                        true};
constexpr Parameter<int> robustIterations{"iterations", "Iterations", "100", {1, 1e6}, "The most iterations."};
constexpr Parameter<double> robustTolerance{
    "tolerance",
    "Tolerance",
    "0.0001",
    {0, 1},
    "Stop once the last ten iterations changed the objective by less than this share each; 0 never stops early.",
    true};
} // namespace setting

ParameterSpecs withDefaults(ParameterSpecs specs, const Settings& defaults) {
    for (ParameterSpec& spec : specs) {
        if (const auto entry = defaults.find(spec.key); entry != defaults.end())
            spec.defaultValue = entry->second;
    }
    return specs;
}

Index resolveRank(const FitContext& context) {
    const Index defaultRank =
        std::clamp<Index>(context.classCount * 3 / 2, solverDefaults.minRank, solverDefaults.maxRank);
    return context.parameters[setting::rank].value_or(std::min({defaultRank, context.x.rows(), context.x.cols()}));
}

void requireRankAtMost(const Parameters& parameters, Index maxRank, const std::string& reason) {
    if (const Index rank = parameters[setting::rank].value_or(0); rank > maxRank)
        throw Error(std::format("'rank' is {}, but must be at most {}, {}. Lower it.", rank, maxRank, reason), "rank");
}

ParameterSpecs makeStoppingParameters() {
    return {setting::iterations, setting::tolerance, setting::targetError};
}

bool usesFastSolver(const Parameters& parameters) {
    return parameters.contains(setting::solver.key) && parameters[setting::solver] == setting::Solver::Fast;
}

StoppingCriteria resolveStoppingCriteria(const Parameters& parameters) {
    const bool isFast = usesFastSolver(parameters);
    const double target = parameters[setting::targetError];
    const int defaultLimit = isFast ? solverDefaults.fastIterations : solverDefaults.paperIterations;
    return {parameters[setting::iterations].value_or(target > 0 ? solverDefaults.targetErrorIterations : defaultLimit),
            parameters[setting::tolerance].value_or(isFast && target == 0 ? solverDefaults.fastTolerance : 0), target};
}

ParameterSpecs makeRobustStoppingParameters() {
    return {setting::robustIterations, setting::robustTolerance};
}

StoppingCriteria resolveRobustStoppingCriteria(const Parameters& parameters) {
    return {parameters[setting::robustIterations], parameters[setting::robustTolerance]};
}

SolverStage runStage(const std::string& name, Solver& solver, const FitContext& context) {
    return runSolver(name, solver, resolveStoppingCriteria(context.parameters), context.monitor);
}

void addPreview(FitResult& result, const FitContext& context, const std::string& title,
                const std::function<Matrix(const std::vector<int>&)>& getSubmatrix) {
    constexpr std::size_t maxPreviewSize = 600;
    if (!context.monitor.needsPreviews())
        return;
    std::vector<int> order(context.x.cols());
    std::iota(order.begin(), order.end(), 0);
    if (!context.labels.empty())
        std::ranges::stable_sort(order, {}, [&](int j) { return context.labels[j]; });
    std::vector<int> selected(std::min(order.size(), maxPreviewSize));
    for (std::size_t i = 0; i < selected.size(); ++i)
        selected[i] = order[i * order.size() / selected.size()];
    result.previews.push_back({title, getSubmatrix(selected), selected});
}

} // namespace facefactor
