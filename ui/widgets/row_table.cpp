#include "ui/widgets/row_table.h"

#include <QHeaderView>

namespace facefactor {

QTableView* makeRowTable(QAbstractItemModel* model, const QString& accessibleName, int rowHeight) {
    auto* table = new QTableView;
    table->setModel(model);
    setUpRowTable(*table, accessibleName, rowHeight);
    return table;
}

void setUpRowTable(QTableView& table, const QString& accessibleName, int rowHeight) {
    table.setAccessibleName(accessibleName);
    table.setSelectionBehavior(QAbstractItemView::SelectRows);
    table.setSelectionMode(QAbstractItemView::SingleSelection);
    table.setVerticalScrollMode(QAbstractItemView::ScrollPerPixel);
    table.setAlternatingRowColors(true);
    table.setShowGrid(false);
    table.setWordWrap(false);
    table.setTabKeyNavigation(false);
    table.verticalHeader()->hide();
    table.verticalHeader()->setSectionResizeMode(QHeaderView::Fixed);
    table.verticalHeader()->setDefaultSectionSize(rowHeight);
    table.horizontalHeader()->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    table.horizontalHeader()->setHighlightSections(false);
}

} // namespace facefactor
