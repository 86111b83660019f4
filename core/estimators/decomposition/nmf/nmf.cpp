// Objective: min |X - W H|^2 + 2 P, or the Kullback-Leibler divergence D(X, W H) + P, with W, H >= 0 and the penalty P
// = l1-w samples sum(W) + l1-h features sum(H), which is scaled as in scikit-learn.
// Source: Lee and Seung, Algorithms for non-negative matrix factorization, NIPS 13, 2001.
// Departure: only solver=paper uses their updates. The fast solver is extrapolated HALS. For the divergence, HALS on a
// weighted squared error gives a warm start for their updates, with extrapolation.
#include "core/estimators/decomposition/nmf/nmf.h"

#include "core/estimators/decomposition/common/pixel_nmf.h"
#include "core/estimators/decomposition/solvers/kl_divergence.h"
#include "core/linalg/columns.h"
#include "core/linalg/nnls.h"

#include <format>

namespace facefactor {

namespace setting {
enum class Loss { Frobenius, KullbackLeibler };
constexpr Parameter<Loss> loss{"loss", "Loss", "frobenius", "frobenius, kl",
                               "The squared error, or the Kullback-Leibler divergence, in which an error counts more "
                               "in a dark pixel than in a bright one."};
constexpr Parameter<Auto<float>> basisL1Weight{
    "l1-w",
    "L1 weight of W",
    autoValue,
    {0, 1e3},
    "Makes the bases sparser; try 0.0001. Auto is that of H, or 0, since one "
    "penalty alone can be escaped by rescaling the factors."};
constexpr Parameter<Auto<float>> codeL1Weight{
    "l1-h", "L1 weight of H", autoValue, {0, 1e3}, "Makes the codes sparser. Auto is that of W, or 0."};
} // namespace setting

namespace {

struct KlWarmStartOptions {
    /// The limit on HALS iterations for the weighted squared error.
    int maxIterations = 15;
    /// The lower limit of the resulting factors, as a fraction of each column's mean: a multiplicative update cannot
    /// change a zero.
    float minRelativeValue = 0.02F;
};
constexpr KlWarmStartOptions klWarmStartOptions;

L1Penalty resolveL1Penalty(const FitContext& context) {
    const auto bases = context.parameters[setting::basisL1Weight];
    const auto codes = context.parameters[setting::codeL1Weight];
    return {bases.value_or(codes.value_or(0)) * static_cast<float>(context.x.cols()),
            codes.value_or(bases.value_or(0)) * static_cast<float>(context.x.rows())};
}

/// Near a good fit, 2 D is about the sum of (x - y)^2 / y. With the denominator approximated by a row mean times a
/// relative column mean, that is the squared error of a rescaled X.
Factorization warmStartDivergence(FitContext& context) {
    const Matrix& x = context.x;
    const float mean = std::max(x.mean(), 1e-12F);
    const Vector rows = (computeMeanColumn(x).array() + 1e-3F * mean).sqrt();
    const Vector columns = (x.colwise().mean().transpose().array() / mean + 1e-3F).sqrt();
    const Matrix scaled = rows.cwiseInverse().asDiagonal() * x * columns.cwiseInverse().asDiagonal();
    const auto toPixelSpace = [&](const Factors& factors) -> Matrix { return rows.asDiagonal() * factors.w; };
    const auto solver = makeNmfSolver(scaled, initializeFactors(scaled, resolveRank(context), context),
                                      {.computeBasisImages = toPixelSpace});
    const StoppingCriteria criteria{
        std::min(klWarmStartOptions.maxIterations, resolveStoppingCriteria(context.parameters).maxIterations)};
    SolverStage stage = runSolver("Weighted squared error", *solver, criteria, context.monitor);
    const auto applyLowerLimit = [](const Matrix& factor) -> Matrix {
        const Eigen::RowVectorXf lowerLimits =
            klWarmStartOptions.minRelativeValue * factor.colwise().mean().array() + minFactorValue;
        return factor.cwiseMax(lowerLimits.replicate(factor.rows(), 1));
    };
    return {{applyLowerLimit(toPixelSpace(solver->getFactors())),
             applyLowerLimit(columns.asDiagonal() * solver->getFactors().v)},
            std::move(stage)};
}

FitResult fitNmf(FitContext& context) {
    NmfSolution solution = solveNmf(context, {.penalties = {resolveL1Penalty(context)}});
    FitResult result = makeNmfResult(context, {std::move(solution.factors), solution.stages.back()});
    result.stages = std::move(solution.stages);
    result.mainStage = static_cast<int>(result.stages.size()) - 1;
    if (context.parameters[setting::loss] == setting::Loss::KullbackLeibler)
        result.reconstructionError = computeRelativeError(context, result);
    // Each weight that is "auto" equals the other one, or 0.
    result.resolvedSettings["l1-w"] = toText(context.parameters[setting::codeL1Weight].value_or(0));
    result.resolvedSettings["l1-h"] = toText(context.parameters[setting::basisL1Weight].value_or(0));
    const Vector maxCodes = result.codes.rowwise().maxCoeff();
    const Index unusedCount = (maxCodes.array() <= 1e-6F * maxCodes.maxCoeff()).count();
    if (unusedCount > 0 && !resolveL1Penalty(context).isZero())
        result.warnings.push_back(std::format("The L1 penalty leaves {} of the {} bases unused. Lower it to keep them.",
                                              unusedCount, maxCodes.size()));
    return result;
}

} // namespace

NmfSolution solveNmf(FitContext& context, const NmfSetup& setup) {
    const bool isFast = usesFastSolver(context.parameters);
    const bool usesDivergence = context.parameters[setting::loss] == setting::Loss::KullbackLeibler;
    const auto& [l1, l2] = setup.penalties;
    NmfSolution solution;
    Factors initial;
    if (setup.initialFactors) {
        initial = {setup.initialFactors->w.cwiseMax(minFactorValue), setup.initialFactors->v.cwiseMax(minFactorValue)};
    } else {
        if (usesDivergence && isFast) {
            Factorization warmStart = warmStartDivergence(context);
            initial = std::move(warmStart.factors);
            solution.stages.push_back(std::move(warmStart.stage));
        } else {
            initial = initializeFactors(context.x, resolveRank(context), context);
        }
        if (setup.balancesNorms)
            initial = L2Penalty{1, 1}.balanceFactors(std::move(initial));
        initial = l1.balanceFactors(l2.balanceFactors(std::move(initial)));
    }
    // The solvers of the squared error minimize twice the objective.
    const auto solver = usesDivergence ? makeKlSolver(context.x, std::move(initial), l1, isFast, l2)
                                       : makeNmfSolver(context.x, std::move(initial),
                                                       {.rule = resolveUpdateRule(context.parameters),
                                                        .l1Penalty = {2 * l1.basisWeight, 2 * l1.codeWeight},
                                                        .l2Penalty = {2 * l2.basisWeight, 2 * l2.codeWeight},
                                                        .missing = context.missing});
    StoppingCriteria criteria = resolveStoppingCriteria(context.parameters);
    criteria.checksEarly = setup.checksEarly && isFast && !usesDivergence && !setup.initialFactors &&
                           context.parameters[setting::init] == setting::InitMethod::Auto;
    solution.stages.push_back(runSolver(usesDivergence ? "D(X, W H)" : "X ~ W H", *solver, criteria, context.monitor));
    solution.factors = solver->getFactors();
    if (setup.balancesNorms && !setup.initialFactors && l1.isZero() && l2.isZero())
        solution.factors = L2Penalty{1, 1}.balanceFactors(std::move(solution.factors));
    return solution;
}

Method describeNmf() {
    const ParameterSpecs specific{setting::loss, setting::basisL1Weight.asAdvanced(),
                                  setting::codeL1Weight.asAdvanced()};
    return {
        .id = "nmf",
        .title = "NMF",
        .formula = "min ‖X − WH‖²   with W, H ≥ 0",
        .family = family::nmf,
        .summary = "Builds each face by adding non-negative bases.",
        .citation = "Lee and Seung, Algorithms for non-negative matrix factorization, 2001",
        .parameters = makeNmfParameters() + specific,
        .traits = {.needsNonNegative = true, .isMonotone = true, .acceptsMissingValues = true},
        .paperPreset =
            Preset{{"normalize"}, "knn", {{"solver", "paper"}, {"init", "random"}, {"projection", "pseudo-inverse"}}},
        .fit = fitNmf,
        .getAlternativeFormula = [](const Parameters& parameters) {
            return parameters[setting::loss] == setting::Loss::Frobenius
                       ? nullptr
                       : "min D(X ‖ WH)   with W, H ≥ 0, for the Kullback-Leibler divergence D";
        }};
}

} // namespace facefactor
