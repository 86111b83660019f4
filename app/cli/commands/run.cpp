#include "app/cli/command.h"

#include "app/cli/command_consent.h"
#include "app/cli/dataset_options.h"
#include "app/cli/figure_options.h"
#include "app/cli/output.h"
#include "app/cli/statistics_json.h"
#include "app/cli/survey_output.h"
#include "app/cli/sweep_output_writer.h"
#include "app/cli/target_options.h"
#include "app/cli/verification_output.h"
#include "core/base/escaping.h"
#include "core/base/registry.h"
#include "core/experiment/planning/method_catalog.h"
#include "core/experiment/sweep/verification_cells.h"
#include "core/io/experiments/recipes.h"
#include "core/io/experiments/result_directory.h"
#include "core/io/experiments/slurm_job.h"
#include "core/io/experiments/split_export.h"
#include "core/io/files/qt_text.h"
#include "core/report/tables/significance_tables.h"
#include "core/report/tables/sweep_tables.h"

#include <QCoreApplication>

#include <format>
#include <memory>
#include <ranges>

namespace facefactor::cli {
namespace {

Shard parseShard(const Arguments& arguments) {
    const QStringList parts = toQString(arguments.getString("shard").value_or("1/1")).split('/');
    const Shard shard{parts.constFirst().toInt() - 1, parts.constLast().toInt()};
    if (parts.size() != 2 || shard.index < 0 || shard.index >= shard.count)
        throw UsageError(std::format("'--shard' is '{}', but must be I/N with I from 1 to N, such as 2/8.",
                                     parts.join('/').toStdString()));
    return shard;
}

/// Replaces the file's datasets with those of --dataset. The edits and the name describe a dataset that is replaced.
void replaceDatasets(ExperimentFile& file, const Arguments& arguments, ConsoleMonitor& progress) {
    const auto hasEdits = [](const ExperimentDataset& entry) { return !entry.edits.empty(); };
    if (!file.edits.empty() || std::ranges::any_of(file.otherDatasets, hasEdits))
        progress.warn(
            "--dataset replaces the file's datasets, so their edits do not apply. To keep them, change 'path'.");
    file.edits.clear();
    file.datasetName.clear();
    file.otherDatasets.clear();
    for (const std::string& location : arguments.getStrings("dataset"))
        file.otherDatasets.push_back({parseDatasetSource(toQString(location), arguments)});
    file.dataset = file.otherDatasets.front().source;
    file.otherDatasets.erase(file.otherDatasets.begin());
}

/// Applies the options that replace a key of the file.
void overrideExperimentKeys(Experiment& experiment, const Arguments& arguments) {
    for (const char* option : {"target", "group-by", "marks", "scores-npz"}) {
        if ((experiment.clustering || experiment.verification) && arguments.isSet(option))
            throw UsageError(std::format("--{} applies only to an experiment whose task is recognition.", option));
    }
    SplitPlan& plan = experiment.protocol.split;
    if (arguments.isSet("target") || arguments.isSet("group-by"))
        experiment = removePublishedResults(experiment);
    plan.target = arguments.getString("target").or_else([&] { return plan.target; });
    plan.groupBy = arguments.getString("group-by").or_else([&] { return plan.groupBy; });
    SignificanceOptions& significance = experiment.significance;
    significance.referenceMethod = arguments.getString("against").value_or(significance.referenceMethod);
    if (const auto test = arguments.getString("marks"))
        significance.markingTest = parsePairedTest(*test);
    findReferenceMethod(experiment);
}

ExperimentFile loadExperimentFile(const Arguments& arguments, ConsoleMonitor& progress) {
    const QString name = arguments.getOperands().constFirst();
    ExperimentFile file = name.startsWith(':') ? findById(getRecipes(), name.mid(1).toStdString(), "recipe", "").file
                                               : readExperiment(toPath(name));
    overrideExperimentKeys(file.experiment, arguments);
    if (arguments.isSet("dataset")) {
        replaceDatasets(file, arguments, progress);
        return file;
    }
    for (const auto& option : makeDatasetOptions()) {
        if (const std::string key = option.names().constFirst().toStdString(); arguments.isSet(key.c_str()))
            throw UsageError(std::format("--{} goes with --dataset. Or set it in the file, under [dataset].", key));
    }
    if (!file.dataset)
        throw Error("The experiment names no dataset. Give yours with --dataset. " + file.datasetHint);
    return file;
}

QJsonObject clusteringSummaryToJson(const std::vector<ClusteringMetrics>& metricsPerSeed) {
    QJsonObject json;
    for (const ClusteringMetricSpec& metric : clusteringMetricSpecs) {
        const MeanStd meanStd = computeMeanStd(metricsPerSeed, metric.value);
        json[QString("%1_mean").arg(metric.key)] = meanStd.mean;
        json[QString("%1_std").arg(metric.key)] = meanStd.standardDeviation;
    }
    return json;
}

QJsonObject cellToJson(const SweepResults& sweep, int index, const std::optional<CellComparison>& comparison) {
    const Cell& cell = sweep.cells[index];
    const auto& result = sweep.results[index];
    QJsonObject point;
    for (std::size_t a = 0; a < cell.position.size(); ++a)
        point[toQString(sweep.experiment.axes[a].key)] = toQString(sweep.experiment.axes[a].values[cell.position[a]]);
    QJsonObject json{{"method", toQString(formatLabel(sweep.experiment.methods[cell.method]))},
                     {"point", point},
                     {"status", !result               ? "not run"
                                : result->hasFailed() ? "failed"
                                                      : "done"},
                     {"published", toJson(cell.published)},
                     {"settings", toQString(describeSettings(cell))}};
    if (result && result->hasFailed()) {
        json["failure"] = toQString(result->failure);
    } else if (result) {
        json["relative_error"] = toJson(result->reconstructionError);
        json["fit_seconds"] = result->fitSeconds;
        QJsonArray resolved;
        for (const Settings& settings : listResolvedSettings(sweep, index))
            resolved.append(resolvedSettingsToJson(settings));
        json["resolved"] = resolved;
    }
    if (result && result->isClustering()) {
        const QJsonObject metricsJson = clusteringSummaryToJson(result->clusteringMetrics);
        for (const QString& key : metricsJson.keys())
            json[key] = metricsJson[key];
        json["baseline"] = clusteringSummaryToJson(result->baselineClusteringMetrics);
    }
    if (result && result->pairSummary) {
        const QJsonObject pairsJson = pairSummaryToJson(*result->pairSummary);
        for (const QString& key : pairsJson.keys())
            json[key] = pairsJson[key];
        json["skipped_pair_count"] = result->pairSummary->skippedCount;
    } else if (const auto groupErrors = computeCellGroupErrors(sweep, index)) {
        json["by_group"] = groupErrorsToJson(*groupErrors);
    }
    if (findTestedResult(sweep, index) != nullptr) {
        const auto test = testAgainstBest(sweep, index);
        json["accuracy_mean"] = result->summary.accuracy.mean;
        json["accuracy_std"] = result->summary.accuracy.standardDeviation;
        json["baseline"] = baselineToJson(result->summary);
        json["accuracies"] = toJson(result->accuracies);
        json["cmc"] = toJson(result->summary.cmc);
        json["equal_error_rate"] = toJson(result->verification.equalErrorRate);
        json["identification_rate"] = result->openSetPoint ? result->openSetPoint->tpir : QJsonValue();
        json["false_accept_rate"] = result->openSetPoint ? result->openSetPoint->fpir : QJsonValue();
        json["p_against_best"] = test ? QJsonValue(test->pValue) : QJsonValue();
        json["tests"] = comparisonToJson(sweep, comparison);
        const Dataset& dataset = *getCellDataset(sweep, index);
        json["classification"] =
            classificationToJson(dataset, result->predictions.metrics, !dataset.targetAttribute.empty());
        if (const std::string attribute = resolveBreakdownAttribute(sweep); !attribute.empty())
            json["by"] = toJson(computeAccuracyByAttribute(sweep, index, attribute));
    }
    return json;
}

CommandOutput exportSlurmJob(const SweepResults& sweep, const ExperimentFile& file,
                             const std::filesystem::path& directory, int maxTaskCount, bool isForced) {
    const int taskCount = std::min({maxTaskCount, computeMaxShardCount(sweep), maxSlurmTaskCount});
    const auto script =
        writeSlurmJob(directory, file, taskCount, toPath(QCoreApplication::applicationFilePath()), isForced);
    return {QJsonDocument(QJsonObject{{"script", fromPath(script)}, {"tasks", taskCount}}),
            std::format("Wrote a job array of {}. Submit it with:\n  sbatch {}\n",
                        formatCount(taskCount, "task", "tasks"), quoteShellArgument(script.string()))};
}

CommandOutput makeSweepOutput(const SweepResults& sweep, const std::filesystem::path& directory, int computedCount,
                              Index reusedCount, bool hasTables) {
    const auto remainingCount = std::ranges::count(sweep.results, nullptr);
    const auto comparisons = compareWithReference(sweep);
    QJsonArray cells;
    for (int cell = 0; cell < std::ssize(sweep.cells); ++cell)
        cells.append(cellToJson(sweep, cell, comparisons[cell]));
    std::string tables;
    for (const TextTable& table : makeMainTables(sweep))
        tables += formatAlignedTable(table) + "\n";
    for (const TextTable& table : makeSignificanceTables(sweep))
        tables += formatAlignedTable(table) + "\n";
    return {QJsonDocument(QJsonObject{{"title", toQString(formatReportTitle(sweep))},
                                      {"version", toQString(sweep.release)},
                                      {"fingerprint", toQString(sweep.datasetFingerprint)},
                                      {"datasets", datasetsToJson(sweep)},
                                      {"friedman", datasetComparisonsToJson(sweep)},
                                      {"computed", computedCount},
                                      {"reused", qint64{reusedCount}},
                                      {"left", qint64{remainingCount}},
                                      {"cells", cells}}),
            toSingleLine(formatReportTitle(sweep)) + "\n" + tables +
                formatReportLine("Cells", std::format("{} computed, {} reused", computedCount, reusedCount)) +
                (hasTables ? formatReportLine("Report", (directory / "report.html").string()) : "") +
                (remainingCount == 0 ? ""
                                     : formatReportLine("Left", formatCount(remainingCount, "cell", "cells") +
                                                                    (hasTables ? "" : " of other shards")))};
}

/// An experiment file is untrusted: without --allow-commands, this throws an Error that lists its commands.
void requireCommandConsent(const std::vector<ExternalCommand>& commands, const Arguments& arguments) {
    if (!commands.empty() && !arguments.isSet("allow-commands")) {
        std::string text = "Nothing was run, since the experiment would run these commands on your computer:\n";
        for (const auto& [line, directory] : commands)
            text += std::format("  {}    (in {})\n", toSingleLine(line), toSingleLine(directory));
        throw Error(text + "If you trust them, add --allow-commands.");
    }
    authorizeCommands(commands);
}

/// An external method accepts any setting, so no validation would detect a mistyped sweep key.
void warnAboutUndeclaredAxes(const Experiment& experiment, ConsoleMonitor& progress) {
    const Strings declaredKeys = listSweepableKeys(experiment);
    for (const SweepAxis& sweepAxis : experiment.axes) {
        if (!std::ranges::contains(declaredKeys, sweepAxis.key))
            progress.warn(std::format("'{}' is swept, but no method declares it. If your script reads it, add it to "
                                      "that method's 'set'.",
                                      sweepAxis.key));
    }
}

void warnAboutResumedExternalCells(const SweepResults& sweep, ConsoleMonitor& progress) {
    Index resumedCount = 0;
    for (const auto& [cell, result] : std::views::zip(sweep.cells, sweep.results))
        resumedCount += result && !result->hasFailed() && !isReproducible(cell.pipeline) ? 1 : 0;
    if (resumedCount > 0)
        progress.warn(std::format("Resuming an unfinished run with {} of external methods. If their code has changed, "
                                  "run the experiment once more after this.",
                                  formatCount(resumedCount, "stored cell", "stored cells")));
}

std::unique_ptr<FileLock> lockResults(const ResultDirectory& store, ConsoleMonitor& progress) {
    return store.acquireLock([&](const std::string& message) { progress.warn(message); });
}

/// Writes the outputs of --figures and --splits.
void exportFiguresAndSplits(const SweepResults& sweep, const std::filesystem::path& directory,
                            const Arguments& arguments, ConsoleMonitor& progress) {
    if (const auto best = findBestCell(sweep); best && arguments.isSet("figures"))
        std::ignore =
            FigureWriter(directory / "figures", arguments)
                .write(makeFigures(sweep, !arguments.isSet("stored"), progress), describeProvenance(sweep, *best));
    for (int cell = 0; cell < std::ssize(sweep.cells) && arguments.isSet("splits"); ++cell) {
        if (const CellResult* result = findTestedResult(sweep, cell))
            exportSplits(directory / "splits" / std::format("cell{}", cell + 1), getCellDataset(sweep, cell),
                         parsePipeline(sweep.cells[cell].pipeline), sweep.cells[cell].protocol, result->splits, true);
    }
}

/// Reports and exports the last run stored in `directory`, from any build, without computing.
CommandOutput reportStoredRun(const SweepResults& plan, const std::filesystem::path& directory,
                              const SweepOutputWriter& files, const Arguments& arguments, ConsoleMonitor& progress) {
    const ResultDirectory store(directory);
    const auto lock = exists(directory) ? lockResults(store, progress) : nullptr;
    const auto sweep = store.loadLastRun(plan);
    if (!sweep)
        throw Error(std::format("'{}' holds no results of this experiment on this data.", directory.string()));
    files.write(*sweep);
    exportFiguresAndSplits(*sweep, directory, arguments, progress);
    return makeSweepOutput(*sweep, directory, 0,
                           std::ssize(sweep->results) - std::ranges::count(sweep->results, nullptr), true);
}

CommandOutput runExperiment(const Arguments& arguments, ConsoleMonitor& progress) {
    const auto directory = toPath(toQString(arguments.getString("output").value_or("")));
    if (directory.empty())
        throw UsageError("Name the folder for the results with -o FOLDER.");
    arguments.requireParentOption(makeFigureOptions(), "figures");
    const Shard shard = parseShard(arguments);
    const auto slurmTasks = arguments.getInteger("slurm", {1, maxSweepCellCount});
    if (slurmTasks && (arguments.isSet("shard") || arguments.isSet("scores") || arguments.isSet("scores-npz") ||
                       arguments.isSet("factors")))
        throw UsageError(
            "--slurm takes no --shard, --scores, --scores-npz or --factors. Ask for those files once the job is done.");
    if (arguments.isSet("stored") && (slurmTasks || arguments.isSet("shard") || arguments.isSet("factors")))
        throw UsageError("--stored computes nothing, so it takes no --slurm, --shard or --factors.");
    ExperimentFile file = loadExperimentFile(arguments, progress);
    file.experiment.breakdownAttribute = arguments.getString("by").value_or(file.experiment.breakdownAttribute);
    if (file.experiment.clustering && (arguments.isSet("scores") || arguments.isSet("factors")))
        throw UsageError("A clustering experiment has no --scores or --factors.");
    if (file.experiment.verification && (arguments.isSet("factors") || arguments.isSet("splits") ||
                                         (arguments.isSet("stored") && arguments.isSet("scores"))))
        throw UsageError("A verification experiment stores only its metrics, so it has no --factors or --splits, and "
                         "no --scores with --stored.");
    const SweepOutputWriter files(directory, file, arguments);
    // Validates the experiment before any data is read.
    const std::vector<Cell> cells = makeCells(file.experiment, "");
    std::ignore = FigureWriter(directory, arguments);
    if (!arguments.isSet("stored")) {
        validateAxesApply(file.experiment.axes, cells);
        requireCommandConsent(listExternalCommands(cells), arguments);
    }
    warnAboutUndeclaredAxes(file.experiment, progress);
    const auto datasets = loadExperimentDatasets(file, progress);
    const auto& dataset = datasets.front();
    const bool isPapersDataset = matchesPersonCount(*dataset, file.datasetPersonCount);
    if (!isPapersDataset)
        progress.warn(std::format("The published figures are omitted: they are for {} people, but the dataset has {}.",
                                  file.datasetPersonCount.value_or(0), dataset->people.size()));
    SweepResults sweep =
        planSweep(isPapersDataset ? file.experiment : removePublishedResults(file.experiment), datasets);
    for (const SweepDataset& entry : listSweepDatasets(sweep))
        printReadDiagnostics(*entry.dataset, toQString(entry.dataset->name), progress);
    if (arguments.isSet("stored"))
        return reportStoredRun(sweep, directory, files, arguments, progress);
    ResultDirectory store(directory);
    auto lock = lockResults(store, progress);
    store.saveExperiment(file, arguments.isSet("force"));
    if (slurmTasks)
        return exportSlurmJob(sweep, file, directory, *slurmTasks, arguments.isSet("force"));

    store.beginRun(sweep, shard);
    store.savePlan(sweep);
    // Shards compute concurrently, and hold the lock only to start and to finish.
    if (arguments.isSet("shard"))
        lock.reset();
    loadStoredCells(sweep, store);
    if (!arguments.isSet("shard"))
        warnAboutResumedExternalCells(sweep, progress);
    const auto reusedCount =
        std::ranges::count_if(sweep.results, [](const auto& cell) { return cell && !cell->hasFailed(); });
    int computedCount = 0;
    std::map<int, std::string> failures;
    const auto onCell = [&](int cell, const SharedCellResult& result) {
        ++computedCount;
        if (result->hasFailed())
            failures[cell] = formatCellTitle(sweep, cell) + ": " + result->failure;
    };
    sweep = runSweep(sweep, progress, {&store, shard, onCell});
    if (!lock)
        lock = lockResults(store, progress);
    // The last shard to finish loads the other shards' cells and writes the tables.
    loadStoredCells(sweep, store);
    const bool isComplete = std::ranges::count(sweep.results, nullptr) == 0;
    if (isComplete) {
        store.finishRun(sweep);
        if (arguments.isSet("shard")) {
            // Another experiment may have run in the directory since this shard started.
            store.saveExperiment(file, arguments.isSet("force"));
            store.savePlan(sweep);
        }
        files.write(sweep);
        exportFiguresAndSplits(sweep, directory, arguments, progress);
    }

    CommandOutput report = makeSweepOutput(sweep, directory, computedCount, reusedCount, isComplete);
    if (isComplete)
        runExperimentSurveys(file, sweep.dataset, directory, arguments, progress, report);
    for (const auto& entry : failures)
        report.failures.push_back(entry.second);
    return report;
}

std::string getExperimentHelp() {
    return "EXPERIMENT is a TOML file, or a colon and the id of a recipe; 'recipes' lists them.\n"
           "Running it again computes only the cells that FOLDER lacks, and those of external methods.\n\n" +
           getDatasetHelp();
}

} // namespace

Command makeRunCommand() {
    const Options options{
        {{"o", "output"}, "The folder for the results. Required.", "FOLDER"},
        {"dataset", "Use this dataset instead of those that the file names; repeatable.", "DATASET"},
        makeTargetOption(),
        makeGroupByOption(),
        {"against", "Test the methods against the one with this label or id. Default: the best.", "METHOD"},
        {"marks", "The test that marks the accuracy table: t, wilcoxon or mcnemar.", "TEST"},
        {"scores-npz", "Also write all cells' scores as one NumPy file, scores.npz."},
        {"scores", "Also write each cell's scores for Bob."},
        {"factors", "Also write each cell's factors, of its first split, as a MATLAB file."},
        {"figures", "Also write the figures, fit to print."},
        {"splits", "Also write each cell's splits, with the images as tested, as MATLAB files."},
        {"by", "Break the accuracy down by this attribute, whatever the file says.", "ATTRIBUTE"},
        {"allow-commands", "Run the commands of the file's external methods."},
        {"slurm", "Run nothing, but write a Slurm job array of at most N tasks.", "N"},
        {"shard", "Compute only part I of N.", "I/N"},
        {"stored", "Compute nothing, but report and export FOLDER's last run, from any release."},
        makeForceOption()};
    return {"run",
            "Run an experiment: several methods over a grid of settings, on the same splits.",
            {"EXPERIMENT"},
            options + makeFigureOptions() + makeDatasetOptions(),
            ":gkbnnmf-table3 --dataset orl/ -o results/",
            runExperiment,
            getExperimentHelp};
}

} // namespace facefactor::cli
