#pragma once

#include "core/base/matrix.h"
#include "core/report/charts/chart.h"

#include <QMap>
#include <QWidget>

#include <optional>

class QCPColorMap;
class QCPColorScale;
class QCustomPlot;

namespace facefactor {

/// A large matrix as a zoomable heat map, with people named along its axes.
class PersonHeatMap : public QWidget {
    Q_OBJECT

public:
    PersonHeatMap();

    /// `values` is square; `people[i]` labels row i and column i.
    void setMatrix(const Matrix& values, const QStringList& people);
    /// Shows a matrix of any shape, stretched to the widget. Empty row and column names get no tick.
    void setChart(const HeatmapChart& chart);
    void setAxisLabels(const QString& columns, const QString& rows);

signals:
    void cellHovered(int row, int column);
    void clicked(int row, int column);

private:
    [[nodiscard]] HeatmapChart chart() const;
    void setValues(const Matrix& values, float minimum, float maximum);
    void showAll();
    void keepSquare();
    void updateTickLabels();
    [[nodiscard]] std::optional<QPoint> cellAt(const QPointF& position) const;

    QCustomPlot* plot_;
    QCPColorMap* map_;
    QCPColorScale* scale_;
    /// These map a position, such as the center of a person's rows, to its name.
    QMap<double, QString> rowNames_;
    QMap<double, QString> columnNames_;
    int rowCount_ = 0;
    int columnCount_ = 0;
    bool isSquare_ = true;
};

} // namespace facefactor
