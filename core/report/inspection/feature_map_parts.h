#pragma once

#include "core/biometrics/model.h"

namespace facefactor {

/// The face parts found by deep feature factorization of some gallery images.
struct FeatureMapParts {
    static constexpr int partCount = 6;

    /// Indices of gallery images.
    Indices images{};
    /// `maps[i][part]` is the coarse activation map of `part` in `images[i]`, divided by four times the part's RMS
    /// activation.
    std::vector<std::vector<Image>> maps{};
};

/// Whether the model's features come from an embedding model that exposes feature maps.
bool hasFeatureMaps(const Model& model);

/// The parts are ordered from the top of the face to the bottom. Throws an Error if the network is not installed.
FeatureMapParts factorizeFeatureMaps(const Model& model);

} // namespace facefactor
