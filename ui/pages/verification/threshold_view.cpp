#include "ui/pages/verification/threshold_view.h"

#include "core/io/files/qt_text.h"
#include "core/report/tables/verification_tables.h"
#include "ui/pages/verification/pair_gallery.h"
#include "ui/plots/threshold_histogram.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

#include <QDoubleSpinBox>

#include <algorithm>

namespace facefactor {

ThresholdView::ThresholdView(const QString& name)
    : histogram_(new ThresholdHistogram), thresholdBox_(new QDoubleSpinBox), falseMatches_(makeHeadingLabel()),
      falseNonMatches_(makeHeadingLabel()), changedMated_(new PairGallery(tr("Mated pairs that change sides"))),
      changedNonMated_(new PairGallery(tr("Non-mated pairs that change sides"))) {
    histogram_->setObjectName(name + " histogram");
    thresholdBox_->setObjectName(name + " threshold");
    thresholdBox_->setAccessibleName(tr("Threshold"));
    thresholdBox_->setDecimals(4);
    thresholdBox_->setKeyboardTracking(false);
    falseMatches_->setObjectName(name + " false matches");
    falseNonMatches_->setObjectName(name + " false non-matches");
    falseMatches_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    auto* counts = makeRowLayout(nullptr, Stretched{falseNonMatches_}, thresholdBox_, Stretched{falseMatches_});
    makeRowLayout(this, Stretched{makeColumnLayout(nullptr, Stretched{histogram_}, counts)},
                  Stretched{makeColumnLayout(nullptr, Stretched{changedNonMated_}, Stretched{changedMated_})})
        ->setContentsMargins(0, 6, 0, 0);

    connect(thresholdBox_, &QDoubleSpinBox::valueChanged, histogram_,
            [this](double value) { histogram_->setThreshold(static_cast<float>(value)); });
    connect(histogram_, &ThresholdHistogram::thresholdChanged, this, [this] {
        showErrors();
        emit thresholdChanged();
    });
}

float ThresholdView::threshold() const {
    return histogram_->threshold();
}

void ThresholdView::setRun(std::shared_ptr<const PairRun> run, DecisionKind kind, float reference) {
    run_ = std::move(run);
    kind_ = kind;
    const ScoreHistograms histograms = computeScoreHistograms(run_->pairs);
    histogram_->setHistograms(
        histograms, static_cast<float>(std::clamp<double>(reference, histograms.minScore, histograms.maxScore)));
    const QSignalBlocker blocker(thresholdBox_);
    thresholdBox_->setRange(histograms.minScore, histograms.maxScore);
    thresholdBox_->setSingleStep((histograms.maxScore - histograms.minScore) / 200);
    showErrors();
}

void ThresholdView::showErrors() {
    if (!run_)
        return;
    const auto formatErrors = [](const QString& title, int errorCount, int pairCount) {
        return tr("%1\n%2 of %3 (%4%)")
            .arg(title, QString::number(errorCount), QString::number(pairCount),
                 toQString(formatRatePercent(static_cast<double>(errorCount) / std::max(pairCount, 1))));
    };
    const bool isSearch = kind_ == DecisionKind::OpenSetSearch;
    const auto [falseMatchCount, falseNonMatchCount] = run_->pairs.countErrors(threshold());
    falseMatches_->setText(formatErrors(isSearch ? tr("False positives (FPIR)") : tr("False matches"), falseMatchCount,
                                        run_->summary.nonMatedCount));
    falseNonMatches_->setText(formatErrors(isSearch ? tr("False negatives (FNIR)") : tr("False non-matches"),
                                           falseNonMatchCount, run_->summary.matedCount));
    const QSignalBlocker blocker(thresholdBox_);
    thresholdBox_->setValue(threshold());
    showChangedPairs(*changedMated_, true);
    showChangedPairs(*changedNonMated_, false);
}

void ThresholdView::showChangedPairs(PairGallery& gallery, bool isMated) {
    constexpr int maxPairCount = 3;
    const float reference = histogram_->reference();
    const RankedPairs& pairs = run_->pairs;
    const bool isSearch = kind_ == DecisionKind::OpenSetSearch;
    const QString kind = isMated ? (isSearch ? tr("Mated probes") : tr("Mated pairs"))
                                 : (isSearch ? tr("Non-mated probes") : tr("Non-mated pairs"));
    const int changedCount =
        std::abs(pairs.countRejected(isMated, threshold()) - pairs.countRejected(isMated, reference));
    const bool isMoved = threshold() != reference;
    gallery.setPairs(!isMoved ? kind
                              : (threshold() > reference ? tr("%1 now rejected: %2") : tr("%1 now accepted: %2"))
                                    .arg(kind, QString::number(changedCount)),
                     run_->dataset, pairs.findChangedPairs(isMated, reference, threshold(), maxPairCount),
                     isMoved ? tr("None changes sides.") : tr("Drag the threshold to see those that change sides."));
}

} // namespace facefactor
