// Objective: min |phi(X) - phi(W) H|^2 with W, H >= 0, for the polynomial kernel.
// Source: Buciu, Nikolaidis and Pitas, IEEE Transactions on Neural Networks 19, 2008.
// Departures: the update of W follows the objective's gradient, unlike the rule printed in the GKBNNMF paper, and has a
// backtracking line search.
#include "core/estimators/decomposition/common/parameters.h"
#include "core/estimators/decomposition/common/pre_image.h"
#include "core/linalg/product.h"

namespace facefactor {

SignedParts computePolynomialGradient(const Matrix& x, const PreImageIterate& point, const KernelTerm& kernel) {
    const auto degree = static_cast<float>(kernel.values.at("degree"));
    const auto differentiate = [&](const Matrix& k) { return raiseToPower(k, (degree - 1) / degree); };
    return {multiply(point.w, Matrix(differentiate(point.kww).cwiseProduct(point.codeGram))),
            multiply(x, Matrix(differentiate(point.kxw).cwiseProduct(point.v)))};
}

Method describePnmf() {
    return {.id = "pnmf",
            .title = "Polynomial NMF",
            .formula = "min ‖φ(X) − φ(W) H‖²   with W, H ≥ 0",
            .family = family::kernel,
            .summary = "NMF in the feature space of a polynomial kernel, with bases that are images.",
            .citation =
                "Buciu, Nikolaidis and Pitas, Nonnegative matrix factorization in polynomial feature space, 2008",
            .parameters = makePreImageParameters("polynomial"),
            .traits = {.needsNonNegative = true, .isMonotone = true},
            .paperPreset = Preset{{"dwt:db2:2"}, "mean", {{"init", "random"}, {"projection", "pseudo-inverse"}}},
            .fit = [](FitContext& context) { return fitPreImages(context, "polynomial", computePolynomialGradient); }};
}

} // namespace facefactor
