#include "core/report/charts/run_charts.h"

#include "core/data/attributes.h"
#include "core/data/prediction_task.h"
#include "core/experiment/open_set.h"
#include "core/report/charts/scales.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <ranges>
#include <set>

namespace facefactor {
namespace {

void addSplitDeviationBand(Curve& curve, const Run& run) {
    // Ranking more scores than this would block the GUI thread noticeably.
    constexpr Index maxScoreCount = 20'000'000;
    if (run.splits.front().scores.values.size() * std::ssize(run.splits) > maxScoreCount)
        return;
    std::vector<std::vector<double>> curves;
    for (const auto& split : run.splits) {
        if (std::ranges::any_of(split.scores.trueLabels, [](int row) { return row >= 0; }))
            curves.push_back(computeCmc(split.scores));
    }
    std::vector<double> rates(curves.size());
    for (std::size_t rank = 0; rank < curve.y.size() && curves.size() > 1; ++rank) {
        std::ranges::transform(curves, rates.begin(),
                               [rank](const auto& cmc) { return cmc[std::min(rank, cmc.size() - 1)]; });
        const double deviation = 100 * computeMeanStd(rates).standardDeviation;
        curve.low.push_back(std::max(curve.y[rank] - deviation, 0.0));
        curve.high.push_back(std::min(curve.y[rank] + deviation, 100.0));
    }
}

ChartAxis makeIntervalAxis() {
    return {.title = "Accuracy (%, 95% CI)", .upperLimit = 100, .showsFullRange = true};
}

void addIntervalPoint(Curve& curve, double x, const ValueAccuracy& row) {
    curve.addPoint(x, 100 * row.accuracy);
    curve.low.push_back(100 * row.lowerBound);
    curve.high.push_back(100 * row.upperBound);
}

void addStageCurves(CurveChart& chart, const SolverStage& stage, Curve objective, const ConvergenceChartOptions& view) {
    const Stroke& stroke = objective.stroke;
    Curve fit{objective.name + ": fit", {stroke.series, 1.5, LineStyle::Dashed}};
    Curve penalty{objective.name + ": penalty", {stroke.series, 1.5, LineStyle::Dotted}};
    for (const auto& record : stage.records) {
        const double x = view.isBySeconds ? record.seconds : static_cast<double>(objective.x.size() + 1);
        objective.addPoint(x, record.getObjective());
        fit.addPoint(x, record.loss);
        penalty.addPoint(x, record.penalty);
    }
    chart.curves.push_back(std::move(objective));
    if (view.showsTerms && hasPenaltyTerm(stage))
        chart.curves.insert(chart.curves.end(), {fit, penalty});
}

} // namespace

std::string formatRunAccuracy(const Run& run) {
    if (run.summary.cmc.empty())
        return {};
    const auto [mean, deviation] = run.summary.accuracy;
    return std::format("{:.1f}%", 100 * mean) +
           (run.splits.size() < 2 ? "" : std::format(" ± {:.1f}", 100 * deviation));
}

std::string formatProtocol(const Run& run) {
    return run.splits.empty() ? "Model trained on " + run.model->record.datasetName
                              : run.model->record.datasetName + ": " + describe(run.protocol);
}

CurveChart makeEmptyCmcChart() {
    return {.x = {.title = "Candidates considered", .hasIntegerTicks = true},
            .y = makePercentAxis("Right person among them"),
            .showsMarkers = true};
}

Curve makeCmcCurve(const Summary& summary, std::string name, const Stroke& stroke) {
    Curve curve{std::move(name), stroke};
    for (const double rate : summary.cmc)
        curve.addPoint(static_cast<double>(curve.x.size() + 1), 100 * rate);
    return curve;
}

CurveChart makeCmcChart(const std::vector<PlottedRun>& runs) {
    CurveChart chart = makeEmptyCmcChart();
    if (runs.empty())
        return chart;
    if (!getTargetAttribute(runs.front().run->protocol.split).empty())
        chart.y = makePercentAxis("Right class among them");
    const std::string protocol = formatProtocol(*runs.front().run);
    const bool isShared = std::ranges::all_of(runs, [&](const PlottedRun& item) {
        return formatProtocol(*item.run) == protocol &&
               item.run->model->record.datasetFingerprint == runs.front().run->model->record.datasetFingerprint;
    });
    chart.caption = isShared ? protocol : "These runs differ in their data or protocol";
    for (const auto& [title, series, run] : runs) {
        const auto name =
            std::format("{}: {}{}", title, formatRunAccuracy(*run), isShared ? "" : '\n' + formatProtocol(*run));
        addSplitDeviationBand(chart.curves.emplace_back(makeCmcCurve(run->summary, name, {series})), *run);
    }
    return chart;
}

CurveChart makeOpenSetChart(const std::vector<PlottedRun>& runs) {
    CurveChart chart{"Open set", makePercentAxis("Strangers named"), makePercentAxis("Enrolled rightly named")};
    for (const auto& [title, series, run] : runs) {
        const auto openSet = evaluateOpenSet(run->splits, defaultFalseAcceptRate);
        if (!openSet)
            continue;
        chart.curves.push_back({title, {series}});
        for (const auto& [fpir, tpir] : openSet->curve)
            chart.curves.back().addPoint(100 * fpir, 100 * tpir);
        if (const auto& point = openSet->calibrated) {
            const double x = 100 * point->fpir;
            const double y = 100 * point->tpir;
            chart.curves.push_back(
                {std::format("Its threshold: {:.1f}% right, {:.1f}% of strangers", y, x), {series, 5}, {x}, {y}});
        }
    }
    return chart;
}

bool hasPenaltyTerm(const SolverStage& stage) {
    return std::ranges::any_of(stage.records, [](const IterationRecord& record) { return record.penalty != 0; });
}

CurveChart makeConvergenceChart(const std::vector<TrainingCurves>& trainings, const ConvergenceChartOptions& view) {
    if (trainings.size() != 1)
        return makeTrainingErrorChart(trainings, view);
    const auto& [title, series, stages, mainStage, errorKind, hasStopReasons] = trainings.front();
    CurveChart chart{.caption = title,
                     .x = {view.isBySeconds ? "Seconds in the stage" : "Iteration", !view.isBySeconds},
                     .y = {"Objective"}};
    for (int i = 0; i < std::ssize(stages); ++i)
        addStageCurves(chart, stages[i], {stages[i].name, {stages.size() == 1 ? series : i}}, view);
    chart.y.isLogarithmic = view.prefersLogScale && canUseLogScale(chart, &CurveChart::y);
    return chart;
}

CurveChart makeTrainingErrorChart(const std::vector<TrainingCurves>& trainings, const ConvergenceChartOptions& view) {
    std::vector<const TrainingCurves*> plotted;
    std::set<ErrorKind> kinds;
    for (const TrainingCurves& training : trainings) {
        if (training.stages.empty() || training.stages[training.mainStage].records.empty())
            continue;
        // An external method need not return its times.
        if (view.isBySeconds && training.stages[training.mainStage].records.back().seconds <= 0)
            continue;
        plotted.push_back(&training);
        kinds.insert(training.errorKind);
    }
    const ErrorKind kind = kinds.size() == 1 ? *kinds.begin() : ErrorKind::Other;
    CurveChart chart{.x = {view.isBySeconds ? "Seconds" : "Iteration", !view.isBySeconds},
                     .y = {.title = describeErrorKind(kind)},
                     .alwaysShowsLegend = true};
    for (const TrainingCurves* training : plotted) {
        const SolverStage& stage = training->stages[training->mainStage];
        const double scale =
            kind == ErrorKind::Other ? std::abs(stage.records.front().getObjective()) : stage.records.back().loss;
        if (scale <= 0)
            continue;
        Curve& curve = chart.curves.emplace_back(Curve{training->title, {training->series}});
        for (const IterationRecord& record : stage.records)
            curve.addPoint(view.isBySeconds ? record.seconds : static_cast<double>(curve.x.size() + 1),
                           kind == ErrorKind::Other
                               ? record.getObjective() / scale
                               : stage.relativeError * std::sqrt(std::max(record.loss, 0.0) / scale));
    }
    chart.y.isLogarithmic = view.prefersLogScale && canUseLogScale(chart, &CurveChart::y);
    return chart;
}

std::vector<TrainingCurves> collectTrainingCurves(const std::vector<PlottedRun>& runs) {
    std::vector<TrainingCurves> trainings;
    trainings.reserve(runs.size());
    for (const auto& [title, series, run] : runs)
        trainings.push_back({title, series, run->model->pipeline.getFitResult().stages,
                             run->model->pipeline.getFitResult().mainStage,
                             classifyObjective(run->model->pipeline.getSpec()), run->model->pipeline.canTransform()});
    return trainings;
}

CurveChart makeBreakdownChart(const Dataset& dataset, const std::string& attribute, std::vector<Curve> curves,
                              const std::vector<std::vector<ValueAccuracy>>& rows) {
    std::set<std::string> testedValues;
    for (const ValueAccuracy& row : rows | std::views::join)
        testedValues.insert(row.value);
    Strings values = listAttributeValues(dataset, attribute);
    std::erase_if(values, [&](const std::string& value) { return !testedValues.contains(value); });
    const bool isOrdered = attribute == attribute::sideLight ||
                           (attribute != attribute::person && std::ranges::all_of(values, [](const auto& value) {
                                return parseNumber(value).has_value();
                            }));
    CurveChart chart{dataset.name, {attribute}, makeIntervalAxis(), std::move(curves), true};
    // More tick labels than this are unreadable.
    constexpr std::size_t maxCategoryCount = 14;
    if (!isOrdered && values.size() > maxCategoryCount) {
        std::vector<ValueAccuracy> leastAccurate = rows.front();
        std::erase_if(leastAccurate,
                      [&](const ValueAccuracy& row) { return !std::ranges::contains(values, row.value); });
        std::ranges::stable_sort(leastAccurate, {}, &ValueAccuracy::accuracy);
        values = std::ranges::to<Strings>(leastAccurate | std::views::take(maxCategoryCount) |
                                          std::views::transform(&ValueAccuracy::value));
        chart.x.title += std::format(" (the {} hardest)", values.size());
    }
    std::map<std::string, double> positionByValue;
    for (const std::string& value : values) {
        const auto position = static_cast<double>(positionByValue.size());
        chart.x.ticks[positionByValue[value] = position] = value;
    }
    const double step = 0.8 / static_cast<double>(rows.size());
    for (double shift = -step * static_cast<double>(rows.size() + 1) / 2;
         auto [curve, methodRows] : std::views::zip(chart.curves, rows)) {
        shift += step;
        curve.stroke.style = LineStyle::None;
        curve.barWidth = step;
        for (const std::string& value : values) {
            if (const auto row = std::ranges::find(methodRows, value, &ValueAccuracy::value); row != methodRows.end())
                addIntervalPoint(curve, positionByValue[value] + shift, *row);
        }
    }
    return chart;
}

CurveChart makeBreakdownChart(const std::vector<PlottedRun>& runs, const std::string& attribute) {
    const Dataset& dataset = *runs.front().run->dataset;
    std::vector<Curve> curves;
    std::vector<std::vector<ValueAccuracy>> rows;
    for (const auto& [title, series, run] : runs) {
        if (run->dataset && run->dataset->samples.front().image == dataset.samples.front().image) {
            curves.push_back({title, {series}});
            rows.push_back(
                computeAccuracyByAttribute(*run->dataset, countErrorsBySample(*run->dataset, run->splits), attribute));
        }
    }
    return makeBreakdownChart(dataset, attribute, std::move(curves), rows);
}

CurveChart makeTestNoiseChart(const PlottedRun& plottedRun, const std::vector<ValueAccuracy>& rows) {
    CurveChart chart{.x = {"test noise"}, .y = makeIntervalAxis(), .showsMarkers = true};
    Curve& curve =
        chart.curves.emplace_back(Curve{plottedRun.title, {.series = plottedRun.series, .style = LineStyle::None}});
    for (const ValueAccuracy& row : rows) {
        const auto x = static_cast<double>(curve.x.size());
        chart.x.ticks[x] = row.value;
        addIntervalPoint(curve, x, row);
    }
    return chart;
}

} // namespace facefactor
