#include "ui/widgets/text_table_view.h"

#include "ui/models/text_table_model.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/row_table.h"
#include "ui/widgets/table_export_button.h"

#include <QHeaderView>
#include <QPushButton>

#include <algorithm>

namespace facefactor {

TextTableView::TextTableView(const QString& stem, const QString& accessibleName, SaveQueue& saves)
    : model_(new TextTableModel(this)), title_(makePlainLabel()),
      view_(makeRowTable(model_, accessibleName, fontMetrics().height() + 7)) {
    setObjectName(stem);
    title_->setMinimumWidth(1);
    view_->horizontalHeader()->setStretchLastSection(true);
    view_->horizontalHeader()->setResizeContentsPrecision(50);
    view_->setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
    QPushButton* save =
        makeTableExportButton(tr("Export…"), stem, saves, [this] { return [shown = table()] { return shown; }; });
    save->setAccessibleName(tr("Export: %1").arg(accessibleName));
    makeColumnLayout(this, makeRowLayout(nullptr, Stretched{title_}, save), Stretched{view_})->setContentsMargins({});
}

void TextTableView::setTable(TextTable table) {
    // A reset would lose the scroll position while an experiment runs.
    if (table.title == model_->table().title && table.rows == model_->table().rows)
        return;
    title_->setText(toQString(table.title));
    model_->setTable(std::move(table));
    view_->resizeColumnsToContents();
    constexpr int paddingCharacterCount = 3;
    constexpr int maxCharacterCount = 36;
    const int characterWidth = fontMetrics().averageCharWidth();
    for (int column = 0; column + 1 < model_->columnCount(); ++column)
        view_->setColumnWidth(column, std::min(view_->columnWidth(column) + paddingCharacterCount * characterWidth,
                                               maxCharacterCount * characterWidth));
}

const TextTable& TextTableView::table() const {
    return model_->table();
}

} // namespace facefactor
