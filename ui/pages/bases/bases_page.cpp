#include "ui/pages/bases/bases_page.h"

#include "core/report/figures/run_figures.h"
#include "core/report/inspection/feature_map_parts.h"
#include "core/report/inspection/imputation.h"
#include "ui/document/document.h"
#include "ui/pages/bases/basis_browser.h"
#include "ui/pages/bases/codes_view.h"
#include "ui/pages/bases/imputation_view.h"
#include "ui/pages/bases/matrices_view.h"
#include "ui/pages/bases/network_parts_view.h"
#include "ui/pages/bases/reconstruction_view.h"
#include "ui/pages/bases/stability_view.h"
#include "ui/plots/figure_provider.h"
#include "ui/widgets/layouts.h"

#include <QTabWidget>

#include <algorithm>

namespace facefactor {

BasesPage::BasesPage(Document& document)
    : tabs_(new QTabWidget), browser_(new BasisBrowser), reconstruction_(new ReconstructionView),
      matrices_(new MatricesView), network_(new NetworkPartsView), codes_(new CodesView),
      stability_(new StabilityView(document.getSaveQueue())), imputation_(new ImputationView(document.getSaveQueue())) {
    tabs_->setDocumentMode(true);
    tabs_->setAccessibleName(tr("Views of the bases"));
    tabs_->addTab(browser_, tr("All bases"));
    tabs_->addTab(reconstruction_, tr("Rebuild a face"));
    tabs_->addTab(codes_, tr("Codes (H)"));
    tabs_->addTab(matrices_, tr("Kernel and graph"));
    tabs_->addTab(network_, tr("What the network sees"));
    tabs_->addTab(stability_, tr("Are these parts real?"));
    tabs_->addTab(imputation_, tr("Missing pixels"));
    makeColumnLayout(content(), tabs_)->setContentsMargins(0, 4, 0, 0);
    setRuns({}, -1);

    const RunStore& runs = document.runs();
    const auto showRuns = [this, &runs] { setRuns(runs.entries(), runs.currentRow()); };
    connect(&runs, &RunStore::currentChanged, this, showRuns);
    connect(&runs, &RunStore::entryChanged, this, showRuns);
    browser_->setAccessibleName(tr("Bases"));
    reconstruction_->setAccessibleName(tr("Rebuilt faces"));
    // Each figure includes the current run and the checked runs.
    new FigureProvider(browser_, [this, &runs] {
        auto shown = runs.plottedRuns();
        if (const RunEntry& other = browser_->comparedEntry();
            other.run && !std::ranges::contains(shown, other.run, &PlottedRun::run))
            shown.push_back({other.name.toStdString(), other.series(), other.run});
        return [shown] { return makeBasisSheet(shown); };
    });
    new FigureProvider(reconstruction_,
                       [&runs] { return [shown = runs.plottedRuns()] { return makeReconstructionSheet(shown); }; });
    connect(&document.trainer(), &Trainer::basesChanged, this, &BasesPage::showLive);
    // Clears the live snapshot after canceled or failed training.
    connect(&document.trainer().job(), &Job::runningChanged, this, [showRuns](bool isRunning) {
        if (!isRunning)
            showRuns();
    });
}

void BasesPage::showLive(const BasisSnapshot& snapshot) {
    browser_->showLive(snapshot);
    reconstruction_->setRun(nullptr);
    matrices_->setRun(nullptr);
    codes_->setModel(nullptr);
    setEmptyMessage({});
}

void BasesPage::setRuns(const std::vector<RunEntry>& runs, int current) {
    const std::shared_ptr<const Run> run = current < 0 ? nullptr : runs[current].run;
    browser_->setRuns(runs, current);
    reconstruction_->setRun(run);
    matrices_->setRun(run);
    stability_->setRun(run);
    const bool isIncomplete = run && hasMissingPixels(*run);
    imputation_->setRun(isIncomplete ? run : nullptr);
    if (!isIncomplete && tabs_->currentWidget() == imputation_)
        tabs_->setCurrentWidget(browser_);
    tabs_->setTabVisible(tabs_->indexOf(imputation_), isIncomplete);
    codes_->setModel(run ? run->model : nullptr);
    const bool hasParts = run && hasFeatureMaps(*run->model);
    network_->setModel(hasParts ? run->model : nullptr);
    tabs_->setTabVisible(tabs_->indexOf(network_), hasParts);
    if (hasParts || tabs_->currentWidget() == network_)
        tabs_->setCurrentWidget(hasParts ? static_cast<QWidget*>(network_) : browser_);
    setEmptyMessage(run ? QString() : tr("Press Train to see the parts that a method learns to build faces from."));
}

void BasesPage::compareWithLatest() {
    tabs_->setCurrentWidget(browser_);
    browser_->compareWithLatest();
}

} // namespace facefactor
