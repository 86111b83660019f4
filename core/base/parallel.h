#pragma once

#include <cstddef>
#include <functional>

namespace facefactor {

/// Sets the process-wide thread count; 0 means one for each core.
void setThreadCount(int count);
int getThreadCount();
/// The thread count for a child process: 1 inside a multi-threaded `parallelFor`, and otherwise `getThreadCount()`.
int getChildThreadCount();

/// Calls `body` on this thread, with its loops on at most `maxThreadCount` threads and at most this thread's OpenMP
/// limit. Unlike `setThreadCount`, it does not affect other callers. In a child that was forked after such a call, the
/// pool's threads do not exist, so the limit is 1.
void runWithThreadLimit(int maxThreadCount, const std::function<void()>& body);

/// Calls `body(i)` for each i in [0, `count`), with at most `maxConcurrency` calls at a time. It is cancelable, and
/// rethrows the first exception. Loops nest: a thread with no index left runs iterations of the inner loops.
void parallelFor(std::ptrdiff_t count, const std::function<void(std::ptrdiff_t)>& body,
                 int maxConcurrency = getThreadCount());

/// Calls `body(first, size)` for blocks of `blockSize` that cover [0, `count`). A single block runs on the calling
/// thread.
void parallelForBlocks(std::ptrdiff_t count, std::ptrdiff_t blockSize,
                       const std::function<void(std::ptrdiff_t, std::ptrdiff_t)>& body);

} // namespace facefactor
