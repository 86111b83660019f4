#include "core/io/datasets/path_attributes.h"

#include "core/base/cancellation.h"
#include "core/base/error.h"
#include "core/data/attributes.h"
#include "core/io/datasets/file_names.h"
#include "core/io/datasets/name_pattern.h"
#include "core/io/files/qt_text.h"
#include "core/io/images/image_formats.h"

#include <QRegularExpression>

#include <algorithm>
#include <cmath>
#include <format>
#include <numbers>
#include <utility>

namespace facefactor {
namespace {

Attributes parseYaleAttributes(std::string_view fileName) {
    static const QRegularExpression first(
        R"(^subject\d\d\.((?:center|left|right)light|(?:no)?glasses|happy|normal|sad|sleepy|surprised|wink|gif$))");
    static const QRegularExpression extended(R"(^yaleB\d\d_P(\d\d)A([+-]\d{3})E([+-]\d\d))");
    if (!fileName.starts_with("subject") && !fileName.starts_with("yaleB"))
        return {};
    // The set as published has "subject01.gif" for "subject01.centerlight".
    if (const auto match = first.match(toQString(fileName)); match.hasMatch())
        return {{"condition", match.captured(1).replace("gif", "centerlight").toStdString()}};
    const auto match = extended.match(toQString(fileName));
    if (!match.hasMatch())
        return {};
    // The five subsets of Georghiades, Belhumeur and Kriegman (2001), by the angle between light and camera. These
    // limits lie just past theirs, and give their 7, 12, 12, 14 and 19 images.
    constexpr std::array limits{12.5, 26.0, 52.0, 78.0};
    constexpr double degree = std::numbers::pi / 180;
    const int azimuth = match.captured(2).toInt();
    const int elevation = match.captured(3).toInt();
    const double angle = std::acos(std::cos(azimuth * degree) * std::cos(elevation * degree)) / degree;
    return {{"subset", std::to_string(1 + (std::ranges::lower_bound(limits, angle) - limits.begin()))},
            {"azimuth", std::to_string(azimuth)},
            {"elevation", std::to_string(elevation)},
            {"pose", std::to_string(match.captured(1).toInt())}};
}

} // namespace

void addPathAttributes(Dataset& dataset) {
    std::vector<Strings> directories;
    // The directory levels that are neither the person nor constant over the samples.
    std::map<std::size_t, std::string> levels;
    for (int i = 0; i < std::ssize(dataset.samples); ++i) {
        Strings& sampleDirectories = directories.emplace_back(splitText(dataset.samples[i].name, '/'));
        sampleDirectories.pop_back();
        for (std::size_t level = 0; level < sampleDirectories.size(); ++level) {
            if ((level >= directories.front().size() || sampleDirectories[level] != directories.front()[level]) &&
                normalizePersonName(toQString(sampleDirectories[level])) != getPersonName(dataset, i))
                levels.try_emplace(level);
        }
    }
    for (int count = 0; auto& [level, name] : levels)
        name = ++count == 1 ? "folder" : std::format("folder{}", count);
    for (int i = 0; i < std::ssize(dataset.samples); ++i) {
        throwIfCanceled();
        Sample& sample = dataset.samples[i];
        Attributes found = parseYaleAttributes(getFileName(sample.name));
        for (const auto& [level, name] : levels) {
            if (level < directories[i].size())
                found.emplace(name, directories[i][level]);
        }
        addAttributes(sample, std::move(found));
    }
}

void addPatternAttributes(Dataset& dataset, const std::string& pattern) {
    const NamePattern parsed(pattern);
    Strings unmatchedNames;
    for (Sample& sample : dataset.samples) {
        throwIfCanceled();
        Attributes fields = parsed.extractAttributes(sample.name);
        if (fields.empty())
            unmatchedNames.push_back(sample.name);
        const auto previous = std::exchange(sample.attributes, nullptr);
        addAttributes(sample, std::move(fields));
        if (previous)
            addAttributes(sample, *previous);
    }
    if (unmatchedNames.size() == dataset.samples.size())
        throw Error(std::format("The attribute pattern '{}' gives no image an attribute. It needs a field other than "
                                "{{person}}, and the names look like '{}'.",
                                pattern, dataset.samples.front().name),
                    field::dataset);
    if (!unmatchedNames.empty())
        dataset.warnings.push_back(std::format("The attribute pattern '{}' does not match {}, such as '{}'.", pattern,
                                               formatCount(std::ssize(unmatchedNames), "name", "names"),
                                               unmatchedNames.front()));
}

std::string proposeAttributePattern(const Dataset& dataset) {
    std::string_view name = getFileName(dataset.samples.front().name);
    if (hasImageExtension(name))
        name = name.substr(0, name.rfind('.'));
    std::string pattern;
    int fieldCount = 0;
    for (const char character : name) {
        if (std::string_view("_-. ").contains(character))
            pattern += character;
        else if (!pattern.ends_with('}'))
            pattern += std::format("{{field{}}}", ++fieldCount);
    }
    return fieldCount > 1 ? pattern : "";
}

} // namespace facefactor
