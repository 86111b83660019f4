#include "ui/pages/verification/pair_run_view.h"

#include "core/data/attributes.h"
#include "core/experiment/group_errors.h"
#include "core/report/charts/sweep_charts.h"
#include "core/report/figures/verification_figures.h"
#include "core/report/tables/verification_tables.h"
#include "ui/models/text_table_model.h"
#include "ui/pages/breakdown/group_errors_view.h"
#include "ui/pages/verification/pair_gallery.h"
#include "ui/plots/curve_plot.h"
#include "ui/plots/figure_provider.h"
#include "ui/widgets/file_dialogs.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/row_table.h"
#include "ui/widgets/table_export_button.h"

#include <QHeaderView>
#include <QLineEdit>
#include <QPushButton>
#include <QTabWidget>

#include <ranges>

namespace facefactor {
namespace {

constexpr int curvesTabIndex = 1;

QString describePairRun(const PairRun& run) {
    constexpr Index maxReasonCount = 2;
    Strings sentences{run.title + ": " + run.protocol + "."};
    sentences.append_range(run.warnings | std::views::take(maxReasonCount));
    if (!run.skipped.empty())
        sentences.push_back("Skipped " + formatCount(std::ssize(run.skipped), "pair", "pairs") + ":");
    sentences.append_range(run.skipped | std::views::take(maxReasonCount) |
                           std::views::transform(&SkippedPair::reason));
    return toQString(joinText(sentences, " ")) + (std::ssize(run.skipped) > maxReasonCount ? " …" : "");
}

} // namespace

ThresholdedPairRun addDefaultThreshold(PairRun run) {
    const float threshold = computeThresholdAtRate(run.pairs.getScores().nonMatedScores, defaultFalseAcceptRate);
    return {std::make_shared<const PairRun>(std::move(run)), threshold};
}

PairRunView::PairRunView(const QString& name, SaveQueue& saves)
    : description_(makeHintLabel()), tabs_(new QTabWidget), thresholdView_(new ThresholdView(name)),
      rates_(new QLineEdit(toQString(joinNumbers(getDefaultReportedRates(), ", ")))), ratesError_(makePlainLabel()),
      summary_(new TextTableModel(this)), roc_(new CurvePlot), det_(new CurvePlot),
      worstMated_(new PairGallery(tr("Worst mated pairs"))),
      worstNonMated_(new PairGallery(tr("Worst non-mated pairs"))),
      groups_(new GroupErrorsView(name + " groups", saves)) {
    description_->setObjectName(name + " description");
    tabs_->setObjectName(name + " views");
    tabs_->setAccessibleName(tr("Views of the pairs"));
    tabs_->setDocumentMode(true);
    tabs_->addTab(thresholdView_, tr("Threshold"));
    tabs_->addTab(buildCurves(name, saves), tr("ROC and DET"));
    tabs_->addTab(buildWorstPairs(), tr("Worst pairs"));
    tabs_->addTab(groups_, tr("By group"));
    groups_->layout()->setContentsMargins(0, 6, 0, 0);
    auto* save = new QPushButton(tr("Export the scores…"));
    save->setObjectName(name + " export");
    makeColumnLayout(this, makeRowLayout(nullptr, Stretched{description_}, save), Stretched{tabs_})
        ->setContentsMargins({});

    connect(save, &QPushButton::clicked, this, [this, &saves] {
        if (const auto run = run_) {
            const QString path = askFileToSave(this, tr("Export the scores"), "CSV", ".csv", "scores");
            saves.add(path, [run, path](Monitor&) { exportPairScores(toPath(path), *run); });
        }
    });
    connect(thresholdView_, &ThresholdView::thresholdChanged, this, &PairRunView::showGroups);
    connect(rates_, &QLineEdit::editingFinished, this, &PairRunView::showSummary);
    connect(&summaryJob_, &Job::failed, this, [this](const QString& message) {
        ratesError_->setText(message);
        ratesError_->show();
    });
}

QWidget* PairRunView::buildCurves(const QString& name, SaveQueue& saves) {
    rates_->setObjectName(name + " rates");
    rates_->setAccessibleName(tr("False accept rates"));
    ratesError_->hide();
    roc_->setAccessibleName(tr("ROC of the pairs"));
    det_->setAccessibleName(tr("DET of the pairs"));
    QTableView* table = makeRowTable(summary_, tr("Metrics of the pairs"), fontMetrics().height() + 7);
    table->setObjectName(name + " metrics");
    table->horizontalHeader()->hide();
    table->horizontalHeader()->setSectionResizeMode(QHeaderView::ResizeToContents);
    table->horizontalHeader()->setStretchLastSection(true);
    QPushButton* save = makeTableExportButton(tr("Export the table…"), name + " metrics", saves,
                                              [this] { return [metrics = summary_->table()] { return metrics; }; });
    auto* controls =
        makeColumnLayout(nullptr, new QLabel(tr("False accept rates (FAR)")), rates_, ratesError_, Spacer{1}, save);
    auto* page = new QWidget;
    makeColumnLayout(page, Stretched{makeRowLayout(nullptr, Stretched{roc_}, Stretched{det_}), 4},
                     Stretched{makeRowLayout(nullptr, Stretched{table, 3}, Stretched{controls}), 3})
        ->setContentsMargins(0, 6, 0, 0);
    return page;
}

QWidget* PairRunView::buildWorstPairs() {
    auto* page = new QWidget;
    page->setAccessibleName(tr("Worst pairs"));
    makeColumnLayout(page, Stretched{worstNonMated_}, Stretched{worstMated_})->setContentsMargins(0, 6, 0, 0);
    new FigureProvider(
        page, [this] { return [run = run_] { return Figure(run ? makeWorstPairSheet(*run) : ImageSheet{}); }; });
    return page;
}

void PairRunView::setRun(std::shared_ptr<const PairRun> run, DecisionKind kind, float reference) {
    constexpr int worstPairCount = 5;
    run_ = std::move(run);
    description_->setText(describePairRun(*run_));
    thresholdView_->setRun(run_, kind, reference);
    for (const int tab : {curvesTabIndex, tabs_->indexOf(groups_)})
        tabs_->setTabVisible(tab, kind == DecisionKind::Verification);
    roc_->setChart(makeErrorRateChart(run_->summary.metrics, run_->title, ScoreCurve::Roc));
    det_->setChart(makeErrorRateChart(run_->summary.metrics, run_->title, ScoreCurve::Det));
    worstMated_->setPairs(tr("Mated, with the lowest scores"), run_->dataset,
                          run_->pairs.findWorstPairs(true, worstPairCount), tr("There are none."));
    worstNonMated_->setPairs(tr("Non-mated, with the highest scores"), run_->dataset,
                             run_->pairs.findWorstPairs(false, worstPairCount), tr("There are none."));
    summary_->setTable(makePairSummaryTable(run_->summary));
    showSummary();
    showGroups();
}

void PairRunView::showSummary() {
    if (!run_)
        return;
    summaryJob_.start(
        [run = run_, text = rates_->text().toStdString()](Monitor&) {
            PairSummary summary = run->summary;
            summary.points = computeReportedPoints(run->pairs, parseReportedRates(splitText(text, ','), "FAR"));
            return makePairSummaryTable(summary);
        },
        [this](TextTable table) {
            ratesError_->hide();
            summary_->setTable(std::move(table));
        });
}

void PairRunView::showGroups() {
    groups_->setSource(run_->dataset, [run = run_, threshold = thresholdView_->threshold()](std::string attribute) {
        if (attribute.empty()) {
            const Strings names = listAttributeNames(*run->dataset);
            attribute = names.empty() ? attribute::person : names.front();
        }
        return std::vector<PlottedGroups>{
            {run->title, 0, computeGroupErrors(*run->dataset, run->pairs.getPairs(), attribute, threshold)}};
    });
}

} // namespace facefactor
