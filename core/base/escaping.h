#pragma once

#include "core/base/text.h"

// Each function escapes `text`, so that its format never interprets it as markup, a command or a formula.
namespace facefactor {

/// A spreadsheet evaluates a field that starts with = + - or @, so such a field is prefixed with an apostrophe.
std::string escapeCsv(std::string_view text);
std::string escapeMarkdown(std::string_view text);
std::string escapeHtml(std::string_view text);
std::string quoteShellArgument(std::string_view text);

/// Replaces line breaks and other control characters with spaces.
std::string toSingleLine(std::string_view text);

} // namespace facefactor
