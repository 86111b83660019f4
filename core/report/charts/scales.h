#pragma once

#include "core/base/parameters.h"
#include "core/report/charts/chart.h"

namespace facefactor {

// Axis computations that all renderers of a CurveChart share.

/// True if `axis` is numeric, has no negative value, and has a positive one.
bool canUseLogScale(const CurveChart& chart, ChartAxis CurveChart::* axis);

/// Returns `chart` in linear coordinates: a logarithmic axis gets log10 of its values, and explicit tick labels.
CurveChart applyAxisScales(CurveChart chart);

/// The data range of `axis` plus a small margin. The data range is clamped to `upperLimit`, and to 0 for non-negative
/// linear data. `chart` must come from applyAxisScales().
Bounds computeAxisRange(const CurveChart& chart, ChartAxis CurveChart::* axis);

/// The explicit ticks of `axis` within `range`; without any, up to about `count` ticks at round values.
std::map<double, std::string> computeTicks(const ChartAxis& axis, Bounds range, int count);

/// Abbreviates names longer than `maxLength` by dropping the comma-separated parts that all names with the same first
/// part share.
Strings abbreviateNames(Strings names, std::size_t maxLength);

} // namespace facefactor
