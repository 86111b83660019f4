#include "app/cli/command.h"

#include "app/cli/dataset_options.h"
#include "app/cli/output.h"
#include "app/cli/pipeline_options.h"
#include "app/cli/recognition_options.h"
#include "app/cli/target_options.h"
#include "core/experiment/planning/method_catalog.h"
#include "core/experiment/run.h"
#include "core/io/files/qt_text.h"
#include "core/io/models/model_file.h"
#include "core/report/inspection/face_explanation.h"

#include <format>

namespace facefactor::cli {
namespace {

QJsonObject stageToJson(const SolverStage& stage) {
    QJsonArray objective;
    QJsonArray penalty;
    QJsonArray seconds;
    for (const auto& record : stage.records) {
        objective.append(record.getObjective());
        penalty.append(record.penalty);
        seconds.append(record.seconds);
    }
    return {{"name", toQString(stage.name)},
            {"objective", objective},
            {"penalty", penalty},
            {"seconds", seconds},
            {"stop_reason", toText(stage.stopReason)},
            {"relative_error", stage.relativeError}};
}

QJsonObject trainingToJson(const Model& model) {
    const FitResult& fit = model.pipeline.getFitResult();
    QJsonArray stages;
    for (const auto& stage : fit.stages)
        stages.append(stageToJson(stage));
    const QJsonObject main = stages.isEmpty() ? QJsonObject{{"objective", QJsonArray()}, {"stop_reason", "closed-form"}}
                                              : stages.at(fit.mainStage).toObject();
    return {{"objective", main.value("objective")},
            {"stop_reason", main.value("stop_reason")},
            {"fit_seconds", model.record.fitSeconds},
            {"relative_error", toJson(fit.reconstructionError)},
            {"stages", stages},
            {"calibrated", model.threshold.isCalibrated()},
            {"expected_named", toJson(model.threshold.estimateTpir())},
            {"notes", toJson(model.record.warnings)},
            {"pipeline", toJson(model.pipeline.getConfig())},
            {"resolved", resolvedSettingsToJson(fit.resolvedSettings)},
            {"tuning", toJson(model.record.search)},
            {"images", static_cast<qint64>(model.gallery.getImages().size())},
            {"people", static_cast<qint64>(model.gallery.getPeople().size())},
            {"input_size", toQString(toText(model.pipeline.getInputSize()))}};
}

std::string formatTraining(const Model& model) {
    std::string text = formatReportLine(
        "Trained on", std::format("{} of {}, {}", formatCount(std::ssize(model.gallery.getImages()), "image", "images"),
                                  formatCount(std::ssize(model.gallery.getPeople()), "person", "people"),
                                  !model.pipeline.getExtractor().getTraits().outputsImage
                                      ? "as embeddings"
                                      : "at " + toText(model.pipeline.getInputSize()) + " after preprocessing"));
    text += formatResolvedSettings({model.pipeline.getFitResult().resolvedSettings});
    if (const std::string classifierInput = describeClassifierInput(model); !classifierInput.empty())
        text += formatReportLine("Features", classifierInput);
    for (const auto& stage : model.pipeline.getFitResult().stages)
        text +=
            formatReportLine("Stage", std::format("{}: {} after {}", stage.name, toText(stage.stopReason),
                                                  formatCount(std::ssize(stage.records), "iteration", "iterations")));
    if (model.pipeline.getFitResult().reconstructionError)
        text += formatReportLine("Relative error",
                                 std::format("{:.4g}", *model.pipeline.getFitResult().reconstructionError));
    text += formatReportLine("Fit time", std::format("{:.3f} s", model.record.fitSeconds));
    if (const auto tpir = model.threshold.estimateTpir())
        text +=
            formatReportLine("Should name", std::format("about {:.0f}% of these people's new photos, {}", 100 * *tpir,
                                                        model.threshold.getState().matedScores.empty()
                                                            ? "as is usual for news photos"
                                                            : "if they are like the training images"));
    if (!model.threshold.getState().problem.empty())
        text += formatReportLine("Note", model.threshold.getState().problem);
    for (const auto& warning : model.record.warnings)
        text += formatReportLine("Note", warning);
    return text;
}

CommandOutput runTrain(const Arguments& arguments, ConsoleMonitor& progress) {
    const auto output = arguments.getOutputPath(modelFiles);
    const double falseAcceptRate = parseFalseAcceptRate(arguments, defaultFalseAcceptRate);
    const PipelineConfig pipeline = parsePipelineConfig(arguments);
    // A search always ends in a built-in method.
    if (const Method& method = findMethod(pipeline.method); !getStrategies(method).selector->selectsMethod())
        requireTransformer(method);
    const Protocol protocol{.split = {.type = SplitType::TrainOnAll, .target = arguments.getString("target")},
                            .trainingNoise = parseNoiseOption(arguments, "train-noise")};
    PreprocessingCache cache(labelForTask(openForTraining(arguments.getOperands().constFirst(), arguments, progress),
                                          protocol.split, progress));

    const Indices samples = makeSplits(*cache.getDataset(), protocol.split, pipeline.seed).front().train;
    if (const Index unlabeledCount = std::ssize(cache.getDataset()->samples) - std::ssize(samples);
        unlabeledCount > 0 && cache.getDataset()->targetAttribute.empty())
        progress.warn("left out " + formatCount(unlabeledCount, "image", "images") + " without a person.");

    progress.enableIterationProgress();
    Model model =
        planAndTrainModel(cache, samples, pipeline, progress,
                          {.corruption = makeTrainingCorruption(protocol, pipeline.seed, 0), .isCalibrated = true});
    model.threshold.setFalseAcceptRate(falseAcceptRate);
    const FileLock lock(output, [&](const std::string& message) { progress.warn(message); });
    saveModel(model, output);

    QJsonObject json = trainingToJson(model);
    json.insert("model", fromPath(output));
    json.insert("skipped", toJson(cache.getDataset()->skipped));
    json.insert("guesses", toJson(cache.getDataset()->inferredOptions));
    return {QJsonDocument(json), formatReportLine("Method", describe(pipeline)) + formatTraining(model) +
                                     formatReportLine("Saved", fromPath(output).toStdString()) +
                                     formatSearchTrials(model)};
}

} // namespace

Command makeTrainCommand() {
    return {"train",
            "Train on every image of a dataset and save the model.",
            {"DATASET"},
            Options{{{"o", "output"}, "The model file to write. Required.", "MODEL"},
                    makeForceOption(),
                    makeTargetOption(),
                    makeFalseAcceptOption()} +
                makeTrainingOptions(),
            "faces/ --method nmf --set rank=40 -o faces.ffmodel",
            runTrain,
            getTrainingHelp};
}

} // namespace facefactor::cli
