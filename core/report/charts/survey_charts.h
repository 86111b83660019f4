#pragma once

#include "core/estimators/selection/survey.h"
#include "core/report/charts/chart.h"

namespace facefactor {

/// "Rank" for the rank, and otherwise the key.
std::string getSurveyAxisTitle(const std::string& key);

/// For example "cross-validated accuracy".
std::string getCriterionTitle(SurveyCriterion criterion);

// Each chart marks `survey.points[markedIndex]` with a vertical line, and has no curve if its measure is not available.

CurveChart makeHeldOutErrorChart(const Survey& survey, int markedIndex);
CurveChart makeSurveyAccuracyChart(const Survey& survey, int markedIndex);
/// Stability, cophenetic correlation and sparseness.
CurveChart makeSurveyStabilityChart(const Survey& survey, int markedIndex);

HeatmapChart makeConsensusChart(const Consensus& consensus);

} // namespace facefactor
