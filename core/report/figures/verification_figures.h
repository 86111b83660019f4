#pragma once

#include "core/experiment/verification/pair_run.h"
#include "core/report/charts/verification_charts.h"
#include "core/report/figures/run_figures.h"

namespace facefactor {

/// The pair's two images side by side, each fitted into a square of `side` pixels on a transparent background. Null if
/// the samples are feature vectors.
QImage renderPair(const Dataset& dataset, const ScoredPair& pair, int side);

/// A row of the lowest-scoring mated pairs and a row of the highest-scoring non-mated ones.
ImageSheet makeWorstPairSheet(const PairRun& run);

/// The bar charts "by-false-match-rate" and "by-false-non-match-rate".
std::vector<NamedFigure> makeGroupFigures(const std::vector<PlottedGroups>& methods);

/// ROC, DET, the score histograms with `threshold`, the worst pairs and any errors by group.
std::vector<NamedFigure> makeVerificationFigures(const PairRun& run, float threshold);

} // namespace facefactor
