#include "app/cli/split_options.h"

#include "app/cli/dataset_options.h"
#include "app/cli/target_options.h"
#include "core/data/prediction_task.h"
#include "core/io/datasets/split_variables.h"
#include "core/io/files/qt_text.h"

#include <algorithm>
#include <format>

namespace facefactor::cli {
namespace {

/// The test set's option is --test PATH; its key in an experiment file names a table instead.
const char* getSplitOptionName(const SplitScheme& scheme) {
    return scheme.type == SplitType::TestSet ? "test" : scheme.key;
}

const char* getSplitValueName(const SplitScheme& scheme) {
    if (scheme.argumentType == SplitScheme::ArgumentType::Count)
        return scheme.type == SplitType::KFold ? "K" : "N";
    if (scheme.argumentType == SplitScheme::ArgumentType::Text)
        return scheme.type == SplitType::Files ? "PATH" : "ATTRIBUTE=VALUE";
    return scheme.argumentType == SplitScheme::ArgumentType::Fraction ? "F"
           : scheme.type == SplitType::TestSet                        ? "DATASET"
                                                                      : "";
}

/// A grouped evaluation defaults to k-fold cross-validation.
const SplitScheme& findSelectedSplitScheme(const Arguments& arguments, bool isGrouped) {
    const auto isGiven = [&](const SplitScheme& scheme) { return arguments.isSet(getSplitOptionName(scheme)); };
    if (countSelectedSplitSchemes(arguments) == 1)
        return *std::ranges::find_if(splitSchemes, isGiven);
    if (isGrouped && countSelectedSplitSchemes(arguments) == 0)
        return getSplitScheme(SplitType::KFold);
    Strings names;
    for (const auto& scheme : splitSchemes)
        names.emplace_back(
            trimWhitespace(std::format("--{} {}", getSplitOptionName(scheme), getSplitValueName(scheme))));
    throw UsageError("Give exactly one of " + joinText(names, ", ") + ".");
}

/// Sets the count, the fraction or the source of `plan` from the option of its scheme.
void parseSplitArgument(const Arguments& arguments, SplitPlan& plan) {
    const SplitScheme& scheme = getSplitScheme(plan.type);
    if (scheme.argumentType == SplitScheme::ArgumentType::Fraction)
        plan.fraction = arguments.getReal(scheme.key, {0, 1}).value_or(plan.fraction);
    else if (scheme.argumentType == SplitScheme::ArgumentType::Count)
        plan.count = arguments.getInteger(scheme.key, {1}).value_or(plan.count);
    else if (scheme.argumentType == SplitScheme::ArgumentType::Text)
        plan.source = arguments.getString(scheme.key);
    if (plan.type == SplitType::Files)
        plan.listed = readSplitFiles(plan.source.value_or(""));
}

/// Reads --test with the training dataset's options, except those that name its own samples, labels or variables.
Dataset openTestSet(const LoadedDataset& training, const Arguments& arguments, ConsoleMonitor& progress) {
    DatasetSource source = parseDatasetSource(toQString(arguments.getString("test").value_or("")), arguments);
    ReadOptions& options = source.options;
    options.distinctSamples.reset();
    options.maskFile.reset();
    options.maskVariable.reset();
    if (const auto labels = arguments.getString("test-labels"))
        options.labelFile = toPath(toQString(*labels));
    else if (training.resolvedOptions.dataVariable)
        options.labelFile.reset();
    if (training.resolvedOptions.dataVariable)
        options.hasFeatureVectors = training.dataset.hasFeatureVectors;
    return openDataset(source, progress).dataset;
}

} // namespace

Options makeSplitOptions() {
    Options options;
    for (const auto& scheme : splitSchemes)
        options.append(
            {getSplitOptionName(scheme), QString("Split: %1.").arg(scheme.title), getSplitValueName(scheme)});
    return options + Options{{"repeats", "Draw a random split R times. Default: 1.", "R"},
                             {"test-labels", "The labels of the dataset of --test, as for --labels.", "FILE"},
                             {"strangers", "Keep N people out of training in each split.", "N"},
                             {"allow-duplicates", "Also test images that are copies of a training image."}};
}

Index countSelectedSplitSchemes(const Arguments& arguments) {
    return std::ranges::count_if(
        splitSchemes, [&](const SplitScheme& scheme) { return arguments.isSet(getSplitOptionName(scheme)); });
}

SplitPlan parseSplitPlan(const Arguments& arguments, SplitPlan plan) {
    const SplitScheme& scheme = findSelectedSplitScheme(arguments, !getGroupAttribute(plan).empty());
    plan.type = scheme.type;
    parseSplitArgument(arguments, plan);
    plan.repeatCount = arguments.getInteger("repeats", {1}).value_or(1);
    if (plan.repeatCount > 1 && !scheme.isRandom)
        throw UsageError(
            std::format("--{} gives the same split every time, so it takes no --repeats.", getSplitOptionName(scheme)));
    plan.nonMatedPersonCount = arguments.getInteger("strangers", {0}).value_or(0);
    plan.allowDuplicates = arguments.isSet("allow-duplicates");
    return plan;
}

Dataset openWithTestSet(const Arguments& arguments, ConsoleMonitor& progress) {
    arguments.requireParentOption({QCommandLineOption("test-labels")}, "test");
    LoadedDataset loaded = openDataset(arguments.getOperands().constFirst(), arguments, progress);
    return arguments.isSet("test") ? appendTestSet(loaded.dataset, openTestSet(loaded, arguments, progress))
                                   : std::move(loaded.dataset);
}

Options makeTrainingSplitOptions() {
    Options options;
    for (const auto& scheme : splitSchemes) {
        if (scheme.type != SplitType::TestSet)
            options.append({scheme.key, QString("Use the training images of the split: %1.").arg(scheme.title),
                            getSplitValueName(scheme)});
    }
    return options + Options{makeTargetOption(), makeGroupByOption()};
}

SplitPlan parseTrainingSplit(const Arguments& arguments) {
    const SplitScheme* selected = nullptr;
    for (const SplitScheme& scheme : splitSchemes) {
        if (scheme.type == SplitType::TestSet || !arguments.isSet(scheme.key))
            continue;
        if (selected != nullptr)
            throw UsageError(std::format("Give --{} or --{}, not both.", selected->key, scheme.key));
        selected = &scheme;
    }
    SplitPlan plan{.type = selected != nullptr ? selected->type : SplitType::TrainOnAll};
    plan.target = arguments.getString("target");
    plan.groupBy = arguments.getString("group-by");
    parseSplitArgument(arguments, plan);
    return plan;
}

} // namespace facefactor::cli
