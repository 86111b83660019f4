#include "app/cli/command.h"

#include "app/cli/dataset_options.h"
#include "app/cli/output.h"
#include "app/cli/pipeline_options.h"
#include "core/base/escaping.h"
#include "core/experiment/clustering/clusterer.h"
#include "core/io/files/qt_text.h"
#include "core/report/tables/record_tables.h"

#include <format>

namespace facefactor::cli {
namespace {

QJsonObject clusteringMetricsToJson(const std::optional<ClusteringMetrics>& metrics) {
    if (!metrics)
        return {};
    return {{"accuracy", metrics->accuracy},
            {"nmi", metrics->nmi},
            {"ari", metrics->ari},
            {"pairwise_f", metrics->pairwiseF1}};
}

std::string formatClusteringMetrics(std::string_view label, const std::optional<ClusteringMetrics>& metrics) {
    return metrics
               ? formatReportLine(label, std::format("accuracy {:.2f}%, NMI {:.2f}%, ARI {:.2f}%, pairwise F {:.2f}%",
                                                     100 * metrics->accuracy, 100 * metrics->nmi, 100 * metrics->ari,
                                                     100 * metrics->pairwiseF1))
               : "";
}

QJsonArray otherFacesToJson(const Dataset& dataset, const ClusteringResult& clustering) {
    QJsonArray faces;
    for (std::size_t face = dataset.samples.size(); const int sample : clustering.otherFaceSamples) {
        faces.append(QJsonObject{{"image", toQString(dataset.samples[sample].name)},
                                 {"assignment", clustering.labels[face]},
                                 {"box", toJson(clustering.faces[face])}});
        ++face;
    }
    return faces;
}

CommandOutput runCluster(const Arguments& arguments, ConsoleMonitor& progress) {
    if (arguments.isSet("augment") || arguments.isSet("classifier"))
        throw UsageError("Clustering has no gallery, so it takes no --augment or --classifier.");
    ClusterRequest request{parsePipelineConfig(arguments, autoValue),
                           arguments.getInteger("clusters", {1, maxClusterCount}),
                           parseNoiseOption(arguments, "train-noise"), arguments.isSet("baseline"), true};
    const Method& method = findMethod(request.pipeline.method);
    if (!request.clusterCount && canCluster(method) && !getClusteringStrategy(method).estimatesClusterCount())
        throw UsageError(std::format("{} needs --clusters K. Only the method auto finds it.", method.id));
    const auto csv = arguments.isSet("csv") ? arguments.getOutputPath(clusterTableFiles, "csv") : "";
    DatasetSource source = parseDatasetSource(arguments.getOperands().constFirst(), arguments);
    source.options.keepsUnlabeled = true;
    const LoadedDataset loaded = openDataset(source, progress);
    const Dataset& dataset = loaded.dataset;
    const bool isScored = !dataset.hasUnconfirmedLabels;
    request.includesBaseline = request.includesBaseline && isScored;
    ClusteringResult clustering = Clusterer(dataset).cluster(request, progress);
    if (!isScored)
        clustering.warnings.push_back(
            std::format("The groups were not scored, because the labels are only a guess. To confirm them, add {}.",
                        describeOptionValue({"name-pattern", loaded.resolvedOptions.namePattern.value_or("")})));
    const auto metrics = isScored ? evaluateClustering(dataset, clustering.labels) : std::nullopt;
    const auto baseline = evaluateClustering(dataset, clustering.baselineLabels);
    const auto members = listClusterMembers(clustering.labels);

    if (!csv.empty())
        exportTable(csv, makeClusterTable(dataset, loaded.resolvedOptions.imageDirectory.value_or(source.path),
                                          makeClusterNames(clustering.labels, {}), clustering.otherFaceSamples));

    QJsonArray images;
    QJsonArray assignments;
    for (std::size_t i = 0; i < dataset.samples.size(); ++i) {
        images.append(toQString(dataset.samples[i].name));
        assignments.append(clustering.labels[i]);
    }
    QJsonObject json = clusteringMetricsToJson(metrics);
    json.insert("images", images);
    json.insert("assignments", assignments);
    json.insert("other_faces", otherFacesToJson(dataset, clustering));
    json.insert("clusters", qint64{std::ssize(members)});
    json.insert("fit_seconds", clustering.fitSeconds);
    json.insert("resolved", resolvedSettingsToJson(clustering.resolvedSettings));
    json.insert("notes", toJson(clustering.warnings));
    json.insert("skipped", toJson(dataset.skipped));
    json.insert("guesses", toJson(dataset.inferredOptions));
    if (baseline)
        json.insert("baseline", clusteringMetricsToJson(baseline));

    const Dataset faceDataset = makeFaceDataset(dataset, clustering);
    std::string text;
    for (std::size_t cluster = 0; cluster < members.size(); ++cluster) {
        Strings names;
        for (const int sample : members[cluster])
            names.push_back(toSingleLine(faceDataset.samples[sample].name));
        text += formatReportLine(std::format("Group {}", cluster + 1), joinText(names, ", "));
    }
    text += "\n" + formatReportLine("Method", describe(request.pipeline)) +
            formatReportLine("Groups", std::to_string(members.size())) +
            formatResolvedSettings({clustering.resolvedSettings}) + formatClusteringMetrics("Against labels", metrics) +
            formatClusteringMetrics("Pixel baseline", baseline);
    for (const auto& warning : clustering.warnings)
        text += formatReportLine("Note", warning);
    return {QJsonDocument(json), text};
}

} // namespace

Command makeClusterCommand() {
    Options sharedOptions = makeTrainingOptions();
    sharedOptions.removeIf([](const QCommandLineOption& option) { return option.names().contains("method"); });
    for (QCommandLineOption& option : sharedOptions) {
        if (option.names().contains("augment") || option.names().contains("classifier"))
            option.setFlags(QCommandLineOption::HiddenFromHelp);
    }
    return {"cluster",
            "Sort a dataset's images into groups without using its labels.",
            {"DATASET"},
            Options{{"method", "The method; 'methods' lists them. Default: auto.", "ID"},
                    {"clusters", "The number of groups, and the default rank. The method auto can find it.", "K"},
                    {"baseline", "Also score k-means on the preprocessed pixels."},
                    {"csv", "Write each image's group to this file, which opens as a dataset.", "FILE"},
                    makeForceOption()} +
                sharedOptions,
            "faces/ --method gnmf --clusters 40",
            runCluster,
            getTrainingHelp};
}

} // namespace facefactor::cli
