// Objective (flexible-kernel NMF): min |R - B H|^2 with B, H >= 0 and R = max(sqrt(K), 0); then A = R+ B.
// Source: Zhang and Liu, An efficient nonnegative matrix factorization approach in flexible kernel space, IJCAI 2009.
// The GKBNNMF paper calls it GNMF.
// Departures: the pseudo-inverses are damped, and the paper's features A+ K+ k(X, y) are projection=pseudo-inverse.
#include "core/estimators/decomposition/common/kernel_space.h"
#include "core/estimators/decomposition/common/pixel_nmf.h"
#include "core/linalg/least_squares.h"
#include "core/linalg/product.h"

namespace facefactor {
namespace {

struct FknmfOptions {
    /// Regularizes the pseudo-inverses of R and A, relative to their singular values. That of K gets a tenth of it.
    float damping = 1e-3F;
};
constexpr FknmfOptions fknmfOptions;

FitResult fitFknmf(FitContext& context) {
    const KernelSpace space(context);
    const Matrix root = computeNonNegativeSqrt(space.getKernelMatrix());
    const Matrix pseudoInverse = computeDampedPseudoInverse(root, fknmfOptions.damping);
    const Matrix mapped = space.extendRoot(root);
    const NmfOptions options{.rule = resolveUpdateRule(context.parameters),
                             .computeBasisImages = [&](const Factors& factors) {
                                 return space.computePreImages(multiply(pseudoInverse, factors.w));
                             }};
    const Factorization factorization =
        factorize("R ~ B H", mapped, initializeFactors(mapped, resolveRank(context), context), options, context);
    const auto [b, v] = normalizeBases(factorization.factors);
    const Matrix a = multiply(pseudoInverse, b);

    FitResult result{
        .bases = {space.computePreImages(a), false,
                  "The bases live in the kernel's feature space. Each picture is the mean of the training faces, "
                  "weighted by the positive part of a column of A."},
        .codes = transposeCopy(v),
        .stages = {factorization.stage},
        .reconstructionError = factorization.stage.relativeError};
    if (context.parameters[setting::projection] == setting::Projection::PseudoInverse)
        result.transformer.weights =
            multiply(computeDampedPseudoInverse(a, fknmfOptions.damping),
                     computeDampedPseudoInverse(space.getKernelMatrix(), fknmfOptions.damping / 10));
    else
        result.transformer = makeBasisTransformer(
            context.parameters, multiply(transposeView(a), multiply(space.getKernelMatrix(), a)), transposeCopy(a));
    result.factors = {{"A", a}, {"B", b}, {"H", result.codes}};
    space.finalizeResult(result);
    return result;
}

} // namespace

Method describeFknmf() {
    return {
        .id = "fknmf",
        .title = "Flexible-kernel NMF",
        .formula = "min ‖√K − BH‖²   with B, H ≥ 0",
        .family = family::kernel,
        .summary = "NMF of the square root of a kernel matrix.",
        .citation =
            "Zhang and Liu, An efficient nonnegative matrix factorization approach in flexible kernel space, 2009",
        .parameters = makeNmfParameters() + makeKernelSpaceParameters(),
        .traits = {.isMonotone = true},
        .paperPreset =
            Preset{{"dwt:db2:2"}, "mean", {{"solver", "paper"}, {"init", "random"}, {"projection", "pseudo-inverse"}}},
        .fit = fitFknmf,
        .estimateExtraFloats = estimateKernelSpaceFloats};
}

} // namespace facefactor
