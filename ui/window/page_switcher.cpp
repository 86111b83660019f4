#include "ui/window/page_switcher.h"

#include "ui/document/document.h"
#include "ui/forms/experiment_form.h"
#include "ui/forms/section.h"
#include "ui/forms/side_panel.h"
#include "ui/pages/bases/bases_page.h"
#include "ui/pages/breakdown/breakdown_page.h"
#include "ui/pages/clustering/clustering_page.h"
#include "ui/pages/cmc/cmc_page.h"
#include "ui/pages/convergence/convergence_page.h"
#include "ui/pages/dataset/dataset_page.h"
#include "ui/pages/dataset/preview_tab.h"
#include "ui/pages/dataset/sample_grid.h"
#include "ui/pages/experiments/confusion_view.h"
#include "ui/pages/experiments/experiments_page.h"
#include "ui/pages/explanation/explanation_page.h"
#include "ui/pages/overview/overview_page.h"
#include "ui/pages/recognition/identification_view.h"
#include "ui/pages/recognition/model_bar.h"
#include "ui/pages/recognition/recognition_page.h"
#include "ui/pages/results/results_page.h"
#include "ui/pages/survey/survey_page.h"
#include "ui/pages/tuning/tuning_page.h"
#include "ui/pages/verification/run_pairs_page.h"
#include "ui/pages/verification/verification_page.h"
#include "ui/widgets/stack.h"
#include "ui/window/run_list.h"

#include <QBoxLayout>
#include <QSettings>
#include <QSplitter>
#include <QTabBar>
#include <QTabWidget>
#include <QToolButton>

#include <algorithm>

