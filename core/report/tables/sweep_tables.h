#pragma once

#include "core/experiment/sweep/cell_queries.h"
#include "core/report/tables/text_table.h"

namespace facefactor {

/// The paired t-test against the best cell at the same grid point; empty for that cell itself.
std::optional<PairedTTestResult> testAgainstBest(const SweepResults& sweep, int cell);

std::string formatReportTitle(const SweepResults& sweep);

/// A row for each grid point and a column for each method, with published results in parentheses. The pixel baseline is
/// the last column if the methods share it, and otherwise follows each value. The title notes if the methods ran under
/// different conditions, and explains the mark of the values that differ significantly from their reference.
TextTable makeAccuracyTable(const SweepResults& sweep);

/// Accuracy with a row for each grid point and each value of `attribute`.
TextTable makeBreakdownTable(const SweepResults& sweep, const std::string& attribute);

/// The accuracy table, any requested breakdown, and a target attribute's precision, recall and F1. For clustering, a
/// table for each clustering metric.
std::vector<TextTable> makeMainTables(const SweepResults& sweep);

/// Each dataset, its fingerprint, the seed, the release, the sweep axes and all settings of each method.
TextTable makeProvenanceTable(const SweepResults& sweep);

/// The main tables, tests, other metrics, confusions, failures and provenance. Empty tables are omitted.
std::vector<TextTable> makeReportTables(const SweepResults& sweep);

} // namespace facefactor
