#include "core/experiment/sweep/sweep.h"

#include "core/base/error.h"
#include "core/base/version.h"
#include "core/data/prediction_task.h"
#include "core/estimators/decomposition/common/parameters.h"
#include "core/experiment/clustering/clustering_result.h"
#include "core/experiment/external/external_method.h"
#include "core/experiment/planning/baseline.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <ranges>
#include <set>

namespace facefactor {
namespace {

const std::vector<std::pair<std::string, std::string>>& getFixedAxisTitles() {
    static const std::vector<std::pair<std::string, std::string>> titles{
        {axis::trainPerPerson, "Training images per person"},
        {axis::testNoise, "Test noise"},
        {axis::trainingNoise, "Training noise"},
        {axis::preprocess, "Preprocessing"},
        {axis::augment, "Augmentation"},
        {axis::classifier, "Classifier"},
        {axis::preset, "Preset"},
        {axis::clusters, "Groups"},
        {axis::dataset, "Dataset"}};
    return titles;
}

std::optional<CorruptionSpec> parseAxisNoise(const std::string& value) {
    return toLowerAscii(trimWhitespace(value)) == "none" ? std::nullopt : std::optional(parseCorruption(value));
}

void setTrainingCount(SplitPlan& plan, const std::string& value) {
    if (plan.type != SplitType::RandomPerPerson && plan.type != SplitType::FirstPerPerson)
        throw Error(std::format("Sweeping 'train-per-person' needs a split by images per person, but the split is: {}.",
                                describe(plan)),
                    field::split);
    constexpr Parameter<int> count{.key = axis::trainPerPerson, .constraint = {1}};
    plan.count = Parameters({count}, {{axis::trainPerPerson, value}})[count];
}

int parseAxisClusterCount(const std::string& value) {
    constexpr Parameter<int> clusterCount{.key = axis::clusters, .constraint = {1, maxClusterCount}};
    return Parameters({clusterCount}, {{axis::clusters, value}})[clusterCount];
}

void setClassifier(PipelineConfig& pipeline, const std::string& value) {
    const Parameters before = getDefaultParameters(pipeline);
    pipeline.classifier = value;
    const Parameters after = getDefaultParameters(pipeline);
    std::erase_if(pipeline.settings,
                  [&](const auto& entry) { return before.contains(entry.first) && !after.contains(entry.first); });
}

/// Returns false if `key` names a setting rather than a fixed axis.
bool applyFixedAxis(Cell& cell, const std::string& key, const std::string& value) {
    if (key == axis::trainPerPerson)
        setTrainingCount(cell.protocol.split, value);
    else if (key == axis::testNoise)
        cell.protocol.testNoise = parseAxisNoise(value);
    else if (key == axis::trainingNoise)
        cell.protocol.trainingNoise = parseAxisNoise(value);
    else if (key == axis::preprocess)
        cell.pipeline.preprocess = splitText(value, ',');
    else if (key == axis::augment)
        cell.pipeline.augment = toLowerAscii(trimWhitespace(value)) == "none" ? Strings{} : splitText(value, ',');
    else if (key == axis::classifier)
        setClassifier(cell.pipeline, value);
    else if (key == axis::preset)
        cell.pipeline.preset = value;
    else if (key == axis::clusters)
        cell.clustering = ClusteringTask{parseAxisClusterCount(value)};
    else if (key == axis::dataset)
        cell.datasetIndex = cell.position.front();
    else
        return false;
    return true;
}

Cell makeCell(const Experiment& experiment, int method, int point, const std::vector<DatasetSignature>& datasets) {
    const auto& axes = experiment.axes;
    Cell cell{method, std::vector<int>(axes.size()), experiment.methods[method].pipeline, experiment.protocol};
    cell.pipeline.seed = experiment.seed;
    cell.clustering = experiment.clustering;
    cell.verification = experiment.verification;
    if (const auto& published = experiment.methods[method].published;
        !published.empty() && !std::isnan(published[point]))
        cell.published = published[point] / 100;
    // Settings are applied last, because the classifier determines which ones exist.
    Settings axisSettings;
    for (auto a = std::ssize(axes) - 1; a >= 0; --a) {
        const auto size = static_cast<int>(axes[a].values.size());
        cell.position[a] = point % size;
        point /= size;
        if (const auto& value = axes[a].values[cell.position[a]]; !applyFixedAxis(cell, axes[a].key, value))
            axisSettings[axes[a].key] = value;
    }
    for (const auto& [key, value] : axisSettings) {
        if (isSettingApplicable(cell.pipeline, key, value))
            cell.pipeline.settings[key] = value;
    }
    const PipelineSpec spec = parsePipeline(cell.pipeline);
    const auto& [fingerprint, sampleKind] = datasets[cell.datasetIndex];
    cell.pipeline = adaptDefaultSteps(getStrategies(*spec.method).selector->pinEnvironment(spec), sampleKind).config;
    cell.key = computeCellKey(cell, fingerprint);
    return cell;
}

void validateGrid(const Experiment& experiment, std::size_t datasetCount) {
    if (experiment.methods.empty())
        throw Error("The experiment has no method. Add at least one.", field::method);
    const Strings valid = listSweepableKeys(experiment);
    const bool takesAnySetting = std::ranges::any_of(experiment.methods, [](const SweepMethod& method) {
        return acceptsCustomSettings(findMethod(method.pipeline.method));
    });
    std::set<std::string> seen;
    auto cellCount = static_cast<double>(experiment.methods.size());
    for (const auto& [key, values] : experiment.axes) {
        if (!isAxisValidForTask(key, experiment.clustering.has_value()))
            throw Error(std::format("'{}' has no meaning in {}. Take it out of the sweep.", key,
                                    experiment.clustering ? "clustering" : "recognition"),
                        key);
        if (key == axis::dataset && (datasetCount < 2 || values.size() != datasetCount))
            throw Error("'dataset' cannot be swept. Give each dataset a [[dataset]] table of its own.", key);
        if (std::ranges::count(valid, key) == 0 && key != axis::dataset && !takesAnySetting)
            throw Error(std::format("None of the methods has a setting '{}' to sweep. Choose from: {}.", key,
                                    joinText(valid, ", ")),
                        key);
        if (!seen.insert(key).second)
            throw Error(std::format("'{}' is swept twice. Put all its values in one list.", key), key);
        if (values.empty())
            throw Error(std::format("The sweep of '{}' has no values.", key), key);
        cellCount *= static_cast<double>(values.size());
    }
    if (cellCount > maxSweepCellCount)
        throw Error(std::format("The experiment has {:.0f} cells, and the limit is {}. Sweep fewer values.", cellCount,
                                maxSweepCellCount));
    for (const auto& method : experiment.methods) {
        if (!method.published.empty() && std::ssize(method.published) != countGridPoints(experiment))
            throw Error(std::format("'{}' has {} published figures, but the sweep has {} points.", formatLabel(method),
                                    method.published.size(), countGridPoints(experiment)));
    }
}

/// False while the setting that `spec` depends on, such as `kernel` for `kernel.t`, selects something else.
bool isParameterActive(const ParameterSpec& spec, const Settings& settings) {
    const auto selector = settings.find(spec.visibleIfKey);
    return selector == settings.end() || toLowerAscii(selector->second).contains(spec.visibleIfValue);
}

bool usesSetting(const Cell& cell, const std::string& key) {
    if (!cell.pipeline.settings.contains(key) || (cell.clustering && key.starts_with("classifier.")))
        return false;
    const ParameterSpecs& specs = findMethod(cell.pipeline.method).parameters;
    const auto spec = std::ranges::find(specs, key, &ParameterSpec::key);
    return spec == specs.end() || isParameterActive(*spec, cell.pipeline.settings);
}

} // namespace

void validateAxesApply(const std::vector<SweepAxis>& axes, const std::vector<Cell>& cells) {
    for (std::size_t axisIndex = 0; axisIndex < axes.size(); ++axisIndex) {
        const auto& [key, values] = axes[axisIndex];
        if (std::ranges::contains(std::views::keys(getFixedAxisTitles()), key))
            continue;
        validateSettingApplies(cells, key);
        std::vector<bool> isApplied(values.size());
        for (const Cell& cell : cells) {
            if (const int valueIndex = cell.position[axisIndex]; !isApplied[valueIndex] && usesSetting(cell, key))
                isApplied[valueIndex] = isSettingApplicable(cell.pipeline, key, values[valueIndex]);
        }
        for (std::size_t valueIndex = 0; valueIndex < values.size(); ++valueIndex) {
            if (!isApplied[valueIndex])
                throw Error(std::format("None of the methods offers {}={}. Take that value out of the sweep.", key,
                                        values[valueIndex]),
                            key);
        }
    }
}

void validateSettingApplies(const std::vector<Cell>& cells, const std::string& key) {
    if (std::ranges::any_of(cells, [&](const Cell& cell) { return usesSetting(cell, key); }))
        return;
    for (const Cell& cell : cells) {
        const ParameterSpecs& specs = findMethod(cell.pipeline.method).parameters;
        const auto spec = std::ranges::find(specs, key, &ParameterSpec::key);
        if (spec == specs.end())
            continue;
        Strings activeKeys;
        for (const ParameterSpec& other : specs) {
            if (other.visibleIfKey == spec->visibleIfKey && isParameterActive(other, cell.pipeline.settings))
                activeKeys.push_back("'" + other.key + "'");
        }
        throw Error(std::format("'{0}' affects no method, since it needs {1}={2}. {3} has {1}={4}{5}.", key,
                                spec->visibleIfKey, spec->visibleIfValue, cell.pipeline.method,
                                cell.pipeline.settings.at(spec->visibleIfKey),
                                activeKeys.empty() ? "" : ", which takes " + joinText(activeKeys, " and ")),
                    key);
    }
    throw Error(std::format("'{}' affects no method of this experiment. Take it out.", key), key);
}

bool SweepMethod::operator==(const SweepMethod& other) const {
    const auto isSame = [](double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); };
    return pipeline == other.pipeline && label == other.label && std::ranges::equal(published, other.published, isSame);
}

