#include "core/io/files/qt_text.h"
#include "core/report/charts/scales.h"
#include "core/report/figures/layout.h"
#include "core/report/figures/plot_frame.h"

#include <cmath>
#include <numbers>
#include <ranges>

namespace facefactor {
namespace {

QColor getPrintColor(const Stroke& stroke) {
    return QColor(seriesColors[stroke.series % seriesColors.size()]).darker(112);
}

/// Marker shapes cycle by series, and odd series are hollow, so that curves stay distinct in grayscale print.
Drawing::Line makeMarker(const Curve& curve, QPointF center, double size = 1) {
    struct Shape {
        int cornerCount;
        double radius;
        double rotation;
    };
    constexpr auto shapes = std::to_array<Shape>({{16, 2.2, 0}, {4, 2.8, 0.5}, {3, 3, 0}, {4, 2.9, 0}, {3, 3, 0.5}});
    const auto [cornerCount, radius, rotation] = shapes[curve.stroke.series % shapes.size()];
    const QColor color = getPrintColor(curve.stroke);
    Drawing::Line marker{
        {}, color, 0.7, {}, curve.isInLegend && curve.stroke.series % 2 == 0 ? color : QColor(Qt::white)};
    for (int corner = 0; corner < cornerCount; ++corner) {
        const double angle = 2 * std::numbers::pi * (corner + rotation) / cornerCount;
        marker.points << center + size * radius * QPointF(std::sin(angle), -std::cos(angle));
    }
    return marker;
}

Drawing::Line makePolyline(const Stroke& stroke, QPolygonF points) {
    const std::array<QList<double>, 4> dashes{{{}, {3.5, 2}, {1, 1.5}, {}}};
    return {std::move(points), stroke.style == LineStyle::None ? QColor() : getPrintColor(stroke),
            std::clamp(stroke.width / 2, 0.7, 1.0), dashes.at(static_cast<std::size_t>(stroke.style))};
}

void drawErrorIntervals(Drawing& drawing, const PlotFrame& frame, const Curve& curve, bool hasCategories) {
    QColor shade = getPrintColor(curve.stroke);
    for (const auto& [x, y, error] : std::views::zip(curve.x, curve.y, curve.errors))
        drawing.shapes.emplace_back(
            Drawing::Line{{frame.mapToPoint(x, y - error), frame.mapToPoint(x, y + error)}, shade});
    QPolygonF band;
    for (const auto& [x, low, high] : std::views::zip(curve.x, curve.low, curve.high)) {
        if (hasCategories) {
            drawing.shapes.emplace_back(Drawing::Line{{frame.mapToPoint(x, low), frame.mapToPoint(x, high)}, shade});
            continue;
        }
        band.append(frame.mapToPoint(x, low));
        band.prepend(frame.mapToPoint(x, high));
    }
    shade.setAlpha(36);
    if (!band.empty())
        drawing.shapes.emplace_back(Drawing::Line{.points = band, .color = {}, .fill = shade});
}

void drawCurve(Drawing& drawing, const PlotFrame& frame, const Curve& curve, bool marksAllPoints) {
    QPolygonF points;
    for (const auto& [x, y] : std::views::zip(curve.x, curve.y))
        points << frame.mapToPoint(x, y);
    drawing.shapes.emplace_back(makePolyline(curve.stroke, points));
    // A dense curve gets markers at intervals, offset by series.
    const double gap = frame.getPlotRect().width() / 6;
    double next = frame.getPlotRect().left() + gap * (curve.stroke.series % 5) / 5;
    const bool isSparse = marksAllPoints && (points.size() <= 20 || curve.stroke.style == LineStyle::None);
    for (const QPointF& point : points) {
        if (curve.allowsMarkers && (isSparse || point.x() >= next)) {
            drawing.shapes.emplace_back(makeMarker(curve, point, points.size() > 60 && isSparse ? 0.6 : 1));
            next = point.x() + gap;
        }
    }
}

Drawing::Line makeBar(const Stroke& stroke, const QRectF& rect) {
    // Translucent, so that overlapping histograms both show.
    QColor fill = getPrintColor(stroke);
    fill.setAlpha(120);
    return {QPolygonF(rect), getPrintColor(stroke), 0.3, {}, fill};
}

void drawBars(Drawing& drawing, const PlotFrame& frame, const Curve& curve) {
    for (const auto& [x, y] : std::views::zip(curve.x, curve.y))
        drawing.shapes.emplace_back(makeBar(
            curve.stroke, {frame.mapToPoint(x - curve.barWidth / 2, y), frame.mapToPoint(x + curve.barWidth / 2, 0)}));
}

/// Draws the legend below the plot, and returns the y coordinate of its bottom edge.
double drawLegend(Drawing& drawing, const std::vector<Curve>& curves, double left, double top, double width) {
    constexpr double sampleWidth = 19;
    constexpr double gap = 9;
    QPointF cursor(left, top);
    double bottom = top;
    for (const Curve& curve : curves | std::views::filter(&Curve::isInLegend)) {
        const QStringList lines = wrapText(toQString(curve.name), width - left - sampleWidth);
        const double length = lines.size() == 1 ? sampleWidth + estimateTextWidth(lines.front()) : width - left;
        if (cursor.x() + length > width)
            cursor = {left, bottom};
        const QPointF start = cursor + QPointF(0, Drawing::lineHeight / 2);
        drawing.shapes.emplace_back(makePolyline(curve.stroke, {start, start + QPointF(16, 0)}));
        drawing.shapes.emplace_back(curve.barWidth > 0 ? makeBar(curve.stroke, {start + QPointF(3, -3), QSizeF(10, 6)})
                                                       : makeMarker(curve, start + QPointF(8, 0)));
        for (int row = 0; row < lines.size(); ++row)
            drawing.shapes.emplace_back(
                Drawing::Text{start + QPointF(sampleWidth, row * Drawing::lineHeight), lines[row], Qt::AlignLeft});
        bottom = std::max(bottom, cursor.y() + static_cast<double>(lines.size()) * Drawing::lineHeight);
        cursor.rx() += length + gap;
    }
    return bottom;
}

} // namespace

Drawing layOutFigure(const CurveChart& chart, double width) {
    const CurveChart scaledChart = applyAxisScales(chart);
    const bool isWide = width > 300;
    const auto makeFrameAxis = [&](ChartAxis CurveChart::* axis, int ticks) {
        const Bounds range = computeAxisRange(scaledChart, axis);
        return scaledChart.showsAxes ? FrameAxis{toQString((scaledChart.*axis).title), range,
                                                 computeTicks(scaledChart.*axis, range, ticks)}
                                     : FrameAxis{{}, range, {}};
    };
    const PlotFrame frame(makeFrameAxis(&CurveChart::x, isWide ? 10 : 7), makeFrameAxis(&CurveChart::y, 7), width,
                          isWide ? 0.42 : 0.66);
    Drawing drawing;
    frame.drawGrid(drawing);
    for (const Curve& curve : scaledChart.curves)
        drawErrorIntervals(drawing, frame, curve, scaledChart.x.hasCategories());
    for (const Curve& curve : scaledChart.curves) {
        if (curve.barWidth > 0)
            drawBars(drawing, frame, curve);
        else
            drawCurve(drawing, frame, curve, scaledChart.hasMarkers(curve));
    }
    frame.drawAxes(drawing);
    drawing.size = {width, drawLegend(drawing, scaledChart.curves, std::min(frame.getPlotRect().left(), 14.0),
                                      frame.getBottom() + 2, width) +
                               1};
    return drawing;
}

} // namespace facefactor
