#pragma once

#include "core/experiment/run.h"
#include "core/io/files/atomic_file.h"

namespace facefactor {

extern const FileType splitFiles;

/// Writes split1.mat, split2.mat, ... into `directory`, for readSplitFiles() and for other programs. Each holds the
/// sample indices and, if `includesImages`, the labels and the pixels after corruption and preprocessing. Earlier split
/// files are replaced or removed; a file of another type causes a FileTypeMismatchError.
void exportSplits(const std::filesystem::path& directory, const std::shared_ptr<const Dataset>& dataset,
                  const PipelineSpec& pipeline, const Protocol& protocol, const std::vector<SplitResult>& splits,
                  bool includesImages);

} // namespace facefactor
