#include "core/base/escaping.h"

#include <algorithm>

namespace facefactor {
namespace {

std::string replaceCharacters(std::string_view text, const std::map<char, std::string_view>& replacements) {
    std::string result;
    for (const char character : text) {
        const auto found = replacements.find(character);
        result += found != replacements.end() ? found->second : std::string_view(&character, 1);
    }
    return result;
}

} // namespace

std::string escapeCsv(std::string_view text) {
    // A leading apostrophe is escaped too, so that distinct names stay distinct.
    const bool needsGuard = trimWhitespace(text).find_first_of("=+-@'") == 0;
    const std::string field = (needsGuard ? "'" : "") + replaceCharacters(text, {{'"', "\"\""}});
    return field.find_first_of(",;\"\t\r\n") == std::string::npos ? field : '"' + field + '"';
}

std::string escapeMarkdown(std::string_view text) {
    std::string result;
    for (const char character : toSingleLine(text)) {
        if (std::string_view("\\`*_[]<>&|#~$").find(character) != std::string_view::npos)
            result += '\\';
        result += character;
    }
    return result;
}

std::string escapeHtml(std::string_view text) {
    return replaceCharacters(text, {{'&', "&amp;"}, {'<', "&lt;"}, {'>', "&gt;"}, {'"', "&quot;"}});
}

std::string quoteShellArgument(std::string_view text) {
    return "'" + replaceCharacters(text, {{'\'', "'\\''"}}) + "'";
}

std::string toSingleLine(std::string_view text) {
    std::string line(text);
    std::ranges::replace_if(line, [](unsigned char character) { return character < ' '; }, ' ');
    return line;
}

} // namespace facefactor
