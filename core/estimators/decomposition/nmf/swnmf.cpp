// Objective: min sum of c_j |x_j - W h_j|^2 with W, H >= 0 and W thresholded, by a smaller step than Lee and Seung's.
// Source: Zhou, Symmetry 11(3), 2019, eq. 17 and 19.
// Departures: the paper binarizes W after every step, which fixes it at its random initialization. So by default the
// threshold only zeroes the values below a fraction of each basis's maximum. A zeroed value never recovers, so the
// default is init=nndsvd. The sample weights c are the user's, optionally times this project's quality measure.
#include "core/estimators/decomposition/common/weighted_nmf.h"

namespace facefactor {

Method describeSwnmf() {
    return {.id = "swnmf",
            .title = "SWNMF",
            .formula = "min Σ cⱼ ‖xⱼ − Whⱼ‖²   with W, H ≥ 0 and W thresholded",
            .family = family::headline,
            .summary = "Sparse weighted NMF: weighted images, a smaller step and a thresholded basis.",
            .citation =
                "Zhou, Research of SWNMF with new iteration rules for facial feature extraction and recognition, 2019",
            .parameters = withDefaults(makeNmfParameters(), {{"solver", "paper"}, {"init", "nndsvd"}}) +
                          makeWeightParameters() + makeThresholdParameters(),
            .traits = {.needsNonNegative = true, .acceptsMissingValues = true},
            .paperPreset = Preset{{"normalize", "dwt:db2:1"},
                                  "svm",
                                  {{"solver", "paper"},
                                   {"init", "random"},
                                   {"projection", "pseudo-inverse"},
                                   {"threshold-mode", "binary-each"},
                                   {"threshold", "0.01"}}},
            .fit = [](FitContext& context) {
                return fitWeightedNmf(context, UpdateRule::SmallStep, resolveWeighting(context),
                                      resolveThresholding(context.parameters));
            }};
}

} // namespace facefactor
