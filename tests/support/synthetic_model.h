#pragma once

#include "core/biometrics/model.h"

namespace facefactor::test {

/// A model with given bases and codes, for tests that need exact values.
struct SyntheticModel {
    Strings steps;
    ImageSize workingSize;
    Strings people;
    std::vector<GalleryImage> images;
    FitResult fit{};
    Strings warnings{};

    /// Its gallery has one constant feature for each image, and no classifier.
    [[nodiscard]] Model build() const;
};

} // namespace facefactor::test
