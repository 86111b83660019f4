#include "ui/pages/experiments/experiments_page.h"

#include "core/experiment/sweep/significance.h"
#include "core/experiment/sweep/verification_cells.h"
#include "core/io/files/qt_text.h"
#include "core/report/charts/sweep_charts.h"
#include "core/report/tables/sweep_tables.h"
#include "ui/document/document.h"
#include "ui/models/sweep_summaries.h"
#include "ui/models/sweep_table_model.h"
#include "ui/models/text_table_model.h"
#include "ui/pages/breakdown/group_errors_view.h"
#include "ui/pages/clustering/cluster_view.h"
#include "ui/pages/experiments/cell_bar.h"
#include "ui/pages/experiments/confusion_view.h"
#include "ui/pages/experiments/significance_view.h"
#include "ui/plots/curve_plot.h"
#include "ui/plots/grid_heat_map.h"
#include "ui/widgets/file_dialogs.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/row_table.h"

#include <QActionGroup>
#include <QComboBox>
#include <QHeaderView>
#include <QMenu>
#include <QPushButton>
#include <QTabWidget>

namespace facefactor {
namespace {

/// A plot, replaced by an explanatory message when it has no points.
class OptionalPlot : public PageStack {
public:
    explicit OptionalPlot(const QString& name) : plot_(new CurvePlot) {
        plot_->setObjectName(name);
        plot_->setAccessibleName(name);
        auto* layout = makeColumnLayout(content(), plot_);
        layout->setContentsMargins({});
    }

    void setChart(CurveChart chart, const QString& reason) {
        const bool hasPoints = std::ranges::any_of(chart.curves, [](const Curve& curve) { return !curve.x.empty(); });
        setEmptyMessage(hasPoints ? QString() : reason);
        plot_->setChart(std::move(chart));
    }

private:
    CurvePlot* plot_;
};

} // namespace

ExperimentsPage::ExperimentsPage(Document& document)
    : experiment_(document.experiment()), model_(new SweepTableModel(this)), title_(makeHeadingLabel({}, 1.3)),
      progress_(makeHintLabel()), description_(makeHintLabel()), xAxis_(new QComboBox),
      export_(new QPushButton(tr("Export"))), tabs_(new QTabWidget),
      table_(makeRowTable(model_, tr("Accuracy of each cell"), fontMetrics().height())),
      bar_(new CellBar(model_->sweep())), clusters_(new ClusterView("cell groups")) {
    title_->setMinimumWidth(1);
    progress_->setObjectName("experiment progress");
    progress_->setWordWrap(false);
    description_->setMinimumWidth(1);
    xAxis_->setObjectName("along");
    xAxis_->setAccessibleName(tr("The setting along the horizontal axis"));
    xAxis_->setToolTip(xAxis_->accessibleName());
    xAxis_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    tabs_->setObjectName("experiment views");
    tabs_->setDocumentMode(true);
    addTable(document.getSaveQueue());
    addPlots();
    addConfusion(document.getSaveQueue());
    addConvergence();
    addBreakdown();
    addClusters();
    addGroupErrors(document.getSaveQueue());

    auto* heading = makeRowLayout(nullptr, Stretched{title_}, progress_, xAxis_, export_);
    makeColumnLayout(content(), heading, description_, Stretched{tabs_}, bar_);

    connect(tabs_, &QTabWidget::currentChanged, this, &ExperimentsPage::refresh);
    connect(xAxis_, &QComboBox::activated, this, &ExperimentsPage::refresh);
    connect(bar_, &CellBar::cellSelected, this, &ExperimentsPage::setCurrentCell);
    connect(bar_, &CellBar::referenceSelected, this, [this](const std::string& label) {
        experiment_.setSignificanceOptions({label, sweep().experiment.significance.markingTest});
    });
    connect(bar_, &CellBar::openClicked, this, [this] { experiment_.openAsRuns({cell_}); });
    connect(bar_, &CellBar::openAllClicked, this, [this] {
        Indices cells;
        for (int method = 0; method < std::ssize(sweep().experiment.methods); ++method) {
            if (const auto& result = sweep().results[getMethodCellIndex(sweep(), cell_, method)];
                result && !result->hasFailed())
                cells.push_back(getMethodCellIndex(sweep(), cell_, method));
        }
        experiment_.openAsRuns(cells);
    });
    connect(&experiment_, &OpenExperiment::planned, this, [this] { setSweep(experiment_.sweep()); });
    connect(&experiment_, &OpenExperiment::resultsUpdated, this, [this] {
        model_->setResults(experiment_.sweep().results);
        refresh();
    });
    setSweep({});
}

void ExperimentsPage::addView(QWidget* widget, const QString& title, const QString& toolTip, View view) {
    views_.push_back(std::move(view));
    tabs_->setTabToolTip(tabs_->addTab(widget, title), toolTip);
}

void ExperimentsPage::addTable(SaveQueue& saves) {
    table_->setSelectionBehavior(QAbstractItemView::SelectItems);
    table_->setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
    table_->verticalHeader()->show();
    table_->verticalHeader()->setHighlightSections(false);
    table_->horizontalHeader()->setDefaultAlignment(Qt::AlignCenter);
    table_->horizontalHeader()->setTextElideMode(Qt::ElideRight);
    table_->horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);
    table_->horizontalHeader()->setMinimumSectionSize(fontMetrics().horizontalAdvance("  100.0 ± 10.0  "));
    auto* tests = new SignificanceView(saves);
    auto* view = new QWidget;
    makeColumnLayout(view, Stretched{table_}, Stretched{tests})->setContentsMargins({});
    connect(tests, &SignificanceView::scopeChanged, this, &ExperimentsPage::refresh);
    addView(view, tr("Table"),
            tr("Accuracy, NMI or AUC in percent: mean ± standard deviation, with the best method in bold, and the "
               "significance tests"),
            {[this, tests] {
                 tests->setSweep(sweep(), cell_);
                 for (int column = 0; column < model_->columnCount(); ++column)
                     table_->setColumnHidden(column, column == model_->baselineColumn() && !model_->sharesBaselines());
             },
             false, TaskScope::All});
    connect(table_->selectionModel(), &QItemSelectionModel::currentChanged, this, [this](const QModelIndex& index) {
        if (index.flags().testFlag(Qt::ItemIsEnabled) && model_->cellAt(index) != cell_)
            setCurrentCell(model_->cellAt(index));
    });
    connect(table_, &QTableView::activated, this, [this] {
        if (sweep().experiment.clustering)
            tabs_->setCurrentWidget(clusters_);
        else if (const auto& result = sweep().results[cell_]; result && !result->hasFailed() && !result->pairSummary)
            experiment_.openAsRuns({cell_});
    });
}

