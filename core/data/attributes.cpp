#include "core/data/attributes.h"

#include "core/base/error.h"

#include <algorithm>
#include <format>
#include <set>

namespace facefactor {
namespace {

/// Joins two crossed attributes, and their values.
constexpr std::string_view crossSeparator = " × ";

std::string getCrossedAttribute(const Dataset& dataset, int sample, std::string_view name) {
    const std::size_t separator = name.find(crossSeparator);
    if (separator == std::string_view::npos)
        return {};
    const Strings values{getAttribute(dataset, sample, name.substr(0, separator)),
                         getAttribute(dataset, sample, name.substr(separator + crossSeparator.size()))};
    return std::ranges::any_of(values, &std::string::empty) ? "" : joinText(values, crossSeparator);
}

} // namespace

void addAttributes(Sample& sample, Attributes added) {
    std::erase_if(added, [](const auto& entry) { return entry.second.empty(); });
    if (added.empty())
        return;
    Attributes all = sample.attributes ? *sample.attributes : Attributes{};
    all.merge(added);
    sample.attributes = std::make_shared<const Attributes>(std::move(all));
}

Strings listAttributeNames(const Dataset& dataset) {
    std::set<std::string_view> customNames;
    for (const Sample& sample : dataset.samples) {
        if (sample.attributes) {
            for (const auto& entry : *sample.attributes)
                customNames.insert(entry.first);
        }
    }
    customNames.erase(attribute::sideLight);
    customNames.erase(attribute::person);
    Strings names(customNames.begin(), customNames.end());
    names.insert(names.end(), {attribute::sideLight, attribute::person});
    std::erase_if(names, [&](const std::string& name) {
        for (int i = 1; i < std::ssize(dataset.samples); ++i) {
            if (getAttribute(dataset, i, name) != getAttribute(dataset, i - 1, name))
                return false;
        }
        return true;
    });
    return names;
}

std::string findAttribute(const Dataset& dataset, std::string_view name, const std::string& field) {
    Strings names = listAttributeNames(dataset);
    const std::string choices = names.empty() ? "It has none." : "Choose from: " + joinText(names, ", ") + ".";
    names.emplace_back(attribute::sideLight);
    const auto found = std::ranges::find(names, toLowerAscii(trimWhitespace(name)), toLowerAscii);
    if (const Strings parts = splitText(name, ','); found == names.end() && parts.size() > 1) {
        if (parts.size() > 2)
            throw Error(std::format("'{}' names {} attributes, but at most two can be crossed.", name, parts.size()),
                        field);
        return crossAttributes(findAttribute(dataset, parts[0], field), findAttribute(dataset, parts[1], field));
    }
    if (found == names.end())
        throw Error(std::format("The dataset has no attribute '{}' in which its images differ. {}", name, choices),
                    field);
    return *found;
}

std::string crossAttributes(const std::string& first, const std::string& second) {
    return joinText({first, second}, crossSeparator);
}

std::string getAttribute(const Dataset& dataset, int sample, std::string_view name) {
    const Sample& source = dataset.samples[sample];
    if (name == attribute::person && !dataset.hasPredictionTask())
        return getPersonName(dataset, sample);
    if (name == attribute::sideLight) {
        constexpr std::array steps{"0-20%", "20-40%", "40-60%", "60-80%", "80-100%"};
        return steps.at(std::min(static_cast<int>(5 * source.image->getSideLight()), 4));
    }
    if (source.attributes) {
        if (const auto found = source.attributes->find(name); found != source.attributes->end())
            return found->second;
    }
    return getCrossedAttribute(dataset, sample, name);
}

Strings listAttributeValues(const Dataset& dataset, std::string_view name) {
    std::set<std::string> distinct;
    for (int i = 0; i < std::ssize(dataset.samples); ++i)
        distinct.insert(getAttribute(dataset, i, name));
    distinct.erase("");
    Strings values(distinct.begin(), distinct.end());
    if (std::ranges::all_of(values, [](const std::string& value) { return parseNumber(value).has_value(); }))
        std::ranges::stable_sort(values, {}, parseNumber);
    else
        std::ranges::sort(values, naturalLess);
    return values;
}

} // namespace facefactor
