#include "core/report/tables/sweep_tables.h"

#include "core/data/attributes.h"
#include "core/estimators/decomposition/common/resolved_settings.h"
#include "core/report/inspection/error_kind.h"
#include "core/report/tables/significance_tables.h"
#include "core/report/tables/verification_results.h"

#include <algorithm>
#include <cmath>
#include <format>

namespace facefactor {
namespace {

using CellFormatter = std::function<std::string(int cell)>;

TextTable makeGridTable(const SweepResults& sweep, std::string title, const CellFormatter& formatCell) {
    const Experiment& experiment = sweep.experiment;
    TextTable table{std::move(title), {{}}, {}, experiment.axes.size()};
    for (const auto& sweepAxis : experiment.axes)
        table.rows.front().push_back(getAxisTitle(sweepAxis));
    table.rows.front().append_range(formatMethodTitles(sweep));
    const int gridPointCount = countGridPoints(experiment);
    bool hasValues = false;
    for (int point = 0; point < gridPointCount; ++point) {
        Strings& row = table.rows.emplace_back();
        for (std::size_t a = 0; a < experiment.axes.size(); ++a)
            row.push_back(experiment.axes[a].values[sweep.cells[point].position[a]]);
        for (int cell = point; cell < std::ssize(sweep.cells); cell += gridPointCount) {
            row.push_back(formatCell(cell));
            hasValues = hasValues || !row.back().empty();
        }
    }
    if (!hasValues)
        table.rows.resize(1);
    return table;
}

TextTable makeMetricTable(const SweepResults& sweep, std::string title,
                          const std::function<std::optional<double>(const CellResult&)>& getMetric) {
    return makeGridTable(sweep, std::move(title), [&](int cell) {
        const auto& result = sweep.results[cell];
        const auto metricValue = result && !result->hasFailed() ? getMetric(*result) : std::nullopt;
        return metricValue ? std::format("{:.3g}", *metricValue) : "";
    });
}

/// Holds only the methods whose reconstruction error is of this `kind`.
TextTable makeErrorTable(const SweepResults& sweep, ErrorKind kind) {
    return makeGridTable(sweep, describeErrorKind(kind) + " of the reconstruction", [&](int cell) {
        const SharedCellResult& result = sweep.results[cell];
        const auto error = result ? result->reconstructionError : std::nullopt;
        return error && classifyReconstructionError(findMethod(sweep.cells[cell].pipeline.method)) == kind
                   ? std::format("{:.3g}", *error)
                   : "";
    });
}

std::string formatMeanStdPercent(const MeanStd& meanStd, const CellResult& result) {
    return std::format("{:.2f}", 100 * meanStd.mean) +
           (result.getRepeatCount() > 1 ? std::format(" ± {:.2f}", 100 * meanStd.standardDeviation) : "");
}

/// `means` has one entry per method. All values that equal the maximum at the printed precision are marked.
void markBest(TextTable& table, std::size_t row, const std::vector<std::optional<double>>& means) {
    const auto roundAsPrinted = [](const std::optional<double>& mean) {
        return mean.transform([](double value) { return std::lround(1e4 * value); });
    };
    for (std::size_t method = 0; method < means.size() && means.size() > 1; ++method) {
        if (means[method] && roundAsPrinted(means[method]) == roundAsPrinted(std::ranges::max(means)))
            table.bestCells.emplace(row, table.labelColumnCount + method);
    }
}

/// One metric of a cell and of its pixel baseline.
struct MetricWithBaseline {
    std::optional<MeanStd> value;
    std::optional<MeanStd> baseline;
};

TextTable makePercentTable(const SweepResults& sweep, std::string title, bool showsPublished,
                           const std::function<MetricWithBaseline(const CellResult&)>& getMetric) {
    if (showsPublished && std::ranges::any_of(sweep.cells, [](const Cell& cell) { return cell.published.has_value(); }))
        title += "; published figures in brackets";
    if (const std::string fairnessWarning = describeConfounds(sweep.experiment, sweep.cells); !fairnessWarning.empty())
        title += ". " + fairnessWarning;
    const auto comparisons = compareWithReference(sweep);
    const auto isMarked = [test = resolveMarkingTest(sweep)](const std::optional<CellComparison>& comparison) {
        return comparison && comparison->getPValues(test).isSignificant();
    };
    if (std::ranges::any_of(comparisons, isMarked))
        title += ". " + describeSignificanceMark(sweep);
    const auto shared = findSharedBaselines(sweep);
    TextTable table = makeGridTable(sweep, title, [&](int cell) {
        const SharedCellResult& result = sweep.results[cell];
        const auto [value, baseline] = result ? getMetric(*result) : MetricWithBaseline{};
        std::string text = value                 ? formatMeanStdPercent(*value, *result)
                           : !result             ? "not run"
                           : result->hasFailed() ? "failed"
                                                 : "not tested";
        if (isMarked(comparisons[cell]))
            text += significanceMark;
        if (const auto& published = sweep.cells[cell].published; published && showsPublished)
            text += std::format(" ({:.2f})", 100 * *published);
        if (!shared && value && baseline)
            text += std::format("; pixels {:.2f}", 100 * baseline->mean);
        return text;
    });
    const int gridPointCount = countGridPoints(sweep.experiment);
    for (int point = 0; point < gridPointCount; ++point) {
        std::vector<std::optional<double>> means;
        for (int cell = point; cell < std::ssize(sweep.cells); cell += gridPointCount)
            means.push_back(sweep.results[cell] ? getMetric(*sweep.results[cell]).value.transform([](MeanStd value) {
                return value.mean;
            })
                                                : std::nullopt);
        markBest(table, point + 1, means);
    }
    if (!shared || std::ranges::all_of(*shared, [](const CellResult* result) { return result == nullptr; }))
        return table;
    table.rows.front().emplace_back("Pixel baseline");
    for (std::size_t row = 1; const CellResult* result : *shared)
        table.rows[row++].push_back(
            result != nullptr ? formatMeanStdPercent(getMetric(*result).baseline.value_or(MeanStd{}), *result) : "");
    return table;
}

TextTable makeClusteringMetricTable(const SweepResults& sweep, const ClusteringMetricSpec& metric) {
    return makePercentTable(
        sweep, std::format("{} in percent, with the standard deviation over the seeds", metric.title),
        metric.value == clusteringMetricSpecs.front().value, [&](const CellResult& result) {
            return result.isClustering()
                       ? MetricWithBaseline{computeMeanStd(result.clusteringMetrics, metric.value),
                                            computeMeanStd(result.baselineClusteringMetrics, metric.value)}
                       : MetricWithBaseline{};
        });
}

/// The macro averages and the chance level; empty unless the target is an attribute.
TextTable makeMacroAverageTable(const SweepResults& sweep) {
    if (sweep.dataset->targetAttribute.empty())
        return {};
    TextTable table = makeGridTable(
        sweep, "Macro precision / recall / F1 of " + sweep.dataset->targetAttribute + " in percent", [&](int cell) {
            const CellResult* result = findTestedResult(sweep, cell);
            if (result == nullptr)
                return std::string();
            const auto& [precision, recall, f1] = result->predictions.metrics.macroAverage;
            return std::format("{:.2f} / {:.2f} / {:.2f}", 100 * precision, 100 * recall, 100 * f1);
        });
    table.rows.front().emplace_back("Chance level");
    for (int point = 0; point + 1 < std::ssize(table.rows); ++point) {
        const CellResult* result = findTestedResult(sweep, findBestCell(sweep, point).value_or(-1));
        table.rows[point + 1].push_back(
            result != nullptr ? std::format("{:.2f}", 100 * result->predictions.metrics.chanceLevel) : "");
    }
    return table;
}

TextTable makeConfusionTable(const SweepResults& sweep) {
    constexpr std::size_t maxRowCount = 10;
    const auto best = findBestCell(sweep);
    if (!best)
        return {};
    const Dataset& dataset = *getCellDataset(sweep, *best);
    std::map<std::pair<int, int>, int> errorCounts;
    for (const ProbePrediction& prediction :
         computeConfusionMatrix(dataset, sweep.results[*best]->splits).predictions) {
        if (prediction.trueClass != prediction.predictedClass)
            ++errorCounts[{prediction.trueClass, prediction.predictedClass}];
    }
    std::vector<std::pair<std::pair<int, int>, int>> ranked(errorCounts.begin(), errorCounts.end());
    std::ranges::stable_sort(ranked, std::greater(), [](const auto& entry) { return entry.second; });
    ranked.resize(std::min(ranked.size(), maxRowCount));
    TextTable table{"Most frequent mistakes of " + formatCellTitle(sweep, *best),
                    {{dataset.targetAttribute.empty() ? "Person" : "Class", "Taken for", "Times"}}};
    for (const auto& [pair, errorCount] : ranked)
        table.rows.push_back({dataset.people[pair.first], dataset.people[pair.second], std::to_string(errorCount)});
    return table;
}

TextTable makeResolvedSettingsTable(const SweepResults& sweep) {
    TextTable table{"What auto became", {{"Cell", "Values"}}};
    for (int cell = 0; cell < std::ssize(sweep.cells); ++cell) {
        if (const std::string values = describeResolvedSettings(listResolvedSettings(sweep, cell)); !values.empty())
            table.rows.push_back({formatCellTitle(sweep, cell), values});
    }
    return table;
}

TextTable makeFailureTable(const SweepResults& sweep) {
    TextTable table{"Failed cells", {{"Cell", "Cause"}}};
    for (int cell = 0; cell < std::ssize(sweep.cells); ++cell) {
        if (const auto& result = sweep.results[cell]; result && result->hasFailed())
            table.rows.push_back({formatCellTitle(sweep, cell), result->failure});
    }
    return table;
}

} // namespace

std::optional<PairedTTestResult> testAgainstBest(const SweepResults& sweep, int cell) {
    const auto best = findBestCell(sweep, cell % countGridPoints(sweep.experiment));
    const auto* result = findTestedResult(sweep, cell);
    return result != nullptr && best && *best != cell ? compareCells(*result, *sweep.results[*best]) : std::nullopt;
}

std::string formatReportTitle(const SweepResults& sweep) {
    return sweep.experiment.title.empty() ? "Experiment on " + joinDatasetNames(sweep) : sweep.experiment.title;
}

TextTable makeAccuracyTable(const SweepResults& sweep) {
    return makePercentTable(
        sweep, "Accuracy in percent, with the standard deviation over the splits", true, [](const CellResult& result) {
            return MetricWithBaseline{result.accuracies.empty() ? std::nullopt : std::optional(result.summary.accuracy),
                                      result.summary.baseline};
        });
}

TextTable makeBreakdownTable(const SweepResults& sweep, const std::string& attribute) {
    const TextTable grid = makeGridTable(sweep, {}, [](int) { return " "; });
    const auto labels = static_cast<Index>(grid.labelColumnCount);
    TextTable table{"Accuracy in percent by " + attribute, {grid.rows.front()}, {}, grid.labelColumnCount + 1};
    table.rows.front().insert(table.rows.front().begin() + labels, attribute);
    const int gridPointCount = countGridPoints(sweep.experiment);
    std::vector<Strings> valuesByDataset;
    for (const SweepDataset& entry : listSweepDatasets(sweep))
        valuesByDataset.push_back(listAttributeValues(*entry.dataset, attribute));
    for (int point = 0; point < gridPointCount; ++point) {
        const Strings& values = valuesByDataset[sweep.cells[point].datasetIndex];
        std::map<std::string, std::vector<std::optional<double>>> means;
        for (int cell = point; cell < std::ssize(sweep.cells); cell += gridPointCount) {
            for (const ValueAccuracy& item : computeAccuracyByAttribute(sweep, cell, attribute))
                means.try_emplace(item.value, sweep.experiment.methods.size()).first->second[cell / gridPointCount] =
                    item.accuracy;
        }
        for (const std::string& value : values) {
            if (!means.contains(value))
                continue;
            Strings& row = table.rows.emplace_back(grid.rows[point + 1].begin(), grid.rows[point + 1].begin() + labels);
            row.push_back(value);
            for (const std::optional<double>& mean : means[value])
                row.push_back(mean ? std::format("{:.2f}", 100 * *mean) : "");
            markBest(table, table.rows.size() - 1, means[value]);
        }
    }
    return table;
}

std::vector<TextTable> makeMainTables(const SweepResults& sweep) {
    if (sweep.experiment.verification) {
        std::vector tables{makeVerificationTable(sweep), makeSweepGroupTable(sweep)};
        std::erase_if(tables, [](const TextTable& table) { return table.rows.empty(); });
        return tables;
    }
    if (!sweep.experiment.clustering) {
        std::vector tables{makeAccuracyTable(sweep)};
        if (const std::string attribute = resolveBreakdownAttribute(sweep); !attribute.empty())
            tables.push_back(makeBreakdownTable(sweep, attribute));
        if (TextTable averages = makeMacroAverageTable(sweep); averages.rows.size() > 1)
            tables.push_back(std::move(averages));
        return tables;
    }
    std::vector<TextTable> tables(clusteringMetricSpecs.size());
    std::ranges::transform(clusteringMetricSpecs, tables.begin(),
                           std::bind_front(makeClusteringMetricTable, std::cref(sweep)));
    return tables;
}

TextTable makeProvenanceTable(const SweepResults& sweep) {
    const Experiment& experiment = sweep.experiment;
    TextTable table{"Settings", {{"Item", "Value"}}};
    for (const auto& [dataset, fingerprint] : listSweepDatasets(sweep)) {
        table.rows.push_back({"Dataset", dataset->name + (dataset->isSynthetic ? " (synthetic)" : "")});
        table.rows.push_back({"Data fingerprint", fingerprint});
    }
    table.rows.push_back({"Seed", std::to_string(experiment.seed)});
    table.rows.push_back({"FaceFactor version", sweep.release});
    if (!experiment.description.empty())
        table.rows.push_back({"Description", experiment.description});
    for (const auto& sweepAxis : experiment.axes)
        table.rows.push_back({"Sweep of " + sweepAxis.key, joinText(sweepAxis.values, "; ")});
    for (int cell = 0; cell < std::ssize(sweep.cells); cell += countGridPoints(experiment))
        table.rows.push_back({formatCellTitle(sweep, cell), describeSettings(sweep.cells[cell])});
    return table;
}

std::vector<TextTable> makeReportTables(const SweepResults& sweep) {
    const auto getEerPercent = [](const CellResult& result) {
        const auto& rate = result.verification.equalErrorRate;
        return rate ? std::optional(100 * *rate) : std::nullopt;
    };
    const auto makeOpenSetGetter = [](double OpenSetPoint::* rateMember) {
        return [rateMember](const CellResult& result) {
            return result.openSetPoint.transform([&](const OpenSetPoint& point) { return 100 * point.*rateMember; });
        };
    };
    std::vector tables{makeMetricTable(sweep, "Percent rightly named at the default threshold",
                                       makeOpenSetGetter(&OpenSetPoint::tpir)),
                       makeMetricTable(sweep, "Percent of strangers named at the default threshold",
                                       makeOpenSetGetter(&OpenSetPoint::fpir)),
                       makeMetricTable(sweep, "Equal error rate in percent", getEerPercent),
                       sweep.experiment.verification ? TextTable{} : makeSweepGroupTable(sweep),
                       makeErrorTable(sweep, ErrorKind::Pixel),
                       makeErrorTable(sweep, ErrorKind::FeatureSpace),
                       makeMetricTable(sweep, "Seconds for one fit", &CellResult::fitSeconds),
                       makeConfusionTable(sweep),
                       makeFailureTable(sweep),
                       makeResolvedSettingsTable(sweep),
                       makeProvenanceTable(sweep)};
    tables.insert_range(tables.begin(), makeSignificanceTables(sweep));
    tables.insert_range(tables.begin(), makeMainTables(sweep));
    std::erase_if(tables, [](const TextTable& table) { return table.rows.size() < 2; });
    return tables;
}

} // namespace facefactor
