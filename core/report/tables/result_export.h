#pragma once

#include "core/experiment/sweep/sweep_results.h"
#include "core/io/files/atomic_file.h"

#include <filesystem>

namespace facefactor {

/// A row for each cell, with its settings, seed, version and data fingerprint.
std::string formatCsvResults(const SweepResults& sweep);

/// Matches the files that these functions write, in any release.
extern const FileType resultFiles;

/// The suffix of `path` selects the format: .csv, .tex, .md, .html for a self-contained report with plots, or .npz
/// for all scores.
void exportResults(const std::filesystem::path& path, const SweepResults& sweep);

/// Writes a finished cell's scores in the CSV format of Bob (bob.bio.base): for the `path` "a.csv", that file, or
/// "a-split1.csv", "a-split2.csv", ... for several splits. The settings go to "a-settings.txt". Earlier score files
/// with these names are replaced or removed; a file of another type is overwritten only at `path` itself.
void exportBobScores(const std::filesystem::path& path, const SweepResults& sweep, int cell);

} // namespace facefactor
