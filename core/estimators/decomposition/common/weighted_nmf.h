#pragma once

#include "core/estimators/decomposition/common/pixel_nmf.h"

namespace facefactor {

/// The weights p and c of the loss: one for each pixel, and one for each sample.
struct Weighting {
    Vector pixelWeights;
    Vector sampleWeights;
};

/// The parameters `image-weights` and `mask`.
ParameterSpecs makeWeightParameters();
Weighting resolveWeighting(const FitContext& context);

enum class ThresholdMode { BinaryEnd, ZeroEach, BinaryEach };

struct Thresholding {
    ThresholdMode mode;
    /// The threshold, as a fraction of each basis's maximum.
    float fraction;
};

/// The parameters `threshold-mode` and `threshold`.
ParameterSpecs makeThresholdParameters();
Thresholding resolveThresholding(const Parameters& parameters);

/// min sum of p_i c_j (X - W H)_ij^2 with W, H >= 0. An empty `weighting` sets all weights to 1, and an empty
/// `thresholding` leaves W unconstrained. `paperRule` is the update for solver=paper.
FitResult fitWeightedNmf(FitContext& context, UpdateRule paperRule, const std::optional<Weighting>& weighting,
                         std::optional<Thresholding> thresholding);

/// The SWNMF paper's pipeline, for the methods that threshold their bases.
Preset makeSwnmfPaperPreset();

} // namespace facefactor