void ExperimentsPage::addPlots() {
    const QString pendingMessage = tr("No cell has finished here. Press Run, or choose another point below.");
    const auto addMeasure = [&](const QString& title, const QString& toolTip, SweepMetric measure,
                                const QString& reason, TaskScope task = TaskScope::Both) {
        auto* plot = new OptionalPlot(title);
        addView(
            plot, title, toolTip,
            {[=, this] { plot->setChart(makeMetricChart(sweep(), cell_, xAxis_->currentIndex(), measure), reason); },
             true, task});
    };
    const auto addScores = [&](const QString& title, const QString& toolTip, ScoreCurve kind) {
        auto* plot = new OptionalPlot(title);
        addView(plot, title, toolTip,
                {[=, this] {
                     plot->setChart(makeScoreChart(sweep(), cell_, kind), findBestCell(sweep(), cell_)
                                                                              ? tr("There are no errors to plot here.")
                                                                              : pendingMessage);
                 },
                 false, kind == ScoreCurve::Cmc ? TaskScope::Recognition : TaskScope::Scores});
    };
    addMeasure(tr("NMI"), tr("Normalised mutual information against the swept setting"), SweepMetric::Nmi,
               pendingMessage, TaskScope::Clustering);
    addMeasure(tr("ARI"), tr("The adjusted Rand index against the swept setting"), SweepMetric::Ari, pendingMessage,
               TaskScope::Clustering);
    addMeasure(tr("Accuracy"), tr("Accuracy against the swept setting"), SweepMetric::Accuracy, pendingMessage);
    addMeasure(tr("AUC"), tr("The area under the ROC curve against the swept setting"), SweepMetric::Accuracy,
               pendingMessage, TaskScope::Verification);
    auto* grid = new GridHeatMap;
    addView(grid, tr("Heat map"), tr("Accuracy or NMI over two settings, or over the methods and one setting"),
            {[this, grid] { grid->setChart(makeAccuracyHeatmap(sweep(), cell_, xAxis_->currentIndex())); }, true,
             TaskScope::All});
    connect(grid, &GridHeatMap::cellClicked, this, &ExperimentsPage::setCurrentCell);
    addScores(tr("CMC"), tr("How often the right person or class is among the best few"), ScoreCurve::Cmc);
    addScores(tr("ROC"), tr("True accepts against false accepts, with the equal error rate"), ScoreCurve::Roc);
    addScores(tr("DET"), tr("False rejects against false accepts, with the equal error rate"), ScoreCurve::Det);
    addReconstruction();
    addMeasure(tr("Time"), tr("The time of one fit, on one thread"), SweepMetric::FitTime, pendingMessage,
               TaskScope::All);
}

