#pragma once

#include "core/data/edits.h"
#include "core/estimators/selection/survey.h"
#include "core/experiment/sweep/sweep.h"
#include "core/io/dataset_reader.h"

namespace facefactor {

/// The path that denotes the built-in demo dataset.
inline constexpr const char* demoPath = ":demo";

/// Enough for an edit of every image of the largest dataset.
inline constexpr std::size_t maxExperimentFileBytes = std::size_t{16} << 20;

/// One dataset of an experiment.
struct ExperimentDataset {
    DatasetSource source{};
    Edits edits{};
    /// Its name in tables; empty for that of its path.
    std::string name{};

    bool operator==(const ExperimentDataset&) const = default;
};

/// The contents of an experiment's TOML file.
struct ExperimentFile {
    Experiment experiment{};
    /// Empty if the user must supply the dataset, as for recipes.
    std::optional<DatasetSource> dataset{};
    /// For SplitType::TestSet.
    std::optional<DatasetSource> testSet{};
    /// Describes the intended dataset, for the message that asks for it; may be empty.
    std::string datasetHint{};
    /// The number of people in the dataset on which the published results were measured.
    std::optional<int> datasetPersonCount{};
    /// A survey of each method, besides the cells.
    std::optional<SurveyOptions> survey{};
    /// These two belong to `dataset`, and are as in ExperimentDataset.
    Edits edits{};
    std::string datasetName{};
    /// The datasets after the first.
    std::vector<ExperimentDataset> otherDatasets{};

    bool operator==(const ExperimentFile&) const = default;
};

/// Relative paths are resolved against `directory`. Throws an Error that names the invalid line or key.
ExperimentFile parseExperiment(std::string_view text, const std::filesystem::path& directory);
ExperimentFile readExperiment(const std::filesystem::path& path);

/// Paths are written relative to `directory`, so that the file can move with its data; absolute if it is empty.
std::string toToml(const ExperimentFile& file, const std::filesystem::path& directory);
void writeExperiment(const std::filesystem::path& path, const ExperimentFile& file);

/// Applies the edits and the name of `entry` to `dataset`, as it was read. Warns of edits of images that it lacks.
Dataset applyExperimentEdits(Dataset dataset, const ExperimentDataset& entry);

/// The first dataset with its edits, and its test set if it has one. Throws an Error with the hint if the file names no
/// dataset.
std::shared_ptr<const Dataset> loadExperimentDataset(const ExperimentFile& file, Monitor& monitor);
/// The first dataset, as above, and then the others.
std::vector<std::shared_ptr<const Dataset>> loadExperimentDatasets(const ExperimentFile& file, Monitor& monitor);

/// The indices of the methods that have the numeric setting `key`, and so can be surveyed. Invalid ones are left out.
Indices listSurveyedMethods(const Experiment& experiment, const std::string& key);

/// False if `personCount` is set and `dataset` has another number of people.
bool matchesPersonCount(const Dataset& dataset, std::optional<int> personCount);

/// Clears each method's published results, for a run on a dataset other than the paper's.
Experiment removePublishedResults(Experiment experiment);

} // namespace facefactor
