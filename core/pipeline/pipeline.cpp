#include "core/pipeline/pipeline.h"

#include <algorithm>

namespace facefactor {

PipelineSpec replaceSteps(PipelineSpec spec, std::vector<Step> steps) {
    spec.config.preprocess = toTexts(steps);
    spec.steps = std::move(steps);
    spec.hasDefaultSteps = false;
    return spec;
}

PipelineSpec replaceSetting(PipelineSpec spec, std::string_view key, std::string value) {
    Settings values = spec.parameters.getSettings();
    values[std::string(key)] = std::move(value);
    spec.parameters = Parameters(spec.method->parameters + spec.classifier->parameters, values);
    spec.config.settings[std::string(key)] = spec.parameters.getSettings().find(key)->second;
    return spec;
}

bool acceptsOnePerson(const PipelineSpec& spec) {
    return getFaceExtractor(spec.steps).getTraits().isPretrained && spec.method->id == "none" &&
           spec.classifier->id != "svm";
}

std::vector<Step> makeDescriptorSteps(const PipelineSpec& spec) {
    std::vector<Step> steps = spec.descriptor;
    if (!spec.steps.empty() && spec.steps.front().extractor)
        steps.insert(steps.begin(), spec.steps.front());
    return steps;
}

} // namespace facefactor
