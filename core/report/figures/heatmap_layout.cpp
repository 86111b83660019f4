#include "core/io/files/qt_text.h"
#include "core/report/figures/layout.h"
#include "core/report/figures/plot_frame.h"

#include <cmath>

namespace facefactor {
namespace {

QColor getHeatmapColor(double fraction) {
    const double position = std::clamp(fraction, 0.0, 1.0) * (heatmapColors.size() - 1);
    const std::size_t lowerIndex = std::min(static_cast<std::size_t>(position), heatmapColors.size() - 2);
    const auto interpolateChannel = [&](int (*channel)(QRgb)) {
        return qRound(std::lerp(channel(heatmapColors[lowerIndex]), channel(heatmapColors[lowerIndex + 1]),
                                position - static_cast<double>(lowerIndex)));
    };
    return {interpolateChannel(qRed), interpolateChannel(qGreen), interpolateChannel(qBlue)};
}

FrameAxis makeCategoricalAxis(const std::string& title, const Strings& names, Bounds range) {
    FrameAxis axis{toQString(title), range, {}};
    for (int i = 0; i < std::ssize(names); ++i) {
        if (!names[i].empty())
            axis.ticks[i] = names[i];
    }
    return axis;
}

/// Returns the y coordinate of its bottom edge.
double drawColorBar(Drawing& drawing, double center, double top, Bounds values) {
    QImage ramp(64, 1, QImage::Format_RGB32);
    for (int x = 0; x < ramp.width(); ++x)
        ramp.setPixelColor(x, 0, getHeatmapColor(x / 63.0));
    const QRectF bar(center - 40, top + 2, 80, 7);
    drawing.shapes.emplace_back(Drawing::Bitmap{bar, ramp});
    drawing.shapes.emplace_back(
        Drawing::Text{{bar.left() - 3, bar.center().y()}, QString::number(values.minimum, 'g', 3), Qt::AlignRight});
    drawing.shapes.emplace_back(
        Drawing::Text{{bar.right() + 3, bar.center().y()}, QString::number(values.maximum, 'g', 3), Qt::AlignLeft});
    return top + Drawing::lineHeight;
}

} // namespace

Drawing layOutFigure(const HeatmapChart& chart, double width) {
    const auto [columns, rows] = getImageSize(chart.values);
    const auto isMissing = chart.values.array().isNaN();
    const Bounds values{isMissing.select(1e30F, chart.values.array()).minCoeff(),
                        isMissing.select(-1e30F, chart.values.array()).maxCoeff()};
    const auto getNormalizedValue = [&](int row, int column) {
        return (chart.values(row, column) - values.minimum) / std::max(values.maximum - values.minimum, 1e-30);
    };
    const PlotFrame frame(makeCategoricalAxis(chart.xTitle, chart.columns, {-0.5, columns - 0.5}),
                          makeCategoricalAxis(chart.yTitle, chart.rows, {rows - 0.5, -0.5}), width,
                          std::min(rows * 22 / width, 1.0));
    QImage cells(columns, rows, QImage::Format_RGB32);
    for (int i = 0; i < rows * columns; ++i)
        cells.setPixelColor(i / rows, i % rows,
                            isMissing(i) ? QColor(Qt::white) : getHeatmapColor(getNormalizedValue(i % rows, i / rows)));
    Drawing drawing;
    drawing.shapes.emplace_back(Drawing::Bitmap{frame.getPlotRect(), cells});
    const bool showsValues = frame.getPlotRect().width() / columns > estimateTextWidth("100.0") &&
                             frame.getPlotRect().height() / rows > Drawing::lineHeight;
    for (int i = 0; showsValues && i < rows * columns; ++i) {
        const auto [column, row] = std::div(i, rows);
        if (!isMissing(i))
            drawing.shapes.emplace_back(Drawing::Text{frame.mapToPoint(column, row),
                                                      QString::number(chart.values(i), 'f', 1), Qt::AlignHCenter, 0,
                                                      getNormalizedValue(row, column) > 0.5 ? Qt::black : Qt::white});
    }
    frame.drawAxes(drawing);
    drawing.size = {width, showsValues
                               ? frame.getBottom()
                               : drawColorBar(drawing, frame.getPlotRect().center().x(), frame.getBottom(), values)};
    return drawing;
}

} // namespace facefactor