std::string formatLabel(const SweepMethod& method) {
    return method.label.empty() ? describe(method.pipeline) : method.label;
}

std::string formatTitle(const SweepMethod& method, const std::vector<SweepAxis>& axes) {
    PipelineConfig fixed = method.pipeline;
    for (const SweepAxis& sweepAxis : axes)
        fixed.settings.erase(sweepAxis.key);
    return method.label.empty() ? formatTitle(fixed) : method.label;
}

int countGridPoints(const Experiment& experiment) {
    std::size_t count = 1;
    for (const auto& sweepAxis : experiment.axes)
        count = std::min<std::size_t>(count * sweepAxis.values.size(), std::numeric_limits<int>::max());
    return static_cast<int>(count);
}

int computeCellIndex(const Experiment& experiment, int method, const std::vector<int>& position) {
    int index = method;
    for (std::size_t a = 0; a < experiment.axes.size(); ++a)
        index = index * static_cast<int>(experiment.axes[a].values.size()) + position[a];
    return index;
}

std::string computeCellKey(const Cell& cell, const std::string& datasetFingerprint) {
    // The same command line runs another script in another directory.
    const auto commandDirectory = cell.pipeline.settings.find(setting::commandDirectory.key);
    const auto all = std::format("{} {}\n{}\n{}{}{}", getVersion(), getCodeFingerprint(), datasetFingerprint,
                                 describeSettings(cell), cell.splitHash.value_or(""),
                                 commandDirectory == cell.pipeline.settings.end() ? "" : commandDirectory->second);
    return std::format("{:016x}{:016x}", hashBytes(all, 1), hashBytes(all, 2));
}

