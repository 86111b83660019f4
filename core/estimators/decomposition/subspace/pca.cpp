// Objective (eigenfaces): the orthonormal W that minimizes |Xc - W W' Xc|^2 for the centered samples Xc.
// Source: Turk and Pentland, Journal of Cognitive Neuroscience 3, 1991.
// Departures: none.
#include "core/estimators/decomposition/common/subspace.h"
#include "core/linalg/product.h"

namespace facefactor {
namespace {

FitResult fitPca(FitContext& context) {
    const auto [mean, svd] = computePca(context.x, std::min(resolveRank(context), context.x.cols() - 1));
    FitResult result =
        makeLinearResult(context, svd.u, mean, "Eigenfaces: each face is the mean face plus or minus these.");
    const auto sampleCount = static_cast<double>(context.x.cols());
    result.factors["variances"] = svd.values.cwiseAbs2() / static_cast<float>(sampleCount - 1);
    const double total = computeSquaredNorm(context.x);
    const double residual = total - sampleCount * computeSquaredNorm(mean) - computeSquaredNorm(svd.values);
    result.reconstructionError = std::sqrt(std::max(residual, 0.0) / std::max(total, 1e-30));
    return result;
}

} // namespace

Method describePca() {
    return {.id = "pca",
            .title = "PCA (Eigenfaces)",
            .formula = "min ‖X − WWᵀX‖²   with WᵀW = I and X centred",
            .family = family::subspace,
            .summary = "The directions in which the faces vary most. Its bases are whole faces with both signs.",
            .citation = "Turk and Pentland, Eigenfaces for recognition, 1991",
            .parameters = {setting::rank, setting::linearProjection},
            .paperPreset = Preset{{}, "mean"},
            .validate = validateSubspaceRank,
            .fit = fitPca};
}

} // namespace facefactor
