#include "core/report/charts/sweep_charts.h"

#include "core/estimators/metrics/distributions.h"
#include "core/experiment/sweep/cell_queries.h"
#include "core/report/charts/run_charts.h"
#include "core/report/charts/scales.h"
#include "core/report/inspection/error_kind.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <limits>
#include <ranges>

namespace facefactor {
namespace {

/// The palette repeats, so methods beyond its size are dotted.
Stroke makeMethodStroke(int method) {
    return {.series = method, .style = method < std::ssize(seriesColors) ? LineStyle::Solid : LineStyle::Dotted};
}

/// Null if `metric` is not a clustering metric.
double ClusteringMetrics::* getClusteringMetricMember(SweepMetric metric) {
    return metric == SweepMetric::Accuracy ? &ClusteringMetrics::accuracy
           : metric == SweepMetric::Nmi    ? &ClusteringMetrics::nmi
           : metric == SweepMetric::Ari    ? &ClusteringMetrics::ari
                                           : nullptr;
}

std::optional<MeanStd> computeMetric(const SweepResults& sweep, int cell, SweepMetric metric) {
    const SharedCellResult& result = sweep.results[cell];
    if (!result || result->hasFailed())
        return std::nullopt;
    std::vector<double> values;
    if (metric == SweepMetric::Accuracy) {
        for (const double accuracy : result->accuracies)
            values.push_back(100 * accuracy);
    }
    if (result->pairSummary && metric == SweepMetric::FitTime)
        return MeanStd{result->fitSeconds};
    if (result->pairSummary && metric == SweepMetric::Accuracy) {
        for (const double auc : result->pairSummary->foldAucs)
            values.push_back(100 * auc);
    }
    if (const auto part = getClusteringMetricMember(metric)) {
        for (const ClusteringMetrics& metrics : result->clusteringMetrics)
            values.push_back(100 * metrics.*part);
    }
    const SweepMetric errorMetric =
        classifyReconstructionError(findMethod(sweep.cells[cell].pipeline.method)) == ErrorKind::Pixel
            ? SweepMetric::ReconstructionError
            : SweepMetric::FeatureSpaceError;
    const auto addFit = [&](const auto& fit) {
        if (metric == SweepMetric::FitTime)
            values.push_back(fit.fitSeconds);
        else if (metric == errorMetric && fit.reconstructionError)
            values.push_back(*fit.reconstructionError);
    };
    std::ranges::for_each(result->splits, addFit);
    std::ranges::for_each(result->clusterings, addFit);
    return values.empty() ? std::nullopt : std::optional(computeMeanStd(values));
}

/// The dataset's name, and the values at `cell` of the sweep axes that are not in `shownAxes`.
std::string formatFixedAxesCaption(const SweepResults& sweep, int cell, const std::vector<int>& shownAxes) {
    // Several datasets are an axis like any other.
    Strings parts = sweep.otherDatasets.empty() ? Strings{sweep.dataset->name} : Strings{};
    const auto& axes = sweep.experiment.axes;
    for (int a = 0; a < std::ssize(axes); ++a) {
        if (std::ranges::count(shownAxes, a) == 0)
            parts.push_back(axes[a].key + "=" + axes[a].values[sweep.cells[cell].position[a]]);
    }
    return parts.empty() ? joinDatasetNames(sweep) : joinText(parts, " · ");
}

/// Returns the x coordinate of each value of `sweepAxis`, and configures `xAxis`. Non-numeric values become evenly
/// spaced, labeled ticks.
std::vector<double> computeAxisPositions(const SweepAxis& sweepAxis, ChartAxis& xAxis) {
    std::vector<double> positions = parseAxisNumbers(sweepAxis);
    xAxis.title = getAxisTitle(sweepAxis);
    if (!positions.empty()) {
        std::vector<double> others = positions;
        std::erase(others, 0.0);
        xAxis.isLogarithmic = !others.empty() && std::ranges::min(others) > 0 &&
                              std::ranges::max(others) >= 100 * std::ranges::min(others);
        xAxis.hasIntegerTicks = std::ranges::all_of(positions, [](double x) { return x == std::floor(x); });
        if (const Strings noise = splitText(sweepAxis.values.back(), ':'); noise.size() == 2)
            xAxis.title += " (" + noise.front() + ')';
        return positions;
    }
    for (const auto& value : sweepAxis.values) {
        positions.push_back(static_cast<double>(positions.size()));
        xAxis.ticks[positions.back()] = value;
    }
    return positions;
}

void addMethodCurves(CurveChart& chart, const SweepResults& sweep, const std::multimap<double, int>& cellsByX,
                     SweepMetric metric) {
    const int first = cellsByX.begin()->second;
    const int method = sweep.cells[first].method;
    Curve measuredCurve{formatMethodLabel(sweep, first), makeMethodStroke(method)};
    Curve publishedCurve{
        .name = measuredCurve.name + ", published", .stroke = {method, 1, LineStyle::Dashed}, .isInLegend = false};
    const SweepMetric publishedMetric = sweep.experiment.clustering ? SweepMetric::Nmi : SweepMetric::Accuracy;
    for (const auto& [x, cell] : cellsByX) {
        if (const auto meanStd = computeMetric(sweep, cell, metric)) {
            measuredCurve.addPoint(x, meanStd->mean);
            measuredCurve.errors.push_back(meanStd->standardDeviation);
        }
        if (const auto published = sweep.cells[cell].published; published && metric == publishedMetric)
            publishedCurve.addPoint(x, 100 * *published);
    }
    if (!measuredCurve.x.empty() || !publishedCurve.x.empty())
        chart.curves.push_back(measuredCurve);
    if (!publishedCurve.x.empty())
        chart.curves.push_back(publishedCurve);
}

Curve makeBaselineCurve(const SweepResults& sweep, const std::vector<const CellResult*>& shared,
                        const std::multimap<double, int>& cellsByX, SweepMetric metric) {
    Curve baseline{"Pixel baseline", {static_cast<int>(seriesColors.size()) - 1, 1, LineStyle::Dotted}};
    for (const auto& [x, cell] : cellsByX) {
        const CellResult* result = shared[cell % countGridPoints(sweep.experiment)];
        if (result != nullptr && result->isClustering())
            baseline.addPoint(
                x, 100 * computeMeanStd(result->baselineClusteringMetrics, getClusteringMetricMember(metric)).mean);
        else if (result != nullptr && result->summary.baseline)
            baseline.addPoint(x, 100 * result->summary.baseline->mean);
    }
    return baseline;
}

Curve makeErrorRateCurve(const VerificationMetrics& verification, Curve curve, ScoreCurve kind) {
    for (const auto& [threshold, falseMatchRate, falseNonMatchRate] : verification.curve) {
        // Rates of 0 and 1 lie at infinity on these scales.
        if (kind == ScoreCurve::Roc && falseMatchRate > 0)
            curve.addPoint(std::log10(falseMatchRate), 100 * (1 - falseNonMatchRate));
        else if (std::min(falseMatchRate, falseNonMatchRate) > 0 && std::max(falseMatchRate, falseNonMatchRate) < 1)
            curve.addPoint(computeNormalQuantile(falseMatchRate), computeNormalQuantile(falseNonMatchRate));
    }
    if (const auto rate = verification.equalErrorRate)
        curve.name += std::format(": EER {:.2f}%", 100 * *rate);
    return curve;
}

CurveChart makeEmptyErrorRateChart(ScoreCurve kind) {
    CurveChart chart{.x = {"False accept rate (%)"}, .y = makePercentAxis("True accept rate")};
    if (kind == ScoreCurve::Roc) {
        chart.x.inverseTransform = [](double x) { return 100 * std::pow(10.0, x); };
        for (int power = -8; power <= 0; ++power)
            chart.x.ticks[power] = std::format("{:g}", chart.x.inverseTransform(power));
        return chart;
    }
    chart.x.inverseTransform = [](double deviate) { return 50 * std::erfc(-deviate / std::sqrt(2.0)); };
    for (const double percent : {0.001, 0.01, 0.1, 0.5, 1., 2., 5., 10., 20., 40., 60., 80., 95., 99., 99.9})
        chart.x.ticks[computeNormalQuantile(percent / 100)] = toText(percent);
    chart.y = chart.x;
    chart.y.title = "False reject rate (%)";
    return chart;
}

} // namespace

CurveChart makeMetricChart(const SweepResults& sweep, int cell, int xAxisIndex, SweepMetric metric) {
    const Experiment& experiment = sweep.experiment;
    const std::array metricAxes{makePercentAxis(experiment.clustering     ? "Clustering accuracy"
                                                : experiment.verification ? "AUC"
                                                                          : "Accuracy"),
                                ChartAxis{describeErrorKind(ErrorKind::Pixel)},
                                ChartAxis{"Seconds for one fit"},
                                makePercentAxis("NMI"),
                                makePercentAxis("ARI"),
                                ChartAxis{describeErrorKind(ErrorKind::FeatureSpace)}};
    const bool isSwept = !experiment.axes.empty() && experiment.axes[xAxisIndex].values.size() > 1;
    CurveChart chart{.caption = formatFixedAxesCaption(sweep, cell, {isSwept ? xAxisIndex : -1}) +
                                " · mean ± standard deviation",
                     .y = metricAxes.at(static_cast<std::size_t>(metric)),
                     .showsMarkers = true,
                     .alwaysShowsLegend = true};
    const Strings names = abbreviateNames(formatMethodTitles(sweep), 16);
    const auto positions = isSwept ? computeAxisPositions(experiment.axes[xAxisIndex], chart.x) : std::vector<double>();
    // Without a swept axis, the methods are the x categories, and the baseline spans all of them.
    std::multimap<double, int> baselineCells;
    for (int method = 0; method < std::ssize(experiment.methods); ++method) {
        std::multimap<double, int> cellsByX;
        std::vector<int> position = sweep.cells[cell].position;
        for (int value = 0; value < std::ssize(positions); ++value) {
            position[xAxisIndex] = value;
            cellsByX.emplace(positions[value], computeCellIndex(experiment, method, position));
        }
        if (positions.empty()) {
            cellsByX.emplace(method, getMethodCellIndex(sweep, cell, method));
            chart.x.ticks[method] = names[method];
        }
        addMethodCurves(chart, sweep, cellsByX, metric);
        if (method == 0 || positions.empty())
            baselineCells.merge(cellsByX);
    }
    if (const auto shared = findSharedBaselines(sweep); shared && getClusteringMetricMember(metric) != nullptr) {
        if (Curve baseline = makeBaselineCurve(sweep, *shared, baselineCells, metric); !baseline.x.empty())
            chart.curves.push_back(std::move(baseline));
    }
    if (!std::ranges::all_of(chart.curves, &Curve::isInLegend))
        chart.caption += " · dashed or hollow: published";
    return chart;
}

CurveChart makeScoreChart(const SweepResults& sweep, int cell, ScoreCurve kind) {
    CurveChart chart = kind == ScoreCurve::Cmc ? makeEmptyCmcChart() : makeEmptyErrorRateChart(kind);
    if (kind == ScoreCurve::Cmc && !sweep.dataset->targetAttribute.empty())
        chart.y = makePercentAxis("Right class among them");
    chart.caption = formatFixedAxesCaption(sweep, cell, {});
    for (int method = 0; method < std::ssize(sweep.experiment.methods); ++method) {
        const CellResult* result = sweep.results[getMethodCellIndex(sweep, cell, method)].get();
        if (result == nullptr || (result->accuracies.empty() && (kind == ScoreCurve::Cmc || !result->pairSummary)))
            continue;
        const std::string name = formatMethodTitles(sweep)[method];
        const Stroke stroke = makeMethodStroke(method);
        const Summary& summary = result->summary;
        chart.curves.push_back(
            kind == ScoreCurve::Cmc
                ? makeCmcCurve(summary, std::format("{}: {:.1f}%", name, 100 * summary.cmc.front()), stroke)
                : makeErrorRateCurve(result->verification, {name, stroke}, kind));
    }
    return chart;
}

CurveChart makeErrorRateChart(const VerificationMetrics& verification, const std::string& name, ScoreCurve kind) {
    CurveChart chart = makeEmptyErrorRateChart(kind);
    chart.curves.push_back(makeErrorRateCurve(verification, {name}, kind));
    return chart;
}

CurveChart makeBreakdownChart(const SweepResults& sweep, int cell, const std::string& attribute) {
    std::vector<Curve> curves;
    std::vector<std::vector<ValueAccuracy>> rows;
    for (int method = 0; method < std::ssize(sweep.experiment.methods); ++method) {
        curves.push_back({formatMethodTitles(sweep)[method], makeMethodStroke(method)});
        rows.push_back(computeAccuracyByAttribute(sweep, getMethodCellIndex(sweep, cell, method), attribute));
    }
    CurveChart chart = makeBreakdownChart(*getCellDataset(sweep, cell), attribute, std::move(curves), rows);
    chart.caption = formatFixedAxesCaption(sweep, cell, {});
    return chart;
}

CurveChart makeTrainingErrorChart(const SweepResults& sweep, int cell, bool isBySeconds) {
    std::vector<TrainingCurves> trainings;
    for (int method = 0; method < std::ssize(sweep.experiment.methods); ++method) {
        const int methodCell = getMethodCellIndex(sweep, cell, method);
        const SharedCellResult& result = sweep.results[methodCell];
        if (const auto stage = result && !result->splits.empty() ? result->splits.front().trainingCurve : std::nullopt)
            trainings.push_back({formatMethodTitles(sweep)[method],
                                 method,
                                 {*stage},
                                 0,
                                 classifyObjective(parsePipeline(sweep.cells[methodCell].pipeline))});
    }
    CurveChart chart = makeTrainingErrorChart(trainings, {.isBySeconds = isBySeconds});
    chart.x.isLogarithmic = true;
    chart.caption = formatFixedAxesCaption(sweep, cell, {}) + " · the first split · iterative methods";
    return chart;
}

HeatmapChart makeAccuracyHeatmap(const SweepResults& sweep, int cell, int xAxisIndex) {
    const auto& axes = sweep.experiment.axes;
    const int yAxisIndex = axes.size() < 2 ? -1 : (xAxisIndex + 1) % static_cast<int>(axes.size());
    HeatmapChart chart{.caption = formatFixedAxesCaption(sweep, cell, {xAxisIndex, yAxisIndex}) +
                                  (sweep.experiment.clustering     ? " · NMI (%)"
                                   : sweep.experiment.verification ? " · AUC (%)"
                                                                   : " · accuracy (%)"),
                       .columns = {""}};
    if (!axes.empty()) {
        chart.xTitle = getAxisTitle(axes[xAxisIndex]);
        chart.columns = axes[xAxisIndex].values;
    }
    if (yAxisIndex >= 0) {
        chart.caption = formatMethodLabel(sweep, cell) + " · " + chart.caption;
        chart.yTitle = getAxisTitle(axes[yAxisIndex]);
        chart.rows = axes[yAxisIndex].values;
    } else {
        chart.rows = formatMethodTitles(sweep);
    }
    chart.values.setConstant(std::ssize(chart.rows), std::ssize(chart.columns),
                             std::numeric_limits<float>::quiet_NaN());
    chart.cells.resize(std::ssize(chart.rows), std::ssize(chart.columns));
    for (int row = 0; row < std::ssize(chart.rows); ++row) {
        for (int column = 0; column < std::ssize(chart.columns); ++column) {
            std::vector<int> position = sweep.cells[cell].position;
            if (!axes.empty())
                position[xAxisIndex] = column;
            if (yAxisIndex >= 0)
                position[yAxisIndex] = row;
            const int shownCell =
                computeCellIndex(sweep.experiment, yAxisIndex < 0 ? row : sweep.cells[cell].method, position);
            chart.cells(row, column) = shownCell;
            if (const auto metricValue = computePrimaryMetric(sweep, shownCell))
                chart.values(row, column) = static_cast<float>(100 * metricValue->mean);
        }
    }
    return chart;
}

} // namespace facefactor