std::vector<Cell> makeCells(const Experiment& experiment, const std::string& datasetFingerprint,
                            SampleKind sampleKind) {
    return makeCellsForDatasets(experiment, {{datasetFingerprint, sampleKind}});
}

std::vector<Cell> makeCellsForDatasets(const Experiment& experiment, const std::vector<DatasetSignature>& datasets) {
    validateGrid(experiment, datasets.size());
    std::vector<Cell> cells;
    for (int method = 0; method < std::ssize(experiment.methods); ++method) {
        for (int point = 0; point < countGridPoints(experiment); ++point)
            cells.push_back(makeCell(experiment, method, point, datasets));
    }
    return cells;
}

std::string describeSettings(const Cell& cell) {
    const auto formatList = [](const Strings& items) { return items.empty() ? "none" : joinText(items, ","); };
    const auto& [split, testNoise, trainingNoise] = cell.protocol;
    const auto formatNoise = [](const std::optional<CorruptionSpec>& noise) { return noise ? toText(*noise) : "none"; };
    const PipelineConfig& pipeline = cell.pipeline;
    std::string text = "method=" + pipeline.method;
    for (const auto& [key, value] : pipeline.settings) {
        // Exports show this text, and should be the same on every computer.
        if (key != setting::commandDirectory.key)
            text += std::format(" {}={}", key, value);
    }
    if (pipeline.network != defaultNetwork)
        text += " embedding-model=" + pipeline.network;
    if (cell.verification)
        text += " " + describe(*cell.verification);
    if (cell.verification && !cell.verification->usesSplits())
        return text + std::format(" preprocess={} augment={} test-noise={} train-noise={} seed={}",
                                  formatList(pipeline.preprocess.value_or(Strings{})), formatList(pipeline.augment),
                                  formatNoise(testNoise), formatNoise(trainingNoise), pipeline.seed);
    if (cell.clustering)
        return text +
               std::format(" preprocess={} augment={} task=clustering clusters={} repeats={} train-noise={} seed={}",
                           formatList(pipeline.preprocess.value_or(Strings{})), formatList(pipeline.augment),
                           cell.clustering->clusterCount ? std::to_string(*cell.clustering->clusterCount) : autoValue,
                           split.repeatCount, formatNoise(trainingNoise), pipeline.seed);
    if (const std::string target = getTargetAttribute(split); !target.empty())
        text += " target=" + target;
    if (const std::string group = getGroupAttribute(split); !group.empty())
        text += " group-by=" + group;
    const auto [splitKey, splitValue] = getSplitSetting(split);
    return text + std::format(" preprocess={} augment={} classifier={} {}={} repeats={} strangers={} "
                              "allow-duplicates={} test-noise={} train-noise={} seed={}",
                              formatList(pipeline.preprocess.value_or(Strings{})), formatList(pipeline.augment),
                              pipeline.classifier.value_or("default"), splitKey, splitValue, split.repeatCount,
                              split.nonMatedPersonCount, split.allowDuplicates, formatNoise(testNoise),
                              formatNoise(trainingNoise), pipeline.seed);
}

