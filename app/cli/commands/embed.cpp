#include "app/cli/command.h"

#include "app/cli/dataset_options.h"
#include "app/cli/output.h"
#include "app/cli/recognition_options.h"
#include "core/experiment/feature_extraction.h"
#include "core/io/datasets/embedding_file.h"
#include "core/io/files/qt_text.h"

#include <format>

namespace facefactor::cli {

namespace {

CommandOutput runEmbed(const Arguments& arguments, ConsoleMonitor& progress) {
    const EmbeddingModel& network = parseNetworkOption(arguments);
    const auto output = arguments.getOutputPath(embeddingFiles);
    network.requireInstalled();
    DatasetSource source = parseDatasetSource(arguments.getOperands().constFirst(), arguments);
    source.options.keepsUnlabeled = true;
    const auto dataset = std::make_shared<const Dataset>(openDataset(source, progress).dataset);
    const auto [faces, warnings] = embedDataset(network, dataset, arguments.isSet("all-faces"), progress);
    writeEmbeddings(output, *dataset, faces);

    std::string text =
        formatReportLine("Network", network.getTitle()) +
        formatReportLine("Faces", std::format("{}, of {} values each", faces.size(), network.getSpec().dimension)) +
        formatReportLine("Saved", output.string());
    for (const std::string& warning : warnings)
        text += formatReportLine("Note", warning);
    return {QJsonDocument(QJsonObject{{"network", toQString(network.getSpec().id)},
                                      {"faces", qint64{std::ssize(faces)}},
                                      {"dimensions", network.getSpec().dimension},
                                      {"file", toQString(output.string())},
                                      {"notes", toJson(warnings)},
                                      {"skipped", toJson(dataset->skipped)},
                                      {"guesses", toJson(dataset->inferredOptions)}}),
            text};
}

} // namespace

Command makeEmbedCommand() {
    return {"embed",
            "Save the face network's embeddings of a dataset, in a file that opens as a dataset.",
            {"DATASET"},
            Options{{{"o", "output"}, "The .npz file to write.", "FILE"},
                    {"all-faces", "Also embed the other faces of each photo, without labels."},
                    makeNetworkOption(),
                    makeForceOption()} +
                makeDatasetOptions(),
            "photos/ -o embeddings.npz",
            runEmbed};
}

} // namespace facefactor::cli
