#pragma once

#include "core/base/text.h"

#include <array>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>

namespace facefactor {

/// The colorblind-safe Okabe-Ito palette as 0xRRGGBB, with a darker yellow and with gray instead of black.
inline constexpr std::array<std::uint32_t, 8> seriesColors{0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7,
                                                           0x56b4e9, 0xd55e00, 0xb8a800, 0x8c8c8c};

/// The viridis colormap. Its lightness increases uniformly, so it stays readable in grayscale.
inline constexpr std::array<std::uint32_t, 5> heatmapColors{0x440154, 0x3b528b, 0x21918c, 0x5ec962, 0xfde725};

enum class LineStyle { Solid, Dashed, Dotted, None };

struct Stroke {
    /// Selects the color and the marker; colors repeat after eight series.
    int series = 0;
    double width = 2;
    LineStyle style = LineStyle::Solid;
};

struct Curve {
    std::string name;
    Stroke stroke{};
    std::vector<double> x{};
    std::vector<double> y{};
    /// The lower and upper bound at each point, or empty. Drawn as bars on a categorical x axis, otherwise as a band.
    std::vector<double> low{};
    std::vector<double> high{};
    /// The half-length of the error bar at each point, or empty.
    std::vector<double> errors{};
    /// A curve that is not in the legend has hollow markers.
    bool isInLegend = true;
    /// False for a guide line.
    bool allowsMarkers = true;
    /// If positive, each point is a bar from zero with this width in x units, and there is no line or marker.
    double barWidth = 0;

    void addPoint(double xValue, double yValue) {
        x.push_back(xValue);
        y.push_back(yValue);
    }
};

struct ChartAxis {
    std::string title{};
    bool hasIntegerTicks = false;
    /// On a log scale, 0 is drawn one step below the smallest positive value. A negative value keeps the scale linear.
    bool isLogarithmic = false;
    /// Tick labels by position; empty for automatic numeric ticks.
    std::map<double, std::string> ticks{};
    /// Maps a coordinate to its data value on a nonlinear scale; null on a linear one.
    std::function<double(double)> inverseTransform{};
    /// The axis range is clamped to this value, including error bars.
    double upperLimit = std::numeric_limits<double>::infinity();
    /// Makes a linear axis span 0 to `upperLimit`, so that small differences are not exaggerated.
    bool showsFullRange = false;

    [[nodiscard]] bool hasCategories() const { return !ticks.empty() && !inverseTransform; }
};

inline ChartAxis makePercentAxis(const std::string& title) {
    return {.title = title + " (%)", .upperLimit = 100};
}

/// A line chart, independent of its renderer (window, report or file). The axis ranges are fitted to the data.
struct CurveChart {
    std::string caption{};
    ChartAxis x{};
    ChartAxis y{};
    std::vector<Curve> curves{};
    bool showsMarkers = false;
    /// False for scatter layouts, whose coordinates have no meaning.
    bool showsAxes = true;
    /// If false, the window omits the legend of a single curve.
    bool alwaysShowsLegend = false;

    [[nodiscard]] bool hasMarkers(const Curve& curve) const {
        return curve.allowsMarkers && curve.barWidth == 0 &&
               (curve.x.size() == 1 || curve.stroke.style == LineStyle::None || (showsMarkers && curve.x.size() <= 60));
    }
};

/// A small matrix of values, drawn as colors.
struct HeatmapChart {
    std::string caption{};
    std::string xTitle{};
    std::string yTitle{};
    Strings columns{};
    Strings rows{};
    /// rows x columns; NaN for a missing value.
    Matrix values{};
    /// rows x columns; the index of the sweep cell of each value.
    Eigen::MatrixXi cells{};
};

} // namespace facefactor
