#include "app/cli/pipeline_options.h"

#include "app/cli/command_consent.h"
#include "app/cli/dataset_options.h"
#include "app/cli/recognition_options.h"
#include "core/base/registry.h"
#include "core/experiment/planning/method_catalog.h"
#include "core/experiment/planning/pipeline_parser.h"
#include "core/io/files/qt_text.h"
#include "core/pipeline/preprocessing/step.h"

#include <format>

namespace facefactor::cli {
namespace {

std::string formatSyntaxLine(const std::string& id, const ParameterSpecs& parameters, const std::string& title) {
    std::string syntax = id;
    for (const auto& parameter : parameters)
        syntax += ":" + toQString(parameter.key).toUpper().toStdString();
    return std::format("  {:<30} {}\n", syntax, title);
}

/// Keys are lowercased unless `keepsCase`, which external methods need.
Settings parseSettings(const Arguments& arguments, bool keepsCase) {
    Settings settings;
    for (const std::string_view assignment : arguments.getStrings("set")) {
        const auto equals = assignment.find('=');
        if (equals == std::string_view::npos)
            throw UsageError(std::format("'--set' is '{}', but must be KEY=VALUE, such as rank=40.", assignment));
        const std::string_view value = assignment.substr(equals + 1);
        const std::string_view key = trimWhitespace(assignment.substr(0, equals));
        const auto [entry, isNew] = settings.emplace(keepsCase ? std::string(key) : toLowerAscii(key), value);
        if (!isNew && entry->second != value)
            throw UsageError(std::format("'{}' is set more than once, to '{}' and '{}'. Set it once.", entry->first,
                                         entry->second, value));
    }
    return settings;
}

std::uint64_t parseSeed(const std::string& rawValue) {
    bool isNumber = false;
    const qint64 seed = toQString(rawValue).toLongLong(&isNumber);
    if (!isNumber || seed < 0)
        throw UsageError(std::format("'--seed' is '{}', but must be a whole number from 0 to 2^63 - 1.", rawValue));
    return seed;
}

} // namespace

Options makeTrainingOptions(const std::string& defaultMethod) {
    const PipelineConfig defaults;
    const Preset defaultPreset = getPreset(defaults);
    return Options{{"method", toQString("The method; 'methods' lists them. Default: " + defaultMethod + "."), "ID"},
                   {"set", "A setting of the method, kernel or classifier; repeatable. 'methods ID' lists them.",
                    "KEY=VALUE"},
                   {"preset",
                    "'paper' takes the steps, solver and classifier of the method's paper. Other options win over it.",
                    "NAME"},
                   {"preprocess",
                    toQString("Exactly these steps, in order, or none. Default: " +
                              joinText(defaultPreset.preprocess, ",") + "."),
                    "A,B,..."},
                   {"augment", "Extra gallery images: mirror, shift, or a noise.", "A,B,..."},
                   {"classifier",
                    toQString("One of " + joinText(listIds(getClassifiers()), ", ") +
                              ". Default: " + defaultPreset.classifier + "."),
                    "ID"},
                   {"seed",
                    QString("Fixes the splits, the noise and, without init-seed, the start. Default: %1.")
                        .arg(defaults.seed),
                    "N"},
                   {"train-noise", "Noise on the training images.", "KIND:LEVEL"},
                   makeNetworkOption()} +
           makeDatasetOptions();
}

std::string getTrainingHelp() {
    std::string help = "Preprocessing steps:\n";
    for (const auto& step : getStepKinds())
        help += formatSyntaxLine(step.id, step.parameters, step.title);
    help += "\nNoises:\n";
    for (const auto& noise : getCorruptionTypes())
        help += formatSyntaxLine(noise.id, {noise.level}, noise.title);
    return help + "\n" + getDatasetHelp();
}

PipelineConfig parsePipelineConfig(const Arguments& arguments, const std::string& defaultMethod) {
    PipelineConfig pipeline;
    pipeline.method = arguments.getString("method").value_or(defaultMethod);
    pipeline.settings = parseSettings(arguments, acceptsCustomSettings(findMethod(pipeline.method)));
    if (arguments.isSet("preprocess"))
        pipeline.preprocess = arguments.getList("preprocess");
    pipeline.augment = arguments.getList("augment");
    pipeline.classifier = arguments.getString("classifier");
    pipeline.preset = arguments.getString("preset");
    pipeline.seed = parseSeedOption(arguments);
    pipeline.network = parseNetworkOption(arguments).getSpec().id;
    const PipelineSpec spec = parsePipeline(pipeline);
    const EmbeddingModel* network = getFaceExtractor(spec.steps).getEmbeddingModel();
    const bool isNetworkUsed =
        network != nullptr ? network->getSpec().id == pipeline.network
                           : getStrategies(*spec.method).selector->selectsPreprocessing() && !pipeline.preprocess;
    if (arguments.isSet("network") && !isNetworkUsed)
        throw UsageError("'--network' has no effect here. Use it with --method auto, or with --preprocess network.");
    if (arguments.isSet("network"))
        findEmbeddingModel(pipeline.network).requireInstalled();
    // A command given on the command line needs no further consent.
    if (const auto command = getExternalCommand(pipeline))
        authorizeCommands({*command});
    return pipeline;
}

std::uint64_t parseSeedOption(const Arguments& arguments) {
    return arguments.getString("seed").transform(parseSeed).value_or(PipelineConfig{}.seed);
}

std::optional<CorruptionSpec> parseNoiseOption(const Arguments& arguments, const char* option) {
    const auto rawValue = arguments.getString(option);
    return rawValue ? std::optional(parseCorruption(*rawValue)) : std::nullopt;
}

} // namespace facefactor::cli
