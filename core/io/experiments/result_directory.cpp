#include "core/io/experiments/result_directory.h"

#include "core/base/random.h"
#include "core/base/version.h"
#include "core/experiment/planning/method_catalog.h"
#include "core/experiment/sweep/verification_cells.h"
#include "core/io/experiments/legacy_results.h"
#include "core/io/experiments/result_fields.h"
#include "core/io/experiments/verification_fields.h"

#include <QDir>
#include <QJsonDocument>

#include <format>
#include <ranges>

namespace facefactor {
namespace stored {

struct Plan {
    /// TOML, without the dataset paths.
    std::string experiment;
    std::string fingerprint;
    std::string release;
    std::vector<Cell> cells;
};

void fields(Is<Cell> auto& cell, auto&& visit) {
    visit("key", cell.key);
    visit("pipeline", cell.pipeline);
    visit("stamp", cell.splitHash);
}

void fields(Is<ClusteringResult> auto& clustering, auto&& visit) {
    visit("groups", clustering.labels);
    visit("baseline_groups", clustering.baselineLabels);
    visit("fit_seconds", clustering.fitSeconds);
    visit("relative_error", clustering.reconstructionError);
    visitIfPresent("resolved", clustering.resolvedSettings, visit);
}

void fields(Is<Plan> auto& plan, auto&& visit) {
    visit("experiment", plan.experiment);
    visit("fingerprint", plan.fingerprint);
    visit("release", plan.release);
    visit("cells", plan.cells);
}

} // namespace stored

namespace {

constexpr const char* cellManifest = "cell.json";
constexpr const char* planName = "cells/plan.json";

void createResultDirectory(const std::filesystem::path& path) {
    std::error_code error;
    std::filesystem::create_directories(path, error);
    if (error)
        throw Error(std::format("Cannot make the folder '{}': {}.", path.string(), error.message()));
}

/// Release 0.1.0 stored a split's scores as "scores1.npy", and no calibration.
QJsonArray migrateSplits(QJsonArray splits, ZipMembers& members) {
    for (qsizetype i = 0; i < splits.size(); ++i) {
        auto scores = members.extract(std::format("scores{}.npy", i + 1));
        if (!scores)
            break;
        const std::string entry = std::format("splits/{}", i);
        QJsonObject split = stored::encodeEntry(SplitResult{}, entry, members).toObject();
        for (const QString& key : splits[i].toObject().keys())
            split[key] = splits.at(i)[key];
        splits[i] = split;
        members[entry + "/scores.npy"] = std::move(scores.mapped());
    }
    return splits;
}

/// Null if the stored cluster labels do not match `dataset`.
SharedCellResult decodeClusteringCell(const QJsonValue& json, const Dataset& dataset) {
    std::vector<ClusteringResult> clusterings;
    stored::decodeEntry(clusterings, json, "groupings", {});
    const auto areLabelsValid = [&](const std::vector<int>& labels) {
        return labels.size() == dataset.samples.size() && std::ranges::all_of(labels, [&](int label) {
                   return label >= unclustered && label < std::ssize(labels);
               });
    };
    if (clusterings.empty() || !std::ranges::all_of(clusterings, areLabelsValid, &ClusteringResult::labels) ||
        !std::ranges::all_of(clusterings, areLabelsValid, &ClusteringResult::baselineLabels))
        return nullptr;
    return std::make_shared<const CellResult>(summarizeCell(dataset, std::move(clusterings)));
}

std::optional<ExperimentFile> tryReadExperiment(const std::filesystem::path& path) {
    try {
        return QFileInfo(fromPath(path)).isFile() ? std::optional(readExperiment(path)) : std::nullopt;
    } catch (const Error&) {
        return std::nullopt;
    }
}

/// The "settings" string of each stored cell, by cache key.
std::map<std::string, std::string> readCellSettings(const std::filesystem::path& directory) {
    std::map<std::string, std::string> settings;
    for (const QFileInfo& file : QDir(fromPath(directory)).entryInfoList({"*.zip"}, QDir::Files)) {
        try {
            auto members = readZip(toPath(file.filePath()), [](const std::string& name) {
                               return name == cellManifest;
                           }).value_or(ZipMembers{});
            const auto json = QJsonDocument::fromJson(QByteArray::fromStdString(members[cellManifest]));
            settings[json["key"].toString().toStdString()] = json["settings"].toString().toStdString();
        } catch (const Error&) {
            continue; // A corrupt cell counts as missing.
        }
    }
    return settings;
}

/// Stored results can be tested against another method than they were run with.
bool isSameComputation(Experiment storedExperiment, const Experiment& requested) {
    storedExperiment.significance = requested.significance;
    return storedExperiment == requested;
}

/// Empty if the file is missing or corrupt, or belongs to another experiment or dataset.
std::optional<stored::Plan> readMatchingPlan(const SweepResults& sweep, const std::filesystem::path& path) {
    QFile file(fromPath(path));
    if (!QFileInfo(file).isFile() || !file.open(QIODevice::ReadOnly))
        return std::nullopt;
    try {
        auto plan = stored::fromManifest<stored::Plan>(QJsonDocument::fromJson(file.readAll()).object(), {});
        const bool isMatch = plan.fingerprint == joinDatasetFingerprints(sweep) &&
                             plan.cells.size() == sweep.cells.size() &&
                             isSameComputation(parseExperiment(plan.experiment, {}).experiment, sweep.experiment);
        return isMatch ? std::optional(std::move(plan)) : std::nullopt;
    } catch (const Error&) {
        return std::nullopt;
    }
}

} // namespace

std::filesystem::path ResultDirectory::getCellPath(const Cell& cell) const {
    return path_ / "cells" / (cell.key + ".zip");
}

SharedCellResult ResultDirectory::load(const Cell& cell, const Dataset& dataset) const {
    if (std::error_code ignored; !std::filesystem::is_regular_file(getCellPath(cell), ignored))
        return nullptr;
    try {
        ZipMembers members = readZip(getCellPath(cell), [](const std::string&) { return true; }).value_or(ZipMembers{});
        const QJsonObject json = QJsonDocument::fromJson(QByteArray::fromStdString(members[cellManifest])).object();
        if (json["key"].toString() != toQString(cell.key))
            return nullptr;
        if (const QString failure = json["failure"].toString(); !failure.isEmpty())
            return std::make_shared<const CellResult>(CellResult{failure.toStdString()});
        if (cell.clustering)
            return decodeClusteringCell(json["groupings"], dataset);
        if (cell.verification)
            return std::make_shared<const CellResult>(
                makeVerificationResult(stored::decodePairSummary(json["pairs"]), json["fit_seconds"].toDouble()));
        std::vector<SplitResult> splits;
        stored::decodeEntry(splits, migrateSplits(json["splits"].toArray(), members), "splits", members);
        if (splits.empty() ||
            !std::ranges::all_of(splits, std::bind_back(stored::isSplitValidForDataset, std::cref(dataset))))
            return nullptr;
        return std::make_shared<const CellResult>(summarizeCell(std::move(splits)));
    } catch (const Error&) {
        // A corrupt cell counts as missing, and is recomputed.
        return nullptr;
    }
}

void ResultDirectory::save(const Cell& cell, const CellResult& result) {
    ZipMembers members;
    const QJsonObject json{{"key", toQString(cell.key)},
                           {"version", getVersion()},
                           {"settings", toQString(describeSettings(cell))},
                           {"failure", toQString(result.failure)},
                           {"pairs", stored::encodeEntry(result.pairSummary, "pairs", members)},
                           {"fit_seconds", result.fitSeconds},
                           {"groupings", stored::encodeEntry(result.clusterings, "groupings", members)},
                           {"splits", stored::encodeEntry(result.splits, "splits", members)}};
    members[cellManifest] = QJsonDocument(json).toJson(QJsonDocument::Compact).toStdString();
    createResultDirectory(getCellPath(cell).parent_path());
    writeAtomically(getCellPath(cell), [&](QIODevice& device) { writeZip(device, members, cellManifest); });
}

std::unique_ptr<FileLock> ResultDirectory::acquireLock(const FileLock::WaitHandler& onWait) const {
    createResultDirectory(path_);
    // A run holds the lock for hours, and one that is killed may be resumed on another node or in another container.
    constexpr std::chrono::seconds staleTimeout{30};
    return std::make_unique<FileLock>(path_ / "results.csv", onWait, staleTimeout);
}

std::filesystem::path ResultDirectory::getUnfinishedMarkerPath(const SweepResults& sweep) const {
    std::uint64_t hash = 0;
    for (const Cell& cell : sweep.cells)
        hash = hashBytes(cell.key, hash);
    return path_ / "cells" / std::format("unfinished-{:016x}", hash);
}

void ResultDirectory::beginRun(const SweepResults& sweep, Shard shard) const {
    const auto marker = getUnfinishedMarkerPath(sweep);
    // A shard of built-in methods may start after the other shards have finished the run.
    if (exists(marker) || !runsExternalMethod(sweep, shard))
        return;
    for (const Cell& cell : sweep.cells) {
        if (!isReproducible(cell.pipeline))
            std::filesystem::remove(getCellPath(cell));
    }
    createResultDirectory(marker.parent_path());
    writeText(marker, "");
}

void ResultDirectory::finishRun(const SweepResults& sweep) const {
    std::filesystem::remove(getUnfinishedMarkerPath(sweep));
}

std::filesystem::path ResultDirectory::getExperimentPath() const {
    return path_ / "experiment.toml";
}

void ResultDirectory::saveExperiment(const ExperimentFile& file, bool isForced) const {
    const QByteArray notice = "# The experiment that last ran in this folder. The next run replaces this file.\n";
    createResultDirectory(path_);
    const auto path = getExperimentPath();
    if (const QFileInfo previous(fromPath(path));
        previous.isFile() && previous.size() > 0 && !fileContains(path, notice.toStdString())) {
        if (tryReadExperiment(path) == file)
            return;
        if (!isForced)
            throw FileTypeMismatchError(
                std::format("'{}' is another experiment, and would be replaced. Choose another folder for the results.",
                            path.string()));
    }
    writeText(getExperimentPath(), notice.toStdString() + toToml(file, path_));
}

void ResultDirectory::savePlan(const SweepResults& sweep) const {
    ZipMembers noMembers;
    const stored::Plan plan{toToml({sweep.experiment}, {}), joinDatasetFingerprints(sweep), sweep.release, sweep.cells};
    createResultDirectory((path_ / planName).parent_path());
    writeText(path_ / planName,
              QJsonDocument(stored::toManifest(plan, noMembers)).toJson(QJsonDocument::Compact).toStdString());
}

std::optional<SweepResults> ResultDirectory::loadLastRun(const SweepResults& plan) const {
    const auto loadWithCells = [&](const std::vector<Cell>& cells, const std::string& release) {
        SweepResults restored = plan;
        restored.release = release;
        restored.results.assign(restored.cells.size(), nullptr);
        for (auto [cell, previous] : std::views::zip(restored.cells, cells)) {
            cell.key = previous.key;
            cell.pipeline = previous.pipeline;
            cell.splitHash = previous.splitHash;
        }
        return !cells.empty() && loadStoredCells(restored, *this) > 0 ? std::optional(std::move(restored))
                                                                      : std::nullopt;
    };
    if (const auto storedPlan = readMatchingPlan(plan, path_ / planName))
        return loadWithCells(storedPlan->cells, storedPlan->release);
    const auto last = tryReadExperiment(getExperimentPath());
    if (!last || !isSameComputation(last->experiment, plan.experiment))
        return std::nullopt;
    return loadWithCells(makeLegacyCells(plan), legacyVersion).or_else([&] {
        return loadWithCells(matchLegacyCells(readCellSettings(path_ / "cells"), plan), legacyVersion);
    });
}

bool isFromOtherBuild(const SweepResults& sweep) {
    return !sweep.cells.empty() &&
           sweep.cells.front().key != computeCellKey(sweep.cells.front(), sweep.datasetFingerprint);
}

} // namespace facefactor
