#include "core/experiment/external/external_method.h"
#include "core/experiment/sweep/significance.h"
#include "core/io/experiments/experiment_file.h"
#include "core/io/files/atomic_file.h"

#include <toml++/toml.h>

#include <format>
#include <sstream>

namespace facefactor {
namespace {

std::string formatTomlString(const std::string& text) {
    std::ostringstream stream;
    stream << toml::toml_formatter(toml::value(text), toml::format_flags::allow_unicode_strings);
    return stream.str();
}

/// Writes `text` unquoted if it round-trips as a number.
std::string formatTomlScalar(const std::string& text) {
    const auto number = parseNumber(text);
    return number && toText(*number) == text ? text : formatTomlString(text);
}

std::string formatTomlList(Strings items) {
    for (auto& item : items)
        item = formatTomlScalar(item);
    return "[" + joinText(items, ", ") + "]";
}

std::string formatTomlLine(std::string_view key, const std::optional<std::string>& text) {
    return text ? std::format("{} = {}\n", key, formatTomlString(*text)) : "";
}

std::optional<std::string> toOptionalIfNonEmpty(const std::string& text) {
    return text.empty() ? std::nullopt : std::optional(text);
}

std::string formatRelativePath(const std::filesystem::path& directory, const std::filesystem::path& path) {
    const auto absolutePath = std::filesystem::absolute(path.empty() ? "." : path);
    return (directory.empty() ? absolutePath
                              : std::filesystem::proximate(absolutePath, std::filesystem::absolute(directory)))
        .string();
}

std::string formatSourceTable(const DatasetSource& source, const std::filesystem::path& directory) {
    const auto formatSize = [](const auto& size) { return size ? std::optional(toText(*size)) : std::nullopt; };
    const auto formatValue = [](const char* key, const auto& value) {
        return value ? std::format("{} = {}\n", key, *value) : "";
    };
    const auto makeRelative = [&](const std::filesystem::path& path) { return formatRelativePath(directory, path); };
    const ReadOptions& options = source.options;
    return formatTomlLine("path", source.path.empty() ? demoPath : formatRelativePath(directory, source.path)) +
           formatTomlLine("name-pattern", options.namePattern) +
           formatTomlLine("working-size", formatSize(options.workingSize)) +
           formatTomlLine("image-size", formatSize(options.imageSize)) +
           formatTomlLine("data-variable", options.dataVariable) +
           formatTomlLine("label-variable", options.labelVariable) +
           formatTomlLine("name-encoding", options.nameEncoding) +
           (options.orientation ? std::format("orientation = {}\n", *options.orientation) : "") +
           formatValue("features", options.hasFeatureVectors) + formatTomlLine("sample-axis", options.sampleAxis) +
           formatValue("divisor", options.divisor.transform([](float divisor) { return toText(divisor); })) +
           formatTomlLine("labels", options.labelFile.transform(makeRelative)) +
           formatTomlLine("attributes", options.attributeFile.transform(makeRelative)) +
           formatTomlLine("image-dir", options.imageDirectory.transform(makeRelative)) +
           formatTomlLine("mask", options.maskFile.transform(makeRelative)) +
           formatTomlLine("mask-variable", options.maskVariable) +
           formatValue("keep-unlabeled", options.keepsUnlabeled) +
           formatValue("not-duplicate", options.distinctSamples.transform(formatTomlList)) +
           formatTomlLine("attribute-pattern", options.attributePattern) + formatTomlLine("crop", options.crop) +
           (source.path.empty() ? "" : std::format("guess-version = {}\n", options.guessVersion));
}

/// One table for each distinct edit, with the images that have it.
std::string formatEditTables(const Edits& edits) {
    std::map<std::string, std::string> imagesByEdit;
    for (const auto& [name, edit] : edits) {
        const std::string lines = (edit.isExcluded ? std::format("exclude = {}\n", *edit.isExcluded) : "") +
                                  formatTomlLine("person", edit.person) +
                                  (edit.weight ? std::format("weight = {}\n", toText(*edit.weight)) : "") +
                                  (edit.isDistinct ? std::format("not-duplicate = {}\n", *edit.isDistinct) : "");
        if (!lines.empty())
            imagesByEdit[lines] += std::format("  {},\n", formatTomlString(name));
    }
    std::string text;
    for (const auto& [lines, images] : imagesByEdit)
        text += std::format("\n[[dataset.edit]]\n{}images = [\n{}]\n", lines, images);
    return text;
}

std::string formatDatasetTables(const ExperimentFile& file, const std::filesystem::path& directory) {
    if (!file.dataset && file.datasetHint.empty() && !file.datasetPersonCount)
        return {};
    const bool hasSeveral = file.dataset && !file.otherDatasets.empty();
    const std::string heading = hasSeveral ? "\n[[dataset]]\n" : "\n[dataset]\n";
    const auto formatSource = [&](const DatasetSource& source, const std::string& name) {
        return formatTomlLine("name", toOptionalIfNonEmpty(name)) + formatSourceTable(source, directory);
    };
    std::string text = heading + (file.dataset ? formatSource(*file.dataset, file.datasetName) : "") +
                       formatTomlLine("hint", toOptionalIfNonEmpty(file.datasetHint));
    if (file.datasetPersonCount)
        text += std::format("people = {}\n", *file.datasetPersonCount);
    if (!file.dataset)
        return text;
    text += formatEditTables(file.edits);
    for (const auto& [source, edits, name] : file.otherDatasets)
        text += heading + formatSource(source, name) + formatEditTables(edits);
    return text;
}

std::string formatProtocolTable(const Protocol& protocol, const std::filesystem::path& directory) {
    const SplitPlan& plan = protocol.split;
    auto [key, value] = getSplitSetting(plan);
    if (getSplitScheme(plan.type).argumentType == SplitScheme::ArgumentType::Text)
        value = formatTomlString(plan.type == SplitType::Files ? formatRelativePath(directory, value) : value);
    std::string text = std::format("{} = {}\nrepeats = {}\n", key, value, plan.repeatCount);
    text += formatTomlLine("target", plan.target) + formatTomlLine("group-by", plan.groupBy);
    if (plan.nonMatedPersonCount > 0)
        text += std::format("strangers = {}\n", plan.nonMatedPersonCount);
    if (plan.allowDuplicates)
        text += "allow-duplicates = true\n";
    if (protocol.testNoise)
        text += formatTomlLine(axis::testNoise, toText(*protocol.testNoise));
    if (protocol.trainingNoise)
        text += formatTomlLine(axis::trainingNoise, toText(*protocol.trainingNoise));
    return text;
}

std::string formatClusteringTable(const ClusteringTask& task, const Protocol& protocol) {
    return (task.clusterCount ? std::format("{} = {}\n", axis::clusters, *task.clusterCount) : "") +
           std::format("repeats = {}\n", protocol.split.repeatCount) +
           (protocol.trainingNoise ? formatTomlLine(axis::trainingNoise, toText(*protocol.trainingNoise)) : "");
}

std::string formatSurveyTable(const SurveyOptions& survey) {
    const bool isRank = survey.key == "rank";
    return (isRank ? "" : formatTomlLine("vary", survey.key)) +
           std::format("{} = {}\nrestarts = {}\n", isRank ? "ranks" : "values", formatTomlList(survey.values),
                       survey.restartCount) +
           (survey.criterion ? formatTomlLine("criterion", toText(*survey.criterion)) : "");
}

std::string formatVerificationTable(const VerificationTask& task, const Protocol& protocol,
                                    const std::filesystem::path& directory) {
    const std::string rates = std::format("far = [{}]\n", joinNumbers(task.falseAcceptRates, ", "));
    if (task.usesSplits())
        return formatProtocolTable(protocol, directory) + rates;
    const auto formatNoise = [](const char* key, const std::optional<CorruptionSpec>& noise) {
        return noise ? formatTomlLine(key, toText(*noise)) : "";
    };
    return (task.usesAllImages ? "all-pairs = true\n"
                               : formatTomlLine("pairs", formatRelativePath(directory, task.pairListPath))) +
           formatNoise(axis::testNoise, protocol.testNoise) + formatNoise(axis::trainingNoise, protocol.trainingNoise) +
           rates;
}

std::string formatMethodTable(const SweepMethod& method, const std::filesystem::path& directory) {
    PipelineConfig pipeline = method.pipeline;
    if (const auto command = getExternalCommand(pipeline); command && !directory.empty())
        pipeline.settings[std::string(setting::commandDirectory.key)] =
            formatRelativePath(directory, command->directory);
    std::string text =
        formatTomlLine("id", pipeline.method) + formatTomlLine("label", toOptionalIfNonEmpty(method.label));
    text += formatTomlLine("preset", pipeline.preset);
    if (pipeline.network != defaultNetwork)
        text += formatTomlLine("network", pipeline.network);
    Strings settings;
    for (const auto& [key, value] : pipeline.settings)
        settings.push_back((key.find('.') == std::string::npos ? key : formatTomlString(key)) + " = " +
                           formatTomlScalar(value));
    if (!settings.empty())
        text += "set = { " + joinText(settings, ", ") + " }\n";
    if (pipeline.preprocess)
        text += "preprocess = " + formatTomlList(*pipeline.preprocess) + "\n";
    if (!pipeline.augment.empty())
        text += "augment = " + formatTomlList(pipeline.augment) + "\n";
    text += formatTomlLine("classifier", pipeline.classifier);
    if (!method.published.empty())
        text += std::format("published = [{}]\n", joinNumbers(method.published, ", "));
    return text;
}

} // namespace

std::string toToml(const ExperimentFile& file, const std::filesystem::path& directory) {
    const Experiment& experiment = file.experiment;
    std::string text = formatTomlLine("title", toOptionalIfNonEmpty(experiment.title)) +
                       formatTomlLine("description", toOptionalIfNonEmpty(experiment.description)) +
                       "seed = " + formatTomlScalar(std::to_string(experiment.seed)) + "\n";
    text += formatTomlLine("by", toOptionalIfNonEmpty(experiment.breakdownAttribute));
    text += formatTomlLine("against", toOptionalIfNonEmpty(experiment.significance.referenceMethod));
    if (const auto test = experiment.significance.markingTest)
        text += formatTomlLine("marks", getPairedTestSpec(*test).id);
    if (experiment.clustering)
        text += formatTomlLine("task", "clustering");
    if (experiment.verification)
        text += formatTomlLine("task", "verification");
    text += formatDatasetTables(file, directory);
    if (file.testSet)
        text += "\n[test-set]\n" + formatSourceTable(*file.testSet, directory);
    text +=
        "\n[protocol]\n" + (experiment.clustering ? formatClusteringTable(*experiment.clustering, experiment.protocol)
                            : experiment.verification
                                ? formatVerificationTable(*experiment.verification, experiment.protocol, directory)
                                : formatProtocolTable(experiment.protocol, directory));
    if (file.survey)
        text += "\n[select-rank]\n" + formatSurveyTable(*file.survey);
    for (const auto& sweepAxis : experiment.axes)
        text += "\n[[sweep]]\n" + formatTomlLine("key", sweepAxis.key) +
                "values = " + formatTomlList(sweepAxis.values) + "\n";
    for (const auto& method : experiment.methods)
        text += "\n[[method]]\n" + formatMethodTable(method, directory);
    return text;
}

void writeExperiment(const std::filesystem::path& path, const ExperimentFile& file) {
    writeText(path, toToml(file, std::filesystem::absolute(path).parent_path()));
}

} // namespace facefactor
