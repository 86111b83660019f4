#include "app/cli/command.h"

#include "app/cli/dataset_options.h"
#include "app/cli/figure_options.h"
#include "app/cli/output.h"
#include "app/cli/pipeline_options.h"
#include "app/cli/split_options.h"
#include "app/cli/target_options.h"
#include "core/report/figures/survey_figures.h"
#include "core/report/tables/survey_tables.h"

namespace facefactor::cli {
namespace {

QJsonObject stabilityToJson(const BasisStability& stability) {
    QJsonArray bases;
    for (int basis = 0; basis < stability.scores.size(); ++basis) {
        QJsonArray correlations;
        for (const BasisMatching& matching : stability.matchings)
            correlations.append(matching.correlations(basis));
        bases.append(
            QJsonObject{{"basis", basis + 1}, {"stability", stability.scores(basis)}, {"correlations", correlations}});
    }
    return {{"stability", stability.scores.mean()},
            {"restarts", static_cast<qint64>(stability.matchings.size())},
            {"bases", bases}};
}

CommandOutput runStability(const Arguments& arguments, ConsoleMonitor& progress) {
    const int restartCount = arguments.getInteger("restarts", {1, maxRestartCount}).value_or(defaultRestartCount);
    const PipelineConfig pipeline = parsePipelineConfig(arguments, "nmf");
    const Protocol protocol{.split = parseTrainingSplit(arguments),
                            .trainingNoise = parseNoiseOption(arguments, "train-noise")};
    const auto csvPath = arguments.isSet("csv") ? arguments.getOutputPath(stabilityTableFiles, "csv") : "";
    arguments.requireParentOption(makeFigureOptions(), "figures");
    const FigureWriter figures(arguments.getString("figures").value_or(""), arguments);
    const auto dataset = labelForTask(openDataset(arguments.getOperands().constFirst(), arguments, progress).dataset,
                                      protocol.split, progress);

    RunPlan plan = planRun(*dataset, pipeline, protocol);
    plan.splits = {{plan.splits.front().train}};
    const auto run = std::make_shared<const Run>(executeRun(dataset, plan, progress));
    const RunStability result = measureStability(*run, restartCount, progress);
    const Vector& scores = result.stability.scores;
    TextTable table = makeStabilityTable(result.stability);
    if (!csvPath.empty())
        exportTable(csvPath, table);
    for (Strings& row : table.rows)
        row.resize(2);
    QJsonObject json = stabilityToJson(result.stability);
    std::string text = formatAlignedTable(table) + describeStability(scores) + "\n";
    if (arguments.isSet("figures")) {
        const Strings files =
            figures.write({{"stable-bases", makeStabilitySheet(result.bases, result.basisSize, scores)}},
                          describeProvenance(std::vector<PlottedRun>{{formatTitle(pipeline), 0, run}}));
        json.insert("figures", toJson(files));
        text += formatReportLine("Figures", joinText(files, ", "));
    }
    return {QJsonDocument(json), text};
}

} // namespace

Command makeStabilityCommand() {
    const Options options{
        {"restarts", QString("Random starts to compare with. Default: %1.").arg(defaultRestartCount), "N"},
        {"csv", "Write each basis's score and correlations to this file.", "FILE"},
        {"figures", "Write the bases with their scores, fit to print, into this directory.", "DIRECTORY"},
        makeForceOption()};
    return {"stability",
            "Score each basis by how well restarts on the same images reproduce it.",
            {"DATASET"},
            options + makeTrainingSplitOptions() + makeFigureOptions() + makeTrainingOptions("nmf"),
            "faces/ --method nmf --set rank=25 --restarts 20",
            runStability,
            getTrainingHelp};
}

} // namespace facefactor::cli
