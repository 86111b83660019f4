#include "core/base/value_range.h"

#include "core/base/error.h"

#include <cmath>
#include <format>

namespace facefactor {
namespace {

/// A range starts with a number and a colon, unlike a preprocessing step or a corruption.
bool isRange(const Strings& parts) {
    return parts.size() > 1 && parseNumber(parts.front());
}

Strings expandRange(const std::string& text, const Strings& parts, const std::string& key) {
    const auto require = [&](bool isValid, std::string_view rule) {
        if (!isValid)
            throw Error(std::format("'{}' has the range '{}', but {}.", key, text, rule), key);
    };
    const std::string stepText = parts.size() > 2 ? toLowerAscii(parts[2]) : "1";
    const bool isGeometric = stepText.starts_with('x');
    const double first = parseNumber(parts[0]).value_or(NAN);
    const double last = parseNumber(parts[1]).value_or(NAN);
    const double step = parseNumber(stepText.substr(isGeometric ? 1 : 0)).value_or(NAN);
    require(parts.size() <= 3 && !std::isnan(last + step), "a range is FIRST:LAST:STEP, such as 5:60:5");
    require(last >= first, "LAST must be at least FIRST, in FIRST:LAST:STEP");
    require(isGeometric ? step > 1 && first > 0 : step > 0,
            isGeometric ? "the factor must be above 1, and FIRST above 0" : "STEP must be above 0");
    // MATLAB writes FIRST:STEP:LAST, which would silently give one value here.
    constexpr double roundingTolerance = 1e-9;
    const double stepCount =
        (isGeometric ? std::log(last / first) / std::log(step) : (last - first) / step) + roundingTolerance;
    require(stepCount >= 1 || step <= last || isGeometric, "STEP must come last, as in 5:60:5");
    require(stepCount < maxRangeLength, std::format("a range has at most {} values", maxRangeLength));

    Strings values;
    for (int i = 0; i <= static_cast<int>(stepCount); ++i) {
        const double value = isGeometric ? first * std::pow(step, i) : first + i * step;
        // Twelve digits turn 0.30000000000000004 into 0.3.
        const bool isZero = !isGeometric && i > 0 && std::abs(value) < roundingTolerance * step;
        values.push_back(toText(isZero ? 0 : parseNumber(std::format("{:.12g}", value)).value_or(value)));
    }
    return values;
}

} // namespace

Strings expandRanges(const Strings& items, const std::string& key) {
    Strings values;
    for (const std::string& item : items) {
        if (const Strings parts = splitText(item, ':'); isRange(parts))
            values.append_range(expandRange(item, parts, key));
        else
            values.push_back(item);
    }
    return values;
}

} // namespace facefactor
