#include "core/base/parallel.h"

#include "core/base/cancellation.h"
#include "core/base/control_group.h"

#include <omp.h>
#include <sched.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdlib>
#include <exception>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

namespace facefactor {
namespace {

/// OpenMP's count obeys OMP_NUM_THREADS, which is how clusters say how many cores a job has.
int getAvailableCoreCount() noexcept {
    // With OMP_PROC_BIND, OpenMP has tied the first thread to one place, and all of ours would inherit that.
    cpu_set_t processors{};
    for (int place = 0; place < omp_get_num_places(); ++place) {
        std::vector<int> ids(omp_get_place_num_procs(place));
        omp_get_place_proc_ids(place, ids.data());
        for (const int id : ids)
            CPU_SET(id, &processors);
    }
    if (CPU_COUNT(&processors) > 0)
        sched_setaffinity(0, sizeof(processors), &processors);
    if (std::getenv("OMP_NUM_THREADS") != nullptr)
        return omp_get_max_threads();
    // A container sees all of the host's cores, and is throttled if it uses more than its quota.
    const double quota = std::ceil(readCpuQuota("/proc/self/cgroup", "/sys/fs/cgroup"));
    return static_cast<int>(std::min<double>(omp_get_max_threads(), quota));
}

const int cores = getAvailableCoreCount();

/// TBB must know the limit too, since each loop inside another asks for helpers of its own.
std::optional<tbb::global_control>& getThreadLimit() {
    static std::optional<tbb::global_control> limit(std::in_place, tbb::global_control::max_allowed_parallelism, cores);
    return limit;
}

std::atomic<int> requestedThreads{0};
thread_local bool isInLoop = false;
thread_local bool isBesideOthers = false;
thread_local bool isSingleThreaded = false;

} // namespace

void setThreadCount(int count) {
    requestedThreads = count;
    getThreadLimit().emplace(tbb::global_control::max_allowed_parallelism, getThreadCount());
}

int getThreadCount() {
    if (isSingleThreaded)
        return 1;
    const int requested = requestedThreads;
    return requested > 0 ? requested : cores;
}

int getChildThreadCount() {
    return isBesideOthers ? 1 : getThreadCount();
}

void runWithThreadLimit(int maxThreadCount, const std::function<void()>& body) {
    static const pid_t poolOwner = getpid();
    const int threadCount = getpid() == poolOwner ? std::min(maxThreadCount, omp_get_max_threads()) : 1;
    if (threadCount >= getThreadCount()) {
        body();
    } else if (threadCount > 1) {
        tbb::task_arena(threadCount).execute(body);
    } else {
        isSingleThreaded = true;
        const std::unique_ptr<bool, void (*)(bool*)> reset(&isSingleThreaded, [](bool* flag) { *flag = false; });
        body();
    }
}

void parallelFor(std::ptrdiff_t count, const std::function<void(std::ptrdiff_t)>& body, int mostAtOnce) {
    // A copy, since this thread's own token changes while it works.
    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization)
    const std::stop_token token = CancellationScope::getCurrentToken();
    const auto threads = std::min<std::ptrdiff_t>(std::min(mostAtOnce, getThreadCount()), count);
    const bool isShared = threads > 1 || isBesideOthers;
    std::atomic<std::ptrdiff_t> next{0};
    std::atomic<bool> failed{false};
    std::exception_ptr failure;
    const auto work = [&] {
        const CancellationScope scope(token);
        const bool wasInLoop = std::exchange(isInLoop, true);
        const bool wasBesideOthers = std::exchange(isBesideOthers, isShared);
        try {
            for (auto i = next++; i < count && !failed; i = next++) {
                throwIfCanceled();
                body(i);
            }
        } catch (...) {
            if (!failed.exchange(true))
                failure = std::current_exception();
        }
        isInLoop = wasInLoop;
        isBesideOthers = wasBesideOthers;
    };
    if (threads <= 1) {
        work();
    } else {
        // Unlike an OpenMP team, a task group never waits for a thread that has taken no work. That keeps training at
        // full speed, not a hundredth of it, while another program holds a core.
        const auto share = [&] {
            tbb::task_group helpers;
            for (std::ptrdiff_t helper = 1; helper < threads; ++helper)
                helpers.run(work);
            work();
            helpers.wait();
        };
        getThreadLimit();
        // While it waits, an inner loop must take up no outer loop's work, which might want a lock that its thread
        // holds. The outermost one is free to help with any loop inside it.
        if (isInLoop)
            tbb::this_task_arena::isolate(share);
        else
            share();
    }
    if (failure)
        std::rethrow_exception(failure);
}

void parallelForBlocks(std::ptrdiff_t count, std::ptrdiff_t blockSize,
                       const std::function<void(std::ptrdiff_t, std::ptrdiff_t)>& body) {
    parallelFor((count + blockSize - 1) / blockSize, [&](std::ptrdiff_t block) {
        const auto first = block * blockSize;
        body(first, std::min(blockSize, count - first));
    });
}

} // namespace facefactor
