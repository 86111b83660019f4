#include "ui/plots/curve_plot.h"

#include "core/io/files/qt_text.h"
#include "core/report/charts/scales.h"
#include "core/report/figures/drawing.h"
#include "ui/plots/figure_provider.h"
#include "ui/plots/plot_style.h"
#include "ui/style/colors.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

#include <QToolTip>
#include <qcustomplot.h>
#include <ranges>

namespace facefactor {
namespace {

class IntegerTicker : public QCPAxisTicker {
protected:
    double getTickStep(const QCPRange& range) override {
        return std::max(1.0, std::floor(QCPAxisTicker::getTickStep(range)));
    }
};

QCPAxisTicker* makeTicker(const ChartAxis& axis) {
    constexpr std::size_t maxTickLabelCount = 45;
    if (axis.ticks.empty())
        return axis.hasIntegerTicks ? new IntegerTicker : new QCPAxisTicker;
    auto* named = new QCPAxisTickerText;
    for (std::size_t i = 0; const auto& [position, name] : axis.ticks) {
        if (i++ % (1 + axis.ticks.size() / maxTickLabelCount) == 0)
            named->addTick(position, toQString(name));
    }
    return named;
}

/// Each series has its own marker, so that curves are distinguishable in grayscale.
QCPScatterStyle::ScatterShape selectSeriesMarker(int series) {
    using Style = QCPScatterStyle;
    constexpr std::array shapes{Style::ssCircle,           Style::ssSquare, Style::ssTriangle, Style::ssDiamond,
                                Style::ssTriangleInverted, Style::ssCross,  Style::ssStar,     Style::ssPlus};
    return shapes[series % shapes.size()];
}

QList<double> toQList(const std::vector<double>& values) {
    return {values.begin(), values.end()};
}

QCPBars* addBars(QCustomPlot& plot, const Curve& curve, QColor color) {
    auto* bars = new QCPBars(plot.xAxis, plot.yAxis);
    bars->setData(toQList(curve.x), toQList(curve.y), true);
    bars->setWidth(curve.barWidth);
    bars->setPen(color);
    color.setAlpha(110);
    bars->setBrush(color);
    return bars;
}

QString formatCoordinate(const ChartAxis& axis, double coordinate) {
    const auto named = axis.ticks.find(coordinate);
    return toQString(axis.title) + ": " +
           (axis.inverseTransform       ? QString::number(axis.inverseTransform(coordinate), 'g', 4)
            : named != axis.ticks.end() ? toQString(named->second)
                                        : QString::number(coordinate));
}

} // namespace

CurvePlot::CurvePlot(QWidget* parent)
    : QWidget(parent), plot_(new QCustomPlot(this)), caption_(new QCPTextElement(plot_, "", font())) {
    plot_->plotLayout()->insertRow(0);
    plot_->plotLayout()->addElement(0, 0, caption_);
    constexpr double noStretch = 0.001;
    auto* side = new QCPLayoutGrid;
    plot_->plotLayout()->addElement(1, 1, side);
    plot_->plotLayout()->setColumnStretchFactor(1, noStretch);
    side->setMargins({0, 10, 0, 0});
    side->addElement(0, 0, plot_->legend);
    side->addElement(1, 0, new QCPLayoutElement(plot_));
    side->setRowStretchFactor(0, noStretch);
    plot_->legend->setVisible(true);
    plot_->setInteractions(QCP::iRangeDrag | QCP::iRangeZoom);
    plot_->axisRect()->setRangeDrag(Qt::Horizontal);
    plot_->axisRect()->setRangeZoom(Qt::Horizontal);
    plot_->setPlottingHint(QCP::phFastPolylines);
    stylePlot(*plot_);
    auto* layout = makeColumnLayout(this, plot_);
    layout->setContentsMargins(0, 0, 0, 0);
    addScaleAction(tr("Logarithmic across"), &CurveChart::x);
    addScaleAction(tr("Logarithmic upwards"), &CurveChart::y);
    new FigureProvider(this, [this] { return FigureProvider::makeConstantFactory(chart_); });
    connect(plot_, &QCustomPlot::mouseMove, this, &CurvePlot::describePoint);
    connect(plot_, &QCustomPlot::mousePress, this, [this](const QMouseEvent* event) {
        const double x = plot_->xAxis->pixelToCoord(event->position().x());
        if (event->button() == Qt::LeftButton && plot_->axisRect()->rect().contains(event->position().toPoint()))
            emit pointClicked(linearChart_.x.inverseTransform ? linearChart_.x.inverseTransform(x) : x);
    });
    connect(plot_, &QCustomPlot::mouseDoubleClick, this, &CurvePlot::fitAxes);
}

void CurvePlot::setChart(CurveChart chart) {
    chart_ = std::move(chart);
    isDrawn_ = false;
    emit chartChanged();
    if (isVisible())
        draw();
}

void CurvePlot::showEvent(QShowEvent* /*event*/) {
    if (!isDrawn_)
        draw();
}

void CurvePlot::draw() {
    isDrawn_ = true;
    plot_->clearPlottables();
    linearChart_ = applyAxisScales(chart_);
    for (const auto& curve : linearChart_.curves)
        addCurve(curve);
    caption_->setText(toQString(chart_.caption));
    caption_->setMargins({8, chart_.caption.empty() ? 0 : 10, 8, 0});
    fitAxes();
}

void CurvePlot::addScaleAction(const QString& text, ChartAxis CurveChart::* axis) {
    QAction* action = addAction(text, this, [this, axis](bool isOn) {
        (chart_.*axis).isLogarithmic = isOn;
        draw();
    });
    action->setCheckable(true);
    connect(this, &CurvePlot::chartChanged, action, [this, axis, action] {
        action->setChecked((chart_.*axis).isLogarithmic);
        action->setEnabled(canUseLogScale(chart_, axis));
    });
}

void CurvePlot::addCurve(const Curve& curve) {
    constexpr std::array lineStyles{Qt::SolidLine, Qt::DashLine, Qt::DotLine, Qt::NoPen};
    const Stroke& stroke = curve.stroke;
    const QColor color = getSeriesColor(stroke.series);
    const auto addGraph = [&](const std::vector<double>& y, const QPen& pen) {
        QCPGraph* graph = plot_->addGraph();
        graph->setData(toQList(curve.x), toQList(y), true);
        graph->setPen(pen);
        return graph;
    };
    const bool hasIntervalBars = !curve.low.empty() && linearChart_.x.hasCategories();
    if (!curve.low.empty() && !hasIntervalBars) {
        QCPGraph* low = addGraph(curve.low, Qt::NoPen);
        QCPGraph* high = addGraph(curve.high, Qt::NoPen);
        QColor shade = color;
        shade.setAlpha(40);
        high->setBrush(shade);
        high->setChannelFillGraph(low);
        for (QCPGraph* edge : {low, high}) {
            edge->removeFromLegend();
            edge->setSelectable(QCP::stNone);
        }
    }
    QCPGraph* graph =
        addGraph(curve.y, QPen(color, stroke.width, lineStyles.at(static_cast<std::size_t>(stroke.style))));
    graph->setName(wrapText(toQString(curve.name), 120).join('\n'));
    if (chart_.hasMarkers(curve))
        graph->setScatterStyle(
            {selectSeriesMarker(stroke.series), QPen(color, 1.2), curve.isInLegend ? color : QBrush(), 7});
    QCPAbstractPlottable* legendEntry = graph;
    if (curve.barWidth > 0) {
        // The graph is invisible, but carries the tooltips and the intervals.
        graph->removeFromLegend();
        legendEntry = addBars(*plot_, curve, color);
        legendEntry->setName(graph->name());
    }
    if (!curve.isInLegend || (chart_.curves.size() < 2 && !chart_.alwaysShowsLegend))
        legendEntry->removeFromLegend();
    if (!curve.errors.empty() || hasIntervalBars) {
        auto* bars = new QCPErrorBars(plot_->xAxis, plot_->yAxis);
        bars->removeFromLegend();
        bars->setDataPlottable(graph);
        bars->setData(toQList(curve.errors));
        for (const auto& [y, low, high] : std::views::zip(curve.y, curve.low, curve.high))
            bars->addData(y - low, high - y);
        bars->setPen(QPen(color, curve.barWidth > 0 ? 1.6 : 1));
        bars->setSymbolGap(0);
    }
}

void CurvePlot::fitAxes() {
    QCPAxis* x = plot_->xAxis;
    QCPAxis* y = plot_->yAxis;
    for (const auto& [axis, member] : {std::pair(x, &CurveChart::x), std::pair(y, &CurveChart::y)}) {
        const Bounds range = computeAxisRange(linearChart_, member);
        axis->setLabel(toQString((linearChart_.*member).title));
        axis->setRange(range.minimum, range.maximum);
        axis->setTicker(QSharedPointer<QCPAxisTicker>(makeTicker(linearChart_.*member)));
    }
    x->ticker()->setTickCount(std::clamp(width() / 110, 3, 8));
    int length = 0;
    for (const auto& [position, name] : linearChart_.x.ticks)
        length += fontMetrics().horizontalAdvance(toQString(name)) + 6;
    x->setTickLabelRotation(linearChart_.x.hasCategories() && length > 0.75 * width() ? -45 : 0);
    plot_->replot(QCustomPlot::rpQueuedReplot);
}

void CurvePlot::describePoint(const QMouseEvent* event) {
    int point = 0;
    const auto* graph = plot_->plottableAt<QCPGraph>(event->position(), true, &point);
    const QString text = graph == nullptr
                             ? QString()
                             : graph->name() + '\n' + formatCoordinate(linearChart_.x, graph->dataMainKey(point)) +
                                   '\n' + formatCoordinate(linearChart_.y, graph->dataMainValue(point));
    QToolTip::showText(event->globalPosition().toPoint(), makePlainToolTip(text), plot_);
}

} // namespace facefactor
