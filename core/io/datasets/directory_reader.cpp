#include "core/base/cancellation.h"
#include "core/io/datasets/file_names.h"
#include "core/io/datasets/image_collector.h"
#include "core/io/datasets/path_labels.h"

#include <algorithm>
#include <format>

namespace facefactor {
namespace {

/// Lists the files below a directory in natural order, following symbolic links.
struct DirectoryWalker {
    std::vector<ImageFile> files;
    std::vector<SkippedFile> skipped;
    std::vector<std::filesystem::path> ancestors;
    Index entryCount = 0;

    /// Returns an error message if the directory cannot be read.
    std::optional<std::string> visitDirectory(const std::filesystem::path& directory, const std::string& prefix) {
        std::error_code failure;
        std::filesystem::path real = std::filesystem::canonical(directory, failure);
        const auto isInside = [&](const std::filesystem::path& ancestor) {
            return std::mismatch(real.begin(), real.end(), ancestor.begin(), ancestor.end()).first == real.end();
        };
        if (!failure && std::ranges::any_of(ancestors, isInside))
            return "It is a link to a folder that contains it.";

        std::vector<std::pair<std::string, std::filesystem::directory_entry>> entries;
        for (std::filesystem::directory_iterator it(directory, failure); !failure && it != end(it);
             it.increment(failure)) {
            throwIfCanceled();
            checkFileCount(++entryCount);
            entries.emplace_back(escapeFileName(getFileName(it->path().native())), *it);
        }
        if (failure)
            return std::format("The folder cannot be read: {}.", failure.message());
        std::ranges::sort(entries, [](const auto& a, const auto& b) {
            throwIfCanceled();
            return naturalLess(a.first, b.first);
        });

        ancestors.push_back(std::move(real));
        for (const auto& [name, entry] : entries) {
            throwIfCanceled();
            std::optional<std::string> reason = findIgnoreReason(name);
            if (!reason && entry.is_directory(failure))
                reason = visitDirectory(entry.path(), prefix + name + '/');
            else if (!reason)
                files.push_back(ImageFile::fromDisk(prefix + name, entry.path()));
            if (reason)
                skipped.push_back({prefix + name, *reason});
        }
        ancestors.pop_back();
        return std::nullopt;
    }
};

} // namespace

LoadedDataset readDirectory(const ReadRequest& request) {
    request.monitor.onProgress("Looking for images", 0);
    DirectoryWalker walk;
    if (const auto reason = walk.visitDirectory(request.path, ""))
        throw Error(std::format("'{}': {}", escapeFileName(request.path.native()), *reason), field::dataset);
    ImageCollector collector(std::ssize(walk.files), request.monitor, request.onPreview);
    collector.addSkippedFiles(std::move(walk.skipped));
    collector.addFiles(walk.files);
    return labelByPath(collector.finish(request.path), request.options, 0);
}

} // namespace facefactor
