#include "core/io/experiments/experiment_file.h"

#include "core/base/try_invoke.h"
#include "core/data/prediction_task.h"
#include "core/experiment/clustering/clustering_result.h"
#include "core/experiment/external/external_method.h"
#include "core/experiment/sweep/axis_ranges.h"
#include "core/experiment/sweep/significance.h"
#include "core/io/datasets/pair_list.h"
#include "core/io/datasets/split_variables.h"
#include "core/io/experiments/edit_tables.h"
#include "core/io/experiments/legacy_results.h"
#include "core/io/experiments/toml_table.h"
#include "core/io/files/qt_text.h"
#include "core/vision/user_network.h"

#include <QRegularExpression>

#include <cmath>
#include <format>
#include <ranges>
#include <set>

namespace facefactor {
namespace {

namespace fs = std::filesystem;

std::string resolveExperimentPath(const fs::path& directory, const std::string& rawValue) {
    std::error_code ignored;
    return fs::weakly_canonical(fs::absolute(directory / (rawValue.empty() ? "." : rawValue)), ignored).string();
}

std::optional<DatasetSource> parseDatasetSource(TomlTable& table, const fs::path& directory) {
    const auto path = table.readString("path");
    ReadOptions options{table.readString("name-pattern"),   table.readSize("working-size"),
                        table.readSize("image-size"),       table.readString("data-variable"),
                        table.readString("label-variable"), table.readInteger("orientation", {0, 7}),
                        table.readString("name-encoding")};
    const auto readFlag = [&](const char* key) {
        return table.readString(key) ? std::optional(table.readBool(key)) : std::nullopt;
    };
    const auto readPath = [&](const char* key) {
        return table.readString(key).transform(
            [&](const std::string& rawValue) { return fs::path(resolveExperimentPath(directory, rawValue)); });
    };
    options.hasFeatureVectors = readFlag("features");
    options.sampleAxis = table.readString("sample-axis");
    options.divisor = table.readReal("divisor", {0}).transform([](double value) { return static_cast<float>(value); });
    options.labelFile = readPath("labels");
    options.attributeFile = readPath("attributes");
    options.imageDirectory = readPath("image-dir");
    options.maskFile = readPath("mask");
    options.maskVariable = table.readString("mask-variable");
    options.keepsUnlabeled = readFlag("keep-unlabeled");
    options.distinctSamples = table.readList("not-duplicate");
    options.attributePattern = table.readString("attribute-pattern");
    options.crop = table.readStepList("crop").transform([](const Strings& parts) { return joinText(parts, ","); });
    options.guessVersion = table.readInteger("guess-version", {1, currentGuessVersion}).value_or(currentGuessVersion);
    if (!path && options != ReadOptions{})
        table.throwError("A dataset needs a 'path'.");
    if (!path)
        return std::nullopt;
    if (path->empty())
        table.throwError("The 'path' is empty.");
    std::error_code error;
    const fs::path resolvedPath =
        *path == demoPath ? fs::path() : fs::weakly_canonical(fs::absolute(directory / *path), error);
    if (error)
        table.throwError(std::format("The 'path' cannot be followed: {}.", error.message()));
    return DatasetSource{resolvedPath, std::move(options)};
}

/// Reads [dataset], or each [[dataset]].
void parseDatasetTables(TomlTable& root, const fs::path& directory, ExperimentFile& file) {
    std::vector<TomlTable> tables = root.readOneOrMoreTables("dataset");
    for (TomlTable& table : tables) {
        const auto source = parseDatasetSource(table, directory);
        ExperimentDataset entry{source.value_or(DatasetSource{}), parseEditTables(table),
                                table.readString("name").value_or("")};
        if (!source && (tables.size() > 1 || entry != ExperimentDataset{}))
            table.throwError("A dataset needs a 'path'.");
        if (&table == &tables.front()) {
            file.dataset = source;
            file.edits = std::move(entry.edits);
            file.datasetName = std::move(entry.name);
            file.datasetHint = table.readString("hint").value_or("");
            file.datasetPersonCount = table.readInteger("people", {1});
        } else {
            file.otherDatasets.push_back(std::move(entry));
        }
        table.rejectUnknownKeys();
    }
}

std::optional<CorruptionSpec> parseNoiseKey(TomlTable& table, const char* key) {
    const auto text = table.readString(key);
    return text && *text != "none" ? std::optional(parseCorruption(*text)) : std::nullopt;
}

void parseClusteringTask(TomlTable& table, Experiment& experiment) {
    experiment.clustering = ClusteringTask{table.readInteger(axis::clusters, {1, maxClusterCount})};
    experiment.protocol.split.repeatCount = table.readInteger("repeats", {1, maxSeedCount}).value_or(1);
    experiment.protocol.trainingNoise = parseNoiseKey(table, axis::trainingNoise);
}

Protocol parseProtocol(TomlTable& table, bool hasTestSet, const fs::path& directory) {
    Protocol protocol;
    SplitPlan& plan = protocol.split;
    std::vector<SplitType> splitKinds;
    for (const SplitScheme& scheme : splitSchemes) {
        const auto count =
            scheme.argumentType == SplitScheme::ArgumentType::Count ? table.readInteger(scheme.key, {1}) : std::nullopt;
        const auto fraction = scheme.argumentType == SplitScheme::ArgumentType::Fraction
                                  ? table.readReal(scheme.key, {0, 1})
                                  : std::nullopt;
        plan.count = count.value_or(plan.count);
        plan.fraction = fraction.value_or(plan.fraction);
        const auto source =
            scheme.argumentType == SplitScheme::ArgumentType::Text ? table.readString(scheme.key) : std::nullopt;
        if (source)
            plan.source = scheme.type == SplitType::Files ? resolveExperimentPath(directory, *source) : *source;
        if (count || fraction || source ||
            (scheme.argumentType == SplitScheme::ArgumentType::None && table.readBool(scheme.key)))
            splitKinds.push_back(scheme.type);
    }
    plan.target = table.readString("target");
    plan.groupBy = table.readString("group-by");
    if (splitKinds.empty() && !hasTestSet && !getGroupAttribute(plan).empty())
        splitKinds.push_back(SplitType::KFold);
    if (splitKinds.size() > 1)
        table.throwError("The protocol names more than one way to split. Keep one.");
    plan.type = !splitKinds.empty() ? splitKinds.front() : hasTestSet ? SplitType::TestSet : SplitType::RandomPerPerson;
    if (plan.type == SplitType::Files)
        plan.listed = readSplitFiles(plan.source.value_or(""));
    plan.repeatCount = table.readInteger("repeats", {1}).value_or(1);
    plan.nonMatedPersonCount = table.readInteger("strangers", {0}).value_or(0);
    plan.allowDuplicates = table.readBool("allow-duplicates");
    protocol.testNoise = parseNoiseKey(table, axis::testNoise);
    protocol.trainingNoise = parseNoiseKey(table, axis::trainingNoise);
    return protocol;
}

void parseVerificationTask(TomlTable& table, Experiment& experiment, bool hasTestSet, const fs::path& directory) {
    VerificationTask& task = experiment.verification.emplace();
    if (const auto path = table.readString("pairs"))
        setPairListPath(task, path->empty() ? "" : resolveExperimentPath(directory, *path));
    task.usesAllImages = table.readBool("all-pairs");
    task.falseAcceptRates = parseReportedRates(table.readStepList("far").value_or(Strings{}), "far");
    if (task.usesAllImages && !task.pairListPath.empty())
        table.throwError("The protocol has both 'pairs' and 'all-pairs'. Keep one.");
    if (task.usesSplits())
        experiment.protocol = parseProtocol(table, hasTestSet, directory);
    else
        experiment.protocol = {{}, parseNoiseKey(table, axis::testNoise), parseNoiseKey(table, axis::trainingNoise)};
}

/// The settings of `table`, with those of `common` as defaults.
PipelineConfig parsePipelineTable(TomlTable& table, const PipelineConfig& common) {
    PipelineConfig pipeline{
        .settings = table.readSettings("set"), .preprocess = common.preprocess, .classifier = common.classifier};
    if (auto steps = table.readStepList("preprocess"))
        pipeline.preprocess = std::move(steps);
    pipeline.augment = table.readStepList("augment").value_or(common.augment);
    if (auto classifier = table.readString("classifier"))
        pipeline.classifier = std::move(classifier);
    pipeline.preset = table.readString("preset").or_else([&] { return common.preset; });
    pipeline.network = table.readString("network").value_or(common.network);
    return pipeline;
}

SweepMethod parseMethodTable(TomlTable& table, const PipelineConfig& common, const std::vector<SweepAxis>& axes,
                             Settings& unusedCommon) {
    const auto id = table.readString("id");
    SweepMethod method{parsePipelineTable(table, common), table.readString("label").value_or("")};
    for (const auto& entry : table.readList("published").value_or(Strings{})) {
        const auto percent = parseNumber(entry);
        if (entry != "nan" && (!percent || *percent < 0 || *percent > 100))
            table.throwError(std::format("'published' holds '{}', but takes percentages, or nan for a gap.", entry));
        method.published.push_back(percent.value_or(std::nan("")));
    }
    table.rejectUnknownKeys();
    if (!id)
        table.throwError("This method needs an id, such as id = \"nmf\".");
    method.pipeline.method = id.value_or("");
    auto keys = std::ranges::to<Strings>(std::views::keys(common.settings));
    keys.append_range(std::views::keys(method.pipeline.settings));
    keys.append_range(std::views::transform(axes, &SweepAxis::key));
    try {
        method.pipeline = applyImpliedClassifier(method.pipeline, keys);
        // Validates here, where the line number is known.
        parsePipeline(method.pipeline);
        for (const auto& setting : common.settings) {
            if (isSettingApplicable(method.pipeline, setting.first, setting.second)) {
                method.pipeline.settings.insert(setting);
                unusedCommon.erase(setting.first);
            }
        }
    } catch (const Error& error) {
        table.throwError(error.what());
    }
    return method;
}

SurveyOptions parseSurveyTable(TomlTable& table, const Experiment& experiment) {
    const auto key = table.readString("vary");
    SurveyOptions options{key.value_or("rank"), table.readStepList(key ? "values" : "ranks").value_or(Strings{}),
                          table.readInteger("restarts", {2, maxRestartCount}).value_or(defaultRestartCount)};
    const auto criterion = table.readString("criterion");
    table.rejectUnknownKeys();
    if (experiment.verification)
        table.throwError("A verification experiment takes no [select-rank]. Run 'select-rank' on its training images.");
    const Indices methods = listSurveyedMethods(experiment, options.key);
    try {
        options.criterion = criterion.transform(parseSurveyCriterion);
        for (const int method : methods) {
            const PipelineSpec spec = parsePipeline(experiment.methods[method].pipeline);
            parseSurveyValues(*spec.method, spec.parameters, options);
        }
    } catch (const Error& error) {
        table.throwError(error.what());
    }
    if (methods.empty())
        table.throwError(std::format("None of the methods has a numeric setting '{}' to survey.", options.key));
    return options;
}

void validateCommonSettings(const Experiment& experiment, const Settings& common) {
    if (common.empty())
        return;
    // Other grid errors are left to planning, so that the window can still open the file for editing.
    if (const auto cells = tryInvoke([&] { return makeCells(experiment, {}); })) {
        for (const std::string& key : std::views::keys(common))
            validateSettingApplies(*cells, key);
    }
}

/// Releases before 0.3.0 wrote no guess-version. Their files are recognized by being identical to the output of
/// toToml() without that key, which a hand-written file is not.
void detectFirstGuessVersion(ExperimentFile& file, std::string_view text, const fs::path& directory) {
    static const QRegularExpression versionLine("^guess-version = .*\n", QRegularExpression::MultilineOption);
    if (!file.dataset || toQString(toToml(file, directory)).remove(versionLine) != toQString(text))
        return;
    for (auto* source : {&file.dataset, &file.testSet}) {
        if (*source && !(*source)->path.empty())
            (*source)->options.guessVersion = 1;
    }
}

} // namespace

ExperimentFile parseExperiment(std::string_view text, const fs::path& directory) {
    const toml::table document = parseToml(text);
    TomlTable root(document);
    ExperimentFile file{{root.readString("title").value_or(""), root.readString("description").value_or("")}};
    Experiment& experiment = file.experiment;
    bool isValidSeed = false;
    const std::string seedText = root.readString("seed").value_or("1");
    experiment.seed = toQString(seedText).toULongLong(&isValidSeed);
    if (!isValidSeed)
        throw Error(std::format("'seed' is '{}', but must be a whole number of at least 0.", seedText));
    experiment.breakdownAttribute = root.readString("by").value_or("");
    experiment.significance = {root.readString("against").value_or(""),
                               root.readString("marks").transform(parsePairedTest)};

    parseDatasetTables(root, directory, file);
    TomlTable testSet = root.readTable("test-set");
    file.testSet = parseDatasetSource(testSet, directory);
    TomlTable protocol = root.readTable("protocol");
    const std::string task = root.readString("task").value_or("recognition");
    if (task == "recognition")
        experiment.protocol = parseProtocol(protocol, file.testSet.has_value(), directory);
    else if (task == "verification")
        parseVerificationTask(protocol, experiment, file.testSet.has_value(), directory);
    else if (task != "clustering")
        throw Error(std::format("'task' is '{}', but must be recognition, verification or clustering.", task));
    else if (file.testSet)
        testSet.throwError("Clustering has no test set.");
    else
        parseClusteringTask(protocol, experiment);
    for (TomlTable& sweepAxis : root.readTables("sweep")) {
        const auto key = sweepAxis.readString("key");
        const auto values = sweepAxis.readStepList("values");
        sweepAxis.rejectUnknownKeys();
        if (!key || !values)
            sweepAxis.throwError("A sweep needs a 'key' and a list of 'values'.");
        const auto expanded =
            tryInvoke([&] { return expandAxisRanges({key.value_or(""), values.value_or(Strings{})}); });
        if (!expanded)
            sweepAxis.throwError(expanded.error().what());
        experiment.axes.push_back(*expanded);
    }
    TomlTable survey = root.readTable("select-rank");
    TomlTable commonTable = root.readTable("common");
    const PipelineConfig common = parsePipelineTable(commonTable, {});
    Settings unused = common.settings;
    for (TomlTable& method : root.readTables("method"))
        experiment.methods.push_back(parseMethodTable(method, common, experiment.axes, unused));
    for (SweepMethod& method : experiment.methods) {
        if (std::string& network = method.pipeline.network; isUserNetworkName(network) && !directory.empty())
            network = resolveExperimentPath(directory, network);
        // An empty `directory` means a stored plan, whose command directory is already resolved.
        if (const auto command = getExternalCommand(method.pipeline); command && !directory.empty())
            method.pipeline.settings[std::string(setting::commandDirectory.key)] =
                resolveExperimentPath(directory, command->directory);
    }
    for (const TomlTable* table : {&root, &testSet, &protocol, &commonTable})
        table->rejectUnknownKeys();
    if (!unused.empty())
        commonTable.throwError(std::format("None of the methods has the setting '{}'.", unused.begin()->first));
    validateCommonSettings(experiment, common.settings);
    if (document.contains("select-rank"))
        file.survey = parseSurveyTable(survey, experiment);
    findReferenceMethod(experiment);
    detectFirstGuessVersion(file, text, directory);
    return file;
}

ExperimentFile readExperiment(const fs::path& path) {
    constexpr qint64 maxFileBytes = maxExperimentFileBytes;
    try {
        QFile file(fromPath(path));
        if (!file.open(QIODevice::ReadOnly))
            throw Error(file.errorString().toStdString() + ".");
        const QByteArray bytes = file.read(maxFileBytes + 1);
        if (bytes.size() > maxFileBytes)
            throw Error("It is larger than 16 MB, so it is no experiment file.");
        return parseExperiment({bytes.data(), static_cast<std::size_t>(bytes.size())},
                               fs::absolute(path).parent_path());
    } catch (const Error& error) {
        throw Error(std::format("Cannot read '{}': {}", path.string(), error.what()), error.getField());
    }
}

Dataset applyExperimentEdits(Dataset dataset, const ExperimentDataset& entry) {
    if (!entry.name.empty())
        dataset.name = entry.name;
    if (entry.edits.empty())
        return dataset;
    auto unknownNames = std::ranges::to<std::set<std::string>>(std::views::keys(entry.edits));
    for (const Sample& sample : dataset.samples)
        unknownNames.erase(sample.name);
    if (!unknownNames.empty())
        dataset.warnings.push_back(std::format("The experiment edits {} that '{}' lacks, such as '{}'. Its names look "
                                               "like '{}'.",
                                               formatCount(std::ssize(unknownNames), "image", "images"), dataset.name,
                                               *unknownNames.begin(), dataset.samples.front().name));
    return applySampleEdits(std::move(dataset), entry.edits);
}

std::shared_ptr<const Dataset> loadExperimentDataset(const ExperimentFile& file, Monitor& monitor) {
    if (!file.dataset)
        throw Error("The experiment names no dataset." +
                        (file.datasetHint.empty() ? "" : " It needs your copy of: " + file.datasetHint),
                    field::dataset);
    Dataset dataset = applyExperimentEdits(readDataset(*file.dataset, monitor).dataset,
                                           {*file.dataset, file.edits, file.datasetName});
    if (file.testSet)
        dataset = appendTestSet(dataset, readDataset(*file.testSet, monitor).dataset);
    return std::make_shared<const Dataset>(std::move(dataset));
}

Indices listSurveyedMethods(const Experiment& experiment, const std::string& key) {
    Indices methods;
    for (int method = 0; method < std::ssize(experiment.methods); ++method) {
        if (const auto spec = tryInvoke([&] { return parsePipeline(experiment.methods[method].pipeline); });
            spec && std::ranges::contains(listSurveyKeys(*spec->method, spec->parameters), key))
            methods.push_back(method);
    }
    return methods;
}

std::vector<std::shared_ptr<const Dataset>> loadExperimentDatasets(const ExperimentFile& file, Monitor& monitor) {
    std::vector datasets{loadExperimentDataset(file, monitor)};
    for (const ExperimentDataset& entry : file.otherDatasets)
        datasets.push_back(
            std::make_shared<const Dataset>(applyExperimentEdits(readDataset(entry.source, monitor).dataset, entry)));
    return datasets;
}

bool matchesPersonCount(const Dataset& dataset, std::optional<int> personCount) {
    return !personCount || *personCount == std::ssize(dataset.people);
}

Experiment removePublishedResults(Experiment experiment) {
    for (SweepMethod& method : experiment.methods)
        method.published.clear();
    return experiment;
}

} // namespace facefactor
