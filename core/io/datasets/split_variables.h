#pragma once

#include "core/data/split.h"
#include "core/io/datasets/mat_variable.h"

#include <filesystem>

namespace facefactor {

/// Parses variables such as trainIdx and testIdx; nullopt without training indices. They hold one flag per image, or
/// indices that start at `indexBase` (at 0 if any is 0). Throws an Error for other values.
std::optional<Split> parseSplitVariables(const MatVariables& variables, int indexBase);

/// `path` is a MATLAB or .npz file with such variables, or a directory of them, which is read in natural order.
ListedSplits readSplitFiles(const std::filesystem::path& path);

} // namespace facefactor
