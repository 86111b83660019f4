#include "ui/pages/experiments/cell_bar.h"

#include "core/experiment/sweep/significance.h"
#include "core/io/files/qt_text.h"
#include "ui/forms/parameter_form.h"
#include "ui/forms/section.h"
#include "ui/models/sweep_summaries.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

#include <QComboBox>
#include <QPushButton>

namespace facefactor {

CellBar::CellBar(const SweepResults& sweep)
    : sweep_(sweep), method_(makePanelComboBox("cell method", tr("Method of the current cell"))),
      point_(makePanelComboBox("cell point", tr("Point of the current cell"))),
      reference_(makePanelComboBox("cell rival", tr("Method to compare with"))),
      referenceLabel_(new QLabel(tr("against"))), open_(new QPushButton(tr("Open as a run"))),
      openAll_(new QPushButton(tr("Open all methods"))), summary_(makePlainLabel()), comparison_(makePlainLabel()) {
    open_->setObjectName("open cell");
    open_->setToolTip(tr("Adds this cell to the runs, with its bases, curves, results and model"));
    openAll_->setObjectName("open all cells");
    openAll_->setToolTip(
        tr("Adds a ticked run for each method at this point, to export their bases and rebuilt faces side by side"));
    summary_->setObjectName("cell summary");
    comparison_->setObjectName("cell comparison");
    comparison_->setToolTip(
        makePlainToolTip(tr("A paired t-test on the same splits, corrected for their overlap (Nadeau and "
                            "Bengio). A difference is significant if p is below 0.05.")));
    for (QLabel* label : {summary_, comparison_}) {
        label->setTextInteractionFlags(Qt::TextSelectableByMouse);
        label->setMinimumSize(1, fontMetrics().height());
    }
    auto* row = makeRowLayout(nullptr, Stretched{method_, 2}, Stretched{point_, 3}, referenceLabel_,
                              Stretched{reference_, 2}, open_, openAll_);
    makeCompactColumn(this, {summary_, comparison_})->insertLayout(0, row);
    for (const QComboBox* box : {method_, point_})
        connect(box, &QComboBox::activated, this, [this] { emit cellSelected(selectedCell()); });
    reference_->setToolTip(tr("The method that the significance tests, and the marks in exported tables, refer to"));
    connect(reference_, &QComboBox::activated, this, [this](int index) {
        emit referenceSelected(index > 0 ? formatLabel(sweep_.experiment.methods[index - 1]) : "");
    });
    connect(open_, &QPushButton::clicked, this, &CellBar::openClicked);
    connect(openAll_, &QPushButton::clicked, this, &CellBar::openAllClicked);
}

void CellBar::listChoices() {
    const Experiment& experiment = sweep_.experiment;
    QStringList methods;
    for (const auto& method : experiment.methods)
        methods << toQString(formatTitle(method, experiment.axes));
    QStringList points;
    for (int point = 0; point < countGridPoints(experiment) && !sweep_.cells.empty(); ++point)
        points << toQString(formatPointTitle(experiment, sweep_.cells[point]));
    for (QComboBox* box : {method_, point_, reference_})
        box->clear();
    method_->addItems(methods);
    point_->addItems(points);
    reference_->addItems(QStringList{tr("the best other method")} + methods);
    reference_->setCurrentIndex(findReferenceMethod(experiment).value_or(-1) + 1);
    point_->setVisible(!experiment.axes.empty());
    // Clustering repeats differ only in the seed, so a paired significance test does not apply.
    const bool isRecognition = !experiment.clustering && !experiment.verification;
    reference_->setVisible(methods.size() > 1 && isRecognition);
    referenceLabel_->setVisible(methods.size() > 1 && isRecognition);
    open_->setVisible(isRecognition);
    openAll_->setVisible(methods.size() > 1 && isRecognition);
}

int CellBar::selectedCell() const {
    return method_->currentIndex() * point_->count() + point_->currentIndex();
}

void CellBar::showCell(int cell) {
    const int method = sweep_.cells[cell].method;
    method_->setCurrentIndex(method);
    point_->setCurrentIndex(cell % point_->count());
    const SharedCellResult& result = sweep_.results[cell];
    const bool hasFailed = result && result->hasFailed();
    open_->setEnabled(result && !hasFailed);
    openAll_->setEnabled(result && !hasFailed);
    summary_->setText(formatCellSummary(sweep_, cell));
    summary_->setForegroundRole(hasFailed ? QPalette::BrightText : QPalette::WindowText);
    const int referenceCell = reference_->currentIndex() > 0
                                  ? getMethodCellIndex(sweep_, cell, reference_->currentIndex() - 1)
                                  : findBestCell(sweep_, cell, method).value_or(-1);
    comparison_->setText(referenceCell == cell ? QString() : describeComparison(sweep_, cell, referenceCell));
}

} // namespace facefactor
