#pragma once

#include "app/cli/arguments.h"
#include "core/experiment/sweep/sweep_results.h"
#include "core/io/experiments/experiment_file.h"

namespace facefactor::cli {

/// Writes the tables, scores and factors of the `run` command into its output directory.
class SweepOutputWriter {
public:
    /// Throws an Error if an output would overwrite an input or a file of another type, so that it fails before any
    /// work.
    SweepOutputWriter(std::filesystem::path directory, const ExperimentFile& file, const Arguments& arguments);

    /// Also removes stale per-cell files, whose cell numbers refer to other results. The caller must hold the
    /// ResultDirectory's lock.
    void write(const SweepResults& sweep) const;

private:
    [[nodiscard]] bool isInput(const std::filesystem::path& path) const;
    void validateOutputPath(const std::filesystem::path& path, const FileType& kind) const;

    std::filesystem::path directory_;
    std::vector<std::filesystem::path> inputs_;
    const Arguments& arguments_;
};

} // namespace facefactor::cli
