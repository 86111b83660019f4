#include "app/cli/command.h"

#include "app/cli/dataset_options.h"
#include "app/cli/output.h"
#include "core/data/attributes.h"
#include "core/data/predefined_splits.h"
#include "core/io/files/qt_text.h"

#include <format>

namespace facefactor::cli {
namespace {

/// The JSON and text output, to which each inspect function appends its section.
struct Inspection {
    QJsonObject json;
    std::string text;
};

void inspectPeople(const Dataset& dataset, Inspection& report) {
    std::vector<int> counts(dataset.people.size());
    for (const auto& sample : dataset.samples) {
        if (sample.person != unlabeled)
            ++counts[sample.person];
    }
    QJsonArray list;
    for (std::size_t person = 0; person < counts.size(); ++person)
        list.append(QJsonObject{{"person", toQString(dataset.people[person])}, {"images", counts[person]}});
    report.json.insert("people", list.size());
    report.json.insert("images_per_person", list);
    if (counts.empty()) {
        report.text += formatReportLine(
            "People", "0 (no labels: bases can be learned, but not evaluated; --labels FILE gives them)");
        return;
    }
    const auto [minCount, maxCount] = std::ranges::minmax(counts);
    report.text += formatReportLine("People", std::format("{}, with {}{} each", counts.size(),
                                                          minCount == maxCount ? "" : std::format("{} to ", minCount),
                                                          formatCount(maxCount, "image", "images")));
}

void inspectAttributes(const Dataset& dataset, Inspection& report) {
    constexpr std::size_t maxListedCount = 12;
    QJsonObject attributes;
    for (const std::string& name : listAttributeNames(dataset)) {
        if (name == attribute::person)
            continue;
        const Strings values = listAttributeValues(dataset, name);
        attributes.insert(toQString(name), toJson(values));
        report.text += formatReportLine(
            attributes.size() == 1 ? "Attributes" : "",
            name + ": " +
                (values.size() <= maxListedCount
                     ? joinText(values, ", ")
                     : std::format("{} values, from {} to {}", values.size(), values.front(), values.back())));
    }
    report.json.insert("attributes", attributes);
    const auto split = findEmbeddedSplit(dataset);
    report.json.insert("has_given_split", split.has_value());
    if (split)
        report.text += formatReportLine(
            "Given split", std::format("{} train, {} are tested", split->train.size(), split->test.size()));
}

void inspectSizes(const Dataset& dataset, Inspection& report) {
    constexpr std::size_t maxListedCount = 6;
    std::map<ImageSize, int> counts;
    for (const auto& sample : dataset.samples)
        ++counts[sample.originalSize];
    QJsonArray list;
    Strings texts;
    for (const auto& [size, count] : counts) {
        list.append(QJsonObject{{"size", toQString(toText(size))}, {"images", count}});
        texts.push_back(std::format("{} ({})", toText(size), count));
    }
    if (texts.size() > maxListedCount)
        texts = {std::format("{} different, from {} to {}", texts.size(), texts.front(), texts.back())};
    report.json.insert("sizes", list);
    report.json.insert("working_size", toQString(toText(dataset.workingSize)));
    report.json.insert("features", dataset.hasFeatureVectors ? QJsonValue(dataset.workingSize.height) : QJsonValue());
    report.text += dataset.hasFeatureVectors ? formatReportLine("Features", std::to_string(dataset.workingSize.height))
                                             : formatReportLine("Sizes", joinText(texts, ", ")) +
                                                   formatReportLine("Working size", toText(dataset.workingSize));
}

void inspectInferredOptions(const LoadedDataset& loaded, Inspection& report) {
    const auto values = listOptionValues(loaded.resolvedOptions, loaded);
    for (const ReadOptionValue& value : values)
        report.text += formatReportLine(&value == &values.front() ? "Read with" : "", describeOptionValue(value));
    report.json.insert("read_with", toJson(values));
    report.json.insert("guesses", toJson(loaded.dataset.inferredOptions));
}

void inspectProblems(const Dataset& dataset, Inspection& report) {
    report.json.insert("warnings", toJson(dataset.warnings));
    report.json.insert("skipped", toJson(dataset.skipped));
    report.text += formatReportLine("Skipped", formatCount(std::ssize(dataset.skipped), "file", "files"));
    for (const auto& file : dataset.skipped)
        report.text += std::format("  {}: {}\n", file.path, file.reason);

    const auto groups = findDuplicateGroups(dataset);
    report.text += formatReportLine("Duplicates", formatCount(std::ssize(groups), "group", "groups"));
    QJsonArray duplicates;
    for (const auto& group : groups) {
        Strings names;
        for (const int sample : group)
            names.push_back(dataset.samples[sample].name);
        duplicates.append(toJson(names));
        report.text += std::format("  {}\n", joinText(names, " = "));
    }
    report.json.insert("duplicates", duplicates);
}

CommandOutput runInspect(const Arguments& arguments, ConsoleMonitor& progress) {
    const LoadedDataset loaded =
        readSource(parseDatasetSource(arguments.getOperands().constFirst(), arguments), progress);
    const Dataset& dataset = loaded.dataset;
    for (const std::string& warning : dataset.warnings)
        progress.warn(warning);
    Inspection report{
        {{"name", toQString(dataset.name)},
         {"images", static_cast<qint64>(dataset.samples.size())},
         {"synthetic", dataset.isSynthetic},
         {"fingerprint", toQString(computeFingerprint(dataset))}},
        formatReportLine("Dataset", dataset.name) +
            formatReportLine(dataset.hasFeatureVectors ? "Samples" : "Images", std::to_string(dataset.samples.size()))};
    inspectPeople(dataset, report);
    inspectAttributes(dataset, report);
    inspectSizes(dataset, report);
    inspectInferredOptions(loaded, report);
    inspectProblems(dataset, report);
    return {QJsonDocument(report.json), report.text};
}

} // namespace

Command makeInspectCommand() {
    return {"inspect",     "Show what a dataset holds, what was guessed and what was skipped.",
            {"DATASET"},   makeDatasetOptions(),
            "faces.zip",   runInspect,
            getDatasetHelp};
}

} // namespace facefactor::cli
