#include "core/report/tables/result_export.h"

#include "core/base/cancellation.h"
#include "core/base/error.h"
#include "core/base/escaping.h"
#include "core/estimators/decomposition/common/resolved_settings.h"
#include "core/experiment/sweep/cell_queries.h"
#include "core/io/files/atomic_file.h"
#include "core/report/tables/html_report.h"
#include "core/report/tables/score_archive.h"
#include "core/report/tables/significance_tables.h"
#include "core/report/tables/sweep_tables.h"
#include "core/report/tables/verification_results.h"
#include "core/report/tables/verification_tables.h"

#include <algorithm>
#include <format>
#include <ranges>

namespace facefactor {
namespace {

constexpr const char* bobHeader =
    "probe_template_id,probe_key,probe_subject_id,bio_ref_template_id,bio_ref_subject_id,score\n";

std::string formatCsvNumber(const std::optional<double>& number) {
    return number ? std::format("{:.6g}", *number) : "";
}

Strings formatCsvClusteringMetrics(const CellResult& result) {
    Strings fields;
    for (const ClusteringMetricSpec& metric : clusteringMetricSpecs) {
        const auto [mean, deviation] = computeMeanStd(result.clusteringMetrics, metric.value);
        for (const double number :
             {mean, deviation, computeMeanStd(result.baselineClusteringMetrics, metric.value).mean})
            fields.push_back(result.isClustering() ? formatCsvNumber(number) : "");
    }
    return fields;
}

Strings listCsvStatisticsColumns(std::size_t splitCount) {
    Strings columns{"chance_level"};
    for (const ClassMetricSpec& spec : classMetricSpecs)
        columns.push_back(std::format("macro_{}", spec.key));
    columns.insert(columns.end(), {"against", "difference"});
    for (const PairedTestSpec& spec : pairedTestSpecs)
        columns.insert(columns.end(), {std::format("p_{}", spec.id), std::format("p_{}_holm", spec.id)});
    for (std::size_t split = 1; split <= splitCount; ++split)
        columns.push_back(std::format("accuracy_split_{}", split));
    return columns;
}

/// The fields of listCsvStatisticsColumns(), without the trailing ones that the cell has no value for.
Strings formatCsvStatistics(const SweepResults& sweep, int cell, const std::optional<CellComparison>& comparison) {
    const CellResult* result = findTestedResult(sweep, cell);
    if (result == nullptr)
        return {};
    const ClassificationMetrics& metrics = result->predictions.metrics;
    Strings fields{formatCsvNumber(metrics.chanceLevel)};
    for (const ClassMetricSpec& spec : classMetricSpecs)
        fields.push_back(formatCsvNumber(metrics.macroAverage.*spec.value));
    if (comparison) {
        fields.push_back(
            escapeCsv(formatLabel(sweep.experiment.methods[sweep.cells[comparison->referenceCell].method])));
        fields.push_back(formatCsvNumber(comparison->meanDifference));
        for (const auto& [unadjusted, holm] : comparison->pValues)
            fields.insert(fields.end(), {formatCsvNumber(unadjusted), formatCsvNumber(holm)});
    }
    fields.resize(listCsvStatisticsColumns(0).size());
    // In full precision, since rounding would change the ties of a rank test.
    for (const double accuracy : result->accuracies)
        fields.push_back(toText(accuracy));
    return fields;
}

/// The dataset has a column of its own in every table, so its axis gets none.
bool hasCsvColumn(const SweepAxis& sweepAxis) {
    return sweepAxis.key != axis::dataset;
}

/// `statistics` are the last fields of a recognition's row.
std::string formatCsvCellRow(const SweepResults& sweep, int index, const Strings& statistics) {
    const Cell& cell = sweep.cells[index];
    const CellResult missing{"Not run."};
    const CellResult& result = sweep.results[index] ? *sweep.results[index] : missing;
    const auto formatIfTested = [&](double number) { return result.accuracies.empty() ? "" : formatCsvNumber(number); };
    const auto test = testAgainstBest(sweep, index);
    Strings row{escapeCsv(formatLabel(sweep.experiment.methods[cell.method]))};
    for (std::size_t a = 0; a < cell.position.size(); ++a) {
        const std::string& value = sweep.experiment.axes[a].values[cell.position[a]];
        if (hasCsvColumn(sweep.experiment.axes[a]))
            row.push_back(parseNumber(value) ? value : escapeCsv(value));
    }
    const Strings common{formatCsvNumber(result.reconstructionError),
                         result.hasFailed() ? "" : formatCsvNumber(result.fitSeconds),
                         std::to_string(result.splits.size() + result.clusterings.size()),
                         escapeCsv(result.failure),
                         escapeCsv(getCellDataset(sweep, index)->name),
                         getCellFingerprint(sweep, index),
                         std::to_string(sweep.experiment.seed),
                         sweep.release,
                         escapeCsv(describeSettings(cell))};
    const std::string resolved = escapeCsv(describeResolvedSettings(listResolvedSettings(sweep, index)));
    if (sweep.experiment.clustering) {
        row.append_range(formatCsvClusteringMetrics(result));
        row.push_back(formatCsvNumber(cell.published));
        row.append_range(common);
        return joinText(row, ",") + "," + resolved + "\n";
    }
    row.insert(row.end(),
               {formatIfTested(result.summary.accuracy.mean), formatIfTested(result.summary.accuracy.standardDeviation),
                formatCsvNumber(cell.published), test ? formatCsvNumber(test->pValue) : "",
                formatCsvNumber(result.verification.equalErrorRate)});
    row.append_range(common);
    row.insert(
        row.end(),
        {formatCsvNumber(result.summary.baseline.transform([](const MeanStd& baseline) { return baseline.mean; })),
         result.openSetPoint ? formatCsvNumber(result.openSetPoint->tpir) : "",
         result.openSetPoint ? formatCsvNumber(result.openSetPoint->fpir) : ""});
    row.push_back(resolved);
    row.append_range(statistics);
    return joinText(row, ",") + "\n";
}

std::string formatProvenance(const SweepResults& sweep, std::string_view prefix) {
    const TextTable table = makeProvenanceTable(sweep);
    std::string text;
    for (std::size_t row = 1; row < table.rows.size(); ++row)
        text += std::format("{}{}\n", prefix, toSingleLine(joinText(table.rows[row], ": ")));
    return text;
}

std::string formatLatexResults(const SweepResults& sweep, const std::string& name) {
    std::string text = formatProvenance(sweep, "% ");
    const Experiment& experiment = sweep.experiment;
    const bool hasOneSplitPlan = !experiment.clustering &&
                                 (!experiment.verification || experiment.verification->usesSplits()) &&
                                 !std::ranges::contains(experiment.axes, axis::trainPerPerson, &SweepAxis::key);
    const std::string splits = hasOneSplitPlan ? ": " + describe(experiment.protocol.split) : "";
    std::vector<TextTable> tables = makeMainTables(sweep);
    tables.append_range(makeSignificanceTables(sweep));
    for (const auto& [tableIndex, table] : std::views::enumerate(tables))
        text += toLatex(table, formatReportTitle(sweep) + splits + ". " + table.title,
                        tableIndex == 0 ? name : std::format("{}-{}", name, tableIndex + 1));
    return text;
}

std::string formatMarkdownResults(const SweepResults& sweep) {
    std::string text = "# " + escapeMarkdown(formatReportTitle(sweep)) + "\n";
    for (const TextTable& table : makeReportTables(sweep))
        text += "\n## " + escapeMarkdown(table.title) + "\n\n" + toMarkdown(table);
    return text;
}

std::string formatBobScores(const Dataset& dataset, const SplitResult& result) {
    std::string text = bobHeader;
    Strings references;
    for (const int person : result.people)
        references.push_back(escapeCsv(dataset.people[person]));
    for (Index probe = 0; probe < std::ssize(result.split.test); ++probe) {
        throwIfCanceled();
        const int sample = result.split.test[probe];
        const std::string start = std::format("{0},{0},{1}", escapeCsv(dataset.samples[sample].name),
                                              escapeCsv(getPersonName(dataset, sample)));
        for (Index row = 0; row < std::ssize(references); ++row)
            text += std::format("{0},{1},{1},{2}\n", start, references[row], result.scores.values(row, probe));
    }
    return text;
}

} // namespace

const FileType resultFiles{"a file of FaceFactor's results", [](const std::filesystem::path& path) {
                               if (path.extension() != ".csv")
                                   return fileContains(path, "FaceFactor version");
                               return fileContains(path, ",dataset,fingerprint,seed,version,settings") ||
                                      fileContains(path, bobHeader) || pairScoreFiles.matches(path);
                           }};

std::string formatCsvResults(const SweepResults& sweep) {
    if (sweep.experiment.verification)
        return formatVerificationCsv(sweep);
    std::string text = "method,";
    for (const auto& sweepAxis : sweep.experiment.axes | std::views::filter(hasCsvColumn))
        text += escapeCsv(sweepAxis.key) + ",";
    std::size_t splitCount = 0;
    for (const SharedCellResult& result : sweep.results)
        splitCount = std::max(splitCount, result ? result->accuracies.size() : 0);
    const Strings statisticsColumns = listCsvStatisticsColumns(splitCount);
    if (sweep.experiment.clustering) {
        for (const ClusteringMetricSpec& metric : clusteringMetricSpecs)
            text += std::format("{0}_mean,{0}_std,baseline_{0}_mean,", metric.key);
        text += "published,relative_error,fit_seconds,seeds,failure,dataset,fingerprint,seed,version,settings,"
                "resolved\n";
    } else {
        text += "accuracy_mean,accuracy_std,published,p_against_best,equal_error_rate,relative_error,fit_seconds,"
                "splits,failure,dataset,fingerprint,seed,version,settings,baseline_accuracy_mean,identification_rate,"
                "false_accept_rate,resolved," +
                joinText(statisticsColumns, ",") + "\n";
    }
    const auto comparisons = compareWithReference(sweep);
    for (int cell = 0; cell < std::ssize(sweep.cells); ++cell) {
        Strings statistics = formatCsvStatistics(sweep, cell, comparisons[cell]);
        statistics.resize(statisticsColumns.size());
        text += formatCsvCellRow(sweep, cell, statistics);
    }
    return text;
}

void exportResults(const std::filesystem::path& path, const SweepResults& sweep) {
    const std::string suffix = toLowerAscii(path.extension().string());
    if (suffix == ".csv")
        writeText(path, formatCsvResults(sweep));
    else if (suffix == ".tex")
        writeText(path, formatLatexResults(sweep, path.stem().string()));
    else if (suffix == ".md")
        writeText(path, formatMarkdownResults(sweep));
    else if (suffix == ".html")
        writeText(path, formatHtmlReport(sweep));
    else if (suffix == ".npz")
        exportScoreArchive(path, sweep, formatProvenance(sweep, ""));
    else
        throw Error(std::format("The name '{}' must end in .csv, .tex, .md, .html or .npz.", path.filename().string()));
}

void exportBobScores(const std::filesystem::path& path, const SweepResults& sweep, int cell) {
    if (sweep.results[cell] && sweep.results[cell]->pairSummary) {
        exportCellPairScores(path, sweep, cell);
        return;
    }
    const auto* result = findTestedResult(sweep, cell);
    if (result == nullptr)
        throw Error("This cell has no scores: it has not run, has failed, or tests no image.");
    const auto makeSiblingPath = [&](const std::string& suffix) {
        return path.parent_path() / (path.stem().string() + suffix);
    };
    const auto makeSplitPath = [&](std::size_t split) {
        return makeSiblingPath(std::format("-split{}.csv", split + 1));
    };
    const std::size_t fileCount = result->splits.size() == 1 ? 0 : result->splits.size();
    checkReplaceable(makeSiblingPath("-settings.txt"), resultFiles);
    for (std::size_t split = 0; split < fileCount; ++split)
        checkReplaceable(makeSplitPath(split), resultFiles);
    for (std::size_t split = 0; split < result->splits.size(); ++split)
        writeText(fileCount == 0 ? path : makeSplitPath(split),
                  formatBobScores(*getCellDataset(sweep, cell), result->splits[split]));
    for (std::size_t split = fileCount; fileContains(makeSplitPath(split), bobHeader); ++split)
        std::filesystem::remove(makeSplitPath(split));
    if (fileCount > 0 && fileContains(path, bobHeader))
        std::filesystem::remove(path);
    writeText(makeSiblingPath("-settings.txt"),
              std::format("Scores of {}: {}\n\n{}", toSingleLine(formatCellTitle(sweep, cell)),
                          describeSettings(sweep.cells[cell]), formatProvenance(sweep, "")));
}

} // namespace facefactor
