#pragma once

#include <filesystem>

namespace facefactor {

/// The memory available to this process, in bytes: the lower of the physical memory and its cgroup limit.
double getMemoryLimitBytes();

/// The lowest memory limit, in bytes, of the cgroups listed in the file `membership` (/proc/self/cgroup) and of their
/// ancestors under `mount` (/sys/fs/cgroup); infinity if there is none.
double readCgroupMemoryLimit(const std::filesystem::path& membership, const std::filesystem::path& mount);

/// Raises glibc's mmap and trim thresholds, so that freed matrices are reused without page faults, which take a fifth
/// of a short fit. The setting is process-wide: only a program's `main` calls this.
void configureAllocator();

} // namespace facefactor
