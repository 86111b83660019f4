#pragma once

#include "core/io/files/atomic_file.h"
#include "core/pipeline/other_faces.h"

namespace facefactor {

extern const FileType embeddingFiles;

/// Writes a .npz file with a row for each face: `embeddings` as the network returns them, `images`, `boxes` and
/// `labels`. Only the first face of a sample has its label.
void writeEmbeddings(const std::filesystem::path& path, const Dataset& dataset, std::span<const SampleFace> faces);

} // namespace facefactor
