#pragma once

#include "core/experiment/sweep/sweep_results.h"
#include "core/report/tables/text_table.h"

namespace facefactor {

// The results of verification experiments, and any experiment's errors by group.

/// A row for each cell with its metrics in percent, and the best method of each grid point marked.
TextTable makeVerificationTable(const SweepResults& sweep);

/// The same as fractions, with the provenance of each cell.
std::string formatVerificationCsv(const SweepResults& sweep);

/// Scores the cell's pairs again, and writes them with exportPairScores().
void exportCellPairScores(const std::filesystem::path& path, const SweepResults& sweep, int cell);

/// A row for each group of each cell; no rows without an attribute.
TextTable makeSweepGroupTable(const SweepResults& sweep);

} // namespace facefactor
