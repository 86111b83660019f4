#pragma once

#include "core/experiment/sweep/sweep_results.h"

namespace facefactor {

/// Stores finished cells by `Cell::key`. Implementations must be thread-safe.
class CellStore {
public:
    CellStore() = default;
    virtual ~CellStore() = default;
    CellStore(const CellStore&) = delete;
    CellStore& operator=(const CellStore&) = delete;

    /// Null if the cell is missing or corrupt.
    [[nodiscard]] virtual SharedCellResult load(const Cell& cell, const Dataset& dataset) const = 0;
    virtual void save(const Cell& cell, const CellResult& result) = 0;
};

/// One of `count` disjoint parts of an experiment. Cells that share a fit are in the same part.
struct Shard {
    int index = 0;
    int count = 1;
};

struct SweepOptions {
    /// May be null.
    CellStore* store = nullptr;
    Shard shard{};
    /// Called for each cell that is computed or loaded from the store. Calls are serialized, on any thread.
    std::function<void(int cell, const SharedCellResult& result)> onCell{};
};

/// Loads the stored cells, including failed ones, and computes nothing. Returns the number loaded.
int loadStoredCells(SweepResults& sweep, const CellStore& store);

/// Computes the cells that are neither done nor stored, and retries failed ones. It can be canceled. A failed cell does
/// not stop the others.
SweepResults runSweep(SweepResults sweep, Monitor& monitor, const SweepOptions& options = {});

/// Whether any cell of `shard` runs a command.
bool runsExternalMethod(const SweepResults& sweep, Shard shard);

/// The largest shard count at which no shard is empty.
int computeMaxShardCount(const SweepResults& sweep);

} // namespace facefactor
