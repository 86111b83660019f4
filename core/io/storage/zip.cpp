#include "core/io/storage/zip.h"

#include "core/base/cancellation.h"
#include "core/base/error.h"

#include <archive.h>
#include <archive_entry.h>

#include <format>
#include <memory>

namespace facefactor {
namespace {

constexpr std::size_t zipBlockBytes = std::size_t{1} << 16;

// Guards against zip bombs. Model weights hardly compress, so valid files stay far below this ratio.
constexpr std::uintmax_t maxZipExpansion = 200;

void addZipMember(archive* zip, const std::string& name, const std::string& bytes) {
    throwIfCanceled();
    const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry(archive_entry_new(), archive_entry_free);
    archive_entry_set_pathname(entry.get(), name.c_str());
    archive_entry_set_mode(entry.get(), AE_IFREG | 0644);
    archive_entry_set_size(entry.get(), std::ssize(bytes));
    if (archive_write_header(zip, entry.get()) != ARCHIVE_OK)
        throw Error(std::format("Cannot add '{}' to the file.", name));
    for (std::string_view rest = bytes; !rest.empty();) {
        const auto written = archive_write_data(zip, rest.data(), rest.size());
        if (written <= 0)
            throw Error(std::format("Cannot add '{}' to the file.", name));
        rest.remove_prefix(written);
    }
}

std::string readZipMember(archive* zip, const std::string& name, std::uintmax_t maxBytes) {
    std::string bytes;
    for (;;) {
        throwIfCanceled();
        const void* block = nullptr;
        std::size_t size = 0;
        la_int64_t offset = 0;
        const int status = archive_read_data_block(zip, &block, &size, &offset);
        if (status == ARCHIVE_EOF)
            return bytes;
        if (status != ARCHIVE_OK)
            throw Error(std::format("'{}' does not match its checksum", name));
        if (bytes.size() + size > maxBytes)
            throw Error(std::format("it unpacks to more than {} times its size", maxZipExpansion));
        bytes.append(static_cast<const char*>(block), size);
    }
}

} // namespace

void writeZip(QIODevice& device, const ZipMembers& members, const std::string& first) {
    const auto writeCallback = [](archive*, void* target, const void* bytes, std::size_t size) {
        static_cast<QIODevice*>(target)->write(static_cast<const char*>(bytes), static_cast<qint64>(size));
        return static_cast<la_ssize_t>(size);
    };
    const std::unique_ptr<archive, decltype(&archive_write_free)> zip(archive_write_new(), archive_write_free);
    archive_write_set_format_zip(zip.get());
    archive_write_zip_set_compression_store(zip.get());
    archive_write_set_bytes_per_block(zip.get(), zipBlockBytes);
    archive_write_set_bytes_in_last_block(zip.get(), 1);
    archive_write_open(zip.get(), &device, nullptr, writeCallback, nullptr);
    addZipMember(zip.get(), first, members.at(first));
    for (const auto& [name, bytes] : members) {
        if (name != first)
            addZipMember(zip.get(), name, bytes);
    }
    if (archive_write_close(zip.get()) != ARCHIVE_OK)
        throw Error("Cannot finish the file.");
}

std::optional<ZipMembers> readZip(const std::filesystem::path& path,
                                  const std::function<bool(const std::string&)>& isRequested) {
    const std::unique_ptr<archive, decltype(&archive_read_free)> zip(archive_read_new(), archive_read_free);
    archive_read_support_format_zip_seekable(zip.get());
    if (archive_read_open_filename(zip.get(), path.c_str(), zipBlockBytes) != ARCHIVE_OK)
        return std::nullopt;
    std::uintmax_t bytesLeft = maxZipExpansion * std::filesystem::file_size(path);
    ZipMembers members;
    archive_entry* entry = nullptr;
    for (int status = 0; (status = archive_read_next_header(zip.get(), &entry)) != ARCHIVE_EOF;) {
        if (status < ARCHIVE_WARN)
            throw Error("its list of contents cannot be read");
        const char* name = archive_entry_pathname(entry);
        if (name != nullptr && isRequested(name))
            bytesLeft -= (members[name] = readZipMember(zip.get(), name, bytesLeft)).size();
    }
    return members;
}

bool beginsWithZipMember(std::string_view bytes, std::string_view name) {
    constexpr std::size_t nameOffset = 30;
    return bytes.starts_with("PK\3\4") && bytes.size() > nameOffset && bytes.substr(nameOffset).starts_with(name);
}

} // namespace facefactor
