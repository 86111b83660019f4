#include "app/cli/dataset_options.h"

#include "app/cli/output.h"
#include "core/base/escaping.h"
#include "core/io/files/qt_text.h"
#include "core/linalg/warm_up.h"

#include <algorithm>
#include <format>

namespace facefactor::cli {
namespace {

constexpr const char* demoLocation = ":demo";

std::optional<std::filesystem::path> getPathOption(const Arguments& arguments, const char* option) {
    const auto text = arguments.getString(option);
    if (text == "")
        throw UsageError(std::format("'--{}' is empty, but must be a path.", option));
    return text.transform([](const std::string& path) { return toPath(toQString(path)); });
}

ReadOptions parseReadOptions(const Arguments& arguments) {
    ReadOptions options;
    options.namePattern = arguments.getString("name-pattern");
    options.nameEncoding = arguments.getString("name-encoding");
    options.workingSize = arguments.getSize("working-size");
    options.imageSize = arguments.getSize("image-size");
    options.dataVariable = arguments.getString("data-variable");
    options.labelVariable = arguments.getString("label-variable");
    options.orientation =
        arguments.getInteger("orientation", {0, static_cast<double>(getOrientationNames().size() - 1)});
    if (arguments.isSet("features") && arguments.isSet("no-features"))
        throw UsageError("Give --features or --no-features, not both.");
    if (arguments.isSet("features") || arguments.isSet("no-features"))
        options.hasFeatureVectors = arguments.isSet("features");
    options.sampleAxis = arguments.getString("sample-axis");
    options.divisor =
        arguments.getReal("divisor", {0}).transform([](double value) { return static_cast<float>(value); });
    options.labelFile = getPathOption(arguments, "labels");
    options.attributeFile = getPathOption(arguments, "attributes");
    options.imageDirectory = getPathOption(arguments, "image-dir");
    options.maskFile = getPathOption(arguments, "mask");
    options.maskVariable = arguments.getString("mask-variable");
    if (arguments.isSet("keep-unlabeled"))
        options.keepsUnlabeled = true;
    if (arguments.isSet("not-duplicate"))
        options.distinctSamples = arguments.getStrings("not-duplicate");
    options.attributePattern = arguments.getString("attribute-pattern");
    options.crop = arguments.getString("crop");
    return options;
}

/// Single-quotes `value` for a POSIX shell.
std::string quoteOptionValue(const std::string& value) {
    return "'" + toQString(toSingleLine(value)).replace("'", "'\\''").toStdString() + "'";
}

void printGuesses(const Dataset& dataset, ConsoleMonitor& progress) {
    for (const ReadOptionValue& guess : dataset.inferredOptions) {
        const bool hasNoLabels =
            guess.value.empty() && (guess.option == "name-pattern" || guess.option == "label-variable");
        if (!hasNoLabels || dataset.people.empty())
            progress.printMessage("Guessed: " + describeOptionValue(guess) +
                                  (hasNoLabels ? "  (no labels; --labels FILE gives them)" : ""));
    }
}

} // namespace

Options makeDatasetOptions() {
    return {{"name-pattern", "How a path gives the person and attributes; 'inspect' lists choices.", "PATTERN"},
            {"name-encoding", "Archive: the encoding of its names if it is not UTF-8, such as GBK.", "NAME"},
            {"working-size", "The size that every image is brought to.", "WxH"},
            {"image-size", "Matrix file: the size of one image.", "WxH"},
            {"data-variable", "Matrix file: the variable that holds the images.", "NAME"},
            {"label-variable", "The variable or column that holds the people.", "NAME"},
            {"orientation", "Matrix file: how the images are turned; see below.", "N"},
            {"sample-axis", "Matrix file: whether the first or the last axis counts the samples.", "first|last"},
            {"divisor", "Matrix file: the value that becomes 1 (white).", "X"},
            {"features", "Matrix file: the rows are feature vectors, so no turning, scaling or default preprocessing."},
            {"no-features", "Matrix file: the samples are images."},
            {"labels", "The labels, in order or by image: a text, NumPy or MATLAB file.", "FILE"},
            {"attributes", "A table of attributes, joined by image or by person.", "FILE"},
            {"attribute-pattern", "How a file's name gives attributes, in any layout, as in *_{pose}_*.", "PATTERN"},
            {"crop", "Crop every image: left, top, width and height as fractions of 1.", "L,T,W,H"},
            {"image-dir", "List: the directory at which its paths start.", "DIRECTORY"},
            {"mask", "Pixels are missing where this is 0: one image, or a directory or matrix like DATASET.", "PATH"},
            {"mask-variable", "The variable that holds the mask, in --mask or else in DATASET.", "NAME"},
            {"keep-unlabeled", "Keep the images that have no person, as unlabelled samples."},
            {"not-duplicate", "An image that is a duplicate of no other; repeatable.", "NAME"}};
}

std::string getDatasetHelp() {
    std::string help =
        std::format("DATASET is a folder, a zip or tar archive, a CSV list of paths and people, a MATLAB or\n"
                    "NumPy file, a table of pixels, or {} for the built-in synthetic faces.\n\nOrientations:\n",
                    demoLocation);
    for (int index = 0; const auto& name : getOrientationNames())
        help += std::format("  {}  {}\n", index++, name);
    return help;
}

DatasetSource parseDatasetSource(const QString& location, const Arguments& arguments) {
    // An unset shell variable must not silently select the demo dataset.
    if (location.isEmpty())
        throw UsageError("The dataset's path is empty.");
    return {location == demoLocation ? "" : toPath(location), parseReadOptions(arguments)};
}

std::string describeOptionValue(const ReadOptionValue& value) {
    if (value.option == "features")
        return value.value == "true" ? "--features  (or --no-features, for images)" : "--no-features  (or --features)";
    Strings others = value.choices;
    std::erase(others, value.value);
    std::ranges::transform(others, others.begin(), quoteOptionValue);
    std::string text = std::format("--{} {}", value.option, quoteOptionValue(value.value));
    if (value.option == "orientation")
        text += std::format("  ({})", toLowerAscii(getOrientationNames().at(std::stoul(value.value))));
    return others.empty() ? text : std::format("{}  (or {})", text, joinText(others, ", "));
}

QJsonObject toJson(const std::vector<ReadOptionValue>& values) {
    QJsonObject json;
    for (const auto& [option, value, choices] : values) {
        // The first entry wins: the training dataset's values precede the test set's.
        if (!json.contains(toQString(option)))
            json.insert(toQString(option), QJsonObject{{"value", toQString(value)}, {"choices", toJson(choices)}});
    }
    return json;
}

void printReadDiagnostics(const Dataset& dataset, const QString& location, ConsoleMonitor& progress) {
    printGuesses(dataset, progress);
    for (const std::string& warning : dataset.warnings)
        progress.warn(warning);
    if (!dataset.skipped.empty())
        progress.warn(std::format("skipped {} in '{}', such as '{}'; 'inspect' says why.",
                                  formatCount(std::ssize(dataset.skipped), "file", "files"), location.toStdString(),
                                  dataset.skipped.front().path));
}

LoadedDataset readSource(const DatasetSource& source, ConsoleMonitor& progress) {
    try {
        return readDataset(source, progress);
    } catch (const AmbiguousVariableError& error) {
        throw Error(std::format("{} For example: --data-variable {}", error.what(), error.getChoices().front()));
    }
}

LoadedDataset openDataset(const DatasetSource& source, ConsoleMonitor& progress) {
    const std::jthread warmUp = startProductWarmUp();
    LoadedDataset loaded = readSource(source, progress);
    printReadDiagnostics(loaded.dataset, fromPath(source.path), progress);
    return loaded;
}

LoadedDataset openDataset(const QString& location, const Arguments& arguments, ConsoleMonitor& progress) {
    return openDataset(parseDatasetSource(location, arguments), progress);
}

Dataset openForTraining(const QString& location, const Arguments& arguments, ConsoleMonitor& progress) {
    return openDataset(location, arguments, progress).dataset;
}

} // namespace facefactor::cli
