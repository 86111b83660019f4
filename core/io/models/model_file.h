#pragma once

#include "core/biometrics/model.h"
#include "core/io/files/atomic_file.h"

#include <filesystem>

namespace facefactor {

inline constexpr const char* modelExtension = ".ffmodel";

/// Atomic: a failure leaves an existing file at `path` intact.
void saveModel(const Model& model, const std::filesystem::path& path);

/// Throws an Error that says whether the file is missing, not a model, damaged or from a newer release.
Model loadModel(const std::filesystem::path& path);

/// Checks the extension, and then the contents.
bool isModelFile(const std::filesystem::path& path);

extern const FileType modelFiles;
extern const FileType factorFiles;

/// The method's factors without the images of people who were removed.
NamedMatrices getExportedFactors(const Model& model);

/// Writes the factors as a MATLAB file, atomically.
void exportFactors(const Model& model, const std::filesystem::path& path);

} // namespace facefactor
