#include "app/cli/command.h"

#include "app/cli/dataset_options.h"
#include "app/cli/output.h"
#include "core/data/edits.h"
#include "core/io/files/qt_text.h"
#include "core/report/tables/dataset_list.h"

#include <algorithm>
#include <format>

namespace facefactor::cli {
namespace {

Edits parseExclusions(const Dataset& dataset, const Arguments& arguments) {
    Edits edits;
    for (const std::string& name : arguments.getStrings("exclude")) {
        if (!std::ranges::contains(dataset.samples, name, &Sample::name))
            throw Error(
                std::format("--exclude names '{}', but the dataset has no such image. Its names look like '{}'.", name,
                            dataset.samples.front().name));
        edits[name].isExcluded = true;
    }
    return edits;
}

CommandOutput runClean(const Arguments& arguments, ConsoleMonitor& progress) {
    const auto output = arguments.getOutputPath(datasetListFiles);
    const DatasetSource source = parseDatasetSource(arguments.getOperands().constFirst(), arguments);
    const LoadedDataset loaded = openDataset(source, progress);
    Dataset dataset = applySampleEdits(loaded.dataset, parseExclusions(loaded.dataset, arguments));
    const RedundantSamples redundant =
        arguments.isSet("keep-duplicates") ? RedundantSamples{} : findRedundantDuplicates(dataset);
    Strings duplicateNames;
    for (const int i : redundant.samples) {
        dataset.samples[i].isExcluded = true;
        duplicateNames.push_back(dataset.samples[i].name);
    }
    for (const int i : redundant.conflictingSamples)
        progress.warn(std::format("'{}' is kept as '{}', but a duplicate of it had another person.",
                                  dataset.samples[i].name, getPersonName(dataset, i)));

    const auto [rowCount, imageDirectory] = exportDatasetList(output, dataset, source, loaded);
    return {QJsonDocument(
                QJsonObject{{"list", fromPath(output)},
                            {"images", qint64{rowCount}},
                            {"removed_duplicates", toJson(duplicateNames)},
                            {"image_directory", imageDirectory.empty() ? QJsonValue() : fromPath(imageDirectory)}}),
            formatReportLine("Kept", std::format("{} of {}", rowCount,
                                                 formatCount(std::ssize(dataset.samples), "image", "images"))) +
                formatReportLine("Duplicates", std::format("{} removed", duplicateNames.size())) +
                formatReportLine("List", output.string()) +
                (imageDirectory.empty() ? "" : formatReportLine("Images", imageDirectory.string()))};
}

} // namespace

Command makeCleanCommand() {
    const Options options{{{"o", "output"}, "The CSV list to write. Required.", "FILE"},
                          {"exclude", "An image to leave out; repeatable.", "NAME"},
                          {"keep-duplicates", "Keep every image of a duplicate group."},
                          makeForceOption()};
    return {"clean",
            "Write a dataset as a list, with one image of each duplicate group.",
            {"DATASET"},
            options + makeDatasetOptions(),
            "yale/ --crop 0.25,0.1,0.55,0.9 -o yale.csv",
            runClean,
            getDatasetHelp};
}

} // namespace facefactor::cli
