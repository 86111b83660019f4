#pragma once

#include "core/base/parameters.h"

#include <memory>

namespace facefactor {

class FaceExtractor;

/// The key of the parameter that names a step's embedding model. It is the last one, so its value may contain colons.
inline constexpr const char* networkModelKey = "model";

/// How a step is applied to an image with missing pixels.
enum class MaskHandling {
    Unsupported,
    /// It ignores the pixels' positions, so it is applied to a column of the observed ones.
    Pointwise,
    /// It only changes the image's size.
    Resample
};

/// One kind of preprocessing step, written "id:value:value" with the values in the order of `parameters`. It has
/// either `apply` or `makeExtractor`.
struct StepKind {
    std::string id;
    std::string title;
    std::string help;
    ParameterSpecs parameters{};
    /// Stateless: the result depends on `image` alone. Descriptors return their maps side by side.
    Image (*apply)(const Image& image, const Parameters& parameters) = nullptr;
    bool outputsNegatives = false;
    /// For a descriptor: the mean of `weights`, one for each input pixel, over the support of each output value.
    Image (*poolWeights)(const Image& weights, const Parameters& parameters) = nullptr;
    /// For a step that finds the face, which must come first.
    std::shared_ptr<const FaceExtractor> (*makeExtractor)(const Parameters& parameters) = nullptr;
    MaskHandling maskHandling = MaskHandling::Unsupported;

    [[nodiscard]] bool detectsFaces() const { return makeExtractor != nullptr; }
};

const std::vector<StepKind>& getStepKinds();

} // namespace facefactor
