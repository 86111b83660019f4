#include "ui/plots/grid_heat_map.h"

#include "core/io/files/qt_text.h"
#include "ui/forms/section.h"
#include "ui/plots/figure_provider.h"
#include "ui/plots/plot_style.h"

#include <qcustomplot.h>

namespace facefactor {
namespace {

void labelGridAxis(QCPAxis& axis, const std::string& label, const Strings& names) {
    constexpr std::size_t maxTickLabelCount = 20;
    const auto ticker = QSharedPointer<QCPAxisTickerText>::create();
    for (std::size_t i = 0; i < names.size(); i += 1 + names.size() / maxTickLabelCount)
        ticker->addTick(static_cast<double>(i), toQString(names[i]));
    axis.setTicker(ticker);
    axis.setLabel(toQString(label));
    axis.setRange(-0.5, static_cast<double>(names.size()) - 0.5);
    axis.grid()->setVisible(false);
    axis.setTickLength(0, 3);
}

} // namespace

GridHeatMap::GridHeatMap()
    : plot_(new QCustomPlot), caption_(new QCPTextElement(plot_, "", font())),
      map_(new QCPColorMap(plot_->xAxis, plot_->yAxis)), scale_(new QCPColorScale(plot_)) {
    plot_->setAccessibleName(tr("Heat map of accuracy"));
    caption_->setMargins({8, 10, 8, 0});
    plot_->plotLayout()->insertRow(0);
    plot_->plotLayout()->addElement(0, 0, caption_);
    plot_->plotLayout()->addElement(1, 1, scale_);
    stylePlot(*plot_);
    auto* margins = new QCPMarginGroup(plot_);
    plot_->axisRect()->setMarginGroup(QCP::msTop | QCP::msBottom, margins);
    scale_->setMarginGroup(QCP::msTop | QCP::msBottom, margins);
    map_->setColorScale(scale_);
    map_->setInterpolate(false);
    QCPColorGradient gradient = makeHeatMapGradient(false);
    gradient.setNanHandling(QCPColorGradient::nhTransparent);
    map_->setGradient(gradient);
    plot_->yAxis->setRangeReversed(true);
    makeCompactColumn(this, {plot_});
    new FigureProvider(plot_, [this] { return FigureProvider::makeConstantFactory(chart_); });
    connect(plot_, &QCustomPlot::beforeReplot, this,
            [this] { scale_->axis()->setTickLabelColor(plot_->xAxis->tickLabelColor()); });
    connect(plot_, &QCustomPlot::mousePress, this, [this](const QMouseEvent* event) {
        const int column = qRound(plot_->xAxis->pixelToCoord(event->position().x()));
        const int row = qRound(plot_->yAxis->pixelToCoord(event->position().y()));
        if (std::min(row, column) >= 0 && row < chart_.cells.rows() && column < chart_.cells.cols())
            emit cellClicked(chart_.cells(row, column));
    });
}

void GridHeatMap::setChart(HeatmapChart chart) {
    chart_ = std::move(chart);
    const auto rows = static_cast<int>(chart_.values.rows());
    const auto columns = static_cast<int>(chart_.values.cols());
    caption_->setText(toQString(chart_.caption));
    labelGridAxis(*plot_->xAxis, chart_.xTitle, chart_.columns);
    labelGridAxis(*plot_->yAxis, chart_.yTitle, chart_.rows);
    // QCPColorMap's range spans the centers of the outer cells, except that a single cell fills it.
    const auto makeRange = [](int count) { return count == 1 ? QCPRange(-0.5, 0.5) : QCPRange(0, count - 1); };
    map_->data()->setSize(columns, rows);
    map_->data()->setRange(makeRange(columns), makeRange(rows));
    const auto isMissing = chart_.values.array().isNaN();
    const double low = isMissing.select(100.F, chart_.values.array()).minCoeff();
    const double high = isMissing.select(0.F, chart_.values.array()).maxCoeff();
    map_->setDataRange(low < high ? QCPRange(low, high) : QCPRange(0, 100));
    plot_->clearItems();
    for (int row = 0; row < rows; ++row) {
        for (int column = 0; column < columns; ++column) {
            map_->data()->setCell(column, row, chart_.values(row, column));
            if (rows <= 20 && columns <= 20 && !isMissing(row, column))
                writeValue(row, column);
        }
    }
    plot_->replot(QCustomPlot::rpQueuedReplot);
}

void GridHeatMap::writeValue(int row, int column) {
    const double value = chart_.values(row, column);
    auto* text = new QCPItemText(plot_);
    text->position->setCoords(column, row);
    text->setText(QString::number(value, 'f', 1));
    text->setFont(font());
    text->setColor(value > map_->dataRange().center() ? Qt::black : Qt::white);
}

} // namespace facefactor
