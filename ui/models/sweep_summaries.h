#pragma once

#include "core/experiment/sweep/cell_queries.h"

#include <QStringList>

namespace facefactor {

/// The cell's metrics as one line of text, or why it has none.
QString formatCellSummary(const SweepResults& sweep, int cell);

/// States whether the accuracies of `cell` and `other` differ significantly; empty unless both have test results.
QString describeComparison(const SweepResults& sweep, int cell, int other);

/// For example "12 of 30 cells done · 1 failed".
QString formatProgress(const SweepResults& sweep);

} // namespace facefactor
