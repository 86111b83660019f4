#include "ui/pages/breakdown/breakdown_page.h"

#include "core/data/attributes.h"
#include "core/data/predefined_splits.h"
#include "core/experiment/group_errors.h"
#include "core/io/files/qt_text.h"
#include "ui/document/document.h"
#include "ui/models/summaries.h"
#include "ui/pages/breakdown/group_errors_view.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

#include <QDoubleSpinBox>

#include <algorithm>

namespace facefactor {
namespace {

/// The attribute of the split, or else the one most associated with errors.
std::string chooseDefaultAttribute(const Run& run) {
    const std::string splitAttribute = getSplitAttribute(run.protocol.split);
    return std::ranges::contains(listAttributeNames(*run.dataset), splitAttribute)
               ? splitAttribute
               : findSignificantAttribute(*run.dataset, countErrorsBySample(*run.dataset, run.splits))
                     .value_or(attribute::person);
}

/// Includes only the runs that share the first run's images.
std::vector<PlottedGroups> computeRunGroups(const std::vector<PlottedRun>& runs, const std::string& attribute,
                                            double falseMatchRate) {
    std::vector<PlottedGroups> methods;
    for (const auto& [title, series, run] : runs) {
        if (run->dataset && run->dataset->samples.front().image == runs.front().run->dataset->samples.front().image)
            methods.push_back(
                {title, series, computeGroupErrors(*run->dataset, run->splits, attribute, falseMatchRate)});
    }
    return methods;
}

QString formatAccuracyInterval(const ValueAccuracy& row) {
    return BreakdownPage::tr("%1% (95% CI %2–%3)")
        .arg(100 * row.accuracy, 0, 'f', 0)
        .arg(100 * row.lowerBound, 0, 'f', 0)
        .arg(100 * row.upperBound, 0, 'f', 0);
}

} // namespace

BreakdownPage::BreakdownPage(Document& document)
    : document_(document), noiseFinding_(makePlainLabel()), hint_(makeHintLabel()),
      falseMatchPercent_(new QDoubleSpinBox), groups_(new GroupErrorsView("breakdown", document.getSaveQueue())) {
    noiseFinding_->setObjectName("noise finding");
    falseMatchPercent_->setAccessibleName(tr("Overall false match rate"));
    falseMatchPercent_->setToolTip(tr("All groups share the threshold that gives this false match rate overall"));
    falseMatchPercent_->setRange(100 * minFalseAcceptRate, 100 * maxFalseAcceptRate);
    falseMatchPercent_->setDecimals(1);
    falseMatchPercent_->setValue(100 * defaultFalseAcceptRate);
    falseMatchPercent_->setSuffix("%");
    falseMatchPercent_->setKeyboardTracking(false);
    groups_->addControl(new QLabel(tr("at an overall FMR of")));
    groups_->addControl(falseMatchPercent_);
    makeColumnLayout(content(), noiseFinding_, Stretched{groups_}, hint_);

    connect(falseMatchPercent_, &QDoubleSpinBox::valueChanged, this, &BreakdownPage::refresh);
    connect(groups_, &GroupErrorsView::valueActivated, this, &BreakdownPage::valueActivated);
    connect(groups_, &GroupErrorsView::attributeShown, this, [this](const std::string& name, bool isCrossed) {
        hint_->setText((isCrossed ? QString() : tr("Double-click a row to see its images. ")) +
                       (name.contains(attribute::sideLight)
                            ? tr("Side-light is measured: how much darker one half of an image is than the other.")
                            : QString()));
    });
    connect(&document.runs(), &RunStore::currentChanged, this, &BreakdownPage::refresh);
    connect(&document.runs(), &RunStore::currentChanged, this, &BreakdownPage::refreshNoiseFinding);
    connect(&document.runs(), &RunStore::entryChanged, this, &BreakdownPage::refresh);
    refresh();
}

QString BreakdownPage::describeAttributeEffect(const std::string& attribute, const std::vector<ValueAccuracy>& rows) {
    const QString name = toQString(attribute);
    if (rows.size() < 2)
        return tr("Only one value of %1 was tested, so there is nothing to compare.").arg(name);
    const auto gap = findAccuracyGap(rows);
    if (!gap)
        return tr("The 95% confidence intervals all overlap, so these figures do not establish an effect of %1.")
            .arg(name);
    return tr("Accuracy is %1 for %2 %3, and %4 for %5.")
        .arg(formatAccuracyInterval(gap->higher), name, toQString(gap->higher.value),
             formatAccuracyInterval(gap->lower), toQString(gap->lower.value));
}

QString BreakdownPage::describeTestNoiseEffect(const std::vector<ValueAccuracy>& rows) {
    if (rows.empty())
        return {};
    return tr("Accuracy is %1 without the test noise, and %2 with it, on %3 of the first split.")
        .arg(formatAccuracyInterval(rows.front()), formatAccuracyInterval(rows.back()),
             toQString(formatCount(rows.front().testCount, "test image", "test images")));
}

void BreakdownPage::refreshNoiseFinding() {
    noiseJob_.cancel();
    noiseFinding_->hide();
    if (const auto run = document_.runs().current(); run && run->protocol.testNoise)
        noiseJob_.start([run](Monitor&) { return measureTestNoiseEffect(*run); },
                        [this](const std::vector<ValueAccuracy>& rows) {
                            noiseFinding_->setText(describeTestNoiseEffect(rows));
                            noiseFinding_->setVisible(!rows.empty());
                        });
}

void BreakdownPage::refresh() {
    const auto run = document_.runs().current();
    setEmptyMessage(explainMissingResults(run.get()));
    if (!emptyMessage().isEmpty()) {
        groups_->setSource(nullptr, {});
        return;
    }
    groups_->setSource(run->dataset, [run, runs = document_.runs().plottedRuns(),
                                      rate = falseMatchPercent_->value() / 100](const std::string& name) {
        return computeRunGroups(runs, name.empty() ? chooseDefaultAttribute(*run) : name, rate);
    });
}

} // namespace facefactor
