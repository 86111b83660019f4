#include "core/vision/network_files.h"

#include "core/base/error.h"

#include <algorithm>
#include <cstdlib>
#include <format>

namespace facefactor {
namespace {

std::string formatDownloadHint(const NetworkFile& file) {
    if (file.network == defaultNetwork)
        return "Get it with 'facefactor-cli get network', or with File > Get the face network in the window.";
    return std::format(
        "Get it with 'facefactor-cli get network --network {0}', or in the window choose {0} under File > "
        "Choose the face network, then File > Get the face network.",
        file.network);
}

std::filesystem::path readPathVariable(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

} // namespace

std::filesystem::path getDataDirectory() {
    const std::filesystem::path configured = readPathVariable("XDG_DATA_HOME");
    return (configured.is_absolute() ? configured : readPathVariable("HOME") / ".local/share") /
           "FaceFactor/FaceFactor";
}

std::filesystem::path getNetworkDirectory() {
    const std::filesystem::path configured = readPathVariable("FACEFACTOR_NETWORKS");
    return configured.empty() ? getDataDirectory() / "networks" : configured;
}

bool areNetworkFilesInstalled(std::span<const NetworkFile> files) {
    return std::ranges::all_of(files, [directory = getNetworkDirectory()](const NetworkFile& file) {
        std::error_code ignored;
        return file_size(directory / file.name, ignored) == static_cast<std::uintmax_t>(file.byteCount);
    });
}

void requireNetworkFiles(std::span<const NetworkFile> files) {
    if (!areNetworkFilesInstalled(files))
        throw Error(std::format("This needs the face network, whose files are not all in '{}'. {}",
                                getNetworkDirectory().string(), formatDownloadHint(files.front())),
                    field::preprocess);
}

void throwDamagedNetworkFile(const NetworkFile& file) {
    throw Error(std::format("The face network's file '{}' is damaged or cannot be read. {}",
                            (getNetworkDirectory() / file.name).string(), formatDownloadHint(file)),
                field::preprocess);
}

} // namespace facefactor
