#pragma once

#include "app/cli/arguments.h"
#include "core/biometrics/model.h"
#include "core/vision/embedding_model.h"

namespace facefactor::cli {

QCommandLineOption makeFalseAcceptOption();
double parseFalseAcceptRate(const Arguments& arguments, double defaultRate);

QCommandLineOption makeNetworkOption();
/// Throws an Error for an unknown name, or an ONNX file that cannot run.
const EmbeddingModel& parseNetworkOption(const Arguments& arguments);

/// Loads a model. The option "network" must name the model's own, and so locates an ONNX file that has moved.
Model loadModelWithNetwork(const std::filesystem::path& path, const Arguments& arguments);

} // namespace facefactor::cli
