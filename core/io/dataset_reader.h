#pragma once

#include "core/io/datasets/dataset_source.h"

namespace facefactor {

/// Reads a directory, archive, image list or matrix file in parallel. Cancelable; throws an Error for invalid input.
LoadedDataset readDataset(const DatasetSource& source, Monitor& monitor, const PreviewCallback& onFirstSamples = {});

} // namespace facefactor
