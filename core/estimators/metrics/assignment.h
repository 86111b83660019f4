#pragma once

#include <utility>
#include <vector>

namespace facefactor {

/// A column of a sparse table: row indices, each with a positive weight below 2^28.
using WeightedRows = std::vector<std::pair<int, int>>;

inline constexpr int unassigned = -1;

/// The linear sum assignment problem: the maximum sum of weights, with at most one from each row and each column.
/// Returns each column's row, which is below `rowCount`, or `unassigned`.
std::vector<int> solveAssignment(const std::vector<WeightedRows>& table, int rowCount);

} // namespace facefactor
