#pragma once

#include "core/report/charts/chart.h"

#include <QWidget>

class QCPColorMap;
class QCPColorScale;
class QCPTextElement;
class QCustomPlot;

namespace facefactor {

/// Draws a HeatmapChart. The cells show their values if the grid is at most 20 x 20.
class GridHeatMap : public QWidget {
    Q_OBJECT

public:
    GridHeatMap();

    void setChart(HeatmapChart chart);
    [[nodiscard]] const HeatmapChart& chart() const { return chart_; }

signals:
    void cellClicked(int cell);

private:
    void writeValue(int row, int column);

    HeatmapChart chart_;
    QCustomPlot* plot_;
    QCPTextElement* caption_;
    QCPColorMap* map_;
    QCPColorScale* scale_;
};

} // namespace facefactor