std::string describePoint(const Experiment& experiment, const Cell& cell) {
    Strings parts;
    for (std::size_t a = 0; a < experiment.axes.size(); ++a)
        parts.push_back(experiment.axes[a].key + "=" + experiment.axes[a].values[cell.position[a]]);
    return joinText(parts, ", ");
}

std::string describeConfounds(const Experiment& experiment, const std::vector<Cell>& cells) {
    std::set<std::string> differences;
    Strings ranks;
    const int pointCount = countGridPoints(experiment);
    for (int point = 0; point < pointCount; ++point) {
        std::map<std::string, std::set<Strings>> valuesByFactor;
        for (int cell = point; cell < std::ssize(cells); cell += pointCount) {
            const PipelineConfig& pipeline = cells[cell].pipeline;
            const PipelineConfig pixels = makeBaselineSpec(parsePipeline(pipeline)).config;
            Strings classifier{pixels.classifier.value_or("")};
            classifier.append_range(std::views::values(pixels.settings));
            if (!experiment.clustering)
                valuesByFactor["classifier"].insert(classifier);
            valuesByFactor["preprocessing"].insert(pipeline.preprocess.value_or(Strings{}));
            valuesByFactor["augmentation"].insert(pipeline.augment);
            if (const auto rank = pipeline.settings.find(setting::rank.key); rank != pipeline.settings.end())
                valuesByFactor["rank"].insert({rank->second});
        }
        for (const auto& [factor, values] : valuesByFactor) {
            if (values.size() > 1 && factor == "rank")
                ranks = std::ranges::to<Strings>(values | std::views::join);
            else if (values.size() > 1)
                differences.insert(factor);
        }
    }
    if (!ranks.empty())
        differences.insert("rank (" + joinText(ranks, " against ") + ")");
    if (differences.empty())
        return {};
    return "The columns differ in more than the method: " + joinText(std::ranges::to<Strings>(differences), ", ");
}

