#include "core/estimators/metrics/clustering_metrics.h"

#include "core/estimators/metrics/assignment.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

namespace facefactor {
namespace {

struct PartitionStatistics {
    /// In nats.
    double entropy = 0;
    /// The number of pairs of samples in the same part.
    double pairCount = 0;
};

/// `sizes` are the positive sizes of the parts, and sum to `sampleCount`.
PartitionStatistics computePartitionStatistics(std::ranges::range auto&& sizes, double sampleCount) {
    PartitionStatistics statistics;
    for (const double size : sizes) {
        statistics.entropy -= size / sampleCount * std::log(size / sampleCount);
        statistics.pairCount += size * (size - 1) / 2;
    }
    return statistics;
}

/// The samples on the best one-to-one matching of rows to columns. `table[j]` maps each row to its count in column j.
int countMatchedSamples(const std::vector<std::map<int, int>>& table, int rowCount) {
    std::vector<WeightedRows> weights;
    weights.reserve(table.size());
    for (const auto& column : table)
        weights.emplace_back(column.begin(), column.end());
    int count = 0;
    for (const auto& [column, row] : std::views::zip(table, solveAssignment(weights, rowCount)))
        count += row == unassigned ? 0 : column.at(row);
    return count;
}

} // namespace

ClusteringMetrics computeClusteringMetrics(const std::vector<int>& predictedLabels,
                                           const std::vector<int>& trueLabels) {
    std::vector<int> rows = renumberLabels(predictedLabels);
    std::vector<int> columns = renumberLabels(trueLabels);
    if (rows == columns)
        return {1, 1, 1, 1};
    // Fixes the order of summation, whichever labeling comes first.
    if (std::ranges::max(rows) < std::ranges::max(columns))
        std::swap(rows, columns);
    std::vector<int> rowSums(std::ranges::max(rows) + 1);
    std::vector<int> columnSums(std::ranges::max(columns) + 1);
    std::vector<std::map<int, int>> table(columnSums.size());
    for (std::size_t j = 0; j < rows.size(); ++j) {
        ++rowSums[rows[j]];
        ++columnSums[columns[j]];
        ++table[columns[j]][rows[j]];
    }
    const auto sampleCount = static_cast<double>(rows.size());
    const auto first = computePartitionStatistics(rowSums, sampleCount);
    const auto second = computePartitionStatistics(columnSums, sampleCount);
    const auto joint = computePartitionStatistics(table | std::views::join | std::views::values, sampleCount);
    const double expectedPairCount = first.pairCount * second.pairCount / (sampleCount * (sampleCount - 1) / 2);
    return {countMatchedSamples(table, static_cast<int>(rowSums.size())) / sampleCount,
            std::max(first.entropy + second.entropy - joint.entropy, 0.0) / std::max(first.entropy, second.entropy),
            (joint.pairCount - expectedPairCount) / ((first.pairCount + second.pairCount) / 2 - expectedPairCount),
            2 * joint.pairCount / (first.pairCount + second.pairCount)};
}

std::vector<int> renumberLabels(std::vector<int> labels) {
    std::map<int, int> newLabels;
    for (int& label : labels)
        label = newLabels.try_emplace(label, static_cast<int>(newLabels.size())).first->second;
    return labels;
}

} // namespace facefactor