void ExperimentsPage::addConfusion(SaveQueue& saves) {
    auto* confusion = new ConfusionView(saves);
    addView(confusion, tr("Confusion"), tr("True against predicted labels in the current cell"),
            {[this, confusion] {
                 confusion->setCell(getCellDataset(sweep(), cell_),
                                    findTestedResult(sweep(), cell_) != nullptr ? sweep().results[cell_] : nullptr);
             },
             false, TaskScope::Recognition});
    connect(confusion, &ConfusionView::sampleActivated, this, &ExperimentsPage::sampleActivated);
}

void ExperimentsPage::addReconstruction() {
    auto* pixelPlot = new OptionalPlot(tr("Reconstruction"));
    auto* featurePlot = new OptionalPlot(tr("Reconstruction in feature space"));
    auto* view = new QWidget;
    makeColumnLayout(view, Stretched{pixelPlot}, Stretched{featurePlot})->setContentsMargins({});
    const auto draw = [=, this] {
        const QString reason = tr("No finished cell has a method that rebuilds its images.");
        const int xAxis = xAxis_->currentIndex();
        pixelPlot->setChart(makeMetricChart(sweep(), cell_, xAxis, SweepMetric::ReconstructionError), reason);
        featurePlot->setChart(makeMetricChart(sweep(), cell_, xAxis, SweepMetric::FeatureSpaceError), reason);
        featurePlot->setVisible(featurePlot->emptyMessage().isEmpty());
        pixelPlot->setVisible(pixelPlot->emptyMessage().isEmpty() || featurePlot->isHidden());
    };
    addView(view, tr("Reconstruction"),
            tr("How well the factors rebuild the training images, in pixels or in a kernel's feature space"),
            {draw, true});
}

void ExperimentsPage::addConvergence() {
    auto* xAxis = new QComboBox;
    xAxis->setObjectName("error against");
    xAxis->setAccessibleName(tr("Horizontal axis"));
    xAxis->addItems({tr("By iteration"), tr("By seconds")});
    auto* plot = new OptionalPlot(tr("Convergence"));
    auto* view = new QWidget;
    makeColumnLayout(view, makeRowLayout(nullptr, xAxis, Spacer{1}), Stretched{plot})->setContentsMargins(0, 4, 0, 0);
    addView(view, tr("Convergence"), tr("The progress of the first split's training"),
            {[=, this] {
                 plot->setChart(makeTrainingErrorChart(sweep(), cell_, xAxis->currentIndex() == 1),
                                tr("No finished cell here has a method that iterates."));
             },
             false, TaskScope::Recognition});
    connect(xAxis, &QComboBox::currentIndexChanged, this, &ExperimentsPage::refresh);
}

