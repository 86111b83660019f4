#include "core/report/charts/survey_charts.h"

#include <algorithm>

namespace facefactor {
namespace {

struct SurveyMeasure {
    const char* name;
    int series;
    std::function<std::optional<double>(const SurveyPoint&)> getValue;
};

CurveChart makeSurveyChart(const Survey& survey, int markedIndex, ChartAxis y,
                           const std::vector<SurveyMeasure>& measures) {
    CurveChart chart{
        .x = {.title = getSurveyAxisTitle(survey.key),
              .hasIntegerTicks = survey.key == "rank",
              .isLogarithmic = survey.key != "rank" && survey.points.back().value > 50 * survey.points.front().value},
        .y = std::move(y),
        .showsMarkers = true};
    std::vector<double> allValues;
    for (const SurveyMeasure& measure : measures) {
        Curve curve{measure.name, {measure.series}};
        // The axis title names a single curve.
        curve.isInLegend = measures.size() > 1;
        for (const SurveyPoint& point : survey.points) {
            if (const std::optional<double> value = measure.getValue(point))
                curve.addPoint(point.value, *value);
        }
        allValues.append_range(curve.y);
        if (!curve.x.empty())
            chart.curves.push_back(std::move(curve));
    }
    if (!allValues.empty()) {
        const double value = survey.points[markedIndex].value;
        const auto [low, high] = std::ranges::minmax(allValues);
        chart.curves.push_back({.name = survey.key + " " + toText(value),
                                .stroke = {static_cast<int>(seriesColors.size()) - 1, 1.5, LineStyle::Dashed},
                                .x = {value, value},
                                .y = {low, high},
                                .isInLegend = false,
                                .allowsMarkers = false});
    }
    return chart;
}

} // namespace

std::string getSurveyAxisTitle(const std::string& key) {
    return key == "rank" ? "Rank" : key;
}

std::string getCriterionTitle(SurveyCriterion criterion) {
    constexpr std::array titles{"cross-validated accuracy", "held-out error", "stability", "cophenetic correlation"};
    return titles.at(static_cast<std::size_t>(criterion));
}

CurveChart makeHeldOutErrorChart(const Survey& survey, int markedIndex) {
    return makeSurveyChart(survey, markedIndex, {.title = "Held-out RMSE"},
                           {{"Held-out error", 5, &SurveyPoint::heldOutError}});
}

CurveChart makeSurveyAccuracyChart(const Survey& survey, int markedIndex) {
    const auto getPercent = [](const SurveyPoint& point) {
        return point.accuracy.transform([](double accuracy) { return 100 * accuracy; });
    };
    return makeSurveyChart(survey, markedIndex, makePercentAxis("CV accuracy"),
                           {{"Cross-validated accuracy", 3, getPercent}});
}

CurveChart makeSurveyStabilityChart(const Survey& survey, int markedIndex) {
    return makeSurveyChart(
        survey, markedIndex, {.title = "Score", .upperLimit = 1},
        {{"Stability", 0, &SurveyPoint::stability},
         {"Cophenetic", 1, [](const SurveyPoint& point) { return point.getMeasure(SurveyCriterion::Cophenetic); }},
         {"Sparseness", 2, &SurveyPoint::sparseness}});
}

HeatmapChart makeConsensusChart(const Consensus& consensus) {
    const Strings noNames(consensus.samples.size());
    return {"", "Training images", "Training images", noNames, noNames, consensus.values};
}

} // namespace facefactor
