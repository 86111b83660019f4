#include "app/cli/command.h"

#include "app/cli/dataset_options.h"
#include "app/cli/figure_options.h"
#include "app/cli/output.h"
#include "app/cli/pipeline_options.h"
#include "app/cli/split_options.h"
#include "app/cli/survey_output.h"
#include "app/cli/target_options.h"
#include "core/report/figures/survey_figures.h"
#include "core/report/tables/survey_tables.h"

namespace facefactor::cli {
namespace {

SurveyOptions parseSurveyOptions(const Arguments& arguments) {
    arguments.requireParentOption({QCommandLineOption("values")}, "vary");
    if (arguments.isSet("ranks") && arguments.isSet("vary"))
        throw UsageError("Give --ranks, or --vary with --values, not both. With --vary, --set rank=N fixes the rank.");
    const char* valueOption = arguments.isSet("vary") ? "values" : "ranks";
    if (arguments.isSet(valueOption) && arguments.getList(valueOption).empty())
        throw UsageError(std::string("'--") + valueOption +
                         "' is empty, but must list numbers or ranges, such as 5:60:5.");
    return {toLowerAscii(arguments.getString("vary").value_or("rank")), arguments.getList(valueOption),
            arguments.getInteger("restarts", {2, maxRestartCount}).value_or(defaultRestartCount),
            arguments.getString("criterion").transform(parseSurveyCriterion)};
}

CommandOutput runSelectRank(const Arguments& arguments, ConsoleMonitor& progress) {
    const SurveyOptions options = parseSurveyOptions(arguments);
    const PipelineConfig pipeline = parsePipelineConfig(arguments, "nmf");
    if (pipeline.settings.contains(options.key))
        throw UsageError("'" + options.key + "' is surveyed, so --set cannot fix it. Take that setting out.");
    // Reports invalid values before a dataset is read.
    const PipelineSpec spec = parsePipeline(pipeline);
    parseSurveyValues(*spec.method, spec.parameters, options);
    const Protocol protocol{.split = parseTrainingSplit(arguments),
                            .trainingNoise = parseNoiseOption(arguments, "train-noise")};
    const auto csvPath = arguments.isSet("csv") ? arguments.getOutputPath(surveyTableFiles, "csv") : "";
    arguments.requireParentOption(makeFigureOptions(), "figures");
    const FigureWriter figures(arguments.getString("figures").value_or(""), arguments);
    const auto dataset = labelForTask(openDataset(arguments.getOperands().constFirst(), arguments, progress).dataset,
                                      protocol.split, progress);

    const PipelineSurvey result = surveyPipeline(dataset, pipeline, protocol, options, progress);
    QJsonObject json = toJson(result);
    std::string text = formatSurvey(result);
    if (!csvPath.empty())
        exportTable(csvPath, makeSurveyTable(result.survey));
    if (arguments.isSet("figures")) {
        const Strings files = figures.write(makeFigures(result), describeProvenance(result));
        json.insert("figures", toJson(files));
        text += formatReportLine("Figures", joinText(files, ", "));
    }
    return {QJsonDocument(json), text};
}

} // namespace

Command makeSelectRankCommand() {
    const Options options{
        {"ranks", "Numbers and ranges, such as 5:60:5 or 2:128:x2. Default: 12 ranks from 2 to at most 200.",
         "FIRST:LAST:STEP"},
        {"vary", "Survey this setting instead of the rank, such as kernel.t or lambda.", "KEY"},
        {"values", "Its values, as for --ranks. Those two have a default range.", "FIRST:LAST:STEP"},
        {"restarts", QString("Random starts for each value. Default: %1.").arg(defaultRestartCount), "N"},
        {"criterion",
         QString("What suggests the value: %1. Default: the first that is available.").arg(surveyCriterionNames),
         "NAME"},
        {"csv", "Write the table to this file.", "FILE"},
        {"figures", "Write the figures, fit to print, into this directory.", "DIRECTORY"},
        makeForceOption()};
    return {"select-rank",
            "Survey ranks, or another setting, on the training images and suggest one.",
            {"DATASET"},
            options + makeTrainingSplitOptions() + makeFigureOptions() + makeTrainingOptions("nmf"),
            "faces/ --method nmf --ranks 5:60:5",
            runSelectRank,
            getTrainingHelp};
}

} // namespace facefactor::cli
