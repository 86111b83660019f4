#include "core/base/cancellation.h"
#include "core/io/datasets/checksummed_stream.h"
#include "core/io/datasets/file_names.h"
#include "core/io/datasets/image_collector.h"
#include "core/io/datasets/path_labels.h"
#include "core/io/files/read_limits.h"
#include "core/io/images/image_formats.h"
#include "core/vision/embedding_model.h"

#include <QDir>
#include <QScopeGuard>
#include <QTemporaryFile>
#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <atomic>
#include <clocale>
#include <format>
#include <map>
#include <mutex>
#include <set>

namespace facefactor {
namespace {

/// Windows' code pages: Chinese, Japanese, Korean, then Western, Central European and Cyrillic for DOS and Windows.
Strings getCommonEncodings() {
    return {"GBK", "BIG5", "CP932", "CP949", "CP437", "CP850", "CP1252", "CP852", "CP1250", "CP866", "CP1251"};
}

/// Replaces backslashes, except where that byte is the trail byte of a double-byte East Asian character.
std::string normalizeSeparators(std::string path) {
    const bool isUtf8 = QByteArrayView(path).isValidUtf8();
    for (std::size_t i = 0; i < path.size(); ++i) {
        if (path[i] == '\\')
            path[i] = '/';
        else if (!isUtf8 && static_cast<unsigned char>(path[i]) >= 0x80)
            ++i;
    }
    return path;
}

/// libarchive converts names to the thread's locale, and drops those that it cannot encode.
auto useUtf8Locale() {
    static auto* const utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    return qScopeGuard([outer = uselocale(utf8)] { uselocale(outer); });
}

/// The archive's image files that are not cached in memory. An archive has no fast random access, so the first request
/// extracts them all into one unnamed temporary file, which only this process can read.
class ArchiveEntryCache {
public:
    ArchiveEntryCache(std::filesystem::path path, std::string encoding)
        : path_(std::move(path)), encoding_(std::move(encoding)) {}

    /// `entryIndex` counts the entries that ArchiveReader::nextEntry() returns.
    void addEntry(Index entryIndex) { extents_[entryIndex] = {}; }
    [[nodiscard]] bool isUnpacked() const { return isUnpacked_; }
    /// Empty if the archive no longer has the entry.
    std::string readEntry(Index entryIndex);

private:
    struct Extent {
        qint64 offset = 0;
        qint64 length = 0;
    };

    void unpackEntries();

    std::filesystem::path path_;
    std::string encoding_;
    std::map<Index, Extent> extents_;
    std::unique_ptr<QTemporaryFile> file_;
    std::atomic<bool> isUnpacked_ = false;
    std::mutex mutex_;
};

/// A sequential pass over an archive. Entry names are never used as file system paths, which rules out path traversal.
class ArchiveReader {
public:
    explicit ArchiveReader(const ReadRequest& request)
        : ArchiveReader(request.path, request.options.nameEncoding.value_or("")) {}

    ArchiveReader(std::filesystem::path path, std::string encoding)
        : path_(std::move(path)), encoding_(std::move(encoding)), stream_(ChecksummedStream::open(path_)) {
        archive_read_support_format_tar(archive_.get());
        // The zip central directory gives all sizes at once, and is missing from a truncated file.
        archive_read_support_format_zip_seekable(archive_.get());
        if (!encoding_.empty() &&
            archive_read_set_option(archive_.get(), nullptr, "hdrcharset", encoding_.c_str()) != ARCHIVE_OK)
            throw Error(std::format("There is no encoding '{}'. Common ones are {}.", encoding_,
                                    joinText(getCommonEncodings(), ", ")),
                        field::dataset);
        const auto readCallback = [](archive*, void* stream, const void** block) {
            return static_cast<ChecksummedStream*>(stream)->read(block);
        };
        if ((stream_ ? archive_read_open(archive_.get(), stream_.get(), nullptr, readCallback, nullptr)
                     : archive_read_open_filename(archive_.get(), path_.c_str(), blockLength)) != ARCHIVE_OK)
            throw makeCorruptionError();
    }

    /// Moves to the next file that may be an image; false at the end.
    bool nextEntry() {
        for (;;) {
            skipEntryData();
            archive_entry* entry = nullptr;
            const int status = archive_read_next_header(archive_.get(), &entry);
            if (status == ARCHIVE_EOF) {
                checkEnd();
                return false;
            }
            if (status == ARCHIVE_WARN && !encoding_.empty() && lastErrorContains("convert"))
                throw makeError(std::format("has names that are not in the encoding {}. Choose another.", encoding_));
            if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
                throw makeCorruptionError();
            isInEntry_ = true;
            checkLimits(entry);
            if (archive_entry_filetype(entry) == AE_IFDIR)
                continue;
            name_ = getEntryName(entry);
            const auto reason = findSkipReason(entry);
            if (!reason)
                return true;
            skipped_.push_back({name_, *reason});
        }
    }

    struct EntryData {
        std::string bytes;
        bool isDamaged;
    };

