#include "core/report/figures/plot_frame.h"

#include "core/io/files/qt_text.h"

#include <algorithm>
#include <cmath>

namespace facefactor {
namespace {

double computeMaxTickWidth(const FrameAxis& axis) {
    double maxLabelWidth = 0;
    for (const auto& tick : axis.ticks)
        maxLabelWidth = std::max(maxLabelWidth, estimateTextWidth(toQString(tick.second)));
    return maxLabelWidth;
}

/// Keeps the ticks that lie at least `gap` points apart on an axis of this length.
void thinTicks(FrameAxis& axis, double length, double gap) {
    const double minSpacing = 0.999 * gap / length * std::abs(axis.range.maximum - axis.range.minimum);
    double last = -unbounded;
    std::erase_if(axis.ticks, [&](const auto& tick) {
        const bool isTooClose = tick.first - last < minSpacing;
        last = isTooClose ? last : tick.first;
        return isTooClose;
    });
}

} // namespace

PlotFrame::PlotFrame(FrameAxis xAxis, FrameAxis yAxis, double width, double aspectRatio)
    : xAxis_(std::move(xAxis)), yAxis_(std::move(yAxis)) {
    const double left = std::min(computeMaxTickWidth(yAxis_), width / 2) + (yAxis_.title.isEmpty() ? 5 : 18);
    const double maxLabelWidth = computeMaxTickWidth(xAxis_);
    const double plotWidth = width - left - 6;
    const bool areNumbers =
        std::ranges::all_of(xAxis_.ticks, [](const auto& tick) { return parseNumber(tick.second).has_value(); });
    areLabelsRotated_ = !areNumbers && static_cast<double>(xAxis_.ticks.size()) * (maxLabelWidth + 3) > plotWidth;
    plotRect_ = {left, 5, plotWidth, std::max(aspectRatio * plotWidth, estimateTextWidth(yAxis_.title) - 12)};
    tickLabelHeight_ = areLabelsRotated_ ? maxLabelWidth + 2 : Drawing::lineHeight;
    thinTicks(xAxis_, plotRect_.width(), areLabelsRotated_ ? Drawing::fontSize : maxLabelWidth + 3);
    thinTicks(yAxis_, plotRect_.height(), Drawing::fontSize);
}

QPointF PlotFrame::mapToPoint(double x, double y) const {
    const auto normalize = [](double value, Bounds range) {
        return std::clamp((value - range.minimum) / (range.maximum - range.minimum), 0.0, 1.0);
    };
    return {plotRect_.left() + normalize(x, xAxis_.range) * plotRect_.width(),
            plotRect_.bottom() - normalize(y, yAxis_.range) * plotRect_.height()};
}

double PlotFrame::getBottom() const {
    return plotRect_.bottom() + 4 + tickLabelHeight_ + (xAxis_.title.isEmpty() ? 0 : Drawing::lineHeight + 1);
}

void PlotFrame::drawGrid(Drawing& drawing) const {
    for (const auto& tick : yAxis_.ticks) {
        const double y = mapToPoint(0, tick.first).y();
        drawing.shapes.emplace_back(
            Drawing::Line{{{plotRect_.left(), y}, {plotRect_.right(), y}}, QColor(222, 222, 222), 0.4});
    }
}

void PlotFrame::drawAxes(Drawing& drawing) const {
    using Line = Drawing::Line;
    using Text = Drawing::Text;
    auto& shapes = drawing.shapes;
    shapes.emplace_back(Line{QPolygonF(plotRect_)});
    for (const auto& [position, name] : xAxis_.ticks) {
        const QPointF tickOrigin(mapToPoint(position, 0).x(), plotRect_.bottom());
        const QString text = toQString(name);
        const double overhang = std::max(0.0, tickOrigin.x() + estimateTextWidth(text) / 2 - plotRect_.right() - 6);
        shapes.emplace_back(Line{{tickOrigin, tickOrigin + QPointF(0, 2.5)}});
        shapes.emplace_back(areLabelsRotated_ ? Text{tickOrigin + QPointF(0, 4), text, Qt::AlignRight, -90}
                                              : Text{tickOrigin + QPointF(-overhang, 9), text});
    }
    for (const auto& [position, name] : yAxis_.ticks) {
        const QPointF tickOrigin(plotRect_.left(), mapToPoint(0, position).y());
        shapes.emplace_back(Line{{tickOrigin, tickOrigin - QPointF(2.5, 0)}});
        shapes.emplace_back(Text{tickOrigin - QPointF(4, 0), toQString(name), Qt::AlignRight});
    }
    shapes.emplace_back(Text{{plotRect_.center().x(), getBottom() - 6}, xAxis_.title});
    shapes.emplace_back(Text{{6, std::max(plotRect_.center().y(), estimateTextWidth(yAxis_.title) / 2)},
                             yAxis_.title,
                             Qt::AlignHCenter,
                             -90});
}

} // namespace facefactor
