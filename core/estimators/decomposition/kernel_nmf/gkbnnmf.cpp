// Objective: min |phi(X) - phi(X) A H|^2 with A, H >= 0, in three stages: K ~ S S', then S' ~ B H, then B ~ S' A.
// Source: Chen, Ge and Pan, Connection Science, 2022, eq. 35 and 36.
// Departures: the paper does not specify S; here S is square and initialized with the square root of K. The third stage
// uses S S' where eq. 35 has K, which makes it monotone. S' A only approximates B, so the fast solver adds a stage that
// minimizes the objective itself. The paper's features (K A)+ k(X, y) are projection=pseudo-inverse, which is damped.
#include "core/estimators/decomposition/common/kernel_space.h"
#include "core/estimators/decomposition/common/pixel_nmf.h"
#include "core/estimators/decomposition/solvers/kernel_nmf_solvers.h"
#include "core/linalg/least_squares.h"
#include "core/linalg/nnls.h"
#include "core/linalg/product.h"

namespace facefactor {

namespace setting {
enum class KernelInitMethod { Samples, Random };
constexpr Parameter<KernelInitMethod> kernelInit{
    "init",
    "Start",
    "samples",
    "samples, random",
    "Each basis starts on one training image, or at random as in the paper.",
    true};
constexpr Parameter<float> damping{"damping",
                                   "Damping",
                                   "0.0001",
                                   {1e-6, 10},
                                   "Regularises the pseudo-inverse of K A, as a share of its typical singular value.",
                                   true};
} // namespace setting

namespace {

struct GkbnnmfOptions {
    /// The "auto" iteration limit of the stages before the last, for the fast solver.
    int fastAuxiliaryIterations = 50;
    /// The same for the paper's solver, in the first and third stage.
    int paperAuxiliaryIterations = 300;
    /// The relative error at which the fast solver ends those stages.
    double auxiliaryTargetError = 1e-3;
    /// The fast solver's "auto" iteration limit for H when B is fixed to the landmarks.
    int fixedBasisIterations = 10;
};
constexpr GkbnnmfOptions gkbnnmfOptions;

/// The stage S' ~ B H, with B initialized from the mixing weights `a` (landmarks x rank). `root` is S' for the
/// landmarks, and `mapped` is S' for all samples.
Factorization factorizeKernelRoot(FitContext& context, const KernelSpace& space, const Matrix& root,
                                  const Matrix& mapped, const Matrix& a, const StoppingCriteria& auxiliaryCriteria) {
    const std::string name = "S' ~ B H";
    const bool fromSamples = context.parameters[setting::kernelInit] == setting::KernelInitMethod::Samples;
    const bool isFullRank = a.cols() >= a.rows();
    Factors initial{fromSamples ? multiply(root, a) : context.random.drawUniformMatrix(a.rows(), a.cols()),
                    fromSamples && space.isExact() ? a : context.random.drawUniformMatrix(mapped.cols(), a.cols())};
    if (fromSamples)
        initial.v = initial.v.rowwise().sum().cwiseInverse().eval().asDiagonal() * initial.v;
    if (fromSamples && isFullRank && !space.isExact()) {
        // The landmarks already span their whole cone, so updating B could only move it to where S' A cannot reach.
        FixedBasisSolver codes(initial.w, mapped, transposeCopy(initial.v), usesFastSolver(context.parameters));
        StoppingCriteria criteria = auxiliaryCriteria;
        if (!context.parameters[setting::iterations] && usesFastSolver(context.parameters))
            criteria.maxIterations = gkbnnmfOptions.fixedBasisIterations;
        SolverStage stage = runSolver(name, codes, criteria, context.monitor);
        return {{initial.w, transposeCopy(codes.getCoefficients())}, std::move(stage)};
    }
    // A is not yet known, so the basis images use the least-squares weights of B on the landmarks.
    Matrix pseudoInverse;
    const auto computeBasisImages = [&](const Factors& factors) {
        if (pseudoInverse.size() == 0)
            pseudoInverse = computeDampedPseudoInverse(root, 1e-2F);
        return space.computePreImages(multiply(pseudoInverse, factors.w));
    };
    const auto solver =
        makeNmfSolver(mapped, std::move(initial),
                      {.rule = resolveUpdateRule(context.parameters), .computeBasisImages = computeBasisImages});
    StoppingCriteria criteria = resolveStoppingCriteria(context.parameters);
    if (!isFullRank && usesFastSolver(context.parameters))
        criteria.maxIterations = auxiliaryCriteria.maxIterations;
    if (criteria.targetError == 0 && isFullRank)
        criteria.targetError = auxiliaryCriteria.targetError;
    SolverStage stage = runSolver(name, *solver, criteria, context.monitor);
    return {solver->getFactors(), std::move(stage)};
}

Transformer makeMixtureTransformer(const Parameters& parameters, const KernelSpace& space, const Matrix& a) {
    const Matrix mixed = multiply(space.getKernelMatrix(), a);
    if (parameters[setting::projection] != setting::Projection::PseudoInverse)
        return makeBasisTransformer(parameters, multiply(transposeView(a), mixed), transposeCopy(a));
    Matrix weights = computeDampedPseudoInverse(mixed, parameters[setting::damping]);
    if (!space.isExact() && a.cols() >= a.rows()) {
        // In the exact full-rank case the training features are uncorrelated, which the nearest-centroid classifier
        // relies on. Whitening restores that.
        const Matrix features = multiply(weights, space.computeCrossKernel());
        weights = multiply(transposeView(computeWhiteningMatrix(computeGram(transposeView(features)), 0.1F)), weights);
    }
    return {.weights = std::move(weights)};
}

FitResult fitGkbnnmf(FitContext& context) {
    const KernelSpace space(context);
    const Index supportCount = space.getLandmarks().cols();
    // At a rank equal to the sample count, the optimum is the samples themselves.
    const Index defaultRank =
        std::min({resolveRank(context), supportCount, std::max<Index>(context.classCount, supportCount / 2)});
    const Index rank = context.parameters[setting::rank].value_or(defaultRank);
    const bool isFast = usesFastSolver(context.parameters);
    FitResult result{.mainStage = 1};

    SymmetricNmfSolver symmetric(space.getKernelMatrix(), computeNonNegativeSqrt(space.getKernelMatrix()));
    StoppingCriteria auxiliaryCriteria = resolveStoppingCriteria(context.parameters);
    if (!context.parameters[setting::iterations])
        auxiliaryCriteria.maxIterations =
            isFast ? gkbnnmfOptions.fastAuxiliaryIterations : gkbnnmfOptions.paperAuxiliaryIterations;
    auxiliaryCriteria.targetError = isFast && auxiliaryCriteria.tolerance > 0 ? gkbnnmfOptions.auxiliaryTargetError : 0;
    result.stages.push_back(runSolver("K ~ S S'", symmetric, auxiliaryCriteria, context.monitor));
    const Matrix root = transposeCopy(symmetric.getFactor());
    const Matrix mapped = space.extendRoot(root);

    Matrix a = context.parameters[setting::kernelInit] == setting::KernelInitMethod::Samples
                   ? makeSelectionMatrix(supportCount, rank, context.random)
                   : context.random.drawUniformMatrix(supportCount, rank);
    Factorization second = factorizeKernelRoot(context, space, root, mapped, a, auxiliaryCriteria);
    result.stages.push_back(std::move(second.stage));
    auto [b, v] = normalizeBases(std::move(second.factors));

    a *= multiply(root, a).colwise().norm().cwiseMax(1e-20F).cwiseInverse().eval().asDiagonal();
    FixedBasisSolver weights(root, b, a, isFast);
    // At full rank, the last 1% of error takes most of the time and barely affects the accuracy.
    if (rank >= supportCount)
        auxiliaryCriteria.targetError *= 10;
    result.stages.push_back(runSolver("B ~ S' A", weights, auxiliaryCriteria, context.monitor));
    a = weights.getCoefficients();
    if (isFast && rank < supportCount) {
        KernelConvexNmfSolver mixtures(root, mapped, a, v,
                                       [&](const Matrix& mixing) { return space.computePreImages(mixing); });
        result.stages.push_back(runStage("phi(X) ~ phi(X) A H", mixtures, context));
        result.mainStage = 3;
        a = mixtures.getMixingMatrix();
        v = mixtures.getCodes();
        b = multiply(root, a);
    }

    result.reconstructionError = result.stages[result.mainStage].relativeError;
    result.codes = transposeCopy(v);
    result.factors = {{"S", transposeCopy(mapped)}, {"B", b}, {"H", result.codes}, {"A", a}};
    result.transformer = makeMixtureTransformer(context.parameters, space, a);
    result.bases = {
        space.computePreImages(a), false,
        "The bases live in the kernel's feature space. Each picture is a basis's weighted mean of training faces."};
    if (rank >= context.x.cols())
        result.warnings.emplace_back(
            "The rank is at least the number of training images, so the optimum is trivial: each "
            "basis is one training face, whatever the kernel. "
            "Choose a lower rank to see learned bases.");
    space.finalizeResult(result);
    return result;
}

} // namespace

Method describeGkbnnmf() {
    const ParameterSpecs specific{
        setting::rank.withDefault(autoValue, "The number of bases. Auto is 1.5 for each person, from 40 to 200, and at "
                                             "most half the training images unless there are more people."),
        setting::solver, setting::kernelInit, setting::projection, setting::damping};
    return {
        .id = "gkbnnmf",
        .title = "GKBNNMF",
        .formula = "min ‖φ(X) − φ(X) A H‖²   with A, H ≥ 0",
        .family = family::headline,
        .summary = "General kernel-based NMF: factorises the faces in the feature space of any non-negative kernel.",
        .citation = "Chen, Ge and Pan, A novel general kernel-based non-negative matrix factorisation approach for "
                    "face recognition, 2022",
        .parameters = specific + makeStoppingParameters() + makeKernelSpaceParameters(),
        .traits = {.isMonotone = true},
        .paperPreset =
            Preset{{"dwt:db2:2"}, "mean", {{"solver", "paper"}, {"init", "random"}, {"projection", "pseudo-inverse"}}},
        .validate = requireNonNegativeKernel,
        .fit = fitGkbnnmf,
        .estimateExtraFloats = estimateKernelSpaceFloats};
}

} // namespace facefactor
