#include "core/experiment/planning/pipeline_text.h"

#include "core/base/try_invoke.h"
#include "core/experiment/planning/pipeline_parser.h"

#include <algorithm>
#include <filesystem>
#include <format>

namespace facefactor {
namespace {

/// "key=value" for each setting that is not at its default, except those that `omitted` declares.
Strings listChangedSettings(const PipelineConfig& config, const ParameterSpecs& omitted = {}) {
    const Settings defaults = getDefaultParameters(config).getSettings();
    Strings assignments;
    for (const auto& [key, value] : config.settings) {
        const auto defaultValue = defaults.find(key);
        if ((defaultValue == defaults.end() || defaultValue->second != value) &&
            !std::ranges::contains(omitted, key, &ParameterSpec::key))
            assignments.push_back(std::format("{}={}", key, value));
    }
    return assignments;
}

/// `methodName`, or the backend's display name, then whatever departs from the defaults.
std::string makeLabel(const PipelineConfig& config, const std::string& methodName) {
    const Method& method = findMethod(config.method);
    const std::optional<std::string> displayName = getStrategies(method).backend->makeDisplayName(config);
    Strings parts{displayName.value_or(methodName)};
    if (config.preset && *config.preset != preset::shared)
        parts.push_back(*config.preset + " preset");
    parts.append_range(listChangedSettings(config, displayName ? method.parameters : ParameterSpecs{}));
    // The title of a step's features names its network already.
    if (config.network != defaultNetwork && !methodName.contains('('))
        parts.push_back(std::filesystem::path(config.network.substr(0, config.network.find("+sha256="))).filename());
    if (config.classifier && *config.classifier != getPreset(config).classifier)
        parts.push_back(*config.classifier);
    return joinText(parts, ", ");
}

} // namespace

std::string formatCommandOptions(const PipelineConfig& config) {
    const PipelineConfig explicitConfig = parsePipeline(config).config;
    const Strings steps = explicitConfig.preprocess.value_or(Strings{});
    std::string text =
        std::format("--method {} --classifier {} --preprocess {}", explicitConfig.method,
                    explicitConfig.classifier.value_or(""), steps.empty() ? "none" : joinText(steps, ","));
    if (!config.augment.empty())
        text += " --augment " + joinText(config.augment, ",");
    for (const auto& assignment : listChangedSettings(explicitConfig))
        text += " --set " + assignment;
    return text;
}

std::string describe(const PipelineConfig& config) {
    return makeLabel(config, config.method);
}

std::string formatTitle(const PipelineConfig& config) {
    const Method& method = findMethod(config.method);
    std::string name = method.title.substr(0, method.title.find(" ("));
    // A form may ask for the title of steps that are still being typed.
    const auto steps = tryInvoke([&] { return parseSteps(config.preprocess.value_or(Strings{}), config.network); });
    if (steps && (method.id == "none" || getStrategies(method).selector->selectsPreprocessing())) {
        if (const std::string& features = getFaceExtractor(*steps).getTraits().featureTitle; !features.empty())
            name = features;
    }
    std::string title = makeLabel(config, name);
    std::ranges::replace(title, '=', ' ');
    return title;
}

} // namespace facefactor
