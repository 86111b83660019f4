#pragma once

#include "core/experiment/sweep/sweep_results.h"

#include <filesystem>

namespace facefactor {

/// Writes the scores of all tested cells as one NumPy .npz file, whose arrays docs/significance.md lists. `provenance`
/// becomes its first member, "settings.txt". Throws an Error if no cell has scores.
void exportScoreArchive(const std::filesystem::path& path, const SweepResults& sweep, const std::string& provenance);

} // namespace facefactor
