#pragma once

#include "core/io/files/qt_text.h"
#include "core/report/tables/text_table.h"
#include "ui/models/table_model.h"

#include <QFont>

namespace facefactor {

/// A model of a TextTable. The cells in TextTable::bestCells are bold.
class TextTableModel : public TableModel {
public:
    using TableModel::TableModel;

    void setTable(TextTable table) {
        beginResetModel();
        table_ = std::move(table);
        endResetModel();
    }

    [[nodiscard]] const TextTable& table() const { return table_; }

    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override {
        if (role == Qt::FontRole && table_.bestCells.contains({index.row() + 1, index.column()})) {
            QFont bold;
            bold.setBold(true);
            return bold;
        }
        return index.isValid() && role == Qt::DisplayRole ? toQString(table_.rows[index.row() + 1][index.column()])
                                                          : QVariant();
    }

private:
    [[nodiscard]] std::size_t tableRowCount() const override {
        return std::max<std::size_t>(table_.rows.size(), 1) - 1;
    }

    [[nodiscard]] QStringList columnTitles() const override {
        QStringList texts;
        for (const std::string& text : table_.rows.empty() ? Strings{} : table_.rows.front())
            texts << toQString(text);
        return texts;
    }

    TextTable table_;
};

} // namespace facefactor
