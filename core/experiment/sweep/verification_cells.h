#pragma once

#include "core/experiment/sweep/sweep_results.h"
#include "core/experiment/verification/pair_run.h"

namespace facefactor {

/// For a verification, reads the pair list and puts it into each cell and its key. Throws an Error if the list, the
/// attribute or a sweep axis is invalid.
void resolveVerificationCells(SweepResults& sweep);

/// Scores the pairs of a verification cell from planSweep(). A cell's result keeps only their summary.
PairRun evaluateCellPairs(PreprocessingCache& cache, const Cell& cell);

CellResult makeVerificationResult(PairSummary summary, double fitSeconds);

/// Null unless the cell is a finished verification.
const PairSummary* findPairSummary(const SweepResults& sweep, int cell);

/// The errors of a verification or recognition cell by the experiment's attribute, at the default false accept rate.
/// None without an attribute or a finished cell.
std::optional<GroupErrors> computeCellGroupErrors(const SweepResults& sweep, int cell);

} // namespace facefactor
