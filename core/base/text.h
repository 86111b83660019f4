#pragma once

#include "core/base/matrix.h"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace facefactor {

using Strings = std::vector<std::string>;

std::string_view trimWhitespace(std::string_view text);
std::string toLowerAscii(std::string_view text);

/// Splits at each `separator` and trims each part. A blank `text` gives no parts.
Strings splitText(std::string_view text, char separator);
std::string joinText(const Strings& parts, std::string_view separator);

/// Parses a finite number with a decimal point, independent of the locale; empty if `text` is anything else.
std::optional<double> parseNumber(std::string_view text);
/// The shortest text that round-trips to `value`, with an exponent only below 0.0001 and from 1e16. Settings, cell keys
/// and subject names are stored in this format; std::format would write 100000 as 1e+05.
std::string toText(double value);
std::string toText(float value);
/// Parses and formats "WIDTHxHEIGHT", with each side from 1 to 100000 pixels.
std::optional<ImageSize> parseSize(std::string_view text);
std::string toText(ImageSize size);

template <typename Numbers>
std::string joinNumbers(const Numbers& numbers, std::string_view separator) {
    Strings texts;
    for (const auto number : numbers)
        texts.push_back(toText(static_cast<double>(number)));
    return joinText(texts, separator);
}

/// The count with its singular or plural noun: "1 image", "2 images".
std::string formatCount(Index count, std::string_view singular, std::string_view plural);

/// Case-insensitive natural order, which compares digit runs by value: "s2" precedes "s10".
bool naturalLess(std::string_view a, std::string_view b);

} // namespace facefactor
