#include "core/io/datasets/checksummed_stream.h"

namespace facefactor {

std::unique_ptr<ChecksummedStream> ChecksummedStream::open(const std::filesystem::path& path) {
    auto stream = std::make_unique<ChecksummedStream>();
    stream->gzip_.reset(gzopen(path.c_str(), "rbe"));
    if (stream->gzip_ && gzdirect(stream->gzip_.get()) == 0)
        return stream;
    stream->gzip_.reset();
    archive* filters = stream->filters_.get();
    archive_read_support_filter_bzip2(filters);
    archive_read_support_filter_xz(filters);
    archive_read_support_filter_zstd(filters);
    archive_read_support_format_raw(filters);
    archive_entry* whole = nullptr;
    const bool isCompressed = archive_read_open_filename(filters, path.c_str(), stream->block_.size()) == ARCHIVE_OK &&
                              archive_filter_count(filters) > 1 &&
                              archive_read_next_header(filters, &whole) == ARCHIVE_OK;
    return isCompressed ? std::move(stream) : nullptr;
}

la_ssize_t ChecksummedStream::read(const void** block) {
    *block = block_.data();
    if (!gzip_)
        return archive_read_data(filters_.get(), block_.data(), block_.size());
    const int count = gzread(gzip_.get(), block_.data(), block_.size());
    int status = Z_OK;
    gzerror(gzip_.get(), &status);
    return status == Z_OK ? count : -1;
}

} // namespace facefactor