void ExperimentsPage::addBreakdown() {
    auto* rows = new TextTableModel(this);
    QTableView* table = makeRowTable(rows, tr("Accuracy for each value"), fontMetrics().height() + 7);
    table->horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);
    auto* plot = new OptionalPlot(tr("By attribute"));
    auto* view = new QWidget;
    makeColumnLayout(view, Stretched{plot, 2}, Stretched{table})->setContentsMargins({});
    const auto draw = [=, this] {
        const std::string attribute = resolveBreakdownAttribute(sweep());
        table->setVisible(!attribute.empty());
        if (attribute.empty()) {
            plot->setChart({}, tr("Choose an attribute to report the accuracy by, under Task on the left."));
            return;
        }
        rows->setTable(makeBreakdownTable(sweep(), attribute));
        plot->setChart(makeBreakdownChart(sweep(), cell_, attribute), tr("No cell has finished here."));
    };
    addView(view, tr("By attribute"), tr("Accuracy for each value of an attribute, such as the lighting"),
            {draw, false, TaskScope::Recognition});
}

void ExperimentsPage::addClusters() {
    const auto draw = [this] {
        const SharedCellResult& result = sweep().results[cell_];
        if (std::exchange(clusteredResult_, result) != result)
            clusters_->setClusters(getCellDataset(sweep(), cell_),
                                   result && result->isClustering() ? result->clusterings.front() : ClusteringResult{});
    };
    addView(clusters_, tr("Groups"), tr("The current cell's groups with their faces, for its first seed"),
            {draw, false, TaskScope::Clustering});
    connect(clusters_, &ClusterView::sampleActivated, this, &ExperimentsPage::sampleActivated);
}

void ExperimentsPage::addGroupErrors(SaveQueue& saves) {
    auto* groups = new GroupErrorsView("cell errors", saves);
    const auto draw = [this, groups] {
        groups->setSource(nullptr, [results = sweep(), cell = cell_](const std::string& /*attribute*/) {
            if (results.experiment.breakdownAttribute.empty())
                throw Error(tr("Choose an attribute to report by, under Task on the left.").toStdString());
            std::vector<PlottedGroups> methods = collectMethodGroups(results, cell);
            std::ranges::stable_partition(
                methods, [&](const PlottedGroups& method) { return method.series == results.cells[cell].method; });
            return methods;
        });
    };
    addView(groups, tr("By group"), tr("False matches and false non-matches for each value of an attribute"),
            {draw, false, TaskScope::Verification});
}

const SweepResults& ExperimentsPage::sweep() const {
    return model_->sweep();
}

void ExperimentsPage::setExportMenu(QMenu* menu) {
    export_->setMenu(menu);
    const auto askForPath = [this](const QString& kind, const char* stem, const char* extension) {
        return askFileToSave(this, tr("Export"), kind, extension, stem);
    };
    const auto addResults = [&](const QString& text, const char* kind, const char* stem, const char* extension) {
        return menu->addAction(text, this,
                               [=, this] { experiment_.exportResultsAs(askForPath(kind, stem, extension)); });
    };
    const QList<QAction*> sweepActions{addResults(tr("&Report with plots, as HTML…"), "HTML", "report", ".html"),
                                       addResults(tr("Table as &CSV…"), "CSV", "results", ".csv"),
                                       addResults(tr("Table as La&TeX…"), "LaTeX", "results", ".tex"),
                                       addResults(tr("Table as &Markdown…"), "Markdown", "results", ".md")};
    addMarkingMenu(*menu);
    menu->addSeparator();
    QAction* allScores = addResults(tr("All scores for Num&Py…"), "NumPy", "scores", ".npz");
    const QList<QAction*> cellActions{
        menu->addAction(tr("This cell's scores for &Bob…"), this,
                        [=, this] { experiment_.exportScoresAs(askForPath("CSV", "scores", ".csv"), cell_); }),
        menu->addAction(tr("This cell's &factors for MATLAB…"), this, [=, this] {
            experiment_.exportFactorsAs(askForPath(tr("MATLAB files"), "factors", ".mat"), cell_);
        })};
    connect(menu, &QMenu::aboutToShow, this, [=, this] {
        for (QAction* action : sweepActions)
            action->setEnabled(cell_ >= 0);
        allScores->setEnabled(cell_ >= 0 && findTestedResult(sweep(), findBestCell(sweep()).value_or(-1)) != nullptr);
        for (QAction* action : cellActions)
            action->setEnabled(findTestedResult(sweep(), cell_) != nullptr);
        if (findPairSummary(sweep(), cell_) != nullptr)
            cellActions.front()->setEnabled(true);
        cellActions.front()->setText(sweep().experiment.verification ? tr("This cell's pair &scores…")
                                                                     : tr("This cell's scores for &Bob…"));
    });
}

