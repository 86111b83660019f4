#pragma once

#include "core/experiment/verification/pair_run.h"

#include <QWidget>

class QDoubleSpinBox;
class QLabel;

namespace facefactor {

class PairGallery;
class ThresholdHistogram;

/// What each pair of a PairRun stands for, which decides the names of the errors.
enum class DecisionKind { Verification, OpenSetSearch };

/// A draggable threshold over the score histograms, with both error counts and the pairs that change sides.
class ThresholdView : public QWidget {
    Q_OBJECT

public:
    /// `name` starts the object names of its parts.
    explicit ThresholdView(const QString& name);

    /// The pairs that change sides are those between `reference` and the threshold.
    void setRun(std::shared_ptr<const PairRun> run, DecisionKind kind, float reference);
    [[nodiscard]] float threshold() const;

signals:
    void thresholdChanged();

private:
    void showErrors();
    void showChangedPairs(PairGallery& gallery, bool isMated);

    std::shared_ptr<const PairRun> run_;
    DecisionKind kind_ = DecisionKind::Verification;
    ThresholdHistogram* histogram_;
    QDoubleSpinBox* thresholdBox_;
    QLabel* falseMatches_;
    QLabel* falseNonMatches_;
    PairGallery* changedMated_;
    PairGallery* changedNonMated_;
};

} // namespace facefactor
