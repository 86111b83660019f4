#include "core/report/tables/text_table.h"

#include "core/base/escaping.h"
#include "core/io/files/atomic_file.h"
#include "core/io/files/qt_text.h"
#include "core/report/tables/latex_escaping.h"

#include <QRegularExpression>

#include <algorithm>
#include <format>

namespace facefactor {
namespace {

/// Breaks a heading after each comma, so that a method's settings do not widen its column.
std::string formatLatexHeading(std::string_view text) {
    Strings lines = splitText(text, ',');
    std::ranges::transform(lines, lines.begin(), escapeLatex);
    return lines.size() < 2 ? escapeLatex(text) : "\\shortstack[r]{" + joinText(lines, ", \\\\ ") + "}";
}

/// A significance mark after a number takes no width, so that the digits of a column stay aligned.
std::string formatLatexValue(std::string_view text) {
    const bool isMarkedNumber =
        text.ends_with(significanceMark) && text.size() > 1 && parseNumber(text.substr(text.size() - 2, 1));
    return isMarkedNumber ? escapeLatex(text.substr(0, text.size() - 1)) + "\\rlap{*}" : escapeLatex(text);
}

/// Without the package booktabs, its rules become plain ones.
constexpr const char* ruleDefinitions =
    "\\providecommand{\\toprule}{\\hline}\\providecommand{\\midrule}{\\hline}\\providecommand{\\bottomrule}{\\hline}";

/// In characters, including the gaps between columns.
qsizetype computeTableWidth(const TextTable& table) {
    qsizetype tableWidth = 0;
    for (std::size_t column = 0; column < table.rows.front().size(); ++column) {
        qsizetype columnWidth = 0;
        for (const std::string& line : splitText(table.rows.front()[column], ','))
            columnWidth = std::max(columnWidth, toQString(line).size());
        for (std::size_t row = 1; row < table.rows.size(); ++row)
            columnWidth = std::max(columnWidth, toQString(table.rows[row][column]).size());
        tableWidth += columnWidth + 2;
    }
    return tableWidth;
}

} // namespace

Strings formatRow(const TextTable& table, std::size_t row, std::string (*escape)(std::string_view),
                  std::string_view before, std::string_view after) {
    Strings texts = table.rows[row];
    for (std::size_t column = 0; column < texts.size(); ++column) {
        texts[column] = escape(texts[column]);
        if (table.bestCells.contains({row, column}))
            texts[column] = std::format("{}{}{}", before, texts[column], after);
    }
    return texts;
}

std::string toCsv(const TextTable& table) {
    const auto formatField = [](std::string_view text) {
        return parseNumber(text) ? std::string(text) : escapeCsv(text);
    };
    std::string text;
    for (std::size_t row = 0; row < table.rows.size(); ++row)
        text += joinText(formatRow(table, row, formatField, "", ""), ",") + "\n";
    return text;
}

std::string toMarkdown(const TextTable& table) {
    std::string text;
    for (std::size_t row = 0; row < table.rows.size(); ++row) {
        text += "| " + joinText(formatRow(table, row, escapeMarkdown, "**", "**"), " | ") + " |\n";
        if (row == 0)
            text += "|" + joinText(Strings(table.rows.front().size(), "---"), "|") + "|\n";
    }
    return text;
}

std::string toLatex(const TextTable& table, const std::string& caption, const std::string& name) {
    constexpr qsizetype maxSingleColumnWidth = 50;
    const qsizetype tableWidth = computeTableWidth(table);
    const char* size = tableWidth <= 2 * maxSingleColumnWidth ? "small" : tableWidth <= 125 ? "scriptsize" : "tiny";
    const std::string label = toQString(name).replace(QRegularExpression("[^A-Za-z0-9]+"), "-").toStdString();
    std::string body;
    for (std::size_t row = 0; row < table.rows.size(); ++row)
        body += joinText(formatRow(table, row, row == 0 ? formatLatexHeading : formatLatexValue,
                                   "{\\bfseries\\boldmath ", "}"),
                         " & ") +
                (row == 0 ? " \\\\\n\\midrule\n" : " \\\\\n");
    const std::string text =
        std::format("\\begin{{{0}}}\n\\centering\n\\caption{{{1}.}}\\label{{tab:{6}}}\\smallskip\n\\{2}\\setlength{{"
                    "\\tabcolsep}}{{4pt}}\n{7}\n\\begin{{tabular}}{{{3}{4}}}\n\\toprule\n"
                    "{5}\\bottomrule\n\\end{{tabular}}\n\\end{{{0}}}\n",
                    tableWidth <= maxSingleColumnWidth ? "table" : "table*", escapeLatex(caption), size,
                    std::string(table.labelColumnCount, 'l'),
                    std::string(table.rows.front().size() - table.labelColumnCount, 'r'), body, label, ruleDefinitions);
    return text.contains("\\unicodeletter") ? latexDefinitions + text : text;
}

void exportTable(const std::filesystem::path& path, const TextTable& table) {
    const std::string suffix = toLowerAscii(path.extension().string());
    writeText(path, suffix == ".tex"  ? toLatex(table, table.title, path.stem().string())
                    : suffix == ".md" ? toMarkdown(table)
                                      : toCsv(table));
}

} // namespace facefactor
