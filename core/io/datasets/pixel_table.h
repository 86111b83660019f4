#pragma once

#include "core/io/datasets/mat_variable.h"

#include <filesystem>

namespace facefactor {

/// Whether a text file has rows of pixels, or of features, rather than the paths of images below `imageDirectory`.
bool isPixelTable(const std::filesystem::path& path, const std::filesystem::path& imageDirectory);

/// The variable "pixels", from one column per pixel or one packed column, and a variable for each other column.
MatVariables listTableVariables(const std::filesystem::path& path, bool usesFirstGuessVersion);

} // namespace facefactor
