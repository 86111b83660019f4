#include "core/report/tables/verification_results.h"

#include "core/estimators/decomposition/common/resolved_settings.h"
#include "core/experiment/sweep/cell_queries.h"
#include "core/experiment/sweep/verification_cells.h"
#include "core/report/tables/verification_tables.h"

#include <algorithm>
#include <format>
#include <ranges>

namespace facefactor {
namespace {

struct PairMetricColumn {
    std::string key;
    std::string title;
    std::function<std::optional<double>(const PairSummary&)> getValue;
    /// 1 if higher values are better, -1 if lower ones are, and 0 if neither.
    int direction = 1;
};

std::vector<PairMetricColumn> listPairMetricColumns(const VerificationTask& task) {
    std::vector<PairMetricColumn> columns;
    if (!task.pairListPath.empty()) {
        columns.push_back({"accuracy_mean", "Accuracy", [](const PairSummary& summary) {
                               return summary.accuracies.empty()
                                          ? std::nullopt
                                          : std::optional(computeMeanStd(summary.accuracies).mean);
                           }});
        columns.push_back({"accuracy_standard_error", "Standard error",
                           [](const PairSummary& summary) {
                               return summary.accuracies.size() < 2
                                          ? std::nullopt
                                          : std::optional(computeStandardError(summary.accuracies));
                           },
                           0});
    }
    columns.push_back({"auc", "AUC", [](const PairSummary& summary) { return summary.metrics.auc; }});
    columns.push_back(
        {"equal_error_rate", "EER", [](const PairSummary& summary) { return summary.metrics.equalErrorRate; }, -1});
    for (const double rate : task.falseAcceptRates)
        columns.push_back(
            {"tar_at_far_" + toText(rate), formatReportedRateTitle(rate), [rate](const PairSummary& summary) {
                 const auto point = std::ranges::find(summary.points, rate, &ReportedPoint::falseAcceptRate);
                 return point != summary.points.end() && summary.isResolvable(*point)
                            ? std::optional(point->trueAcceptRate)
                            : std::nullopt;
             }});
    return columns;
}

std::optional<double> getCellMetric(const SweepResults& sweep, int cell, const PairMetricColumn& column) {
    const PairSummary* summary = findPairSummary(sweep, cell);
    return summary != nullptr ? column.getValue(*summary) : std::nullopt;
}

bool isBestMethod(const SweepResults& sweep, int cell, const PairMetricColumn& column) {
    const auto value = getCellMetric(sweep, cell, column);
    const auto methodCount = static_cast<int>(sweep.experiment.methods.size());
    return value && column.direction != 0 && methodCount > 1 &&
           std::ranges::none_of(std::views::iota(0, methodCount), [&](int method) {
               const auto other = getCellMetric(sweep, getMethodCellIndex(sweep, cell, method), column);
               return other && column.direction * (*other - *value) > 0;
           });
}

} // namespace

TextTable makeVerificationTable(const SweepResults& sweep) {
    const auto columns = listPairMetricColumns(sweep.experiment.verification.value_or(VerificationTask{}));
    TextTable table{"Verification in percent", {{"Method"}}};
    if (columns.front().key == "accuracy_mean")
        table.title += "; the accuracy and its standard error over the folds are by LFW's protocol";
    table.rows.front().append_range(std::views::transform(columns, &PairMetricColumn::title));
    for (int cell = 0; cell < std::ssize(sweep.cells); ++cell) {
        Strings& row = table.rows.emplace_back(Strings{formatCellTitle(sweep, cell)});
        for (const PairMetricColumn& column : columns) {
            if (isBestMethod(sweep, cell, column))
                table.bestCells.emplace(cell + 1, row.size());
            row.push_back(getCellMetric(sweep, cell, column).transform(formatRatePercent).value_or(""));
        }
        if (findPairSummary(sweep, cell) == nullptr)
            row[1] = sweep.results[cell] ? "failed" : "not run";
    }
    return table;
}

std::string formatVerificationCsv(const SweepResults& sweep) {
    const Experiment& experiment = sweep.experiment;
    const auto columns = listPairMetricColumns(experiment.verification.value_or(VerificationTask{}));
    TextTable table{"", {{"method"}}};
    // The dataset has a column of its own, so its axis, which is the first, gets none.
    const auto skipDatasetAxis = std::views::drop(sweep.otherDatasets.empty() ? 0 : 1);
    table.rows.front().append_range(std::views::transform(experiment.axes, &SweepAxis::key) | skipDatasetAxis);
    table.rows.front().append_range(std::views::transform(columns, &PairMetricColumn::key));
    table.rows.front().append_range(Strings{"mated_pairs", "non_mated_pairs", "skipped_pairs", "folds", "fit_seconds",
                                            "failure", "dataset", "fingerprint", "seed", "version", "settings",
                                            "resolved"});
    for (int index = 0; index < std::ssize(sweep.cells); ++index) {
        const Cell& cell = sweep.cells[index];
        const CellResult result = sweep.results[index] ? *sweep.results[index] : CellResult{"Not run."};
        Strings& row = table.rows.emplace_back(Strings{formatLabel(experiment.methods[cell.method])});
        for (const auto& [sweepAxis, position] : std::views::zip(experiment.axes, cell.position) | skipDatasetAxis)
            row.push_back(sweepAxis.values[position]);
        for (const PairMetricColumn& column : columns) {
            const auto value = getCellMetric(sweep, index, column);
            row.push_back(value ? std::format("{:.6g}", *value) : "");
        }
        const PairSummary summary = result.pairSummary.value_or(PairSummary{});
        for (const int count : {summary.matedCount, summary.nonMatedCount, summary.skippedCount, summary.foldCount})
            row.push_back(std::to_string(count));
        row.append_range(Strings{std::format("{:.6g}", result.fitSeconds), result.failure,
                                 getCellDataset(sweep, index)->name, getCellFingerprint(sweep, index),
                                 std::to_string(experiment.seed), sweep.release, describeSettings(cell),
                                 describeResolvedSettings(listResolvedSettings(sweep, index))});
    }
    return toCsv(table);
}

void exportCellPairScores(const std::filesystem::path& path, const SweepResults& sweep, int cell) {
    PreprocessingCache cache(getCellDataset(sweep, cell));
    exportPairScores(path, evaluateCellPairs(cache, sweep.cells[cell]));
}

TextTable makeSweepGroupTable(const SweepResults& sweep) {
    TextTable table{std::format("Errors by group in percent, at each cell's threshold for {:g}% false matches overall, "
                                "with 95% intervals from resampling people; * marks a significant difference",
                                100 * defaultFalseAcceptRate),
                    {},
                    {},
                    2};
    for (int cell = 0; cell < std::ssize(sweep.cells); ++cell) {
        const auto errors = computeCellGroupErrors(sweep, cell);
        if (!errors)
            continue;
        const TextTable groups = makeGroupTable(*errors);
        for (const Strings& row : groups.rows | std::views::drop(table.rows.empty() ? 0 : 1)) {
            const std::string label = table.rows.empty() ? "Method" : formatCellTitle(sweep, cell);
            table.rows.emplace_back(Strings{label}).append_range(row);
        }
    }
    return table;
}

} // namespace facefactor
