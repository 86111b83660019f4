#pragma once

#include "core/experiment/feature_extraction.h"
#include "core/io/files/atomic_file.h"

namespace facefactor {

extern const FileType featureFiles;

/// Writes a .npz file with a row for each of `features.samples`: `features`, `images` and `labels`. The label of an
/// unlabeled sample is empty.
void writeFeatures(const std::filesystem::path& path, const Dataset& dataset, const DatasetFeatures& features);

} // namespace facefactor
