#pragma once

#include "core/vision/embedding_model.h"

namespace facefactor {

/// Whether `name` has the form that `loadUserNetwork` takes.
bool isUserNetworkName(std::string_view name);

/// The user's own ArcFace-style network. `name` is the path of an ONNX file, then any of "+bgr", "+LOW..HIGH" for the
/// input range, and "+sha256=DIGITS" for the start of the hash that the file must have. A file that is not at its path
/// is looked for in the network directory. The model has no score prior, and lives until the program ends. Throws an
/// Error that names the cause if the file is missing or cannot run.
const EmbeddingModel& loadUserNetwork(std::string_view name);

} // namespace facefactor
