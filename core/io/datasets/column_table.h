#pragma once

#include "core/data/dataset.h"
#include "core/io/datasets/table_text.h"

#include <functional>

namespace facefactor {

/// A text table with a row for each image or person: a list of images, labels or attributes.
class ColumnTable {
public:
    using KeyPredicate = std::function<bool(const QString&)>;

    /// A table in which one column holds keys, such as paths. That column and the separator are those that give the
    /// most distinct keys in the first `searchedLength` characters. None if there is no key.
    static std::optional<ColumnTable> parseWithKeys(const std::filesystem::path& path, const QString& text,
                                                    const KeyPredicate& isKey, qsizetype searchedLength);

    /// A table without keys, whose rows follow the sample order. If it has `sampleCount` + 1 rows, the first is the
    /// header; otherwise the header is detected from its content.
    static ColumnTable parseInOrder(const std::filesystem::path& path, const QString& text,
                                    std::optional<Index> sampleCount = {});

    [[nodiscard]] const TableRows& getRows() const { return rows_; }
    [[nodiscard]] QString getKey(const TableRow& row) const { return row.cells.value(keyColumn_); }

    /// The titles of the columns that hold values, other than the keys. An untitled one is "column2" or the like.
    [[nodiscard]] Strings getValueTitles() const;

    /// The column with the title `requested`, or else by findPersonColumn(), or else the only one with values. Returns
    /// its title, which is empty for no labels. Throws an Error if there is no such column, or several could be it.
    std::string selectLabelColumn(const std::optional<std::string>& requested);

    [[nodiscard]] std::string getLabel(const TableRow& row) const {
        return parsePersonCell(row.cells.value(labelColumn_));
    }

    /// The cells other than the key and the label.
    [[nodiscard]] Attributes getAttributes(const TableRow& row) const;

private:
    [[nodiscard]] std::string getTitle(qsizetype column) const;
    void extractKeyedHeader(const KeyPredicate& isKey);
    void checkMultilineCells(const KeyPredicate& isKey, QChar separator) const;
    /// Checks the rows, aligns the header with them and fills `valueColumns_`.
    void finishParsing();

    std::filesystem::path path_;
    TableRows rows_;
    QStringList header_;
    std::vector<qsizetype> valueColumns_;
    qsizetype keyColumn_ = -1;
    qsizetype labelColumn_ = -1;
};

/// Converts a path in a cell to a sample name: forward slashes, with "." and ".." resolved.
std::string normalizeListedPath(QString cell);

} // namespace facefactor
