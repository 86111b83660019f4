#pragma once

#include "core/experiment/sweep/significance.h"
#include "core/report/tables/text_table.h"

namespace facefactor {

/// A row for each cell that has a comparison with its reference: the difference, and each test's p-value before and
/// after Holm's correction.
TextTable makePairedTestTable(const SweepResults& sweep);

/// A row for each method: its mean rank over the datasets, and Wilcoxon's test against the reference. The title gives
/// Friedman's test and the critical difference.
TextTable makeDatasetComparisonTable(const SweepResults& sweep, const DatasetComparison& comparison);

/// The table of paired tests, and one for each of listDatasetComparisons(). Empty tables are omitted.
std::vector<TextTable> makeSignificanceTables(const SweepResults& sweep);

/// The sentence, without a full stop, that explains `significanceMark` in the accuracy table.
std::string describeSignificanceMark(const SweepResults& sweep);

} // namespace facefactor