std::vector<ExternalCommand> listExternalCommands(const std::vector<Cell>& cells) {
    std::set<ExternalCommand> commands;
    for (const Cell& cell : cells) {
        if (auto command = getExternalCommand(cell.pipeline))
            commands.insert(std::move(*command));
    }
    return {commands.begin(), commands.end()};
}

bool isAxisValidForTask(const std::string& key, bool isClustering) {
    const Strings recognitionKeys{axis::trainPerPerson, axis::testNoise, axis::augment, axis::classifier};
    return isClustering ? !std::ranges::contains(recognitionKeys, key) : key != axis::clusters;
}

Strings listSweepableKeys(const Experiment& experiment) {
    Strings keys;
    for (const auto& entry : getFixedAxisTitles()) {
        if (entry.first != axis::dataset && isAxisValidForTask(entry.first, experiment.clustering.has_value()))
            keys.push_back(entry.first);
    }
    std::set<std::string> settings;
    const auto addSettings = [&](const PipelineConfig& pipeline) {
        const Parameters parameters = getDefaultParameters(pipeline);
        settings.insert_range(std::views::keys(parameters.getSettings()));
        if (acceptsCustomSettings(findMethod(pipeline.method)))
            settings.insert_range(std::views::keys(pipeline.settings));
    };
    const auto classifierAxis = std::ranges::find(experiment.axes, axis::classifier, &SweepAxis::key);
    for (const auto& method : experiment.methods) {
        if (classifierAxis == experiment.axes.end()) {
            addSettings(method.pipeline);
            continue;
        }
        for (const auto& classifier : classifierAxis->values)
            addSettings({.method = method.pipeline.method, .classifier = classifier});
    }
    settings.erase(std::string(setting::commandDirectory.key));
    keys.insert(keys.end(), settings.begin(), settings.end());
    return keys;
}

std::string getAxisTitle(const SweepAxis& sweepAxis) {
    for (const auto& [key, title] : getFixedAxisTitles()) {
        if (key == sweepAxis.key)
            return title;
    }
    return sweepAxis.key == "rank" ? "Rank" : sweepAxis.key;
}

std::string formatPointTitle(const Experiment& experiment, const Cell& cell) {
    Strings parts;
    for (const auto& [sweepAxis, valueIndex] : std::views::zip(experiment.axes, cell.position))
        parts.push_back(getAxisTitle(sweepAxis) + ": " + sweepAxis.values[valueIndex]);
    return joinText(parts, ", ");
}

std::vector<double> parseAxisNumbers(const SweepAxis& sweepAxis) {
    const bool isNoise = sweepAxis.key == axis::testNoise || sweepAxis.key == axis::trainingNoise;
    std::vector<double> numbers;
    std::set<std::string> kinds;
    for (const auto& value : sweepAxis.values) {
        auto number = parseNumber(trimWhitespace(value));
        if (const Strings parts = splitText(toLowerAscii(value), ':'); isNoise && parts.size() == 2) {
            kinds.insert(parts[0]);
            number = parseNumber(parts[1]);
        } else if (isNoise && parts == Strings{"none"}) {
            number = 0;
        }
        if (!number || kinds.size() > 1)
            return {};
        numbers.push_back(*number);
    }
    return numbers;
}

} // namespace facefactor
