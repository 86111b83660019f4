#include "app/cli/command.h"

#include "app/cli/dataset_options.h"
#include "app/cli/output.h"
#include "core/io/datasets/feature_file.h"
#include "core/io/files/qt_text.h"
#include "core/io/models/model_file.h"
#include "core/report/inspection/face_explanation.h"

#include <format>

namespace facefactor::cli {
namespace {

CommandOutput runTransform(const Arguments& arguments, ConsoleMonitor& progress) {
    const auto output = arguments.getOutputPath(featureFiles);
    const Model model = loadModel(toPath(arguments.getOperands().constFirst()));
    DatasetSource source = parseDatasetSource(arguments.getOperands().constLast(), arguments);
    source.options.keepsUnlabeled = true;
    if (!source.options.hasFeatureVectors && takesFeatureVectors(model) && is_regular_file(source.path))
        source.options.hasFeatureVectors = true;
    const Dataset dataset = openDataset(source, progress).dataset;
    DatasetFeatures features = transformDataset(model, dataset, progress);
    writeFeatures(output, dataset, features);

    if (std::string note = describeClassifierInput(model); !note.empty())
        features.warnings.push_back(std::move(note));
    std::string text = formatReportLine("Images", std::format("{}, of {} features each", features.samples.size(),
                                                              features.features.rows())) +
                       formatReportLine("Saved", output.string());
    for (const std::string& warning : features.warnings)
        text += formatReportLine("Note", warning);
    return {QJsonDocument(QJsonObject{{"images", qint64{std::ssize(features.samples)}},
                                      {"features", qint64{features.features.rows()}},
                                      {"file", fromPath(output)},
                                      {"notes", toJson(features.warnings)},
                                      {"skipped", toJson(dataset.skipped)},
                                      {"guesses", toJson(dataset.inferredOptions)}}),
            text};
}

} // namespace

Command makeTransformCommand() {
    return {"transform",
            "Save the features that a model gives to the images of a dataset.",
            {"MODEL", "DATASET"},
            Options{{{"o", "output"}, "The .npz file to write. Required.", "FILE"}, makeForceOption()} +
                makeDatasetOptions(),
            "faces.ffmodel new-faces/ -o features.npz",
            runTransform,
            getDatasetHelp};
}

} // namespace facefactor::cli
