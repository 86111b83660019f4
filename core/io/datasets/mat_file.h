#pragma once

#include "core/io/datasets/mat_variable.h"

#include <filesystem>

namespace facefactor {

/// Supports MATLAB versions 4 to 7.3. A struct yields its fields, as "s.X", and a cell array of images yields a stack.
/// Listing and reading variables are cancelable, and throw an Error for a corrupt file.
MatVariables listMatVariables(const std::filesystem::path& path);

} // namespace facefactor
