#include "app/cli/command.h"

#include "app/cli/dataset_options.h"
#include "app/cli/figure_options.h"
#include "app/cli/output.h"
#include "app/cli/pipeline_options.h"
#include "app/cli/recognition_options.h"
#include "app/cli/split_options.h"
#include "app/cli/statistics_json.h"
#include "app/cli/survey_output.h"
#include "app/cli/target_options.h"
#include "app/cli/verification_output.h"
#include "core/base/error.h"
#include "core/data/attributes.h"
#include "core/data/predefined_splits.h"
#include "core/data/prediction_task.h"
#include "core/experiment/group_errors.h"
#include "core/experiment/open_set.h"
#include "core/experiment/run.h"
#include "core/io/experiments/split_export.h"
#include "core/io/files/qt_text.h"
#include "core/report/figures/verification_figures.h"
#include "core/report/tables/class_tables.h"
#include "core/report/tables/record_tables.h"

#include <format>
#include <ranges>

namespace facefactor::cli {
namespace {

QJsonObject evaluationToJson(const Run& run) {
    const auto toJsonIfTested = [](const Summary& summary, double value) {
        return summary.cmc.empty() ? QJsonValue() : QJsonValue(value);
    };
    QJsonArray splits;
    for (const auto& result : run.splits) {
        const Summary summary = summarizeSplits({result});
        splits.append(QJsonObject{{"accuracy", toJsonIfTested(summary, summary.accuracy.mean)},
                                  {"baseline_accuracy", toJson(result.baselineAccuracy)},
                                  {"train_images", static_cast<qint64>(result.split.train.size())},
                                  {"test_images", static_cast<qint64>(result.split.test.size())},
                                  {"duplicates_left_out", static_cast<qint64>(result.split.excludedDuplicates.size())},
                                  {"resolved", resolvedSettingsToJson(result.resolvedSettings)},
                                  {"fit_seconds", result.fitSeconds},
                                  {"relative_error", toJson(result.reconstructionError)}});
    }
    return {{"accuracy_mean", toJsonIfTested(run.summary, run.summary.accuracy.mean)},
            {"accuracy_std", toJsonIfTested(run.summary, run.summary.accuracy.standardDeviation)},
            {"baseline", baselineToJson(run.summary)},
            {"cmc", toJson(run.summary.cmc)},
            {"seconds", run.seconds},
            {"protocol", toQString(describe(run.protocol))},
            {"pipeline", toJson(run.model->pipeline.getConfig())},
            {"resolved", resolvedSettingsToJson(run.model->pipeline.getFitResult().resolvedSettings)},
            {"tuning", toJson(run.model->record.search)},
            {"splits", splits},
            {"notes", toJson(run.model->record.warnings)},
            {"images", static_cast<qint64>(run.dataset->samples.size())},
            {"people", static_cast<qint64>(listAttributeValues(*run.dataset, attribute::person).size())},
            {"guesses", toJson(run.dataset->inferredOptions)},
            {"skipped", toJson(run.dataset->skipped)}};
}

std::string formatEvaluation(const Run& run) {
    const Dataset& dataset = *run.dataset;
    const Split& firstSplit = run.splits.front().split;
    std::string text =
        formatReportLine("Dataset", std::format("{}: {} of {}", dataset.name,
                                                formatCount(std::ssize(dataset.samples), "image", "images"),
                                                formatClassCount(dataset, std::ssize(dataset.people)))) +
        formatReportLine("Method", describe(run.pipeline)) + formatReportLine("Protocol", describe(run.protocol)) +
        formatReportLine(
            "Images",
            std::format("{} trained, {} tested{}", firstSplit.train.size(), firstSplit.test.size(),
                        run.splits.size() > 1 ? std::format(" in the first of {} splits", run.splits.size()) : ""));
    const auto& [accuracy, cmc, baseline] = run.summary;
    const auto formatPercent = [&](const MeanStd& meanStd) {
        return std::format("{:.2f}%", 100 * meanStd.mean) +
               (run.splits.size() > 1 ? std::format(" ± {:.2f}", 100 * meanStd.standardDeviation) : "");
    };
    if (!cmc.empty())
        text += formatReportLine("Accuracy", formatPercent(accuracy));
    if (baseline)
        text += formatReportLine("Pixel baseline",
                                 formatPercent(*baseline) + ", with the same splits, steps and classifier");
    for (const std::size_t rank : {2, 5, 10}) {
        if (rank < cmc.size())
            text += formatReportLine(std::format("Within rank {}", rank), std::format("{:.2f}%", 100 * cmc[rank - 1]));
    }
    Index excludedCount = 0;
    for (const auto& result : run.splits)
        excludedCount += std::ssize(result.split.excludedDuplicates);
    if (excludedCount > 0)
        text += formatReportLine("Not tested", formatCount(excludedCount, "copy", "copies") +
                                                   " of a training image, over all splits");
    if (const auto& error = run.model->pipeline.getFitResult().reconstructionError)
        text += formatReportLine("Relative error", std::format("{:.4g} on the first split's training images", *error));
    text +=
        formatResolvedSettings({std::from_range, run.splits | std::views::transform(&SplitResult::resolvedSettings)});
    text += formatReportLine("Time", std::format("{:.2f} s", run.seconds));
    for (const auto& warning : run.model->record.warnings)
        text += formatReportLine("Note", warning);
    return text + formatSearchTrials(*run.model);
}

QJsonValue openSetToJson(const std::optional<OpenSetMetrics>& openSet, double falseAcceptRate) {
    if (!openSet)
        return {};
    QJsonArray curve;
    for (const auto& [fpir, tpir] : openSet->curve)
        curve.append(QJsonArray{fpir, tpir});
    const auto& point = openSet->calibrated;
    return QJsonObject{{"false_accept_target", falseAcceptRate},
                       {"false_accept_rate", point ? point->fpir : QJsonValue()},
                       {"identification_rate", point ? point->tpir : QJsonValue()},
                       {"curve", curve}};
}

std::string formatOpenSet(const std::optional<OpenSetMetrics>& openSet, double falseAcceptRate) {
    if (!openSet)
        return "";
    if (!openSet->calibrated)
        return formatReportLine("Strangers named", "none: no two of the trained people look different");
    return formatReportLine("Strangers named", std::format("{:.2f}%, for a target of {:g}%",
                                                           100 * openSet->calibrated->fpir, 100 * falseAcceptRate)) +
           formatReportLine("Rightly named",
                            std::format("{:.2f}% of enrolled people's images", 100 * openSet->calibrated->tpir));
}

CommandOutput runEvaluate(const Arguments& arguments, ConsoleMonitor& progress) {
    const Protocol protocol{parseSplitPlan(arguments, {.target = arguments.getString("target"),
                                                       .groupBy = arguments.getString("group-by")}),
                            parseNoiseOption(arguments, "test-noise"), parseNoiseOption(arguments, "train-noise")};
    const double falseAcceptRate = parseFalseAcceptRate(arguments, defaultFalseAcceptRate);
    const PipelineConfig pipeline = parsePipelineConfig(arguments);
    const auto csvPath = arguments.isSet("csv") ? arguments.getOutputPath(predictionTableFiles, "csv") : "";
    arguments.requireParentOption(makeFigureOptions(), "figures");
    arguments.requireParentOption({QCommandLineOption("with-images")}, "export-splits");
    const FigureWriter figures(arguments.getString("figures").value_or(""), arguments);
    Dataset dataset = openWithTestSet(arguments, progress);
    std::string breakdownKey = arguments.getString("by").value_or(getSplitAttribute(protocol.split));
    if (arguments.isSet("by") || !breakdownKey.empty())
        breakdownKey = findAttribute(dataset, breakdownKey, "by");
    const auto finished = std::make_shared<const Run>(
        evaluate(labelForTask(std::move(dataset), protocol.split, progress), pipeline, protocol, progress));
    const Run& run = *finished;
    const auto openSet = evaluateOpenSet(run.splits, falseAcceptRate);
    QJsonObject json = evaluationToJson(run);
    json.insert("open_set", openSetToJson(openSet, falseAcceptRate));
    std::string text = formatEvaluation(run) + formatOpenSet(openSet, falseAcceptRate);
    appendImputations(run, json, text);
    if (const auto metrics = summarizePredictions(run.splits).metrics; !metrics.classes.empty()) {
        json.insert("classification", classificationToJson(*run.dataset, metrics, true));
        if (!run.dataset->targetAttribute.empty())
            text += "\n" + formatAlignedTable(makeClassMetricsTable(*run.dataset, metrics));
    }
    std::optional<GroupErrors> groupErrors;
    if (!breakdownKey.empty()) {
        const auto rows =
            computeAccuracyByAttribute(*run.dataset, countErrorsBySample(*run.dataset, run.splits), breakdownKey);
        json.insert("by", toJson(rows));
        groupErrors = computeGroupErrors(*run.dataset, run.splits, breakdownKey, falseAcceptRate);
        json.insert("by_group", groupErrorsToJson(*groupErrors));
        text += "\n" + formatGroupErrors(*groupErrors);
    }
    if (!csvPath.empty())
        exportTable(csvPath, makePredictionTable(*run.dataset, run.splits));
    if (const auto directory = arguments.getString("export-splits"))
        exportSplits(*directory, run.dataset, run.model->pipeline.getSpec(), protocol, run.splits,
                     arguments.isSet("with-images"));
    if (arguments.isSet("figures")) {
        const std::vector<PlottedRun> runs{{formatTitle(pipeline), 0, finished}};
        std::vector<NamedFigure> namedFigures = makeFigures(runs, breakdownKey);
        if (groupErrors)
            namedFigures.append_range(makeGroupFigures({{runs.front().title, 0, *groupErrors}}));
        const Strings files = figures.write(namedFigures, describeProvenance(runs));
        json.insert("figures", toJson(files));
        text += formatReportLine("Figures", joinText(files, ", "));
    }
    return {QJsonDocument(json), text};
}

} // namespace

Command makeEvaluateCommand() {
    const Options options =
        makeSplitOptions() +
        Options{makeTargetOption(),
                makeGroupByOption(),
                makeFalseAcceptOption(),
                {"test-noise", "Noise on the test images.", "KIND:LEVEL"},
                {"by", "Report the errors by an attribute, by two as A,B, or by person; 'inspect' lists them.",
                 "ATTRIBUTE"},
                {"csv", "Write each test image's result to this file.", "FILE"},
                {"export-splits", "Write each split as a MATLAB file into this folder.", "FOLDER"},
                {"with-images", "Those files also hold the images, as they were trained on and tested."},
                {"figures", "Write the figures, fit to print, into this folder.", "FOLDER"},
                makeForceOption()};
    return {"evaluate",
            "Measure how well a method recognises images that it was not trained on.",
            {"DATASET"},
            options + makeFigureOptions() + makeTrainingOptions(),
            "faces/ --method nmf --train-per-person 5 --repeats 10",
            runEvaluate,
            getTrainingHelp};
}

} // namespace facefactor::cli
