#pragma once

#include "core/base/error.h"

#include <QIODevice>
#include <QLockFile>

#include <chrono>
#include <filesystem>
#include <functional>

namespace facefactor {

/// Records that this process has read faces from the file or directory at `path`. Like a umask, the record holds for
/// the whole process, since one output may combine any of its inputs.
void registerFaceSource(const std::filesystem::path& path);

enum class FileContent {
    General,
    /// Its group and other users get no access unless they can read every registered face source.
    Faces
};

/// Replaces the file with the output of `write`, or throws an Error and leaves any existing file intact.
void writeAtomically(const std::filesystem::path& path, const std::function<void(QIODevice&)>& write,
                     FileContent content = FileContent::General);

/// writeAtomically() for a string.
void writeText(const std::filesystem::path& path, std::string_view text, FileContent content = FileContent::General);

/// Throws the Error that writing to `path` would, so that long jobs can fail early. Changes nothing.
void checkWritable(const std::filesystem::path& path);

/// A type of output file.
struct FileType {
    /// For messages, with an article: "a model".
    const char* name;
    /// Whether the content of a regular file is of this type.
    bool (*matches)(const std::filesystem::path& path);
};

/// Writing would overwrite a file of another type.
class FileTypeMismatchError : public Error {
public:
    using Error::Error;
};

/// Throws a FileTypeMismatchError if `path` is a non-empty file of another type.
void checkReplaceable(const std::filesystem::path& path, const FileType& type);

/// Whether the first 16 MiB of a regular file contain `text`.
bool fileContains(const std::filesystem::path& path, std::string_view text);

/// Whether a regular file begins with `prefix`.
bool fileStartsWith(const std::filesystem::path& path, std::string_view prefix);

/// A scoped, advisory, inter-process lock on a file. Acquire it before the read of a read-modify-write.
class FileLock {
public:
    /// Gets a message that names the lock file and its holder.
    using WaitHandler = std::function<void(const std::string& message)>;

    /// Waits for the lock, and calls `onWait` once after 2 s. It takes over the lock of a dead process of this host at
    /// once. Unless `staleTimeout` is 0, it also takes over an older one whose flock() the system has released.
    FileLock(const std::filesystem::path& path, const WaitHandler& onWait, std::chrono::seconds staleTimeout = {});

private:
    QLockFile lock_;
};

} // namespace facefactor
