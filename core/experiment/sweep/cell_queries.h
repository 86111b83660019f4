#pragma once

#include "core/experiment/sweep/sweep_results.h"

namespace facefactor {

/// The cell's result if it finished and has a mated probe; otherwise null, also for `cell` = -1.
const CellResult* findTestedResult(const SweepResults& sweep, int cell);

/// The metric that ranks cells: the rank-1 accuracy, or the NMI of a clustering. None if the cell has neither.
std::optional<MeanStd> computePrimaryMetric(const SweepResults& sweep, int cell);

/// The index of the cell with the highest primary metric. If `referenceCell` is set, only cells at its grid point
/// count. The cells of the method with the index `excludedMethod` are skipped.
std::optional<int> findBestCell(const SweepResults& sweep, std::optional<int> referenceCell = {},
                                int excludedMethod = -1);

/// The index of the cell of `method` at the grid point of `cell`.
int getMethodCellIndex(const SweepResults& sweep, int cell, int method);

/// The values that the "auto" parameters became, for each split or clustering seed of the cell; empty if it has not
/// run.
std::vector<Settings> listResolvedSettings(const SweepResults& sweep, int cell);

/// The number of cells that have not run or have failed.
int countPendingCells(const SweepResults& sweep);

std::string formatMethodLabel(const SweepResults& sweep, int cell);

/// The method and the point, such as "nmf at rank=40".
std::string formatCellTitle(const SweepResults& sweep, int cell);

} // namespace facefactor
