#include "ui/pages/cmc/cmc_page.h"

#include "core/io/files/qt_text.h"
#include "ui/document/document.h"
#include "ui/models/summaries.h"
#include "ui/plots/curve_plot.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

#include <QPushButton>

namespace facefactor {

CmcPage::CmcPage(Document& document)
    : accuracy_(makeHeadingLabel({}, 1.7)), explanation_(makeHintLabel()), plot_(new CurvePlot),
      openSet_(new CurvePlot), threshold_(new QPushButton(tr("Move the threshold…"))) {
    threshold_->setObjectName("move threshold");
    connect(threshold_, &QPushButton::clicked, this, &CmcPage::thresholdRequested);
    openSet_->setObjectName("open set");
    openSet_->setAccessibleName(tr("Open-set curves"));
    accuracy_->setWordWrap(false);
    plot_->setAccessibleName(tr("Cumulative match curves"));
    auto* headline = makeRowLayout(nullptr, accuracy_);
    headline->addSpacing(6);
    headline->addWidget(explanation_, 1);
    headline->addWidget(threshold_);
    auto* layout = makeColumnLayout(content(), headline);
    auto* plots = makeRowLayout(nullptr, Stretched{plot_}, Stretched{openSet_});
    layout->addLayout(plots, 1);
    const auto showRuns = [this, &runs = document.runs()] { setRuns(runs.plottedRuns()); };
    connect(&document.runs(), &RunStore::currentChanged, this, showRuns);
    connect(&document.runs(), &RunStore::entryChanged, this, showRuns);
    showRuns();
}

void CmcPage::setRuns(const std::vector<PlottedRun>& runs) {
    std::vector<PlottedRun> tested;
    std::ranges::copy_if(runs, std::back_inserter(tested),
                         [](const auto& each) { return !each.run->summary.cmc.empty(); });
    setEmptyMessage(tested.empty() ? explainMissingResults(runs.empty() ? nullptr : runs.front().run.get())
                                   : QString());
    if (!tested.empty()) {
        const Run& first = *tested.front().run;
        const QString title = toQString(tested.front().title);
        accuracy_->setText(toQString(formatRunAccuracy(first)));
        explanation_->setText(first.splits.size() > 1
                                  ? tr("%1: right at the first guess, as mean and standard deviation over %2 splits.")
                                        .arg(title, QString::number(first.splits.size()))
                                  : tr("%1: right at the first guess on one split.").arg(title));
        if (const QString pixels = formatBaseline(first); !pixels.isEmpty())
            explanation_->setText(
                tr("%1 The pixels, with the same steps and classifier, reach %2.").arg(explanation_->text(), pixels));
    }
    plot_->setChart(makeCmcChart(tested));
    openSet_->setChart(makeOpenSetChart(tested));
    openSet_->setVisible(!openSet_->chart().curves.empty());
    threshold_->setVisible(!openSet_->isHidden());
}

} // namespace facefactor
