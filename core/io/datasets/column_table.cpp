#include "core/io/datasets/column_table.h"

#include "core/base/cancellation.h"
#include "core/base/error.h"
#include "core/io/datasets/file_names.h"
#include "core/io/datasets/image_collector.h"

#include <QDir>
#include <QRegularExpression>

#include <algorithm>
#include <format>
#include <map>
#include <ranges>
#include <set>

namespace facefactor {
namespace {

bool isPathTitle(const QString& cell) {
    static const QRegularExpression title(
        R"(^\W*(image|img|photo|file)?[ _-]?(path|file|name|id|image|img|photo)s?\W*$)",
        QRegularExpression::CaseInsensitiveOption);
    return cell.contains(title);
}

bool hasKnownTitle(const QStringList& cells) {
    return findPersonColumn(cells) || std::ranges::any_of(cells, isPathTitle);
}

/// Excludes the trailing empty cells with which spreadsheets pad rows.
qsizetype countColumns(const QStringList& cells) {
    qsizetype count = cells.size();
    while (count > 0 && cells[count - 1].isEmpty())
        --count;
    return count;
}

bool isNumericCell(const QString& cell) {
    return parseNumberCell(cell).has_value();
}

} // namespace

std::string normalizeListedPath(QString cell) {
    return QDir::cleanPath(cell.replace(u'\\', u'/')).toStdString();
}

std::optional<ColumnTable> ColumnTable::parseWithKeys(const std::filesystem::path& path, const QString& text,
                                                      const KeyPredicate& isKey, qsizetype searchedLength) {
    ColumnTable table;
    QChar bestSeparator;
    std::pair<std::size_t, int> bestScore;
    const QStringView searched = QStringView(text).left(searchedLength);
    for (const QChar separator : QStringView(u",;\t| ")) {
        if (separator != u',' && !searched.contains(separator))
            continue;
        std::map<qsizetype, std::set<QString>> keysInColumn;
        int splitRowCount = 0;
        for (const TableRow& row : parseTable(searched, separator)) {
            throwIfCanceled();
            splitRowCount += row.cells.size() > 1 && separator != u' ' ? 1 : 0;
            for (qsizetype column = 0; column < row.cells.size(); ++column) {
                if (isKey(row.cells[column]))
                    keysInColumn[column].insert(row.cells[column]);
            }
        }
        for (const auto& [column, keys] : keysInColumn) {
            if (const std::pair score(keys.size(), splitRowCount); score > bestScore) {
                bestScore = score;
                bestSeparator = separator;
                table.keyColumn_ = column;
            }
        }
    }
    if (bestSeparator.isNull())
        return std::nullopt;
    table.path_ = path;
    table.rows_ = parseTable(text, bestSeparator);
    table.checkMultilineCells(isKey, bestSeparator);
    table.extractKeyedHeader(isKey);
    table.finishParsing();
    return table;
}

ColumnTable ColumnTable::parseInOrder(const std::filesystem::path& path, const QString& text,
                                      std::optional<Index> sampleCount) {
    const QStringView typical = findTypicalLine(splitTableLines(text));
    QChar separator = findSeparator(typical);
    // A name may have spaces.
    if (separator == u' ' && !sampleCount &&
        !std::ranges::all_of(parseTableLine({typical, 1}, u' ').cells, isNumericCell))
        separator = u'\t';
    ColumnTable table;
    table.path_ = path;
    TableRows& rows = table.rows_ = parseTable(text, separator);
    if (rows.size() == 1) {
        const TableRow only = std::exchange(rows, {}).front();
        for (const QString& cell : only.cells)
            rows.push_back({{cell}, only.line, only.hasOpenQuote});
    }

    constexpr std::size_t maxHeaderIndex = 10;
    const auto hasText = [](const TableRow& row) {
        return std::ranges::any_of(row.cells,
                                   [](const QString& cell) { return !cell.isEmpty() && !isNumericCell(cell); });
    };
    auto firstData = rows.begin();
    for (std::size_t index = 0; index + 1 < rows.size() && index < maxHeaderIndex; ++index) {
        const TableRow& row = rows[index];
        // Pandas leaves the title of its index empty.
        const bool isHeader =
            hasKnownTitle(row.cells) || (index == 0 && row.cells.front().isEmpty()) ||
            (hasText(row) && std::none_of(rows.begin() + static_cast<Index>(index) + 1, rows.end(), hasText));
        if (isHeader || (sampleCount && index == 0 && std::ssize(rows) == *sampleCount + 1)) {
            table.header_ = row.cells;
            firstData = rows.begin() + static_cast<Index>(index) + 1;
        }
    }
    rows.erase(rows.begin(), firstData);
    std::erase_if(rows, [&](const TableRow& row) { return row.cells == table.header_; });
    if (table.header_.size() > 1 && table.header_.front().isEmpty())
        table.keyColumn_ = 0;
    table.finishParsing();
    return table;
}

/// Two stray quotation marks can pair up and merge the rows between them into one cell.
void ColumnTable::checkMultilineCells(const KeyPredicate& isKey, QChar separator) const {
    for (const TableRow& row : rows_) {
        for (qsizetype column = 0; column < row.cells.size(); ++column) {
            const QString& cell = row.cells[column];
            if (!cell.contains(u'\n') && !cell.contains(u'\r'))
                continue;
            const auto isDataRow = [&](const TableRow& inner) { return inner.line > 1 && isKey(getKey(inner)); };
            checkQuotes({{}, row.line, std::ranges::any_of(parseTable(cell, separator), isDataRow)}, path_);
        }
    }
}

/// Removes comments, the header and any titles above it. Rows whose key is not found stay.
void ColumnTable::extractKeyedHeader(const KeyPredicate& isKey) {
    static const QRegularExpression pathLike(R"(\.\w+$|^\S*[/\\]\S*\d)");
    const auto firstKey = std::ranges::find_if(rows_, [&](const TableRow& row) { return isKey(getKey(row)); });
    const auto resemblesData = [&](const TableRow& row) {
        if (getKey(row).contains(pathLike))
            return true;
        if (firstKey == rows_.end() || hasKnownTitle(row.cells) || row.cells.size() != firstKey->cells.size())
            return false;
        for (qsizetype column = 0; column < row.cells.size(); ++column) {
            const QString& cell = row.cells[column];
            const auto repeatsCell = [&](const TableRow& other) {
                return other.cells.value(column) == cell && other.cells != row.cells;
            };
            if (!cell.isEmpty() && (isNumericCell(cell) ? isNumericCell(firstKey->cells[column])
                                                        : std::any_of(firstKey, rows_.end(), repeatsCell)))
                return true;
        }
        return false;
    };
    auto firstData = rows_.begin();
    for (auto row = rows_.begin(); row != firstKey; ++row) {
        if (resemblesData(*row))
            continue;
        const auto rankHeader = [](const QStringList& cells) {
            return std::pair(cells.size() > 1 && hasKnownTitle(cells), cells.size());
        };
        if (rankHeader(row->cells) >= rankHeader(header_))
            header_ = row->cells;
        firstData = row + 1;
    }
    rows_.erase(rows_.begin(), firstData);
    std::erase_if(rows_, [&](const TableRow& row) {
        return row.cells == header_ || (row.cells.front().startsWith(u'#') && !isKey(getKey(row)));
    });
}

void ColumnTable::finishParsing() {
    checkFileCount(std::ssize(rows_));
    std::set<qsizetype> filled;
    Index widerRowCount = 0;
    for (const TableRow& row : rows_) {
        checkQuotes(row, path_);
        widerRowCount += countColumns(row.cells) == countColumns(header_) + 1 ? 1 : 0;
        for (qsizetype column = 0; column < row.cells.size(); ++column) {
            if (column != keyColumn_ && !row.cells[column].isEmpty())
                filled.insert(column);
        }
    }
    valueColumns_.assign(filled.begin(), filled.end());
    // CelebA and R give the first column no title.
    if (2 * widerRowCount > std::ssize(rows_) && !isPathTitle(header_.value(keyColumn_)))
        header_.prepend({});
}

std::string ColumnTable::getTitle(qsizetype column) const {
    const std::string title = header_.value(column).toStdString();
    return title.empty() ? std::format("column{}", column + 1) : title;
}

Strings ColumnTable::getValueTitles() const {
    Strings titles;
    for (const qsizetype column : valueColumns_)
        titles.push_back(getTitle(column));
    return titles;
}

std::string ColumnTable::selectLabelColumn(const std::optional<std::string>& requested) {
    const Strings titles = getValueTitles();
    if (requested ? requested->empty() : titles.empty())
        return {};
    std::optional<qsizetype> index;
    if (requested) {
        if (const auto found = std::ranges::find(titles, toLowerAscii(*requested), toLowerAscii); found != titles.end())
            index = found - titles.begin();
    } else {
        QStringList header;
        for (const qsizetype column : valueColumns_)
            header.append(header_.value(column));
        index = findPersonColumn(header);
        // An empty column called "person" is no reason to take another for it.
        if (const auto titled = findPersonColumn(header_); !index && titled && titled != keyColumn_)
            return {};
        if (titles.size() == 1)
            index = 0;
    }
    if (!index)
        throw Error(std::format("'{}' has {}. Add a header row that calls one of them 'person', or choose one of these "
                                "with --label-variable: {}.",
                                escapeFileName(path_.native()),
                                requested ? std::format("no column '{}' among its columns", *requested)
                                          : "several columns that could hold the person",
                                joinText(titles, ", ")),
                    field::dataset);
    labelColumn_ = valueColumns_[*index];
    for (const TableRow& row : rows_) {
        const QString label = row.cells.value(labelColumn_);
        checkQuotes({{}, row.line, label.contains(u'\n') || label.contains(u'\r')}, path_);
    }
    return titles[*index];
}

Attributes ColumnTable::getAttributes(const TableRow& row) const {
    Attributes attributes;
    for (const qsizetype column : valueColumns_) {
        if (column != labelColumn_)
            attributes[getTitle(column)] = normalizeValueCell(row.cells.value(column));
    }
    return attributes;
}

} // namespace facefactor
