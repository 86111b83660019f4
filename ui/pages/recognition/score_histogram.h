#pragma once

#include "core/biometrics/threshold.h"

#include <QWidget>

namespace facefactor {

/// Histograms of the held-out mated and non-mated scores, with markers for one comparison score and the threshold.
class ScoreHistogram : public QWidget {
public:
    explicit ScoreHistogram(QWidget* parent = nullptr);

    /// `threshold` must be finite. `calibration` has the held-out scores.
    void setScore(float score, float threshold, const DecisionThreshold::State& calibration);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    DecisionThreshold::State calibration_;
    float score_ = 0;
    float threshold_ = 0;
};

} // namespace facefactor
