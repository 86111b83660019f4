#pragma once

#include "core/io/datasets/dataset_source.h"
#include "core/io/datasets/mat_variable.h"

namespace facefactor {

struct ReadRequest {
    const std::filesystem::path& path;
    const ReadOptions& options;
    Monitor& monitor;
    const PreviewCallback& onPreview;
};

using VariableLister = std::function<MatVariables(const std::filesystem::path&)>;

// One reader per layout. Each returns at least one sample; readDataset() sets the name and the working size.
LoadedDataset readDirectory(const ReadRequest& request);
LoadedDataset readArchive(const ReadRequest& request);
LoadedDataset readImageList(const ReadRequest& request);
LoadedDataset readMatrixFile(const ReadRequest& request, const VariableLister& listFileVariables);

} // namespace facefactor
