#pragma once

#include "core/io/downloads/download.h"
#include "core/vision/embedding_model.h"

namespace facefactor {

/// The ORL archive, installed in the user's data directory.
Download makeOrlDownload();

/// The files of an embedding model and its detector, installed in the network directory.
Download makeNetworkDownload(const EmbeddingModel& network);

/// Whether the archive's decoded pixels and labels have the fingerprint `digest`, regardless of compression.
bool hasDatasetFingerprint(const std::filesystem::path& archive, std::string_view digest);

} // namespace facefactor
