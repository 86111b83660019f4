// Objective: min sum of p_i c_j (X - W H)_ij^2 with W, H >= 0, for pixel weights p and sample weights c.
// Source: Blondel, Ho and Van Dooren, Weighted nonnegative matrix factorization and face feature extraction, 2007.
// Departure: the weight matrix is restricted to the rank-one form p c'.
#include "core/estimators/decomposition/common/weighted_nmf.h"

namespace facefactor {

Method describeWnmf() {
    return {.id = "wnmf",
            .title = "Weighted NMF",
            .formula = "min Σ pᵢ cⱼ (X − WH)ᵢⱼ²   with W, H ≥ 0",
            .family = family::nmf,
            .summary = "NMF in which some images and pixels count more than others.",
            .citation = "Blondel, Ho and Van Dooren, Weighted nonnegative matrix factorization and face feature "
                        "extraction, 2007",
            .parameters = makeNmfParameters() + makeWeightParameters(),
            .traits = {.needsNonNegative = true, .isMonotone = true, .acceptsMissingValues = true},
            .paperPreset = Preset{{"normalize", "dwt:db2:1"},
                                  "svm",
                                  {{"solver", "paper"}, {"init", "random"}, {"projection", "pseudo-inverse"}}},
            .fit = [](FitContext& context) {
                return fitWeightedNmf(context, UpdateRule::Multiplicative, resolveWeighting(context), {});
            }};
}

} // namespace facefactor
