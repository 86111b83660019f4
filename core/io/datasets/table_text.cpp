#include "core/io/datasets/table_text.h"

#include "core/base/cancellation.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/io/datasets/file_names.h"
#include "core/io/files/qt_text.h"
#include "core/io/files/read_limits.h"

#include <QFile>
#include <QLocale>
#include <QRegularExpression>
#include <QStringDecoder>

#include <algorithm>
#include <format>
#include <limits>

namespace facefactor {

namespace {

bool isLineBreak(QChar character) {
    return character == u'\n' || character == u'\r';
}

/// The index of the quote that closes the one at `opening`. After a line break, it must also end a cell.
std::optional<qsizetype> findClosingQuote(QStringView text, qsizetype opening, QChar separator) {
    qsizetype closing = text.indexOf(u'"', opening + 1);
    while (closing >= 0 && text.sliced(closing).startsWith(u"\"\""))
        closing = text.indexOf(u'"', closing + 2);
    if (closing < 0)
        return std::nullopt;
    const bool endsCell =
        closing + 1 == text.size() || text[closing + 1] == separator || isLineBreak(text[closing + 1]);
    return endsCell || std::ranges::none_of(text.sliced(opening, closing - opening), isLineBreak)
               ? std::optional(closing)
               : std::nullopt;
}

qsizetype countLineBreaks(QStringView text) {
    return text.count(u'\n') + text.count(u'\r') - text.count(u"\r\n");
}

} // namespace

TableRows parseTable(QStringView text, QChar separator, qsizetype firstLine) {
    TableRows rows;
    TableRow row{.cells = {}, .line = firstLine};
    qsizetype line = firstLine;
    QString cell;
    const auto endCell = [&] {
        // Repeated spaces do not produce empty cells.
        if (separator != u' ' || !cell.isEmpty())
            row.cells.append(std::exchange(cell, {}).trimmed());
    };
    const auto endRow = [&] {
        throwIfCanceled();
        endCell();
        if (!std::ranges::all_of(row.cells, &QString::isEmpty))
            rows.push_back(std::move(row));
        row = {.cells = {}, .line = ++line};
    };
    for (qsizetype index = 0; index < text.size(); ++index) {
        const QChar character = text[index];
        if (character == separator) {
            endCell();
        } else if (isLineBreak(character)) {
            index += text.sliced(index).startsWith(u"\r\n") ? 1 : 0;
            endRow();
        } else if (character != u'"' || !QStringView(cell).trimmed().isEmpty()) {
            // One append for all characters up to the next special one is several times faster than one for each.
            const auto* end = std::find_if(text.begin() + index + 1, text.end(), [&](QChar next) {
                return next == separator || next == u'"' || isLineBreak(next);
            });
            cell += QStringView(text.begin() + index, end);
            index = end - text.begin() - 1;
        } else if (const auto closing = findClosingQuote(text, index, separator)) {
            const QStringView quoted = text.sliced(index + 1, *closing - index - 1);
            cell = quoted.toString().replace("\"\"", "\"");
            line += countLineBreaks(quoted);
            index = *closing;
        } else {
            row.hasOpenQuote = true;
            cell += character;
        }
    }
    endRow();
    return rows;
}

std::vector<TableLine> splitTableLines(const QString& text) {
    std::vector<TableLine> lines;
    qsizetype number = 0;
    for (const QStringView line : QStringView(text).split(text.contains(u'\n') ? u'\n' : u'\r')) {
        ++number;
        if (std::ranges::any_of(line, [](QChar character) { return character.isLetterOrNumber(); }))
            lines.push_back({line, number});
    }
    return lines;
}

TableRow parseTableLine(const TableLine& line, QChar separator) {
    TableRows rows = parseTable(line.text, separator, line.number);
    return rows.empty() ? TableRow{.cells = {}, .line = line.number} : std::move(rows.front());
}

QStringView findTypicalLine(std::vector<TableLine> lines) {
    std::ranges::stable_sort(lines, {}, [](const TableLine& line) { return line.text.size(); });
    return lines.empty() ? QStringView() : lines[(lines.size() - 1) * 3 / 4].text;
}

QChar findSeparator(QStringView line) {
    // Any separator splits one row of text without quotes, so that need not be parsed.
    const bool isPlain = !line.contains(u'"') && std::ranges::none_of(line.trimmed(), isLineBreak) && !line.isEmpty() &&
                         line.front().isLetterOrNumber();
    for (const QChar separator : QStringView(u"\t;|,")) {
        if (line.contains(separator) && (isPlain || parseTableLine({line, 1}, separator).cells.size() > 1))
            return separator;
    }
    return u' ';
}

void throwLineError(const std::filesystem::path& path, qsizetype line, std::string_view problem) {
    throw Error(std::format("Line {} of '{}' {}.", line, escapeFileName(path.native()), problem), field::dataset);
}

void checkQuotes(const TableRow& row, const std::filesystem::path& path) {
    if (row.hasOpenQuote)
        throwLineError(path, row.line, "has a quotation mark that is not closed. Close or remove it");
}

std::optional<float> parseNumberCell(QString cell) {
    bool isNumber = false;
    const double number = QLocale::c().toDouble(cell.replace(u',', u'.'), &isNumber);
    return isNumber ? std::optional(static_cast<float>(number)) : std::nullopt;
}

QString readTableText(const std::filesystem::path& path) {
    const auto makeError = [&](std::string_view problem) {
        return Error(std::format("'{}' {}", escapeFileName(path.native()), problem), field::dataset);
    };
    QFile file(path);
    if (!file.exists())
        throw makeError(describeMissingFile(path));
    if (file.size() > limit::listBytes)
        throw makeError(std::format(
            "is not an archive or a matrix file, and is larger than the limit of {} MB for a list or a table.",
            limit::listBytes / limit::megabyte));
    if (!file.open(QIODevice::ReadOnly))
        throw makeError("cannot be opened.");
    const QByteArray bytes = file.readAll();
    QStringDecoder decoder(QStringConverter::encodingForData(bytes).value_or(QStringConverter::Utf8));
    QString text = decoder(bytes);
    if (text.contains(QChar::Null))
        throw makeError(
            "is not a dataset. Open a folder, a zip or tar archive, a MATLAB or NumPy file, or a CSV file of "
            "images or pixels.");
    if (decoder.hasError())
        throw makeError("is not UTF-8 text. If it is a list of images or a table of pixels, save it as \"CSV UTF-8\".");
    return text;
}

std::string parsePersonCell(QString cell) {
    static const QRegularExpression noValue(R"(^(NaN|nan|NULL|null|[Nn]/[Aa]|#N/A|#[A-Z/0]+[!?])$)");
    static const QRegularExpression wholeNumberWithPoint(R"(^(\d+)\.0+$)");
    return normalizePersonName(cell.remove(noValue).replace(wholeNumberWithPoint, "\\1"));
}

std::string normalizeValueCell(const QString& cell) {
    // NumPy writes the label 7 as 7.000000000000000000e+00.
    const QString plain = cell.normalized(QString::NormalizationForm_KC);
    const bool isNonCanonical = plain != cell || plain.contains("e+", Qt::CaseInsensitive);
    const auto number = isNonCanonical ? parseNumber(plain.toStdString()) : std::nullopt;
    return number ? toText(*number) : parsePersonCell(cell);
}

std::optional<qsizetype> findPersonColumn(const QStringList& titles) {
    static const QRegularExpression expression(
        R"(^\W*(?:(person)|(subject)|(identity)|(label)|(class)|(name)|(id))s?[ _-]?(?:id|name)?\W*$)",
        QRegularExpression::CaseInsensitiveOption);
    std::optional<qsizetype> best;
    int bestRank = std::numeric_limits<int>::max();
    for (qsizetype column = 0; column < titles.size(); ++column) {
        if (const auto match = expression.match(titles[column]);
            match.hasMatch() && match.lastCapturedIndex() < bestRank) {
            bestRank = match.lastCapturedIndex();
            best = column;
        }
    }
    return best;
}

} // namespace facefactor
