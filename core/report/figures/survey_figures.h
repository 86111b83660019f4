#pragma once

#include "core/experiment/survey/pipeline_survey.h"
#include "core/report/figures/run_figures.h"

namespace facefactor {

/// A basis with at least this score counts as stable, and one below the next as unstable.
inline constexpr float minStableScore = 0.9F;
inline constexpr float minRecurringScore = 0.7F;

/// A basis image above a bar whose length is `score`: blue if stable, orange if recurring, and otherwise red.
QImage renderScoredBasis(const BasisImages& bases, ImageSize size, int basis, float score);

/// Two sentences with the numbers of stable and unstable bases, and the mean score.
std::string describeStability(const Vector& scores);

/// All bases by descending score.
ImageSheet makeStabilitySheet(const BasisImages& bases, ImageSize size, const Vector& scores);

/// For example "Suggested rank: 40, by cross-validated accuracy".
std::string describeSuggestion(const Survey& survey);

/// The charts, and the bases and the consensus matrix at the suggested value.
std::vector<NamedFigure> makeFigures(const PipelineSurvey& result);

QStringList describeProvenance(const PipelineSurvey& result);

} // namespace facefactor
