#pragma once

#include "core/experiment/run.h"

namespace facefactor {

// Describes a run's settings in plain English, rather than in command-line syntax.

struct RunProperty {
    std::string label;
    std::string value;
    /// The value is the default, and the form hides the setting by default.
    bool isMinorDefault = false;
};

std::vector<RunProperty> listRunProperties(const Run& run);

/// A line for each changed property, such as "Kernel: rbf instead of poly". Properties that only one list has are
/// ignored.
Strings describeDifferences(const std::vector<RunProperty>& before, const std::vector<RunProperty>& after);

/// For example "Shrink (pixels 1600), then Normalise grey levels".
std::string describeSteps(const std::vector<Step>& steps);

/// For example "mirrored and shifted", or "none".
std::string describeAugmentation(const Augmentation& augmentation);

/// The type of features that `steps` output, such as "edge directions and texture".
std::string describeFeatures(const std::vector<Step>& steps);

/// Summarizes `pipeline` in up to three sentences.
std::string describePipeline(const PipelineSpec& pipeline);

/// The objective that the method minimizes with the settings of `pipeline`; may be empty.
std::string getObjectiveFormula(const PipelineSpec& pipeline);

} // namespace facefactor
