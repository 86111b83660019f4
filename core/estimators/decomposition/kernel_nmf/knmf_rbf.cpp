// Objective: min |phi(X) - phi(W) H|^2 with W, H >= 0, for the RBF kernel.
// Source: the KNMF-RBF that the GKBNNMF paper compares with (Chen et al., 2017).
// Departures: the update of W is derived from the objective, not taken from that paper, and has a backtracking line
// search.
#include "core/estimators/decomposition/common/parameters.h"
#include "core/estimators/decomposition/common/pre_image.h"
#include "core/linalg/product.h"

namespace facefactor {

SignedParts computeRbfGradient(const Matrix& x, const PreImageIterate& point, const KernelTerm& /*kernel*/) {
    const Matrix p = point.v.cwiseProduct(point.kxw);
    const Matrix q = point.codeGram.cwiseProduct(point.kww);
    return {multiply(point.w, q) + point.w * p.colwise().sum().eval().asDiagonal(),
            multiply(x, p) + point.w * q.colwise().sum().eval().asDiagonal()};
}

Method describeKnmfRbf() {
    return {.id = "knmf-rbf",
            .title = "RBF-kernel NMF",
            .formula = "min ‖φ(X) − φ(W) H‖²   with W, H ≥ 0",
            .family = family::kernel,
            .summary = "NMF in the feature space of a Gaussian kernel, with bases that are images.",
            .citation = "Chen et al., 2017, as compared with in the GKBNNMF paper",
            .parameters = makePreImageParameters("rbf"),
            .traits = {.needsNonNegative = true, .isMonotone = true},
            .paperPreset = Preset{{"dwt:db2:2"}, "mean", {{"init", "random"}, {"projection", "pseudo-inverse"}}},
            .fit = [](FitContext& context) { return fitPreImages(context, "rbf", computeRbfGradient); }};
}

} // namespace facefactor
