#include "ui/pages/verification/run_pairs_page.h"

#include "core/io/datasets/pair_list.h"
#include "core/io/files/qt_text.h"
#include "ui/document/document.h"
#include "ui/forms/parameter_form.h"
#include "ui/models/summaries.h"
#include "ui/pages/verification/pair_run_view.h"
#include "ui/widgets/file_dialogs.h"
#include "ui/widgets/job_bar.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

#include <QComboBox>
#include <QFileInfo>
#include <QPushButton>

#include <algorithm>

namespace facefactor {
namespace {

/// The threshold is the mean of the splits' calibrated ones, if they all have one.
ThresholdedPairRun collectThresholdedSearches(const Run& run) {
    ThresholdedPairRun searches = addDefaultThreshold(collectOpenSetSearches(run));
    std::vector<double> thresholds;
    for (const SplitResult& split : run.splits) {
        if (split.threshold.isCalibrated())
            thresholds.push_back(split.threshold.computeThreshold(defaultFalseAcceptRate));
    }
    if (thresholds.size() == run.splits.size())
        searches.threshold = static_cast<float>(computeMeanStd(thresholds).mean);
    return searches;
}

PairRun verifyListWithRun(const Run& run, const QString& path, Monitor& monitor) {
    VerificationTask task;
    setPairListPath(task, toPath(path));
    PreprocessingCache cache(run.dataset);
    return evaluatePairs(cache, resolveVerificationTask(task, *run.dataset), run.protocol, run.pipeline, monitor);
}

} // namespace

RunPairsPage::RunPairsPage(Document& document)
    : document_(document), source_(makePanelComboBox("verified pairs", tr("Pairs to verify"))),
      message_(makeHintLabel()), view_(new PairRunView("run pairs", document.getSaveQueue())) {
    source_->setMinimumContentsLength(24);
    message_->setObjectName("run pairs message");
    message_->setAlignment(Qt::AlignCenter);
    auto* list = new QPushButton(tr("Open a list of pairs…"));
    list->setToolTip(tr("Fits this run's method for each fold of a list, such as LFW's, and verifies its pairs"));
    makeColumnLayout(content(), makeRowLayout(nullptr, source_, list, Spacer{1}, new JobBar(job_, tr("Scoring pairs"))),
                     Stretched{message_}, Stretched{view_});

    connect(list, &QPushButton::clicked, this, [this] {
        verifyPairList(askFileToOpen(this, tr("Open a list of pairs"), tr("Lists (*.txt *.csv);;All files (*)")));
    });
    // Also emitted for the current item, which resumes after Cancel.
    connect(source_, &QComboBox::activated, this, &RunPairsPage::refresh);
    connect(&job_, &Job::failed, this, &RunPairsPage::showMessage);
    const auto showRun = [this] {
        pairListPath_.clear();
        listSources();
        refresh();
    };
    connect(&document.runs(), &RunStore::currentChanged, this, showRun);
    showRun();
}

void RunPairsPage::listSources() {
    const auto run = document_.runs().current();
    const QVariant previous = source_->currentData();
    source_->clear();
    source_->addItem(tr("All pairs of test images"), static_cast<int>(Source::TestPairs));
    if (run && std::ranges::any_of(run->splits, [](const auto& split) { return split.comparisonScores.has_value(); }))
        source_->addItem(tr("Open-set identification"), static_cast<int>(Source::OpenSet));
    if (!pairListPath_.isEmpty())
        source_->addItem(QFileInfo(pairListPath_).fileName(), static_cast<int>(Source::PairList));
    source_->setCurrentIndex(std::max(source_->findData(previous), 0));
}

void RunPairsPage::selectSource(Source source) {
    if (const int index = source_->findData(static_cast<int>(source)); index >= 0) {
        source_->setCurrentIndex(index);
        refresh();
    }
}

void RunPairsPage::showOpenSet() {
    selectSource(Source::OpenSet);
}

void RunPairsPage::verifyPairList(const QString& path) {
    if (path.isEmpty())
        return;
    pairListPath_ = path;
    listSources();
    selectSource(Source::PairList);
}

void RunPairsPage::showEvent(QShowEvent* /*event*/) {
    if (isStale_)
        refresh();
}

void RunPairsPage::showMessage(const QString& message) {
    view_->hide();
    message_->setText(message);
    message_->show();
}

void RunPairsPage::refresh() {
    job_.cancel();
    const auto run = document_.runs().current();
    setEmptyMessage(explainMissingResults(run.get()));
    isStale_ = !isVisible();
    if (isStale_ || !emptyMessage().isEmpty())
        return;
    const auto source = static_cast<Source>(source_->currentData().toInt());
    showMessage(tr("The selected pairs are not scored yet."));
    if (source != Source::OpenSet && !document_.authorizer().authorize(run->pipeline))
        return;
    job_.start(
        [run, source, path = pairListPath_](Monitor& monitor) {
            return source == Source::OpenSet
                       ? collectThresholdedSearches(*run)
                       : addDefaultThreshold(source == Source::PairList ? verifyListWithRun(*run, path, monitor)
                                                                        : evaluateTestPairs(*run, monitor));
        },
        [this, source](const ThresholdedPairRun& result) {
            view_->setRun(result.run,
                          source == Source::OpenSet ? DecisionKind::OpenSetSearch : DecisionKind::Verification,
                          result.threshold);
            message_->hide();
            view_->show();
        });
}

} // namespace facefactor
