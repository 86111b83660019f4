#include "ui/window/run_list.h"

#include "core/io/files/qt_text.h"
#include "core/report/inspection/run_description.h"
#include "ui/document/run_store.h"
#include "ui/forms/section.h"
#include "ui/models/run_list_model.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/row_table.h"

#include <QHeaderView>
#include <QLabel>
#include <QPushButton>
#include <QScrollArea>
#include <QTableView>

#include <format>

namespace facefactor {

RunList::RunList(RunStore& runs)
    : runs_(runs), difference_(makePlainLabel()), settings_(makeHintLabel()), notes_(makePlainLabel()),
      restore_(new QPushButton(tr("Use its settings"))) {
    QTableView* table = makeRowTable(new RunListModel(runs, this), tr("Finished runs"), fontMetrics().height() + 7);
    const int charWidth = fontMetrics().averageCharWidth();
    table->horizontalHeader()->setSectionResizeMode(RunListModel::Title, QHeaderView::Stretch);
    table->setColumnWidth(RunListModel::Accuracy, fontMetrics().horizontalAdvance("100.0% ± 10.0") + charWidth);
    table->setColumnWidth(RunListModel::Baseline, fontMetrics().horizontalAdvance("100.0%") + 2 * charWidth);
    table->setColumnWidth(RunListModel::Time, 8 * charWidth);
    // Names mostly differ at their ends.
    table->setTextElideMode(Qt::ElideMiddle);
    table->setEditTriggers(QAbstractItemView::DoubleClicked | QAbstractItemView::EditKeyPressed);
    table->setContextMenuPolicy(Qt::NoContextMenu);
    setContextMenuPolicy(Qt::ActionsContextMenu);

    difference_->setObjectName("run difference");
    settings_->setObjectName("run settings");
    notes_->setObjectName("notes");
    for (QLabel* label : {difference_, settings_, notes_}) {
        label->setTextInteractionFlags(Qt::TextSelectableByMouse);
        label->setMinimumWidth(1);
    }
    auto* texts = new QWidget;
    makeCompactColumn(texts, {difference_, notes_, settings_})->addStretch();
    // Long warnings scroll here instead of shrinking the list.
    auto* details = new QScrollArea;
    details->setAccessibleName(tr("Settings and notes of the current run"));
    details->setWidget(texts);
    details->setWidgetResizable(true);
    details->setFrameShape(QFrame::NoFrame);
    auto* rename = new QPushButton(tr("Rename"));
    auto* remove = new QPushButton(tr("Remove"));
    rename->setObjectName("rename run");
    restore_->setObjectName("restore run");
    restore_->setToolTip(tr("Puts this run's settings into the panel on the left"));
    auto* buttons = makeColumnLayout(nullptr, restore_, rename, remove, Spacer{1});
    buttons->setSpacing(3);
    makeRowLayout(this, Stretched{table}, Stretched{details}, buttons)->setContentsMargins({});

    connect(restore_, &QPushButton::clicked, this, [this] {
        const Run& run = *runs_.current();
        emit restoreRequested(run.model->record.search ? run.model->pipeline.getConfig() : run.pipeline,
                              run.splits.empty() ? Protocol{{SplitType::Fraction}} : run.protocol);
    });
    connect(rename, &QPushButton::clicked, this,
            [this, table] { table->edit(table->model()->index(runs_.currentRow(), RunListModel::Title)); });
    connect(remove, &QPushButton::clicked, &runs, &RunStore::removeCurrent);
    connect(table->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            [&runs](const QModelIndex& index) { runs.setCurrentRow(index.row()); });
    connect(&runs, &RunStore::currentChanged, this, [this, table] {
        if (table->currentIndex().row() != runs_.currentRow()) {
            table->selectRow(runs_.currentRow());
            runs_.currentRow() + 1 == std::ssize(runs_.entries()) ? table->scrollToBottom()
                                                                  : table->scrollTo(table->currentIndex());
        }
        showDetails();
    });
    showDetails();
}

void RunList::showDetails() {
    const auto run = runs_.current();
    setEnabled(run != nullptr);
    if (!run)
        return;
    const std::vector<RunProperty> facts = listRunProperties(*run);
    Strings shown;
    for (const auto& [label, value, isRoutine] : facts) {
        if (!isRoutine)
            shown.push_back(std::format("{}: {}", label, value));
    }
    settings_->setText(toQString(joinText(shown, " · ")));
    difference_->setVisible(runs_.currentRow() > 0);
    if (runs_.currentRow() > 0) {
        const RunEntry& before = runs_.entries()[runs_.currentRow() - 1];
        const Strings changes = describeDifferences(listRunProperties(*before.run), facts);
        difference_->setText(
            changes.empty() ? tr("The same settings as run %1.").arg(before.number)
                            : tr("Against run %1. %2.").arg(before.number).arg(toQString(joinText(changes, ". "))));
    }
    const QString notes = toQString(joinText(run->model->record.warnings, " "));
    notes_->setText(tr("Note: %1").arg(notes));
    notes_->setVisible(!notes.isEmpty());
}

} // namespace facefactor
