#pragma once

#include "core/data/split.h"

namespace facefactor {

/// Initial training settings for a dataset.
struct SuggestedSettings {
    std::string method{};
    SplitPlan split{};
    /// The images are uncropped, so the step "detect" should come first.
    bool needsFaceDetection = false;
};

/// Suggests a split that `dataset` supports, with `preferredMethod`, or with NMF or PCA if that cannot train on it.
SuggestedSettings suggestSettings(const Dataset& dataset, const std::string& preferredMethod);

} // namespace facefactor
