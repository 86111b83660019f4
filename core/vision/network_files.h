#pragma once

#include "core/vision/default_network.h"

#include <cstdint>
#include <filesystem>
#include <span>
#include <string_view>

namespace facefactor {

/// A published file of pretrained weights.
struct NetworkFile {
    std::string_view name;
    /// The URL of its directory, with a trailing slash.
    std::string_view baseUrl;
    /// In lower-case hexadecimal digits.
    std::string_view sha256;
    std::int64_t byteCount;
    /// The embedding model whose download includes it.
    std::string_view network = defaultNetwork;
};

/// FaceFactor's directory in the user's data directory, where downloads are kept.
std::filesystem::path getDataDirectory();

/// FACEFACTOR_NETWORKS if that is set, else "networks" in the data directory.
std::filesystem::path getNetworkDirectory();

/// Whether every file is in the network directory, at its full length.
bool areNetworkFilesInstalled(std::span<const NetworkFile> files);

/// Throws an Error that says how to get the files, unless they are installed.
void requireNetworkFiles(std::span<const NetworkFile> files);

/// Throws an Error that names the file and says how to replace it.
[[noreturn]] void throwDamagedNetworkFile(const NetworkFile& file);

} // namespace facefactor
