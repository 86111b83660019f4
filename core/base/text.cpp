#include "core/base/text.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <format>
#include <ranges>

namespace facefactor {
namespace {

bool isDigit(char c) {
    return c >= '0' && c <= '9';
}

unsigned char toLowerCase(char c) {
    return static_cast<unsigned char>(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

/// Removes the leading digit run from `text` and returns it without its leading zeros.
std::string_view takeDigits(std::string_view& text) {
    const auto length = std::min(text.find_first_not_of("0123456789"), text.size());
    std::string_view digits = text.substr(0, length);
    text.remove_prefix(length);
    digits.remove_prefix(std::min(digits.find_first_not_of('0'), digits.size()));
    return digits;
}

template <std::floating_point Number>
std::string formatShortest(Number value) {
    const Number size = std::abs(value);
    const bool isPlain = size == 0 || (size >= Number(1e-4) && size < Number(1e16));
    std::array<char, 32> buffer{};
    const auto format = isPlain ? std::chars_format::fixed : std::chars_format::scientific;
    return {buffer.data(), std::to_chars(buffer.begin(), buffer.end(), value, format).ptr};
}

} // namespace

std::string_view trimWhitespace(std::string_view text) {
    constexpr std::string_view spaces = " \t\r\n";
    const auto first = text.find_first_not_of(spaces);
    return first == std::string_view::npos ? "" : text.substr(first, text.find_last_not_of(spaces) - first + 1);
}

std::string toLowerAscii(std::string_view text) {
    std::string result(text);
    std::ranges::transform(result, result.begin(), toLowerCase);
    return result;
}

Strings splitText(std::string_view text, char separator) {
    Strings parts;
    if (trimWhitespace(text).empty())
        return parts;
    for (std::size_t start = 0; start <= text.size();) {
        const auto end = std::min(text.find(separator, start), text.size());
        parts.emplace_back(trimWhitespace(text.substr(start, end - start)));
        start = end + 1;
    }
    return parts;
}

std::string joinText(const Strings& parts, std::string_view separator) {
    return parts | std::views::join_with(separator) | std::ranges::to<std::string>();
}

std::optional<double> parseNumber(std::string_view text) {
    text = trimWhitespace(text);
    double value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(value))
        return std::nullopt;
    return value;
}

std::optional<ImageSize> parseSize(std::string_view text) {
    constexpr double maxSide = 100000;
    std::vector<int> sides;
    for (const auto& part : splitText(toLowerAscii(text), 'x')) {
        const auto side = parseNumber(part);
        if (!side || *side < 1 || *side > maxSide || *side != std::floor(*side))
            return std::nullopt;
        sides.push_back(static_cast<int>(*side));
    }
    return sides.size() == 2 ? std::optional(ImageSize{sides[0], sides[1]}) : std::nullopt;
}

std::string toText(double value) {
    return formatShortest(value);
}

std::string toText(float value) {
    return formatShortest(value);
}

std::string toText(ImageSize size) {
    return std::format("{}x{}", size.width, size.height);
}

std::string formatCount(Index count, std::string_view singular, std::string_view plural) {
    return std::format("{} {}", count, count == 1 ? singular : plural);
}

bool naturalLess(std::string_view a, std::string_view b) {
    const bool bytewise = a < b;
    while (!a.empty() && !b.empty()) {
        if (isDigit(a.front()) && isDigit(b.front())) {
            const auto left = takeDigits(a);
            const auto right = takeDigits(b);
            if (left != right)
                return std::pair(left.size(), left) < std::pair(right.size(), right);
            continue;
        }
        // The directory separator sorts first, so that "s1/9" precedes "s1 b/1".
        const auto rank = [](char c) { return c == '/' ? 0 : toLowerCase(c); };
        if (rank(a.front()) != rank(b.front()))
            return rank(a.front()) < rank(b.front());
        a.remove_prefix(1);
        b.remove_prefix(1);
    }
    return a.empty() && b.empty() ? bytewise : a.empty();
}

} // namespace facefactor
