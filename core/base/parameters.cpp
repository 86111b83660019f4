#include "core/base/parameters.h"

#include "core/base/error.h"

#include <algorithm>
#include <cmath>
#include <format>

namespace facefactor {
namespace {

// Parsed values must fit an int or a float.
constexpr double maxInteger = 2e9;
constexpr double maxReal = 1e30;

std::optional<std::string> canonicalizeNumber(const ParameterSpec& spec, std::string_view text) {
    if (spec.defaultValue == autoValue && toLowerAscii(text) == autoValue)
        return autoValue;
    const bool isInteger = spec.type == ParameterType::Integer;
    const auto value = parseNumber(text);
    if (!value || *value < spec.bounds.minimum || *value > spec.bounds.maximum ||
        std::abs(*value) > (isInteger ? maxInteger : maxReal) || (isInteger && *value != std::floor(*value)))
        return std::nullopt;
    return toText(*value);
}

std::optional<std::string> canonicalizeValue(const ParameterSpec& spec, std::string_view text) {
    const std::string lower = toLowerAscii(text);
    switch (spec.type) {
    case ParameterType::Integer:
    case ParameterType::Real:
        return canonicalizeNumber(spec, text);
    case ParameterType::Choice:
        return std::ranges::count(spec.choices, lower) > 0 ? std::optional(lower) : std::nullopt;
    case ParameterType::Flag:
        return lower == "true" || lower == "false" ? std::optional(lower) : std::nullopt;
    case ParameterType::Size: {
        const auto size = parseSize(text);
        return size && static_cast<double>(size->getPixelCount()) <= spec.bounds.maximum ? std::optional(toText(*size))
                                                                                         : std::nullopt;
    }
    case ParameterType::Text:
        break;
    }
    return std::string(text);
}

} // namespace

std::string ParameterSpec::describeConstraint() const {
    switch (type) {
    case ParameterType::Integer:
    case ParameterType::Real:
        return std::format("{} {}{}", type == ParameterType::Integer ? "a whole number" : "a number",
                           std::isinf(bounds.maximum)
                               ? std::format("of at least {}", toText(bounds.minimum))
                               : std::format("from {} to {}", toText(bounds.minimum), toText(bounds.maximum)),
                           defaultValue == autoValue ? ", or auto" : "");
    case ParameterType::Choice:
        return "one of " + joinText(choices, ", ");
    case ParameterType::Flag:
        return "true or false";
    case ParameterType::Size:
        return std::format("WIDTHxHEIGHT with at most {} pixels, such as 46x56", toText(bounds.maximum));
    case ParameterType::Text:
        break;
    }
    return "text";
}

std::string ParameterSpec::canonicalize(std::string_view value) const {
    if (auto canonical = canonicalizeValue(*this, trimWhitespace(value)))
        return *canonical;
    const bool hasDecimalComma = type == ParameterType::Real && value.find(',') != std::string_view::npos;
    throw Error(std::format("'{}' is '{}', but must be {}{}.", key, value, describeConstraint(),
                            hasDecimalComma ? ", written with a decimal point" : ""),
                key);
}

ParameterSpecs operator+(ParameterSpecs first, const ParameterSpecs& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

Parameters::Parameters(const ParameterSpecs& specs, const Settings& settings) {
    Strings keys;
    for (const auto& spec : specs) {
        const auto entry = settings.find(spec.key);
        texts_[spec.key] = entry == settings.end() ? spec.defaultValue : spec.canonicalize(entry->second);
        values_[spec.key] = parseValue(spec, texts_[spec.key]);
        keys.push_back(spec.key);
    }
    for (const auto& [key, value] : settings) {
        if (!contains(key))
            throw Error(std::format("There is no setting '{}' here. Valid settings: {}.", key,
                                    keys.empty() ? "none" : joinText(keys, ", ")),
                        key);
    }
}

Parameters::Value Parameters::parseValue(const ParameterSpec& spec, const std::string& canonical) {
    switch (spec.type) {
    case ParameterType::Integer:
    case ParameterType::Real:
        return canonical == autoValue ? Value() : Value(parseNumber(canonical).value_or(0));
    case ParameterType::Choice:
        return static_cast<double>(std::ranges::find(spec.choices, canonical) - spec.choices.begin());
    case ParameterType::Flag:
        return canonical == "true" ? 1.0 : 0.0;
    case ParameterType::Size:
        return parseSize(canonical).value_or(ImageSize{});
    case ParameterType::Text:
        break;
    }
    return canonical;
}

const Parameters::Value& Parameters::getValue(std::string_view key) const {
    const auto found = values_.find(key);
    if (found == values_.end())
        throw std::logic_error(std::format("parameter '{}' is read, but is not among the declared parameters", key));
    return found->second;
}

} // namespace facefactor
