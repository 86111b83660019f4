#include "core/experiment/sweep/verification_cells.h"

#include "core/data/attributes.h"
#include "core/experiment/group_errors.h"
#include "core/experiment/sweep/cell_queries.h"

#include <algorithm>
#include <format>
#include <ranges>

namespace facefactor {

void resolveVerificationCells(SweepResults& sweep) {
    const Experiment& experiment = sweep.experiment;
    if (!experiment.verification)
        return;
    VerificationTask requested = *experiment.verification;
    if (!requested.usesSplits() && std::ranges::contains(experiment.axes, axis::trainPerPerson, &SweepAxis::key))
        throw Error(std::format("'{}' is swept, but the pairs do not come from a split.", axis::trainPerPerson));
    requested.attribute = experiment.breakdownAttribute;
    for (const auto& [datasetIndex, entry] : std::views::enumerate(listSweepDatasets(sweep))) {
        const Dataset& dataset = *entry.dataset;
        const VerificationTask task = resolveVerificationTask(requested, dataset);
        // The dataset's fingerprint does not cover attributes.
        std::uint64_t hash = task.pairList ? hashPairList(*task.pairList) : 0;
        for (int sample = 0; !task.attribute.empty() && sample < std::ssize(dataset.samples); ++sample)
            hash = hashBytes(getAttribute(dataset, sample, task.attribute) + '\n', hash);
        for (Cell& cell : sweep.cells) {
            if (cell.datasetIndex != datasetIndex)
                continue;
            cell.verification = task;
            cell.splitHash = cell.splitHash.value_or("") + std::to_string(hash);
            cell.key = computeCellKey(cell, entry.fingerprint);
        }
    }
}

PairRun evaluateCellPairs(PreprocessingCache& cache, const Cell& cell) {
    return evaluatePairs(cache, cell.verification.value_or(VerificationTask{}), cell.protocol, cell.pipeline,
                         Monitor::silent());
}

CellResult makeVerificationResult(PairSummary summary, double fitSeconds) {
    return {.verification = summary.metrics, .fitSeconds = fitSeconds, .pairSummary = std::move(summary)};
}

const PairSummary* findPairSummary(const SweepResults& sweep, int cell) {
    const CellResult* result = cell < 0 ? nullptr : sweep.results.at(cell).get();
    return result != nullptr && result->pairSummary ? &*result->pairSummary : nullptr;
}

std::optional<GroupErrors> computeCellGroupErrors(const SweepResults& sweep, int cell) {
    if (const PairSummary* summary = findPairSummary(sweep, cell))
        return summary->groups;
    const CellResult* result = findTestedResult(sweep, cell);
    if (result == nullptr || sweep.experiment.breakdownAttribute.empty())
        return std::nullopt;
    return computeGroupErrors(*getCellDataset(sweep, cell), result->splits, resolveBreakdownAttribute(sweep),
                              defaultFalseAcceptRate);
}

} // namespace facefactor