    /// Reads the current entry, or only its first block if it has no image signature.
    EntryData readEntry() {
        std::string bytes;
        la_ssize_t count = 0;
        while ((count = readBlock()) > 0 && std::ssize(bytes) <= limit::imageBytes) {
            bytes.append(block_.data(), count);
            if (bytes.size() >= signatureLength && detectImageFormat(bytes) == nullptr)
                break;
        }
        if (count < 0 && lastErrorContains("Unsupported"))
            throw makeError(
                "is compressed by a method that cannot be read, such as Deflate64. Unpack it and open the folder.");
        return {std::move(bytes), count < 0};
    }

    ImageFile unpackEntry() {
        const auto entry = std::make_shared<const EntryData>(readEntry());
        const Index entryIndex = unpackedCount_++;
        unpackedBytes_ += std::ssize(entry->bytes);
        ImageFile file{name_, [entry](Index maxPixels) {
                           if (entry->isDamaged)
                               throw Error("The file is damaged in the archive.");
                           return decodeImage(entry->bytes, maxPixels);
                       }};
        remainingCacheBytes_ -= std::ssize(entry->bytes);
        if (remainingCacheBytes_ >= 0) {
            file.colorReader = [entry](Index maxPixels) { return decodeColors(entry->bytes, maxPixels); };
            return file;
        }
        originals_->addEntry(entryIndex);
        file.colorReader = [originals = originals_, entryIndex, name = name_,
                            hash = hashImageBytes(entry->bytes)](Index maxPixels) -> ColorImage {
            // A thumbnail is not worth a pass over the archive.
            if (maxPixels < maxColorPixels && !originals->isUnpacked())
                return nullptr;
            return decodeOriginal(name, hash, [&] { return originals->readEntry(entryIndex); }, maxPixels);
        };
        return file;
    }

    /// The next entries, up to `maxFileCount` and about 32 MB; empty at the end of the archive.
    std::vector<ImageFile> unpackBatch(Index maxFileCount) {
        constexpr std::int64_t batchBytes = 32 * limit::megabyte;
        std::vector<ImageFile> batch;
        unpackedBytes_ = 0;
        while (!hasEnded_ && std::ssize(batch) < maxFileCount && unpackedBytes_ < batchBytes) {
            hasEnded_ = !nextEntry();
            if (!hasEnded_)
                batch.push_back(unpackEntry());
        }
        return batch;
    }

    [[nodiscard]] const std::vector<SkippedFile>& getSkippedFiles() const { return skipped_; }
    /// A name that is not UTF-8, if there was one.
    [[nodiscard]] const std::string& getNonUtf8Name() const { return nonUtf8Name_; }

private:
    static constexpr std::size_t blockLength = 1 << 16;

    [[nodiscard]] Error makeError(const std::string& problem) const {
        return Error(std::format("The archive '{}' {}", escapeFileName(path_.native()), problem), field::dataset);
    }

    [[nodiscard]] Error makeCorruptionError() const {
        return makeError("is cut off or damaged, or is not a zip or tar file. Copy or download it again.");
    }

    [[nodiscard]] bool lastErrorContains(std::string_view word) const {
        const char* message = archive_error_string(archive_.get());
        return message != nullptr && std::string_view(message).contains(word);
    }

    /// A tar file truncated between two entries lacks only its end-of-archive blocks.
    void checkEnd() {
        if (archive_format(archive_.get()) != ARCHIVE_FORMAT_ZIP &&
            archive_filter_bytes(archive_.get(), 0) == archive_read_header_position(archive_.get()))
            throw makeCorruptionError();
        const void* rest = nullptr;
        for (la_ssize_t count = 0; stream_ && (count = stream_->read(&rest)) != 0; throwIfCanceled()) {
            declaredBytes_ += count;
            if (count < 0 || declaredBytes_ > limit::archiveBytes)
                throw makeCorruptionError();
        }
    }

    la_ssize_t readBlock() {
        throwIfCanceled();
        return archive_read_data(archive_.get(), block_.data(), block_.size());
    }

    /// libarchive would inflate the rest of a file in a compressed tar in one call, which cannot be canceled.
    void skipEntryData() {
        throwIfCanceled();
        if (isInEntry_ && stream_) {
            while (readBlock() > 0) {
            }
        }
    }

    void checkLimits(archive_entry* entry) {
        checkFileCount(++entryCount_);
        const std::int64_t size = std::max<std::int64_t>(archive_entry_size(entry), 0);
        if (size > limit::archiveBytes - declaredBytes_)
            throw makeError(
                std::format("unpacks to more than {} GB, which is the limit. Unpack it and open the folder.",
                            limit::archiveBytes / limit::megabyte / 1000));
        declaredBytes_ += size;
        if (archive_entry_is_encrypted(entry) != 0)
            throw makeError("needs a password. Unpack it and open the folder.");
    }

