#include "core/report/charts/verification_charts.h"

#include "core/experiment/sweep/cell_queries.h"
#include "core/experiment/sweep/verification_cells.h"
#include "core/experiment/verification/pair_run.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <numeric>
#include <ranges>

namespace facefactor {

ScoreHistograms computeScoreHistograms(const RankedPairs& pairs) {
    const auto getFiniteScores = [](const std::vector<float>& scores) {
        return std::span(std::ranges::upper_bound(scores, misrankedScore), scores.end());
    };
    const auto& [matedScores, nonMatedScores] = pairs.getScores();
    std::vector<float> extremes;
    for (const auto scores : {getFiniteScores(matedScores), getFiniteScores(nonMatedScores)}) {
        if (!scores.empty())
            extremes.insert(extremes.end(), {scores.front(), scores.back()});
    }
    ScoreHistograms histograms;
    if (!extremes.empty()) {
        const auto [low, high] = std::ranges::minmax(extremes);
        // The margin lets a threshold pass every score.
        const double margin = high > low ? std::max(0.02 * (high - low), 1e-6 * std::abs(high)) : 0.5;
        histograms = {low - margin, high + margin};
    }
    const auto smallerCount = static_cast<double>(std::min(matedScores.size(), nonMatedScores.size()));
    const int binCount = std::clamp(static_cast<int>(2 * std::sqrt(smallerCount)), 20, 80);
    const auto countBins = [&](const std::vector<float>& scores) {
        std::vector<double> fractions(binCount);
        auto start = std::ranges::upper_bound(scores, misrankedScore);
        for (int bin = 0; bin < binCount && !scores.empty(); ++bin) {
            const auto end = std::lower_bound(
                start, scores.end(), std::lerp(histograms.minScore, histograms.maxScore, (bin + 1.0) / binCount));
            fractions[bin] = static_cast<double>(end - start) / static_cast<double>(scores.size());
            start = end;
        }
        return fractions;
    };
    histograms.mated = countBins(matedScores);
    histograms.nonMated = countBins(nonMatedScores);
    return histograms;
}

CurveChart makeScoreHistogramChart(const ScoreHistograms& histograms, float threshold) {
    CurveChart chart{.x = {"Score"}, .y = makePercentAxis("Fraction of its kind")};
    const double binWidth = (histograms.maxScore - histograms.minScore) / static_cast<double>(histograms.mated.size());
    double maxPercent = 0;
    const auto addBars = [&](const char* name, int series, const std::vector<double>& fractions) {
        Curve& curve = chart.curves.emplace_back(
            Curve{.name = name, .stroke = {.series = series, .style = LineStyle::None}, .barWidth = binWidth});
        for (const double fraction : fractions) {
            curve.addPoint(histograms.minScore + (static_cast<double>(curve.x.size()) + 0.5) * binWidth,
                           100 * fraction);
            maxPercent = std::max(maxPercent, 100 * fraction);
        }
    };
    addBars("Non-mated", nonMatedSeries, histograms.nonMated);
    addBars("Mated", matedSeries, histograms.mated);
    const double x = std::clamp<double>(threshold, histograms.minScore, histograms.maxScore);
    chart.curves.push_back({std::format("Threshold {:.4g}", x),
                            {static_cast<int>(seriesColors.size()) - 1, 2, LineStyle::Dashed},
                            {x, x},
                            {0, maxPercent}});
    return chart;
}

const char* getGroupMetricTitle(GroupMetric metric) {
    constexpr std::array titles{"Rank-1 accuracy", "False match rate", "False non-match rate"};
    return titles.at(static_cast<std::size_t>(metric));
}

std::vector<PlottedGroups> collectMethodGroups(const SweepResults& sweep, int cell) {
    std::vector<PlottedGroups> methods;
    for (int method = 0; method < std::ssize(sweep.experiment.methods); ++method) {
        if (auto errors = computeCellGroupErrors(sweep, getMethodCellIndex(sweep, cell, method)))
            methods.push_back({makeMethodTitle(sweep, method), method, std::move(*errors)});
    }
    return methods;
}

CurveChart makeGroupChart(const std::vector<PlottedGroups>& methods, GroupMetric metric) {
    // More tick labels than this are unreadable.
    constexpr Index maxGroupCount = 14;
    const bool isAccuracy = metric == GroupMetric::RankOneAccuracy;
    const GroupErrors& first = methods.front().errors;
    CurveChart chart{.x = {first.attribute},
                     .y = {.title = std::format("{} (%, 95% CI)", getGroupMetricTitle(metric)),
                           .upperLimit = 100,
                           .showsFullRange = isAccuracy}};
    const std::vector<RateEstimate>& estimates = first.get(metric).estimates;
    Indices groups(estimates.size());
    std::ranges::iota(groups, 0);
    std::erase_if(groups, [&](int group) { return estimates[group].trialCount == 0; });
    if (std::ssize(groups) > maxGroupCount) {
        std::ranges::stable_sort(groups, {},
                                 [&](int group) { return (isAccuracy ? 1 : -1) * estimates[group].getRate(); });
        groups.resize(maxGroupCount);
        chart.x.title += std::format(" (the {} worst)", maxGroupCount);
    }
    for (const int group : groups)
        chart.x.ticks.emplace(chart.x.ticks.size(), first.values[group]);

    const double barWidth = 0.8 / static_cast<double>(methods.size());
    for (double shift = barWidth / 2 - 0.4; const auto& [title, series, errors] : methods) {
        Curve& curve = chart.curves.emplace_back(
            Curve{.name = title, .stroke = {.series = series, .style = LineStyle::None}, .barWidth = barWidth});
        for (const auto& [position, value] : chart.x.ticks) {
            const Index group = std::ranges::find(errors.values, value) - errors.values.begin();
            if (group >= std::ssize(errors.get(metric).estimates))
                continue;
            const RateEstimate& estimate = errors.get(metric).estimates[group];
            curve.addPoint(position + shift, 100 * estimate.getRate());
            curve.low.push_back(100 * (estimate.hasInterval() ? estimate.lowerBound : estimate.getRate()));
            curve.high.push_back(100 * (estimate.hasInterval() ? estimate.upperBound : estimate.getRate()));
        }
        shift += barWidth;
    }
    return chart;
}

} // namespace facefactor
