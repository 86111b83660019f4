#pragma once

#include "core/estimators/classifiers/classifier.h"
#include "core/estimators/decomposition/method.h"
#include "core/pipeline/preprocessing/augmentation.h"
#include "core/pipeline/preprocessing/preprocessor.h"

namespace facefactor {

namespace preset {
/// The same steps and classifier for every method, so that results differ in the method alone.
inline constexpr const char* shared = "default";
inline constexpr const char* paper = "paper";
} // namespace preset

/// A pipeline as text, as the user gave it. The preset supplies whatever is unset.
struct PipelineConfig {
    std::string method = "gkbnnmf";
    /// The parameters of the method, its kernel and the classifier.
    Settings settings{};
    /// Exactly these steps run; an empty list is no preprocessing.
    std::optional<Strings> preprocess{};
    Strings augment{};
    std::optional<std::string> classifier{};
    std::uint64_t seed = 1;
    /// Unset for `preset::shared`.
    std::optional<std::string> preset{};
    /// The embedding model that a search tries, and that of a step "network" which names none.
    std::string network = defaultNetwork;

    bool operator==(const PipelineConfig&) const = default;
};

/// A parsed pipeline, which fitting and scoring work from.
struct PipelineSpec {
    const Method* method = nullptr;
    const Classifier* classifier = nullptr;
    /// The parameters of both the method and the classifier.
    Parameters parameters{};
    std::vector<Step> steps{};
    Augmentation augmentation{};
    /// The same as text with every default spelled out, so that it keeps its meaning when defaults change.
    PipelineConfig config{};
    /// The robust projection: the bases test each probe for occlusion and noise.
    bool isRobust = false;
    /// If not empty, these steps on the extracted face give the classifier's features, in place of the method.
    std::vector<Step> descriptor{};
    /// Unless it is 0, descriptors are reduced to at most this many discriminant directions.
    Index descriptorRank = 0;
    /// The steps came from the preset, so planning may put a face detector before them.
    bool hasDefaultSteps = false;
};

/// The pipeline with other steps.
PipelineSpec replaceSteps(PipelineSpec spec, std::vector<Step> steps);

/// The pipeline with another value for the method's or the classifier's parameter `key`. Throws an Error for a bad one.
PipelineSpec replaceSetting(PipelineSpec spec, std::string_view key, std::string value);

/// Whether it can be fitted to one person: the features must be pretrained, and nothing may learn from other people.
bool acceptsOnePerson(const PipelineSpec& spec);

/// The steps from an image to `spec.descriptor`'s output: the pipeline's face extraction, then the descriptor.
std::vector<Step> makeDescriptorSteps(const PipelineSpec& spec);

} // namespace facefactor
