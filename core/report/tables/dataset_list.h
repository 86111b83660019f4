#pragma once

#include "core/io/datasets/dataset_source.h"
#include "core/io/files/atomic_file.h"

namespace facefactor {

/// Matches the lists that exportDatasetList() writes.
extern const FileType datasetListFiles;

struct DatasetListExport {
    Index rowCount = 0;
    /// Where images were written; empty if the list only refers to the original files.
    std::filesystem::path imageDirectory{};
};

/// Writes the included samples of `dataset` as a CSV list of paths, people and attributes. `dataset` is an edited copy
/// of `loaded`, which was read from `source`. Images that are cropped, or are not files, are written as PNG into a new
/// directory beside the list. Throws an Error if there is no included sample, or if the values are not those of images.
DatasetListExport exportDatasetList(const std::filesystem::path& path, const Dataset& dataset,
                                    const DatasetSource& source, const LoadedDataset& loaded);

} // namespace facefactor