    std::string getEntryName(archive_entry* entry) {
        const char* stored = archive_entry_pathname(entry);
        const std::filesystem::path path = normalizeSeparators(stored != nullptr ? stored : "");
        std::filesystem::path name;
        for (const auto& part : path.lexically_normal().relative_path())
            name /= escapeFileName(part.native());
        if (nonUtf8Name_.empty() && !QByteArrayView(path.native()).isValidUtf8())
            nonUtf8Name_ = name;
        return name;
    }

    std::optional<std::string> findSkipReason(archive_entry* entry) {
        if (name_.empty())
            return "Its name cannot be read.";
        if (auto reason = findIgnoreReason(name_))
            return reason;
        if (archive_entry_filetype(entry) != AE_IFREG || archive_entry_hardlink(entry) != nullptr)
            return "It is a link or a special file.";
        if (archive_entry_size(entry) > limit::imageBytes)
            return std::format("The file is larger than the limit of {} MB.", limit::imageBytes / limit::megabyte);
        if (!names_.insert(name_).second)
            return "An earlier file in the archive has the same name.";
        return std::nullopt;
    }

    std::filesystem::path path_;
    std::string encoding_;
    std::string nonUtf8Name_;
    std::unique_ptr<ChecksummedStream> stream_;
    std::unique_ptr<archive, int (*)(archive*)> archive_{archive_read_new(), archive_read_free};
    std::vector<char> block_ = std::vector<char>(blockLength);
    std::string name_;
    std::set<std::string> names_;
    std::vector<SkippedFile> skipped_;
    Index entryCount_ = 0;
    std::int64_t declaredBytes_ = 0;
    std::int64_t unpackedBytes_ = 0;
    /// Rereading an archive is slow, so entries are cached in memory if the face network is installed.
    std::int64_t remainingCacheBytes_ = findEmbeddingModel().isInstalled() ? limit::cachedArchiveBytes : 0;
    std::shared_ptr<ArchiveEntryCache> originals_ = std::make_shared<ArchiveEntryCache>(path_, encoding_);
    Index unpackedCount_ = 0;
    bool isInEntry_ = false;
    bool hasEnded_ = false;
};

void ArchiveEntryCache::unpackEntries() {
    const auto restoreLocale = useUtf8Locale();
    auto file = std::make_unique<QTemporaryFile>();
    bool isWritten = file->open();
    ArchiveReader pass(path_, encoding_);
    for (Index entryIndex = 0; isWritten && pass.nextEntry(); ++entryIndex) {
        if (const auto extent = extents_.find(entryIndex); extent != extents_.end()) {
            const std::string bytes = pass.readEntry().bytes;
            extent->second = {file->pos(), std::ssize(bytes)};
            isWritten = file->write(bytes.data(), std::ssize(bytes)) == std::ssize(bytes);
        }
    }
    if (!isWritten || !file->flush())
        throw Error(std::format("Cannot unpack '{}' into the temporary directory '{}': {}. Set TMPDIR to another.",
                                escapeFileName(path_.native()), QDir::tempPath().toStdString(),
                                file->errorString().toStdString()));
    file_ = std::move(file);
    isUnpacked_ = true;
}

std::string ArchiveEntryCache::readEntry(Index entryIndex) {
    const std::scoped_lock lock(mutex_);
    if (!isUnpacked_)
        unpackEntries();
    const auto [offset, length] = extents_.at(entryIndex);
    return file_->seek(offset) ? file_->read(length).toStdString() : std::string();
}

/// Counting the entries of a compressed tar takes a full pass, so the preview is emitted first.
void previewArchive(const ReadRequest& request) {
    ImageCollector(previewSampleCount, Monitor::silent(), request.onPreview)
        .addFiles(ArchiveReader(request).unpackBatch(previewSampleCount));
}

} // namespace

LoadedDataset readArchive(const ReadRequest& request) {
    const auto restoreLocale = useUtf8Locale();

    request.monitor.onProgress("Looking for images", 0);
    if (request.onPreview)
        previewArchive(request);
    Index fileCount = 0;
    for (ArchiveReader counting(request); counting.nextEntry();)
        ++fileCount;

    constexpr Index batchSize = 1024;
    ImageCollector collector(fileCount, request.monitor);
    ArchiveReader pass(request);
    for (auto batch = pass.unpackBatch(batchSize); !batch.empty(); batch = pass.unpackBatch(batchSize))
        collector.addFiles(batch);
    collector.addSkippedFiles(pass.getSkippedFiles());
    LoadedDataset loaded = labelByPath(collector.finish(request.path), request.options, 1);
    if (request.options.nameEncoding || !pass.getNonUtf8Name().empty()) {
        loaded.resolvedOptions.nameEncoding = request.options.nameEncoding.value_or("");
        loaded.nameEncodings = getCommonEncodings();
    }
    if (!pass.getNonUtf8Name().empty())
        loaded.dataset.warnings.push_back(
            std::format("The names in the archive are not UTF-8, and are shown as in '{}'. Choose their name encoding, "
                        "such as GBK, BIG5, CP932 or CP437.",
                        pass.getNonUtf8Name()));
    return loaded;
}

} // namespace facefactor
