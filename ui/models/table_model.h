#pragma once

#include <QAbstractTableModel>

namespace facefactor {

/// Base class for flat tables. A subclass provides the dimensions, the column titles and data().
class TableModel : public QAbstractTableModel {
public:
    using QAbstractTableModel::QAbstractTableModel;

    [[nodiscard]] int rowCount(const QModelIndex& parent = {}) const final {
        return parent.isValid() ? 0 : static_cast<int>(tableRowCount());
    }
    [[nodiscard]] int columnCount(const QModelIndex& parent = {}) const final {
        return parent.isValid() ? 0 : static_cast<int>(tableColumnCount());
    }
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override {
        return orientation == Qt::Horizontal && role == Qt::DisplayRole ? columnTitles().value(section) : QVariant();
    }

private:
    [[nodiscard]] virtual std::size_t tableRowCount() const = 0;
    [[nodiscard]] virtual std::size_t tableColumnCount() const { return columnTitles().size(); }
    [[nodiscard]] virtual QStringList columnTitles() const { return {}; }
};

} // namespace facefactor
