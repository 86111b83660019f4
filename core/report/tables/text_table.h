#pragma once

#include "core/base/text.h"

#include <filesystem>
#include <set>

namespace facefactor {

/// Follows a value that differs significantly from its reference.
inline constexpr char significanceMark = '*';

/// A table of unescaped strings. The first row holds the headings.
struct TextTable {
    std::string title;
    std::vector<Strings> rows{};
    /// The (row, column) of each value that is the best in its row.
    std::set<std::pair<std::size_t, std::size_t>> bestCells{};
    /// The number of leading columns that identify a row; the others hold values.
    std::size_t labelColumnCount = 1;
};

/// Applies `escape` to each cell of `row`, and wraps the best cells in `before` and `after`.
Strings formatRow(const TextTable& table, std::size_t row, std::string (*escape)(std::string_view),
                  std::string_view before, std::string_view after);

std::string toCsv(const TextTable& table);
std::string toMarkdown(const TextTable& table);
/// A table float, with the rules of booktabs if the document loads that package. It spans two journal columns if one is
/// too narrow. Its label is "tab:" followed by the letters and digits of `name`.
std::string toLatex(const TextTable& table, const std::string& caption, const std::string& name);

/// Writes LaTeX for the suffix .tex, Markdown for .md, and otherwise CSV.
void exportTable(const std::filesystem::path& path, const TextTable& table);

} // namespace facefactor
