#pragma once

#include "core/data/edits.h"
#include "core/experiment/run.h"
#include "core/io/dataset_reader.h"

#include <map>

namespace facefactor {

inline constexpr const char* projectExtension = ".ffproject";

struct OpenedDataset {
    DatasetSource source{};
    /// As it was read, without edits. Null if a project's dataset could not be read.
    std::shared_ptr<const LoadedDataset> loaded{};
};

struct ProjectRun {
    std::string title;
    std::shared_ptr<const Run> run{};
};

struct Project {
    /// Every dataset that is open or that a run used; runs are matched to them by the pixels that they share.
    std::vector<OpenedDataset> datasets{};
    /// Indices into `datasets`.
    std::optional<int> openDataset{};
    std::optional<int> testSet{};
    /// The edits of the open dataset.
    Edits edits{};
    std::vector<ProjectRun> runs{};
};

struct LoadedProject {
    Project project;
    /// A sentence for each dataset that is missing, and each run whose data is missing or has changed. Such a run
    /// keeps its model, splits and summary, and has a null `dataset`.
    Strings problems{};
};

/// Whether `dataset` shares the image objects of `part`, as it does after edits or with a test set added.
bool sharesImages(const Dataset& dataset, const Dataset& part);

/// The edits that turn `original` into the samples that `edited` begins with.
Edits diffEdits(const Dataset& original, const Dataset& edited);

/// Atomic: a failure leaves an existing file at `path` intact. The datasets are referenced, not copied.
void saveProject(const Project& project, const std::filesystem::path& path);

/// Checks the extension, and then the contents.
bool isProjectFile(const std::filesystem::path& path);

/// Paths that override the stored ones, by index into Project::datasets.
using Relocations = std::map<int, std::filesystem::path>;

/// Also reads the datasets. Throws an Error if the file is missing, not a project, corrupt or from a newer release.
LoadedProject loadProject(const std::filesystem::path& path, Monitor& monitor, const Relocations& relocations = {});

} // namespace facefactor
