#include "core/base/memory.h"

#include "core/base/control_group.h"
#include "core/base/text.h"

#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <limits>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace facefactor {

double readCgroupMemoryLimit(const std::filesystem::path& membership, const std::filesystem::path& mount) {
    double lowest = std::numeric_limits<double>::infinity();
    for (const std::filesystem::path& directory : listControlGroups(membership, mount, "memory")) {
        // Versions 2 and 1 of control groups.
        for (const char* name : {"memory.max", "memory.limit_in_bytes"}) {
            std::string limit;
            std::ifstream(directory / name) >> limit;
            lowest = std::min(lowest, parseNumber(limit).value_or(lowest));
        }
    }
    return lowest;
}

double getMemoryLimitBytes() {
    static const double bytes = std::min(static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)),
                                         readCgroupMemoryLimit("/proc/self/cgroup", "/sys/fs/cgroup"));
    return bytes;
}

void configureAllocator() {
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 128 << 20);
#endif
}

} // namespace facefactor
