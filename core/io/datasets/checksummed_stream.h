#pragma once

#include <archive.h>
#include <zlib.h>

#include <filesystem>
#include <memory>
#include <vector>

namespace facefactor {

/// Decompresses a file and verifies its trailing checksum. A tar reader stops before that checksum, and libarchive does
/// not verify gzip's at all.
class ChecksummedStream {
public:
    /// Null unless the file is compressed as a whole.
    static std::unique_ptr<ChecksummedStream> open(const std::filesystem::path& path);

    /// Points `block` at the next bytes and returns their count: 0 at a valid end, negative for corrupt data.
    la_ssize_t read(const void** block);

private:
    std::unique_ptr<archive, decltype(&archive_read_free)> filters_{archive_read_new(), archive_read_free};
    std::unique_ptr<gzFile_s, decltype(&gzclose)> gzip_{nullptr, gzclose};
    std::vector<char> block_ = std::vector<char>(1 << 16);
};

} // namespace facefactor
