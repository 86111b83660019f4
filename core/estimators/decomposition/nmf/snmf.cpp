// Objective: min |X - W H|^2 with W, H >= 0, and the values of W below a threshold set to zero.
// Source: the "threshold SNMF" that the SWNMF paper compares with.
// Departure: the threshold is a fraction of each basis's maximum, since the scale of W is arbitrary.
#include "core/estimators/decomposition/common/weighted_nmf.h"

namespace facefactor {

Method describeSnmf() {
    return {.id = "snmf",
            .title = "Threshold NMF",
            .formula = "min ‖X − WH‖²   with W, H ≥ 0 and small values of W set to 0",
            .family = family::nmf,
            .summary = "NMF whose bases are made sparse by a threshold.",
            .citation = "As compared with in the SWNMF paper",
            .parameters = withDefaults(makeNmfParameters(), {{"init", "nndsvd"}}) + makeThresholdParameters(),
            .traits = {.needsNonNegative = true, .acceptsMissingValues = true},
            .paperPreset = Preset{{"normalize", "dwt:db2:1"},
                                  "svm",
                                  {{"solver", "paper"},
                                   {"init", "random"},
                                   {"projection", "pseudo-inverse"},
                                   {"threshold-mode", "binary-each"},
                                   {"threshold", "0.01"}}},
            .fit = [](FitContext& context) {
                return fitWeightedNmf(context, UpdateRule::Multiplicative, {}, resolveThresholding(context.parameters));
            }};
}

} // namespace facefactor
