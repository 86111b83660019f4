#pragma once

#include "core/report/tables/text_table.h"

#include <QWidget>

class QLabel;
class QTableView;

namespace facefactor {

class SaveQueue;
class TextTableModel;

/// A TextTable below its title, with a button that exports it.
class TextTableView : public QWidget {
    Q_OBJECT

public:
    /// `stem` is the object name and the suggested file name.
    TextTableView(const QString& stem, const QString& accessibleName, SaveQueue& saves);

    void setTable(TextTable table);
    [[nodiscard]] const TextTable& table() const;

private:
    TextTableModel* model_;
    QLabel* title_;
    QTableView* view_;
};

} // namespace facefactor
