#include "core/report/inspection/run_description.h"

#include <algorithm>
#include <format>

namespace facefactor {
namespace {

constexpr const char* searchPrefix = "Find best, which chose ";

/// "a, b and c".
std::string joinAsEnumeration(Strings items) {
    if (items.size() < 2)
        return joinText(items, "");
    const std::string last = items.back();
    items.pop_back();
    return joinText(items, ", ") + " and " + last;
}

void addSettingProperties(std::vector<RunProperty>& properties, const ParameterSpecs& specs, Settings& values) {
    const Settings all = values;
    for (const ParameterSpec& spec : specs) {
        const std::string& value = all.at(spec.key);
        values.erase(spec.key);
        if (const auto other = all.find(spec.visibleIfKey);
            other == all.end() || other->second.contains(spec.visibleIfValue))
            properties.push_back(
                {spec.label, value, value == spec.defaultValue && (spec.isAdvanced || value == autoValue)});
    }
}

} // namespace

std::vector<RunProperty> listRunProperties(const Run& run) {
    const PipelineSpec& pipeline = run.model->pipeline.getSpec();
    const bool isIdentityMethod = pipeline.method->id == "none";
    std::vector<RunProperty> properties{
        {"Method", !run.model->record.search ? pipeline.method->title
                                             : searchPrefix + (isIdentityMethod ? describeFeatures(pipeline.steps)
                                                                                : pipeline.method->title)}};
    Settings remaining = pipeline.config.settings;
    addSettingProperties(properties, pipeline.method->parameters, remaining);
    std::erase_if(properties, [&](const RunProperty& property) { return property.label == "Descriptor"; });
    properties.push_back({"Classifier", pipeline.classifier->title});
    addSettingProperties(properties, pipeline.classifier->parameters, remaining);
    for (const auto& [key, value] : remaining)
        properties.push_back({key, value});
    properties.push_back({"Preprocessing", describeSteps(pipeline.steps)});
    properties.push_back({"Compared by", describeFeatures(pipeline.descriptor), pipeline.descriptor.empty()});
    properties.push_back(
        {"Extra copies", describeAugmentation(pipeline.augmentation), pipeline.augmentation.getVersionCount() == 1});
    properties.push_back({"Dataset", run.model->record.datasetName});
    if (run.dataset)
        properties.push_back({"Images", std::to_string(listIncludedSamples(*run.dataset).size()), true});
    if (!run.splits.empty()) {
        const auto makeNoiseProperty = [](const char* label, const std::optional<CorruptionSpec>& noise) {
            return RunProperty{label, noise ? noise->type + " at " + toText(noise->level) : "none", !noise};
        };
        properties.push_back({"Split", describe(run.protocol.split)});
        properties.push_back(makeNoiseProperty("Test noise", run.protocol.testNoise));
        properties.push_back(makeNoiseProperty("Training noise", run.protocol.trainingNoise));
    }
    properties.push_back({"Seed", std::to_string(pipeline.config.seed), pipeline.config.seed == 1});
    return properties;
}

Strings describeDifferences(const std::vector<RunProperty>& before, const std::vector<RunProperty>& after) {
    const bool isSameMethod = before.front().value == after.front().value;
    const bool hasSearch =
        before.front().value.starts_with(searchPrefix) || after.front().value.starts_with(searchPrefix);
    Strings lines;
    for (const RunProperty& property : after) {
        // A search changes most of the pipeline, which its own page reports.
        if (!isSameMethod && hasSearch && property.label != "Method" &&
            !std::ranges::contains(std::array{"Dataset", "Images", "Split", "Test noise", "Training noise"},
                                   property.label))
            continue;
        const auto previous = std::ranges::find(before, property.label, &RunProperty::label);
        // Differing defaults of two methods are not reported.
        if (previous != before.end() && previous->value != property.value &&
            (isSameMethod || !property.isMinorDefault || !previous->isMinorDefault))
            lines.push_back(std::format("{}: {} instead of {}", property.label, property.value, previous->value));
    }
    return lines;
}

std::string describeSteps(const std::vector<Step>& steps) {
    Strings texts;
    for (const auto& [kind, parameters, extractor] : steps) {
        Strings values;
        for (const ParameterSpec& spec : kind->parameters) {
            if (const std::string& value = parameters.getSettings().at(spec.key); value != "0")
                values.push_back(toLowerAscii(spec.label) + " " + value);
        }
        texts.push_back(kind->title + (values.empty() ? "" : " (" + joinText(values, ", ") + ")"));
    }
    return texts.empty() ? "none" : joinText(texts, ", then ");
}

std::string describeAugmentation(const Augmentation& augmentation) {
    Strings kinds;
    if (augmentation.hasMirror())
        kinds.emplace_back("mirrored");
    if (augmentation.hasShift())
        kinds.emplace_back("shifted");
    if (!augmentation.getNoises().empty())
        kinds.emplace_back("noisy");
    return kinds.empty() ? "none" : joinAsEnumeration(kinds);
}

std::string describeFeatures(const std::vector<Step>& steps) {
    std::string description = "grey levels";
    for (const auto& [kind, parameters, extractor] : steps) {
        if (extractor && !extractor->getTraits().outputsImage) {
            description = "the face network's embedding";
        } else if (kind->id == "joined") {
            const auto hasComponent = [&](const char* key) { return parameters.getSettings().at(key) != "0"; };
            Strings parts;
            if (hasComponent("plain") || hasComponent("local"))
                parts.emplace_back("edge directions");
            if (hasComponent("lbp"))
                parts.emplace_back("texture");
            if (hasComponent("grey"))
                parts.emplace_back("grey levels");
            description = joinAsEnumeration(parts);
        } else if (kind->poolWeights != nullptr) {
            description = kind->id == "lbp" ? "texture" : "edge directions";
        } else if (kind->id == "tan-triggs") {
            description = "grey levels with the lighting evened out";
        }
    }
    return description;
}

std::string describePipeline(const PipelineSpec& pipeline) {
    const bool hasDescriptor = !pipeline.descriptor.empty();
    std::string text =
        "Faces are compared by " + describeFeatures(hasDescriptor ? pipeline.descriptor : pipeline.steps);
    if (!hasDescriptor && pipeline.method->id != "none")
        text += ", through " + pipeline.method->title;
    text += ".";
    if (pipeline.augmentation.getVersionCount() > 1)
        text +=
            " It also learns from " + describeAugmentation(pipeline.augmentation) + " copies of each training image.";
    if (pipeline.isRobust)
        text += " Learned bases look for an occlusion in every new face, and mask the pixels that they flag.";
    return text;
}

std::string getObjectiveFormula(const PipelineSpec& pipeline) {
    const Method& method = *pipeline.method;
    const char* other =
        method.getAlternativeFormula != nullptr ? method.getAlternativeFormula(pipeline.parameters) : nullptr;
    return other != nullptr ? other : method.formula;
}

} // namespace facefactor
