#include "core/io/experiments/slurm_job.h"

#include "core/base/escaping.h"
#include "core/base/random.h"
#include "core/io/files/atomic_file.h"

#include <format>

namespace facefactor {

namespace {

constexpr FileType slurmScripts{"a script of FaceFactor's", [](const std::filesystem::path& path) {
                                    return fileContains(path, "# Give sbatch your cluster's options");
                                }};

} // namespace

std::filesystem::path writeSlurmJob(const std::filesystem::path& directory, const ExperimentFile& file, int taskCount,
                                    const std::filesystem::path& program, bool isForced) {
    auto script = directory / "slurm.sh";
    if (!isForced)
        checkReplaceable(script, slurmScripts);
    // The copy is named by its content hash, so that later edits do not affect queued tasks.
    const auto absoluteDirectory = std::filesystem::absolute(directory);
    const std::string toml = toToml(file, absoluteDirectory);
    const auto copy = absoluteDirectory / std::format("slurm-{:016x}.toml", hashBytes(toml));
    writeText(copy, toml);
    writeText(script,
              std::format("#!/bin/sh\n"
                          "#SBATCH --job-name=facefactor\n"
                          "#SBATCH --array=1-{0}\n"
                          "# Give sbatch your cluster's options, such as --time, --mem and --cpus-per-task.\n"
                          "exec {1} run {2} -o {3}{4} \\\n"
                          "    --shard \"$SLURM_ARRAY_TASK_ID/{0}\" --threads \"${{SLURM_CPUS_PER_TASK:-1}}\"\n",
                          std::min(taskCount, maxSlurmTaskCount), quoteShellArgument(program.string()),
                          quoteShellArgument(copy.string()), quoteShellArgument(absoluteDirectory.string()),
                          listExternalCommands(makeCells(file.experiment, {})).empty() ? "" : " --allow-commands"));
    return script;
}

} // namespace facefactor
