#include "ui/plots/person_heat_map.h"

#include "ui/plots/figure_provider.h"
#include "ui/plots/plot_style.h"
#include "ui/widgets/layouts.h"

#include <qcustomplot.h>

namespace facefactor {
namespace {

constexpr int maxHeatMapLabelWidth = 90;

/// The range is symmetric if `low` is negative.
QCPRange computeHeatMapRange(double low, double high) {
    if (low < 0)
        return {-std::max(-low, high), std::max(-low, high)};
    return low < high ? QCPRange(low, high) : QCPRange(0, std::max(high, 1.0));
}

} // namespace

PersonHeatMap::PersonHeatMap()
    : plot_(new QCustomPlot), map_(new QCPColorMap(plot_->xAxis, plot_->yAxis)), scale_(new QCPColorScale(plot_)) {
    plot_->setAccessibleName(tr("Heat map"));
    plot_->plotLayout()->addElement(0, 1, scale_);
    stylePlot(*plot_);
    plot_->legend->setVisible(false);
    plot_->setInteractions(QCP::iRangeDrag | QCP::iRangeZoom);
    auto* margins = new QCPMarginGroup(plot_);
    plot_->axisRect()->setMarginGroup(QCP::msTop | QCP::msBottom, margins);
    scale_->setMarginGroup(QCP::msTop | QCP::msBottom, margins);
    scale_->setRangeDrag(false);
    scale_->setRangeZoom(false);
    map_->setColorScale(scale_);
    map_->setInterpolate(false);
    plot_->yAxis->setRangeReversed(true);
    plot_->xAxis->setTickLabelRotation(-90);
    for (QCPAxis* axis : {plot_->xAxis, plot_->yAxis}) {
        axis->setTicker(QSharedPointer<QCPAxisTickerText>::create());
        axis->grid()->setVisible(false);
        axis->setTickLength(0, 3);
        connect(axis, qOverload<const QCPRange&>(&QCPAxis::rangeChanged), this, [this, axis](const QCPRange& range) {
            axis->setRange(range.bounded(-0.5, (axis == plot_->xAxis ? columnCount_ : rowCount_) - 0.5));
        });
    }

    auto* layout = makeColumnLayout(this, plot_);
    layout->setContentsMargins({});
    new FigureProvider(plot_, [this] { return FigureProvider::makeConstantFactory(chart()); });
    connect(plot_, &QCustomPlot::beforeReplot, this, [this] {
        scale_->axis()->setTickLabelColor(plot_->xAxis->tickLabelColor());
        keepSquare();
        updateTickLabels();
    });
    connect(plot_, &QCustomPlot::mouseMove, this, [this](QMouseEvent* event) {
        if (const auto cell = cellAt(event->position()))
            emit cellHovered(cell->y(), cell->x());
    });
    connect(plot_, &QCustomPlot::mousePress, this, [this](QMouseEvent* event) {
        if (const auto cell = cellAt(event->position()))
            emit clicked(cell->y(), cell->x());
    });
    connect(plot_, &QCustomPlot::mouseDoubleClick, this, &PersonHeatMap::showAll);
}

void PersonHeatMap::setMatrix(const Matrix& values, const QStringList& people) {
    // The diagonal would dominate the color scale.
    Matrix offDiagonal = values;
    if (values.rows() > 1)
        offDiagonal.diagonal().setConstant(values(0, 1));
    setValues(values, offDiagonal.minCoeff(), offDiagonal.maxCoeff());
    isSquare_ = true;
    rowNames_.clear();
    for (int first = 0, row = 0; row < rowCount_; ++row) {
        if (row + 1 < rowCount_ && people[row + 1] == people[row])
            continue;
        rowNames_[(first + row) / 2.0] = fontMetrics().elidedText(people[row], Qt::ElideMiddle, maxHeatMapLabelWidth);
        first = row + 1;
    }
    columnNames_ = rowNames_;
    showAll();
}

void PersonHeatMap::setChart(const HeatmapChart& chart) {
    const auto mapNames = [this](const Strings& names) {
        QMap<double, QString> namesByPosition;
        for (int i = 0; i < std::ssize(names); ++i) {
            if (!names[i].empty())
                namesByPosition[i] =
                    fontMetrics().elidedText(QString::fromStdString(names[i]), Qt::ElideMiddle, maxHeatMapLabelWidth);
        }
        return namesByPosition;
    };
    setValues(chart.values, chart.values.minCoeff(), chart.values.maxCoeff());
    setAxisLabels(QString::fromStdString(chart.xTitle), QString::fromStdString(chart.yTitle));
    isSquare_ = false;
    rowNames_ = mapNames(chart.rows);
    columnNames_ = mapNames(chart.columns);
    showAll();
}

void PersonHeatMap::setValues(const Matrix& values, float minimum, float maximum) {
    rowCount_ = static_cast<int>(values.rows());
    columnCount_ = static_cast<int>(values.cols());
    map_->data()->setSize(columnCount_, rowCount_);
    // QCustomPlot draws nothing in an empty range, which a single row or column would have.
    const auto makeCellRange = [](int count) { return count > 1 ? QCPRange(0, count - 1) : QCPRange(-0.5, 0.5); };
    map_->data()->setRange(makeCellRange(columnCount_), makeCellRange(rowCount_));
    for (int row = 0; row < rowCount_; ++row) {
        for (int column = 0; column < columnCount_; ++column)
            map_->data()->setCell(column, row, values(row, column));
    }
    const QCPRange range = computeHeatMapRange(minimum, maximum);
    map_->setGradient(makeHeatMapGradient(range.lower < 0));
    map_->setDataRange(range);
}

void PersonHeatMap::setAxisLabels(const QString& columns, const QString& rows) {
    plot_->xAxis->setLabel(columns);
    plot_->yAxis->setLabel(rows);
}

HeatmapChart PersonHeatMap::chart() const {
    const auto listNames = [](const QMap<double, QString>& namesByPosition, int count) {
        Strings names(count);
        for (auto name = namesByPosition.cbegin(); name != namesByPosition.cend(); ++name)
            names[static_cast<int>(name.key())] = name.value().toStdString();
        return names;
    };
    const auto valueAt = [this](Index row, Index column) {
        return static_cast<float>(map_->data()->cell(static_cast<int>(column), static_cast<int>(row)));
    };
    return {"",
            plot_->xAxis->label().toStdString(),
            plot_->yAxis->label().toStdString(),
            listNames(columnNames_, columnCount_),
            listNames(rowNames_, rowCount_),
            Matrix::NullaryExpr(rowCount_, columnCount_, valueAt)};
}

void PersonHeatMap::showAll() {
    plot_->xAxis->setRange(-0.5, columnCount_ - 0.5);
    plot_->yAxis->setRange(-0.5, rowCount_ - 0.5);
    plot_->replot(QCustomPlot::rpQueuedReplot);
}

void PersonHeatMap::keepSquare() {
    // The tick labels take about equal space on both axes, so only the color scale's width is subtracted.
    constexpr int scaleWidth = 80;
    const int extraWidth = isSquare_ ? plot_->width() - scaleWidth - plot_->height() : 0;
    const int horizontalMargin = std::max(extraWidth, 0) / 2;
    const int verticalMargin = std::max(-extraWidth, 0) / 2;
    plot_->plotLayout()->setMargins({horizontalMargin, verticalMargin, horizontalMargin, verticalMargin});
}

/// Labels as many people as fit at the current zoom.
void PersonHeatMap::updateTickLabels() {
    const auto setTicks = [this](const QCPAxis& axis, const QMap<double, QString>& names, int length) {
        const double gap = axis.range().size() * 1.3 * fontMetrics().height() / std::max(length, 1);
        QMap<double, QString> ticks;
        for (auto name = names.cbegin(); name != names.cend(); ++name) {
            if (ticks.isEmpty() || name.key() - ticks.lastKey() >= gap)
                ticks.insert(name.key(), name.value());
        }
        axis.ticker().staticCast<QCPAxisTickerText>()->setTicks(ticks);
    };
    setTicks(*plot_->xAxis, columnNames_, isSquare_ ? plot_->height() : plot_->width());
    setTicks(*plot_->yAxis, rowNames_, plot_->height());
}

std::optional<QPoint> PersonHeatMap::cellAt(const QPointF& position) const {
    const int column = qRound(plot_->xAxis->pixelToCoord(position.x()));
    const int row = qRound(plot_->yAxis->pixelToCoord(position.y()));
    if (plot_->axisRect()->rect().contains(position.toPoint()) && std::min(row, column) >= 0 && row < rowCount_ &&
        column < columnCount_)
        return QPoint(column, row);
    return std::nullopt;
}

} // namespace facefactor
