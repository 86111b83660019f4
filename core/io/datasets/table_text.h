#pragma once

#include <QStringList>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace facefactor {

// The one reader of delimited text, for lists, pixel tables, pair lists, labels and attributes.

struct TableRow {
    QStringList cells;
    /// The 1-based line number at which the row starts.
    qsizetype line = 0;
    /// A quotation mark opens a cell and does not close it. It was read as an ordinary character.
    bool hasOpenQuote = false;
};

using TableRows = std::vector<TableRow>;

struct TableLine {
    QStringView text;
    /// 1-based.
    qsizetype number;
};

/// The text of a file in UTF-8, or as its byte order mark says. Throws an Error for any other file.
QString readTableText(const std::filesystem::path& path);

/// The trimmed cells of delimited text, quoted as spreadsheets do it. Blank rows are left out.
TableRows parseTable(QStringView text, QChar separator, qsizetype firstLine = 1);

/// The lines that have a letter or a digit.
std::vector<TableLine> splitTableLines(const QString& text);
TableRow parseTableLine(const TableLine& line, QChar separator);

/// The line at the 75th percentile of length, which is a data row despite short titles or a long header.
QStringView findTypicalLine(std::vector<TableLine> lines);

/// The first of tab, semicolon, bar and comma that splits `line`; otherwise the space.
QChar findSeparator(QStringView line);

/// Throws an Error that says "Line `line` of `path` `problem`."
[[noreturn]] void throwLineError(const std::filesystem::path& path, qsizetype line, std::string_view problem);

/// Throws an Error that names the line if the row has an open quote.
void checkQuotes(const TableRow& row, const std::filesystem::path& path);

/// A comma within a cell is the decimal mark.
std::optional<float> parseNumberCell(QString cell);

/// Normalizes a label. Empty for missing-value markers such as NaN, NULL and #N/A.
std::string parsePersonCell(QString cell);

/// As parsePersonCell(), and a number with full-width digits or an exponent is spelled plainly.
std::string normalizeValueCell(const QString& cell);

/// The index of the best label column. Priority: person, subject, identity, label, class, name, id.
std::optional<qsizetype> findPersonColumn(const QStringList& titles);

} // namespace facefactor
