#pragma once

#include <QTableView>

namespace facefactor {

/// A read-only table with row selection. The fixed `rowHeight` (pixels) lets the view query only visible rows.
QTableView* makeRowTable(QAbstractItemModel* model, const QString& accessibleName, int rowHeight);

/// Applies the settings of makeRowTable() to an existing `table`.
void setUpRowTable(QTableView& table, const QString& accessibleName, int rowHeight);

} // namespace facefactor
