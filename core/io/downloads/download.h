#pragma once

#include "core/base/monitor.h"

#include <QUrl>

#include <filesystem>
#include <vector>

namespace facefactor {

struct DownloadFile {
    QUrl url;
    /// The file name in Download::directory.
    std::string name;
    /// The exact or estimated size, for progress reports.
    qint64 expectedBytes;
    /// A larger response is rejected.
    qint64 maxBytes;
    std::function<bool(const std::filesystem::path&)> isValid;
};

/// Files that are downloaded only on request. Each is renamed to its final name only after validation.
struct Download {
    std::string title;
    /// The description, authors and license terms, as complete sentences.
    std::string attribution;
    std::filesystem::path directory;
    std::vector<DownloadFile> files;
    int transferTimeoutMs = 30'000;
};

/// Whether every file exists and is valid. Makes no network request.
bool isInstalled(const Download& download);

// Both functions skip files that are already valid, are cancelable, and throw an Error on failure.

void downloadFiles(const Download& download, Monitor& monitor);
/// Offline installation: copies the files from `directory`.
void installFromDirectory(const Download& download, const std::filesystem::path& directory);

} // namespace facefactor
