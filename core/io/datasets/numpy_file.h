#pragma once

#include "core/io/datasets/mat_variable.h"

#include <filesystem>

namespace facefactor {

MatVariable readNpyVariable(const std::filesystem::path& path);

/// The array of a .npy file, and those of sibling label files: for "faces.npy", "faces_target.npy" or "labels.npy".
MatVariables listNpyVariables(const std::filesystem::path& path);

MatVariables listNpzVariables(const std::filesystem::path& path);

} // namespace facefactor
