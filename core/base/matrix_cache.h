#pragma once

#include "core/base/matrix.h"

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>

namespace facefactor {

/// A thread-safe cache that computes each matrix once. It never evicts: a matrix that exceeds the remaining capacity is
/// recomputed on every request.
class MatrixCache {
public:
    struct CachedMatrix {
        Matrix matrix;
        /// The time that the computation took.
        double seconds;
    };

    /// `capacity` is the total number of floats to retain.
    explicit MatrixCache(Index capacity) : remainingCapacity_(capacity) {}

    /// Calls `compute` on a miss. Concurrent callers with the same `key` wait for the first.
    std::shared_ptr<const CachedMatrix> getOrCompute(const std::string& key, const std::function<Matrix()>& compute);

private:
    struct Entry {
        std::mutex mutex;
        std::shared_ptr<const CachedMatrix> made;
    };

    std::atomic<Index> remainingCapacity_;
    std::mutex mutex_;
    std::map<std::string, Entry> entries_;
};

} // namespace facefactor
