#include "ui/pages/results/results_page.h"

#include "core/experiment/predictions.h"
#include "core/io/files/qt_text.h"
#include "core/report/tables/class_tables.h"
#include "core/report/tables/record_tables.h"
#include "ui/document/document.h"
#include "ui/models/results_model.h"
#include "ui/models/summaries.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/row_table.h"
#include "ui/widgets/table_export_button.h"
#include "ui/widgets/text_table_view.h"

#include <QCheckBox>
#include <QHeaderView>
#include <QLineEdit>
#include <QPushButton>
#include <QSpinBox>

#include <algorithm>

namespace facefactor {

ResultsPage::ResultsPage(Document& document)
    : model_(new ResultsModel(this)), split_(new QSpinBox), onlyMisclassified_(new QCheckBox(tr("Only the mistakes"))),
      search_(new QLineEdit), countsLabel_(makeHintLabel()),
      table_(makeRowTable(model_, tr("Test images and their best matches"), ResultsModel::imageSize.height() + 8)),
      classMetrics_(new TextTableView("classes", tr("Precision, recall and F1"), document.getSaveQueue())) {
    split_->setAccessibleName(tr("Split"));
    split_->setPrefix(tr("Split "));
    countsLabel_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    table_->horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);
    search_->setObjectName("result search");
    search_->setPlaceholderText(tr("Search people, files and attributes"));
    search_->setAccessibleName(search_->placeholderText());
    search_->setClearButtonEnabled(true);
    QPushButton* save = makeTableExportButton(tr("Export…"), "results", document.getSaveQueue(), [this] {
        return [run = run_] { return makePredictionTable(*run->dataset, run->splits); };
    });
    save->setToolTip(tr("Every test of every split, with the image's attributes"));
    auto* explain = new QPushButton(tr("Why this name?"));
    explain->setObjectName("explain result");
    explain->setToolTip(tr("Follow the selected test image, or else the first, from its pixels to its name"));
    auto* controls =
        makeRowLayout(nullptr, split_, onlyMisclassified_, Stretched{search_}, Stretched{countsLabel_}, explain, save);
    makeColumnLayout(content(), Stretched{classMetrics_, 2}, controls, Stretched{table_, 5});

    connect(split_, &QSpinBox::valueChanged, this, &ResultsPage::refresh);
    connect(search_, &QLineEdit::textChanged, this, &ResultsPage::refresh);
    connect(onlyMisclassified_, &QCheckBox::toggled, this, &ResultsPage::refresh);
    connect(table_, &QTableView::activated, this,
            [this](const QModelIndex& index) { emit sampleActivated(model_->sampleAt(index.row())); });
    connect(model_, &QAbstractItemModel::modelReset, explain,
            [this, explain] { explain->setEnabled(model_->rowCount() > 0); });
    connect(explain, &QPushButton::clicked, this, [this] {
        emit explanationRequested(split_->value() - 1, model_->sampleAt(std::max(table_->currentIndex().row(), 0)));
    });
    const RunStore& runs = document.runs();
    connect(&runs, &RunStore::currentChanged, this, [this, &runs] { setRun(runs.current()); });
    setRun(nullptr);
}

void ResultsPage::showMisclassified() {
    onlyMisclassified_->setChecked(true);
}

void ResultsPage::setRun(std::shared_ptr<const Run> run) {
    const QString reason = explainMissingResults(run.get());
    setEmptyMessage(reason);
    run_ = reason.isEmpty() ? std::move(run) : nullptr;
    const bool hasTarget = run_ && !run_->dataset->targetAttribute.empty();
    classMetrics_->setVisible(hasTarget);
    if (hasTarget)
        classMetrics_->setTable(makeClassMetricsTable(*run_->dataset, summarizePredictions(run_->splits).metrics));
    const int splits = run_ ? static_cast<int>(run_->splits.size()) : 1;
    const QSignalBlocker blocker(split_);
    split_->setRange(1, splits);
    split_->setSuffix(tr(" of %1").arg(splits));
    split_->setEnabled(splits > 1);
    refresh();
}

void ResultsPage::refresh() {
    model_->setResults(run_, split_->value() - 1, onlyMisclassified_->isChecked(), search_->text().trimmed());
    if (!run_)
        return;
    table_->horizontalHeader()->setSectionResizeMode(0, QHeaderView::Interactive);
    table_->setColumnWidth(0, ResultsModel::imageSize.width() + fontMetrics().averageCharWidth() * 30);
    QStringList parts{tr("%1 right, %2 wrong").arg(model_->countCorrect()).arg(model_->countMisclassified())};
    if (const auto leftOut = run_->splits[split_->value() - 1].split.excludedDuplicates.size(); leftOut > 0)
        parts << tr("%1 left out as copies of training images").arg(leftOut);
    if (run_->protocol.testNoise)
        parts << tr("shown with their noise, %1").arg(toQString(toText(*run_->protocol.testNoise)));
    countsLabel_->setText(parts.join(" · "));
}

} // namespace facefactor
