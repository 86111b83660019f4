#include "core/experiment/sweep/cell_queries.h"

#include <algorithm>

namespace facefactor {

const CellResult* findTestedResult(const SweepResults& sweep, int cell) {
    const CellResult* result = cell < 0 ? nullptr : sweep.results.at(cell).get();
    return result != nullptr && !result->accuracies.empty() ? result : nullptr;
}

std::optional<MeanStd> computePrimaryMetric(const SweepResults& sweep, int cell) {
    if (const CellResult* tested = findTestedResult(sweep, cell))
        return tested->summary.accuracy;
    const CellResult* result = cell < 0 ? nullptr : sweep.results.at(cell).get();
    if (result != nullptr && result->pairSummary && !result->pairSummary->foldAucs.empty())
        return computeMeanStd(result->pairSummary->foldAucs);
    if (result == nullptr || !result->isClustering())
        return std::nullopt;
    return computeMeanStd(result->clusteringMetrics, clusteringMetricSpecs.front().value);
}

std::optional<int> findBestCell(const SweepResults& sweep, std::optional<int> referenceCell, int excludedMethod) {
    std::optional<int> best;
    const int step = referenceCell ? countGridPoints(sweep.experiment) : 1;
    for (int cell = referenceCell.value_or(0) % step; cell < std::ssize(sweep.cells); cell += step) {
        const auto metric = computePrimaryMetric(sweep, cell);
        if (metric && sweep.cells[cell].method != excludedMethod &&
            (!best || metric->mean > computePrimaryMetric(sweep, *best).value_or(MeanStd{}).mean))
            best = cell;
    }
    return best;
}

int getMethodCellIndex(const SweepResults& sweep, int cell, int method) {
    return computeCellIndex(sweep.experiment, method, sweep.cells[cell].position);
}

std::vector<Settings> listResolvedSettings(const SweepResults& sweep, int cell) {
    std::vector<Settings> repeats;
    if (const SharedCellResult& result = sweep.results[cell]) {
        if (result->pairSummary)
            return result->pairSummary->resolvedSettings;
        for (const SplitResult& split : result->splits)
            repeats.push_back(split.resolvedSettings);
        for (const ClusteringResult& clustering : result->clusterings)
            repeats.push_back(clustering.resolvedSettings);
    }
    return repeats;
}

int countPendingCells(const SweepResults& sweep) {
    return static_cast<int>(
        std::ranges::count_if(sweep.results, [](const auto& result) { return !result || result->hasFailed(); }));
}

std::string formatMethodLabel(const SweepResults& sweep, int cell) {
    return makeMethodTitle(sweep, sweep.cells[cell].method);
}

std::string formatCellTitle(const SweepResults& sweep, int cell) {
    const std::string point = describePoint(sweep.experiment, sweep.cells[cell]);
    return formatMethodLabel(sweep, cell) + (point.empty() ? "" : " at " + point);
}

} // namespace facefactor
