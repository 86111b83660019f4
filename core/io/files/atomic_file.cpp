#include "core/io/files/atomic_file.h"

#include "core/base/cancellation.h"
#include "core/base/error.h"
#include "core/base/random.h"
#include "core/io/files/qt_text.h"

#include <QDeadlineTimer>
#include <QFileInfo>
#include <QSaveFile>
#include <sys/stat.h>

#include <algorithm>
#include <format>
#include <mutex>
#include <optional>
#include <set>

namespace facefactor {
namespace {

/// Detects short writes: if the disk fills during a large block, QSaveFile drops the rest and reports no error.
class CheckedSaveFile : public QSaveFile {
public:
    using QSaveFile::QSaveFile;

protected:
    qint64 writeData(const char* bytes, qint64 length) override {
        for (qint64 done = 0; done < length;) {
            const qint64 written = QSaveFile::writeData(bytes + done, length - done);
            if (written <= 0)
                return -1;
            done += written;
        }
        return length;
    }
};

[[noreturn]] void throwWriteError(const QSaveFile& file, const QString& reason) {
    throw Error(std::format("Cannot write '{}': {}.", file.fileName().toStdString(), reason.toStdString()));
}

void openForSaving(QSaveFile& file) {
    const QFileInfo target(file.fileName());
    if (target.isDir())
        throwWriteError(file, "it is a folder");
    if (target.exists() && !target.isFile())
        throwWriteError(file, "it is a pipe or a device, not an ordinary file");
    if (!QFileInfo(target.path()).isDir())
        throwWriteError(file, "there is no folder '" + target.path() + "'");
    if (!file.open(QIODevice::WriteOnly))
        throwWriteError(file, file.errorString());
}

QString makeLockFileName(const std::filesystem::path& path) {
    const auto real = std::filesystem::weakly_canonical(path);
    return fromPath(real.parent_path() / std::format(".facefactor-{:016x}.lock", hashBytes(real.filename().native())));
}

std::string describeLockHolder(const QLockFile& lock) {
    qint64 processId = 0;
    QString host;
    QString program;
    if (!lock.getLockInfo(&processId, &host, &program))
        return "an unknown process";
    return std::format("process {} ({}) on the host '{}'", processId, program.toStdString(), host.toStdString());
}

/// The face sources that not every user can read.
struct RestrictedSources {
    std::mutex mutex;
    /// The group that can read each; none where only the owner can.
    std::set<std::optional<gid_t>> readerGroups;
};

RestrictedSources& getRestrictedSources() {
    static RestrictedSources sources;
    return sources;
}

void restrictToSourceReaders(QSaveFile& file) {
    RestrictedSources& sources = getRestrictedSources();
    const std::scoped_lock lock(sources.mutex);
    struct stat status{};
    if (sources.readerGroups.empty() || fstat(file.handle(), &status) != 0)
        return;
    const bool isGroupAllowed =
        std::ranges::all_of(sources.readerGroups, [&](std::optional<gid_t> group) { return group == status.st_gid; });
    // This fails on file systems without permissions, such as FAT, where the mount options decide.
    fchmod(file.handle(), status.st_mode & (isGroupAllowed ? S_IRWXU | S_IRWXG : S_IRWXU));
}

} // namespace

void registerFaceSource(const std::filesystem::path& path) {
    struct stat status{};
    if (stat(path.c_str(), &status) != 0 || (status.st_mode & S_IROTH) != 0)
        return;
    RestrictedSources& sources = getRestrictedSources();
    const std::scoped_lock lock(sources.mutex);
    sources.readerGroups.insert((status.st_mode & S_IRGRP) != 0 ? std::optional(status.st_gid) : std::nullopt);
}

void writeAtomically(const std::filesystem::path& path, const std::function<void(QIODevice&)>& write,
                     FileContent content) {
    CheckedSaveFile file(fromPath(path));
    openForSaving(file);
    if (content == FileContent::Faces)
        restrictToSourceReaders(file);
    write(file);
    // commit() does not report a failure to write the last buffer.
    if (!file.flush() || file.error() != QFileDevice::NoError || !file.commit())
        throwWriteError(file, file.errorString());
}

void writeText(const std::filesystem::path& path, std::string_view text, FileContent content) {
    writeAtomically(path, [&](QIODevice& device) { device.write(text.data(), std::ssize(text)); }, content);
}

void checkWritable(const std::filesystem::path& path) {
    QSaveFile file(fromPath(path));
    openForSaving(file);
}

void checkReplaceable(const std::filesystem::path& path, const FileType& type) {
    if (const QFileInfo file(fromPath(path)); file.isFile() && file.size() > 0 && !type.matches(path))
        throw FileTypeMismatchError(std::format("'{}' is not {}, so it is not replaced. Move it, or write elsewhere.",
                                                path.string(), type.name));
}

bool fileContains(const std::filesystem::path& path, std::string_view text) {
    constexpr qint64 searchedBytes = 16 << 20;
    QFile file(fromPath(path));
    return QFileInfo(file).isFile() && file.open(QIODevice::ReadOnly) &&
           file.read(std::min(file.size(), searchedBytes)).contains(QByteArrayView(text.data(), std::ssize(text)));
}

bool fileStartsWith(const std::filesystem::path& path, std::string_view prefix) {
    QFile file(fromPath(path));
    return QFileInfo(file).isFile() && file.open(QIODevice::ReadOnly) &&
           file.read(std::ssize(prefix)).toStdString() == prefix;
}

FileLock::FileLock(const std::filesystem::path& path, const WaitHandler& onWait, std::chrono::seconds staleTimeout)
    : lock_(makeLockFileName(path)) {
    lock_.setStaleLockTime(staleTimeout);
    QDeadlineTimer reportDeadline(std::chrono::seconds(2));
    while (!lock_.tryLock(std::chrono::milliseconds(20))) {
        throwIfCanceled();
        if (lock_.error() != QLockFile::LockFailedError)
            throw Error(std::format("Cannot write '{}': no file can be made in its folder.", path.string()));
        if (reportDeadline.hasExpired()) {
            reportDeadline = QDeadlineTimer(QDeadlineTimer::Forever);
            onWait(std::format("Waiting for the lock '{}' on '{}', held by {}. If that process has ended, delete the "
                               "lock file.",
                               lock_.fileName().toStdString(), path.string(), describeLockHolder(lock_)));
        }
    }
}

} // namespace facefactor
