#include "app/cli/arguments.h"

#include "core/base/error.h"
#include "core/io/files/qt_text.h"

#include <algorithm>
#include <format>

namespace facefactor::cli {

QCommandLineOption makeForceOption() {
    return {"force", "Replace a file even if it is an input, or of another kind."};
}

void Arguments::requireParentOption(const Options& options, const char* parentOption) const {
    for (const QCommandLineOption& option : options) {
        if (parser_.isSet(option) && !isSet(parentOption))
            throw UsageError(
                std::format("'--{}' needs '--{}'.", option.names().constLast().toStdString(), parentOption));
    }
}

void Arguments::rejectRepeatedOptions(const Options& options) const {
    const QStringList repeatable{"set", "preprocess", "augment", "far", "not-duplicate", "dataset", "exclude"};
    for (const QCommandLineOption& option : options) {
        const QString name = option.names().constLast();
        if (option.valueName().isEmpty() || repeatable.contains(name))
            continue;
        QStringList values = parser_.values(name);
        values.removeDuplicates();
        if (values.size() > 1)
            throw UsageError(std::format("'--{}' is given more than once, as '{}'. Give it once.", name.toStdString(),
                                         values.join("' and '").toStdString()));
    }
}

std::optional<std::string> Arguments::getString(const char* option) const {
    return isSet(option) ? std::optional(parser_.value(option).toStdString()) : std::nullopt;
}

Strings Arguments::getStrings(const char* option) const {
    Strings values;
    for (const QString& value : parser_.values(option))
        values.push_back(value.toStdString());
    return values;
}

Strings Arguments::getList(const char* option) const {
    Strings pieces = splitText(joinText(getStrings(option), ","), ',');
    std::erase(pieces, "");
    return pieces;
}

std::optional<double> Arguments::getNumber(const char* option, ParameterType type, Bounds bounds) const {
    const auto rawValue = getString(option);
    if (!rawValue)
        return std::nullopt;
    try {
        return parseNumber(
            ParameterSpec{std::format("--{}", option), "", "", type, "", bounds}.canonicalize(*rawValue));
    } catch (const Error& error) {
        throw UsageError(error.what());
    }
}

std::optional<int> Arguments::getInteger(const char* option, Bounds bounds) const {
    const auto value = getNumber(option, ParameterType::Integer, bounds);
    return value ? std::optional(static_cast<int>(*value)) : std::nullopt;
}

std::optional<double> Arguments::getReal(const char* option, Bounds bounds) const {
    return getNumber(option, ParameterType::Real, bounds);
}

std::optional<ImageSize> Arguments::getSize(const char* option) const {
    const auto rawValue = getString(option);
    if (rawValue && !parseSize(*rawValue))
        throw UsageError(std::format("'--{}' is '{}', but must be WIDTHxHEIGHT, such as 92x112.", option, *rawValue));
    return rawValue ? parseSize(*rawValue) : std::nullopt;
}

std::filesystem::path Arguments::getOutputPath(const FileType& kind, const char* option) const {
    const std::string flag = option == std::string_view("output") ? "-o" : std::format("--{}", option);
    if (parser_.value(option).isEmpty())
        throw UsageError(std::format("Name the file to write with {} FILE.", flag));
    auto path = toPath(parser_.value(option));
    checkWritable(path);
    if (isSet("force"))
        return path;
    QStringList inputs = getOperands();
    for (const QString& name : parser_.optionNames()) {
        if (name == "labels" || name == "test-labels" || name == "attributes" || name == "mask" || name == "image" ||
            name == "pairs")
            inputs.append(parser_.value(name));
    }
    const auto isOutput = [&](const QString& input) {
        std::error_code ignoredError;
        return std::filesystem::equivalent(path, toPath(input), ignoredError);
    };
    if (std::ranges::any_of(inputs, isOutput))
        throw FileTypeMismatchError(
            std::format("'{}' is this command's input. Give {} another name.", path.string(), flag));
    checkReplaceable(path, kind);
    return path;
}

} // namespace facefactor::cli
