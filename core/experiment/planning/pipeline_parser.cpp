#include "core/experiment/planning/pipeline_parser.h"

#include "core/base/try_invoke.h"
#include "core/estimators/decomposition/common/projection.h"
#include "core/vision/embedding_model.h"

#include <algorithm>
#include <cmath>
#include <format>

namespace facefactor {
namespace {

const Classifier& getClassifier(const PipelineConfig& config, const Preset& preset) {
    return findClassifier(config.classifier.value_or(preset.classifier));
}

/// `settings` take precedence over the preset's.
Parameters parseParameters(const ParameterSpecs& specs, Settings settings, const Preset& preset) {
    for (const auto& setting : preset.settings) {
        if (std::ranges::contains(specs, setting.first, &ParameterSpec::key))
            settings.insert(setting);
    }
    return {specs, settings};
}

/// Moves the settings that `specs` do not declare out of `settings`, if the backend takes such.
Settings extractCustomSettings(Settings& settings, const ParameterSpecs& specs, const MethodBackend& backend) {
    Settings custom;
    for (const auto& [key, value] : backend.acceptsCustomSettings() ? settings : Settings{}) {
        if (key.starts_with("classifier.") || std::ranges::contains(specs, key, &ParameterSpec::key))
            continue;
        backend.validateCustomKey(key);
        custom[key] = trimWhitespace(value);
        settings.erase(key);
    }
    return custom;
}

/// Removes a last "lda:N" from `texts` and returns N; 0 if there is none.
Index extractDescriptorRank(Strings& texts) {
    constexpr int maxRank = 4000;
    const Strings last = texts.empty() ? Strings{} : splitText(texts.back(), ':');
    if (last.empty() || toLowerAscii(last.front()) != "lda")
        return 0;
    const double rank = last.size() == 2 ? parseNumber(last.back()).value_or(0) : 0;
    texts.pop_back();
    if (rank < 1 || rank > maxRank || rank != std::floor(rank) || parseSteps(texts).empty())
        throw Error(std::format("The descriptor ends in '{}', but lda follows other steps and takes from 1 to {} "
                                "directions, as in joined+lda:200.",
                                joinText(last, ":"), maxRank));
    return static_cast<Index>(rank);
}

void requireImageOutput(const std::vector<Step>& steps) {
    for (const Step& step : steps) {
        const std::string problem = std::format(
            "The robust projection needs an image of the face, but the step '{}' outputs features.", step.kind->id);
        if (step.extractor && !step.extractor->getTraits().outputsImage)
            throw Error(problem, field::preprocess);
        if (step.kind->poolWeights != nullptr)
            throw Error(
                std::format("{} Take it out of the preprocessing, and set descriptor={}.", problem, step.kind->id),
                field::preprocess);
    }
}

/// Sets `isRobust`, `descriptor` and `descriptorRank` from the parameters.
void parseRobustProjection(PipelineSpec& spec) {
    const std::string key(setting::descriptor.key);
    if (!spec.parameters.contains(key))
        return;
    spec.isRobust = spec.parameters.getSettings().find(setting::projection.key)->second == setting::robustProjection;
    if (spec.isRobust)
        requireImageOutput(spec.steps);

    std::string text = spec.parameters[setting::descriptor];
    std::ranges::replace(text, ',', '+');
    const auto parsed = tryInvoke([&] {
        Strings texts = splitText(text, '+');
        spec.descriptorRank = extractDescriptorRank(texts);
        spec.descriptor = parseSteps(texts);
    });
    if (!parsed)
        throw Error(parsed.error().what(), key);
    if (!spec.descriptor.empty() && !spec.isRobust)
        throw Error("A descriptor needs projection=robust. Without that, put its steps in the preprocessing.", key);
    if (std::ranges::any_of(spec.descriptor, &StepKind::detectsFaces, &Step::kind))
        throw Error("A descriptor starts from the face as the preprocessing frames it, so it cannot look for one.",
                    key);
}

} // namespace

PipelineSpec parsePipeline(const PipelineConfig& config) {
    const Method& method = findMethod(config.method);
    const MethodStrategies& strategies = getStrategies(method);
    const Preset preset = getPreset(config);
    const Classifier& classifier = getClassifier(config, preset);
    const ParameterSpecs specs = method.parameters + classifier.parameters;

    Settings declared = config.settings;
    Settings explicitSettings = extractCustomSettings(declared, specs, *strategies.backend);
    PipelineSpec spec{&method, &classifier, parseParameters(specs, declared, preset)};
    explicitSettings.insert_range(spec.parameters.getSettings());

    const Strings stepTexts = config.preprocess.value_or(preset.preprocess);
    spec.steps = parseSteps(stepTexts, config.network);
    spec.hasDefaultSteps = !config.preprocess;
    Strings explicitSteps = toTexts(spec.steps);
    // A search fills in an empty list, so "none" must stay in it.
    if (strategies.selector->selectsPreprocessing() && spec.steps.size() < stepTexts.size())
        explicitSteps.emplace_back("none");

    parseRobustProjection(spec);
    spec.augmentation = Augmentation(config.augment);
    spec.config = {method.id, explicitSettings, explicitSteps, config.augment, classifier.id, config.seed};
    // Any other pipeline's steps name their network.
    if (strategies.selector->selectsPreprocessing())
        spec.config.network = findEmbeddingModel(config.network).getSpec().id;
    return spec;
}

Preset getPreset(const PipelineConfig& config) {
    const Method& method = findMethod(config.method);
    const std::string name = toLowerAscii(trimWhitespace(config.preset.value_or(preset::shared)));
    if (name == preset::shared)
        return {getStrategies(method).selector->selectsPreprocessing() ? Strings{}
                                                                       : Strings{"shrink:1600", "normalize"},
                "ridge"};
    if (name != preset::paper)
        throw Error(std::format("There is no preset '{}'. Choose from: {}, {}.", name, preset::shared, preset::paper),
                    field::preset);
    if (!method.paperPreset)
        throw Error(std::format("{} comes from no paper, so it has no preset '{}'.", method.id, name), field::preset);
    return *method.paperPreset;
}

Parameters getDefaultParameters(const PipelineConfig& config) {
    const Preset preset = getPreset(config);
    return parseParameters(findMethod(config.method).parameters + getClassifier(config, preset).parameters, {}, preset);
}

bool isSettingApplicable(const PipelineConfig& config, const std::string& key, const std::string& value) {
    const Method& method = findMethod(config.method);
    if (acceptsCustomSettings(method) && !key.contains('.'))
        return true;
    const auto findChoice = [&](const Method& candidate) -> const ParameterSpec* {
        const auto spec = std::ranges::find(candidate.parameters, key, &ParameterSpec::key);
        return spec != candidate.parameters.end() && spec->type == ParameterType::Choice ? &*spec : nullptr;
    };
    const auto offersValue = [&](const Method& candidate) {
        const ParameterSpec* spec = findChoice(candidate);
        return spec != nullptr && std::ranges::contains(spec->choices, toLowerAscii(trimWhitespace(value)));
    };
    return getDefaultParameters(config).contains(key) &&
           (findChoice(method) == nullptr || offersValue(method) || std::ranges::none_of(getMethods(), offersValue));
}

} // namespace facefactor
