#pragma once

#include "core/experiment/sweep/sweep_results.h"
#include "core/report/charts/chart.h"

namespace facefactor {

/// ReconstructionError applies only to methods that reconstruct pixels, and FeatureSpaceError only to kernel methods.
enum class SweepMetric { Accuracy, ReconstructionError, FitTime, Nmi, Ari, FeatureSpaceError };
enum class ScoreCurve { Cmc, Roc, Det };

/// A curve of `metric` for each method against the sweep axis `xAxisIndex`, with the other axes fixed at their values
/// in `cell`. Without a sweep axis, a point for each method.
CurveChart makeMetricChart(const SweepResults& sweep, int cell, int xAxisIndex, SweepMetric metric);

/// A CMC, ROC or DET curve for each method at the grid point of `cell`.
CurveChart makeScoreChart(const SweepResults& sweep, int cell, ScoreCurve kind);

/// Each method's accuracy by `attribute` at the grid point of `cell`.
CurveChart makeBreakdownChart(const SweepResults& sweep, int cell, const std::string& attribute);

/// Each method's training error on the first split at the grid point of `cell`; see the overload in run_charts.h.
CurveChart makeTrainingErrorChart(const SweepResults& sweep, int cell, bool isBySeconds);

/// `kind` is Roc or Det.
CurveChart makeErrorRateChart(const VerificationMetrics& verification, const std::string& name, ScoreCurve kind);

/// Accuracy (NMI for clustering) of the method of `cell` over the axis `xAxisIndex` and the next axis. With fewer than
/// two axes, there is a row for each method.
HeatmapChart makeAccuracyHeatmap(const SweepResults& sweep, int cell, int xAxisIndex);

} // namespace facefactor
