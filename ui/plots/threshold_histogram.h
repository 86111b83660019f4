#pragma once

#include "core/report/charts/verification_charts.h"

#include <QWidget>

namespace facefactor {

/// The mated and the non-mated score histograms, with a threshold that the mouse and the arrow keys move. Home and a
/// double click return it to the reference.
class ThresholdHistogram : public QWidget {
    Q_OBJECT

public:
    ThresholdHistogram();

    /// Moves the threshold to `reference`, without a signal.
    void setHistograms(ScoreHistograms histograms, float reference);
    void setThreshold(float threshold);
    [[nodiscard]] float threshold() const { return threshold_; }
    [[nodiscard]] float reference() const { return reference_; }
    /// The x coordinate of `score` in the widget.
    [[nodiscard]] double mapFromScore(double score) const;

signals:
    void thresholdChanged(float threshold);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    [[nodiscard]] QRectF getPlotRect() const;
    /// `fraction` is the position along the axis; it is clamped to [0, 1].
    void moveThresholdTo(double fraction);
    void paintBars(QPainter& painter, bool isMated) const;
    void paintAxis(QPainter& painter) const;
    void paintThreshold(QPainter& painter) const;

    ScoreHistograms histograms_;
    float reference_ = 0;
    float threshold_ = 0;
};

} // namespace facefactor
