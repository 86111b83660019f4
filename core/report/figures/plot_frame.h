#pragma once

#include "core/base/parameters.h"
#include "core/report/figures/drawing.h"

#include <map>

namespace facefactor {

struct FrameAxis {
    QString title;
    /// `minimum` is at the left or bottom edge.
    Bounds range;
    std::map<double, std::string> ticks;
};

/// The plot rectangle, with margins for the tick labels and axis titles.
class PlotFrame {
public:
    /// `width` includes the margins, in points. `aspectRatio` is the plot rectangle's height over its width.
    PlotFrame(FrameAxis xAxis, FrameAxis yAxis, double width, double aspectRatio);

    /// Maps data coordinates to points. Values outside the axis ranges are clamped.
    [[nodiscard]] QPointF mapToPoint(double x, double y) const;
    [[nodiscard]] const QRectF& getPlotRect() const { return plotRect_; }
    /// The y coordinate below the x axis's labels and title.
    [[nodiscard]] double getBottom() const;

    void drawGrid(Drawing& drawing) const;
    void drawAxes(Drawing& drawing) const;

private:
    FrameAxis xAxis_;
    FrameAxis yAxis_;
    QRectF plotRect_;
    /// Category labels that would overlap are rotated by 90 degrees.
    bool areLabelsRotated_ = false;
    double tickLabelHeight_ = Drawing::lineHeight;
};

} // namespace facefactor
