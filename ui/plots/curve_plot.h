#pragma once

#include "core/report/charts/chart.h"

#include <QWidget>

class QCustomPlot;
class QCPTextElement;

namespace facefactor {

/// Draws a CurveChart with its legend beside it. Hovering shows the nearest value, the wheel zooms the x axis, and the
/// context menu toggles logarithmic axes.
class CurvePlot : public QWidget {
    Q_OBJECT

public:
    explicit CurvePlot(QWidget* parent = nullptr);

    void setChart(CurveChart chart);
    [[nodiscard]] const CurveChart& chart() const { return chart_; }

signals:
    void chartChanged();
    /// A left click, with the data value of its x coordinate.
    void pointClicked(double x);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void draw();
    void addCurve(const Curve& curve);
    void addScaleAction(const QString& text, ChartAxis CurveChart::* axis);
    void fitAxes();
    void describePoint(const QMouseEvent* event);

    CurveChart chart_;
    /// `chart_` transformed to linear axes, as drawn.
    CurveChart linearChart_;
    bool isDrawn_ = false;
    QCustomPlot* plot_;
    QCPTextElement* caption_;
};

} // namespace facefactor