void ExperimentsPage::addMarkingMenu(QMenu& menu) {
    QMenu* tests = menu.addMenu(tr("Mar&k the tables by"));
    auto* group = new QActionGroup(tests);
    for (const PairedTestSpec& spec : pairedTestSpecs) {
        QAction* action = group->addAction(tests->addAction(tr("%1 test").arg(spec.title), this, [this, &spec] {
            experiment_.setSignificanceOptions({sweep().experiment.significance.referenceMethod, spec.test});
        }));
        action->setObjectName(QString("mark by ") + spec.id);
        action->setCheckable(true);
    }
    connect(&menu, &QMenu::aboutToShow, this, [=, this] {
        tests->setEnabled(cell_ >= 0 && !sweep().experiment.clustering && !sweep().experiment.verification);
        group->actions().at(static_cast<int>(resolveMarkingTest(sweep())))->setChecked(true);
    });
}

void ExperimentsPage::setSweep(const SweepResults& sweep) {
    const int before = std::exchange(cell_, -1);
    model_->setSweep(sweep);
    bar_->listChoices();
    if (sweep.cells.empty()) {
        setEmptyMessage(tr("Compare methods on the same splits.\n\nOpen a dataset, choose methods and what to vary on "
                           "the left, and press Run.\nOr start from a paper's experiment in the Reproduce menu."));
        return;
    }
    setEmptyMessage({});
    const Experiment& experiment = sweep.experiment;
    title_->setText(experiment.title.empty() ? tr("Experiment on %1").arg(toQString(joinDatasetNames(sweep)))
                                             : toQString(experiment.title));
    QString description = toQString(experiment.description);
    if (const std::string unequal = describeConfounds(experiment, sweep.cells); !unequal.empty())
        description = (description + '\n' + toQString(unequal) + '.').trimmed();
    if (experiment.verification)
        description = (description + '\n' + tr("The table shows the mean AUC of the folds, in percent.")).trimmed();
    description_->setText(description);
    description_->setVisible(!description.isEmpty());
    const TaskScope task = experiment.clustering     ? TaskScope::Clustering
                           : experiment.verification ? TaskScope::Verification
                                                     : TaskScope::Recognition;
    const auto isShown = [&](int tab) {
        return (std::to_underlying(views_[tab].task) & std::to_underlying(task)) != 0;
    };
    if (!isShown(tabs_->currentIndex()))
        tabs_->setCurrentIndex(0);
    for (int tab = 0; tab < tabs_->count(); ++tab)
        tabs_->setTabVisible(tab, isShown(tab));
    xAxis_->clear();
    for (const auto& sweptAxis : experiment.axes) {
        xAxis_->addItem(tr("Along: %1").arg(toQString(getAxisTitle(sweptAxis))));
        if (sweptAxis.values.size() > 1)
            xAxis_->setCurrentIndex(xAxis_->count() - 1);
    }
    fitTable();
    setCurrentCell(before >= 0 && before < std::ssize(sweep.cells) ? before : 0);
}

void ExperimentsPage::fitTable() {
    const bool hasPublished =
        std::ranges::any_of(sweep().cells, [](const Cell& cell) { return cell.published.has_value(); });
    table_->verticalHeader()->setDefaultSectionSize(fontMetrics().height() * (hasPublished ? 3 : 2) + 8);
    table_->verticalHeader()->setMaximumWidth(fontMetrics().averageCharWidth() * 64);
}

void ExperimentsPage::setCurrentCell(int cell) {
    cell_ = cell;
    table_->setCurrentIndex(model_->indexOfCell(cell));
    refresh();
}

void ExperimentsPage::refresh() {
    if (cell_ < 0)
        return;
    const View& view = views_[tabs_->currentIndex()];
    progress_->setText(formatProgress(sweep()));
    xAxis_->setVisible(view.usesSweepAxis && xAxis_->count() > 1);
    bar_->showCell(cell_);
    view.draw();
}

} // namespace facefactor
