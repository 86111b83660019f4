#pragma once

#include "core/estimators/metrics/group_rates.h"
#include "core/estimators/metrics/pair_evaluation.h"
#include "core/report/charts/chart.h"

namespace facefactor {

struct SweepResults;

/// The distributions of the mated and of the non-mated scores over the same bins.
struct ScoreHistograms {
    double minScore = 0;
    double maxScore = 1;
    /// The fraction of each kind of pair in each bin.
    std::vector<double> mated{};
    std::vector<double> nonMated{};
};

/// Series indices, which select the colors.
inline constexpr int matedSeries = 0;
inline constexpr int nonMatedSeries = 1;

/// A score of `misrankedScore` counts in the fractions' denominator, but is in no bin.
ScoreHistograms computeScoreHistograms(const RankedPairs& pairs);

/// Both histograms, with a line at `threshold`.
CurveChart makeScoreHistogramChart(const ScoreHistograms& histograms, float threshold);

/// One method's errors by group.
struct PlottedGroups {
    std::string title;
    int series = 0;
    GroupErrors errors{};
};

/// The result of computeCellGroupErrors() for each method that has one at the grid point of `cell`.
std::vector<PlottedGroups> collectMethodGroups(const SweepResults& sweep, int cell);

/// For each group of the first method, a bar from zero for each method, with its interval. Of many groups, it shows
/// those in which the first method is worst.
CurveChart makeGroupChart(const std::vector<PlottedGroups>& methods, GroupMetric metric);

/// Such as "False match rate".
const char* getGroupMetricTitle(GroupMetric metric);

} // namespace facefactor
