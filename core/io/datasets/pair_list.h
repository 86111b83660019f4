#pragma once

#include "core/experiment/verification/pair_plan.h"
#include "core/experiment/verification/verification_task.h"

#include <filesystem>

namespace facefactor {

/// Each row is "PERSON 1 2" or "PERSON 1 OTHER 2" as in LFW, where a number is the last one in a file's name; or it has
/// two paths, and optionally a flag for whether they are mated. Throws an Error that names the line.
PairList readPairList(const std::filesystem::path& path, const Dataset& dataset);

/// Makes `task` verify the list at `path`, which is read only once there is a dataset.
void setPairListPath(VerificationTask& task, const std::filesystem::path& path);

} // namespace facefactor
