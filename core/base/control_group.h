#pragma once

#include "core/base/text.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <limits>
#include <vector>

namespace facefactor {

/// The directories of a process's control groups for `controller`, with their parents, whose limits also apply.
/// `membership` is a file such as /proc/self/cgroup, and `mount` is usually /sys/fs/cgroup.
inline std::vector<std::filesystem::path> listControlGroups(const std::filesystem::path& membership,
                                                            const std::filesystem::path& mount,
                                                            const std::string& controller) {
    std::vector<std::filesystem::path> directories;
    std::ifstream lines(membership);
    // Each line is ID:CONTROLLERS:PATH. Version 2 of control groups names no controllers.
    for (std::string id, controllers, group;
         std::getline(lines, id, ':') && std::getline(lines, controllers, ':') && std::getline(lines, group);) {
        if (!controllers.empty() && !std::ranges::contains(splitText(controllers, ','), controller))
            continue;
        std::filesystem::path directory = controllers.empty() ? mount : mount / controller;
        for (const std::filesystem::path& part : std::filesystem::path(group))
            directories.push_back(directory /= part.relative_path());
    }
    return directories;
}

/// The lowest CPU quota of those groups, in cores; infinite if there is none.
inline double readCpuQuota(const std::filesystem::path& membership, const std::filesystem::path& mount) {
    double minCores = std::numeric_limits<double>::infinity();
    for (const std::filesystem::path& directory : listControlGroups(membership, mount, "cpu")) {
        // Versions 2 and 1, which write "max" and -1 for no limit.
        double quota = 0;
        double period = 0;
        if (!(std::ifstream(directory / "cpu.max") >> quota >> period)) {
            std::ifstream(directory / "cpu.cfs_quota_us") >> quota;
            std::ifstream(directory / "cpu.cfs_period_us") >> period;
        }
        if (quota > 0 && period > 0)
            minCores = std::min(minCores, quota / period);
    }
    return minCores;
}

} // namespace facefactor
