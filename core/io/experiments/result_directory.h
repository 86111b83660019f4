#pragma once

#include "core/experiment/sweep/sweep_engine.h"
#include "core/io/experiments/experiment_file.h"
#include "core/io/files/atomic_file.h"

namespace facefactor {

/// Stores each finished cell in its own file. Several experiments and processes may share a directory.
class ResultDirectory : public CellStore {
public:
    /// The directory is created by the first write.
    explicit ResultDirectory(std::filesystem::path path) : path_(std::move(path)) {}

    [[nodiscard]] SharedCellResult load(const Cell& cell, const Dataset& dataset) const override;
    void save(const Cell& cell, const CellResult& result) override;

    /// Hold it while writing the experiment, the plan or the tables, so that they all belong to one experiment.
    [[nodiscard]] std::unique_ptr<FileLock> acquireLock(const FileLock::WaitHandler& onWait) const;

    /// Call it under the lock before computing `shard`. Changes to an external method's code cannot be detected, so
    /// this deletes its stored cells, unless it resumes an unfinished run of the same sweep.
    void beginRun(const SweepResults& sweep, Shard shard = {}) const;
    /// Call it under the lock once every cell is done or has failed.
    void finishRun(const SweepResults& sweep) const;

    /// The path of "experiment.toml", the experiment that last ran in the directory.
    [[nodiscard]] std::filesystem::path getExperimentPath() const;
    /// Throws a FileTypeMismatchError instead of overwriting a user-written file, unless `isForced`.
    void saveExperiment(const ExperimentFile& file, bool isForced = false) const;

    /// Records the cells of `sweep`, so that a later build with other defaults can find them.
    void savePlan(const SweepResults& sweep) const;
    /// Loads the last run of `plan`, with its original cells, settings and release, for viewing or export but not for
    /// resuming. Empty if the last run was of another experiment or dataset.
    [[nodiscard]] std::optional<SweepResults> loadLastRun(const SweepResults& plan) const;

private:
    [[nodiscard]] std::filesystem::path getCellPath(const Cell& cell) const;
    /// The file that exists from beginRun() to finishRun().
    [[nodiscard]] std::filesystem::path getUnfinishedMarkerPath(const SweepResults& sweep) const;

    std::filesystem::path path_;
};

/// Whether `sweep`, from loadLastRun(), has cache keys that differ from this build's, so that it would be recomputed.
bool isFromOtherBuild(const SweepResults& sweep);

} // namespace facefactor
