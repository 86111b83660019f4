#include "ui/pages/experiments/significance_view.h"

#include "core/report/tables/significance_tables.h"
#include "ui/plots/rank_diagram_plot.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/text_table_view.h"

#include <QComboBox>

namespace facefactor {
namespace {

struct SignificanceReport {
    TextTable table{};
    /// Empty unless `table` compares the methods over the datasets.
    RankDiagram diagram{};
    bool canCompareDatasets = false;
};

bool hasPairedTests(const SweepResults& sweep) {
    return !sweep.experiment.clustering && !sweep.experiment.verification;
}

SignificanceReport makeSignificanceReport(const SweepResults& sweep, int cell, bool prefersDatasets) {
    const auto comparison = compareAcrossDatasets(sweep, cell);
    if (!comparison || (!prefersDatasets && hasPairedTests(sweep)))
        return {makePairedTestTable(sweep), {}, comparison.has_value()};
    return {makeDatasetComparisonTable(sweep, *comparison),
            makeRankDiagram(formatMethodTitles(sweep), comparison->friedman), true};
}

} // namespace

SignificanceView::SignificanceView(SaveQueue& saves)
    : scope_(new QComboBox), table_(new TextTableView("significance", tr("Significance tests"), saves)),
      diagram_(new RankDiagramPlot) {
    scope_->setObjectName("significance scope");
    scope_->setAccessibleName(tr("Which significance tests to show"));
    scope_->addItems({tr("Tests over all datasets"), tr("Tests within each dataset")});
    makeColumnLayout(this, makeRowLayout(nullptr, scope_, Spacer{1}),
                     Stretched{makeRowLayout(nullptr, Stretched{table_}, Stretched{diagram_})})
        ->setContentsMargins({});
    connect(scope_, &QComboBox::currentIndexChanged, this, &SignificanceView::scopeChanged);
    hide();
}

void SignificanceView::setSweep(const SweepResults& sweep, int cell) {
    job_.start([sweep, cell, prefersDatasets = scope_->currentIndex() == 0](
                   Monitor&) { return makeSignificanceReport(sweep, cell, prefersDatasets); },
               [this, offersPairedTests = hasPairedTests(sweep)](SignificanceReport report) {
                   setVisible(report.table.rows.size() > 1);
                   scope_->setVisible(report.canCompareDatasets && offersPairedTests);
                   diagram_->setVisible(!report.diagram.entries.empty());
                   diagram_->setDiagram(std::move(report.diagram));
                   table_->setTable(std::move(report.table));
               });
}

} // namespace facefactor