namespace facefactor {

template <class Widget>
Widget* PageSwitcher::addPage(QTabWidget* tabs, Widget* widget, const QString& title, const QString& help) {
    if (tabs != nullptr)
        tabs->addTab(widget, title);
    pages_.push_back({widget, title, help});
    return widget;
}

PageSwitcher::PageSwitcher(Document& document)
    : document_(document), bar_(new ActivityBar(document.data())), activities_(new Stack), exploring_(new Stack),
      training_(new QTabWidget), datasetPage_(new DatasetPage(document)),
      panel_(new SidePanel(document.data(), document.trainer())), runList_(new RunList(document.runs())),
      experimentForm_(new ExperimentForm(document)), experimentsPage_(new ExperimentsPage(document)),
      modelBar_(new ModelBar(document)), recognitionPage_(new RecognitionPage(document)),
      verificationPage_(new VerificationPage(document)) {
    exploring_->addWidget(addPage(nullptr, datasetPage_, tr("Explore"), "exploring.md"));
    activities_->addWidget(exploring_);
    activities_->addWidget(buildTraining());
    activities_->addWidget(makeSettingsSplitter(
        "experiment", experimentForm_, addPage(nullptr, experimentsPage_, tr("Compare"), "window.md#compare")));
    activities_->addWidget(buildRecognition());
    makeCompactColumn(this, {activities_}, 0);

    connect(&bar_->tabs(), &QTabBar::currentChanged, this, [this](int index) {
        activities_->setCurrentIndex(index);
        document_.experiment().setActive(activity() == Activity::Compare);
    });
    connect(panel_, &SidePanel::settingsChanged, datasetPage_, &DatasetPage::setSettings);
    connect(experimentsPage_, &ExperimentsPage::sampleActivated, this, [this](int sample) {
        showSample(getCellDataset(experimentsPage_->sweep(), experimentsPage_->currentCell()).get(), sample);
    });
    connectExplanationPage();
    connectDocument();
}

PageSwitcher::~PageSwitcher() {
    // The preview refers to the view model that the dataset page owns.
    delete previewPage_;
}

QSplitter* PageSwitcher::makeSettingsSplitter(const char* name, QWidget* settings, QWidget* pages) {
    auto* splitter = new QSplitter;
    splitter->setObjectName(name);
    splitter->addWidget(settings);
    splitter->addWidget(pages);
    splitter->setStretchFactor(1, 1);
    splitter->setChildrenCollapsible(false);
    splitter->setSizes({310, 1000});
    splitter->restoreState(QSettings().value("layout/" + splitter->objectName()).toByteArray());
    splitters_ << splitter;
    return splitter;
}

QWidget* PageSwitcher::buildTraining() {
    training_->setAccessibleName(tr("Pages of the run"));
    overviewPage_ = addPage(training_, new OverviewPage(document_), tr("Overview"), "window.md#train");
    basesPage_ = addPage(training_, new BasesPage(document_), tr("Bases"), "bases.md");
    auto* convergence = addPage(training_, new ConvergencePage(document_), tr("Convergence"), "window.md#train");
    auto* cmc = addPage(training_, new CmcPage(document_), tr("CMC"), "window.md#train");
    auto* results = addPage(training_, new ResultsPage(document_), tr("Results"), "window.md#train");
    addPage(training_, new ExplanationPage(document_), tr("Why this name?"), "bases.md#why-this-name");
    auto* breakdown = addPage(training_, new BreakdownPage(document_), tr("Why it fails"), "attributes.md");
    auto* pairs = addPage(training_, new RunPairsPage(document_), tr("Verification"), "verification.md");
    connect(cmc, &CmcPage::thresholdRequested, this, [this, pairs] {
        pairs->showOpenSet();
        showPage(pairs);
    });
    auto* survey = addPage(training_, new SurveyPage(document_, [this] { return panel_->request(); }),
                           tr("Which rank?"), "rank.md");
    previewPage_ = addPage(training_, new PreviewTab(datasetPage_->viewModel()), tr("Preview"), "window.md#train");
    tuningPage_ = addPage(training_, new TuningPage(document_), tr("Find best"), "find-best.md");

    auto* right = new QSplitter(Qt::Vertical);
    right->setObjectName("run list");
    right->addWidget(training_);
    right->addWidget(runList_);
    right->setStretchFactor(0, 1);
    right->setContentsMargins(0, 6, 6, 0);
    right->setChildrenCollapsible(false);
    right->setSizes({520, 104});
    right->restoreState(QSettings().value("layout/" + right->objectName()).toByteArray());
    splitters_ << right;

    connect(overviewPage_, &OverviewPage::sectionActivated, this, [=, this](OverviewPage::Part part) {
        const std::array<QWidget*, 5> pageOfPart{cmc, basesPage_, convergence, results, breakdown};
        if (part == OverviewPage::Part::Misclassifications)
            results->showMisclassified();
        showPage(pageOfPart.at(static_cast<std::size_t>(part)));
    });
    const auto trainVariant = [this](const PipelineConfig& pipeline, const Protocol& protocol) {
        panel_->restore(pipeline, protocol);
        panel_->requestTraining();
    };
    connect(overviewPage_, &OverviewPage::variantRequested, this, trainVariant);
    connect(survey, &SurveyPage::variantRequested, this, trainVariant);
    connect(survey, &SurveyPage::variantRequested, this, [this] { showPage(overviewPage_); });
    connect(panel_, &SidePanel::settingsChanged, survey, &SurveyPage::setPipeline);
    connect(runList_, &RunList::restoreRequested, panel_, &SidePanel::restore);
    connect(results, &ResultsPage::sampleActivated, this,
            [this](int sample) { showSample(document_.runs().current()->dataset.get(), sample); });
    connect(breakdown, &BreakdownPage::valueActivated, this,
            [this](const std::string& attribute, const std::string& value) {
                if (document_.data().isBaseOf(document_.runs().current()->dataset.get())) {
                    showPage(datasetPage_);
                    datasetPage_->showValue(attribute, value);
                }
            });
    return makeSettingsSplitter("training", panel_, right);
}

QWidget* PageSwitcher::buildRecognition() {
    auto* tabs = new QTabWidget;
    tabs->setAccessibleName(tr("Jobs with photos"));
    auto* identificationTab = new QWidget;
    makeCompactColumn(identificationTab,
                      {modelBar_, addPage(nullptr, recognitionPage_, tr("Who is it?"), "recognition.md")}, 0)
        ->setStretch(1, 1);
    tabs->addTab(identificationTab, pages_.back().title);
    addPage(tabs, verificationPage_, tr("Same person?"), "photos.md#are-these-two-the-same-person");
    auto* groups = addPage(tabs, new ClusteringPage(document_, [this] { return panel_->request().pipeline; }),
                           tr("Sort by person"), "photos.md#sorting-a-heap-of-photos");
    connect(groups, &ClusteringPage::sampleActivated, this, &PageSwitcher::showSample);
    auto* margins = new QWidget;
    makeCompactColumn(margins, {tabs})->setContentsMargins(6, 6, 6, 0);
    return margins;
}

void PageSwitcher::setStartPage(QWidget* page) {
    exploring_->addWidget(page);
    const auto updateCurrentPage = [this, page] {
        OpenDataset& opened = document_.data();
        exploring_->setCurrentWidget(opened.dataset() || opened.readingJob().isRunning() ? datasetPage_ : page);
        // Otherwise the first field would receive the focus when the start page is hidden.
        if (auto* grid = datasetPage_->findChild<SampleGrid*>(); opened.dataset() && grid->isVisible())
            grid->setFocus();
    };
    connect(&document_.data(), &OpenDataset::replaced, this, updateCurrentPage);
    connect(&document_.data().readingJob(), &Job::runningChanged, this, updateCurrentPage);
    updateCurrentPage();
}

void PageSwitcher::setFigureAction(QAction* action) {
    auto* button = new QToolButton;
    button->setDefaultAction(action);
    training_->setCornerWidget(button);
}

void PageSwitcher::setStageAction(QAction* action) {
    auto* button = new QToolButton;
    button->setDefaultAction(action);
    activities_->widget(static_cast<int>(Activity::Recognize))->findChild<QTabWidget*>()->setCornerWidget(button);
}

void PageSwitcher::setOpenDirectoryAction(QAction* action) {
    connect(recognitionPage_, &RecognitionPage::datasetRequested, action, &QAction::trigger);
    findChild<ClusteringPage*>()->setPlaceholderAction(action);
}

void PageSwitcher::connectExplanationPage() {
    auto* page = findChild<ExplanationPage*>();
    // Each request precedes `showPage`, which would otherwise start the page's default explanation.
    const auto showTestSample = [this, page](int splitIndex, int sample) {
        page->showTestSample(splitIndex, sample);
        showPage(page);
    };
    connect(findChild<ResultsPage*>(), &ResultsPage::explanationRequested, this, showTestSample);
    connect(overviewPage_, &OverviewPage::explanationRequested, this,
            [showTestSample](int sample) { showTestSample(0, sample); });
    connect(recognitionPage_->findChild<IdentificationView*>(), &IdentificationView::explanationRequested, this,
            [this, page](const std::shared_ptr<const Model>& model, const NamedFace& probe, const QString& decision) {
                page->showProbe(model, probe, decision);
                showPage(page);
            });
    connect(experimentsPage_->findChild<ConfusionView*>(), &ConfusionView::explanationRequested, this,
            [this, page](int sample, int predictedPerson) {
                if (const int cell = experimentsPage_->currentCell(); cell >= 0) {
                    page->showCellSample(experimentsPage_->sweep(), cell, sample, predictedPerson);
                    showPage(page);
                }
            });
}

void PageSwitcher::connectDocument() {
    const RunStore& runs = document_.runs();
    connect(&runs, &RunStore::currentChanged, this, &PageSwitcher::showRun);
    connect(&runs, &RunStore::modelOpened, this, [this, &runs] {
        showPage(runs.current()->model->gallery.getPeople().empty() ? static_cast<QWidget*>(basesPage_)
                                                                    : recognitionPage_);
    });
    connect(&document_.trainer().job(), &Job::runningChanged, this, &PageSwitcher::showTraining);
    connect(&document_.trainer(), &Trainer::comparisonPairAdded, this, [this] {
        showPage(basesPage_);
        basesPage_->compareWithLatest();
        // Opens the demo dataset, so that Train is enabled after the tutorial.
        if (!document_.data().dataset() && !document_.data().readingJob().isRunning())
            document_.data().open({});
    });
    connect(&document_.experiment(), &OpenExperiment::experimentReplaced, this,
            [this] { showActivity(Activity::Compare); });
    connect(&document_.experiment(), &OpenExperiment::cellOpened, this, [this] { showPage(overviewPage_); });
    connect(&document_, &Document::projectRestored, this,
            [this, &runs] { showActivity(runs.current() ? Activity::Train : Activity::Explore); });
    showRun();
}

void PageSwitcher::showRun() {
    const auto run = document_.runs().current();
    runList_->setVisible(run != nullptr);
    const bool hasChoice = document_.trainer().isSearching() || (run && run->model->record.search);
    if (!hasChoice && training_->currentWidget() == tuningPage_)
        training_->setCurrentWidget(overviewPage_);
    training_->setTabVisible(training_->indexOf(tuningPage_), hasChoice);
}

void PageSwitcher::showTraining() {
    const Trainer& trainer = document_.trainer();
    if (!trainer.isTraining()) {
        // Queued, because the run, if any, is added just after this signal.
        QMetaObject::invokeMethod(this, &PageSwitcher::showRun, Qt::QueuedConnection);
        return;
    }
    showRun();
    const QWidget* page = training_->currentWidget();
    if (trainer.isSearching() && activity() != Activity::Recognize)
        training_->setCurrentWidget(tuningPage_);
    else if (page == tuningPage_ || page == previewPage_)
        training_->setCurrentWidget(overviewPage_);
    // Training started from the recognition page does not switch activities.
    if (activity() == Activity::Explore)
        showActivity(Activity::Train);
}

Activity PageSwitcher::activity() const {
    return static_cast<Activity>(bar_->tabs().currentIndex());
}

void PageSwitcher::showActivity(Activity activity) {
    bar_->tabs().setCurrentIndex(static_cast<int>(activity));
}

void PageSwitcher::showPage(QWidget* page) {
    for (QWidget* inner = page; inner != activities_; inner = inner->parentWidget()) {
        if (auto* tabs = qobject_cast<QTabWidget*>(inner->parent()->parent());
            tabs != nullptr && tabs->indexOf(inner) >= 0)
            tabs->setCurrentWidget(inner);
        else if (inner->parent() == activities_)
            bar_->tabs().setCurrentIndex(activities_->indexOf(inner));
    }
}

RecognitionPage& PageSwitcher::showRecognitionPage() {
    showPage(recognitionPage_);
    return *recognitionPage_;
}

void PageSwitcher::showSample(const Dataset* dataset, int sample) {
    if (document_.data().isBaseOf(dataset) && sample < std::ssize(document_.data().dataset()->samples)) {
        showPage(datasetPage_);
        datasetPage_->showSample(sample);
    }
}

void PageSwitcher::setSettingsVisible(bool areVisible) {
    panel_->setVisible(areVisible);
    experimentForm_->setVisible(areVisible);
}

void PageSwitcher::saveLayout() const {
    for (const QSplitter* splitter : splitters_)
        QSettings().setValue("layout/" + splitter->objectName(), splitter->saveState());
}

QString PageSwitcher::helpLink() const {
    const auto shown =
        std::ranges::find_if(pages_, [this](const Page& page) { return page.widget->isVisibleTo(this); });
    return shown == pages_.end() ? "walkthrough.md" : shown->help;
}

} // namespace facefactor
