#include "core/base/matrix_cache.h"

#include "core/base/stopwatch.h"

namespace facefactor {

std::shared_ptr<const MatrixCache::CachedMatrix> MatrixCache::getOrCompute(const std::string& key,
                                                                           const std::function<Matrix()>& compute) {
    std::unique_lock mapLock(mutex_);
    Entry& entry = entries_[key];
    mapLock.unlock();
    const std::scoped_lock entryLock(entry.mutex);
    if (entry.made)
        return entry.made;
    const Stopwatch watch;
    auto value = std::make_shared<const CachedMatrix>(CachedMatrix{compute(), watch.getElapsedSeconds()});
    if (const Index size = value->matrix.size(); remainingCapacity_.fetch_sub(size) >= size)
        entry.made = value;
    return value;
}

} // namespace facefactor
