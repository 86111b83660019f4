#pragma once

#include "core/io/experiments/experiment_file.h"

namespace facefactor {

/// The highest array index that Slurm's default MaxArraySize allows.
inline constexpr int maxSlurmTaskCount = 1000;

/// Writes an sbatch script and a copy of the experiment into `directory`, and returns the script's path. Each of the
/// `taskCount` array tasks runs one shard with `program`, the command-line tool, and stores its cells in `directory`.
/// Throws a FileTypeMismatchError instead of overwriting a user-written script, unless `isForced`.
std::filesystem::path writeSlurmJob(const std::filesystem::path& directory, const ExperimentFile& file, int taskCount,
                                    const std::filesystem::path& program, bool isForced = false);

} // namespace facefactor
