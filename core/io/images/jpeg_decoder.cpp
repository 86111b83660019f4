#include "core/io/images/jpeg_decoder.h"

#include "core/base/cancellation.h"
#include "core/base/error.h"
#include "core/io/images/image_formats.h"

#include <QScopeGuard>

#include <algorithm>
#include <cstdio>
// After <cstdio>, which it needs.
#include <jpeglib.h>
// After <jpeglib.h>, which it needs.
#include <jerror.h>

namespace facefactor {
namespace {

/// The decompressor's `client_data`.
struct JpegInput {
    std::string_view bytes;
    /// libjpeg has asked for more than `bytes`, and now reads an end marker of its own.
    bool isExhausted = false;
    /// Every coefficient of every component has been read.
    bool isComplete = false;
};

/// The Huffman decoder fetches at most this many bytes past those that it decodes.
constexpr std::ptrdiff_t maxReadAhead = 16;

JpegInput& getJpegInput(const jpeg_decompress_struct& jpeg) {
    return *static_cast<JpegInput*>(jpeg.client_data);
}

std::size_t getReadOffset(const jpeg_decompress_struct& jpeg) {
    const JpegInput& input = getJpegInput(jpeg);
    return input.bytes.size() - (input.isExhausted ? 0 : jpeg.src->bytes_in_buffer);
}

/// The length of the run of zero bytes that ends at the read offset.
std::ptrdiff_t countZerosRead(const jpeg_decompress_struct& jpeg) {
    const std::string_view consumed = getJpegInput(jpeg).bytes.substr(0, getReadOffset(jpeg));
    return static_cast<std::ptrdiff_t>(consumed.size() - 1 - consumed.find_last_not_of('\0'));
}

/// Some cameras pad with zeros before a marker. Other extraneous bytes, or zeros that were also decoded as pixels, mean
/// that the decoder lost synchronization.
bool skippedOnlyPadding(const jpeg_decompress_struct& jpeg) {
    const std::ptrdiff_t unskipped = countZerosRead(jpeg) - jpeg.err->msg_parm.i[0];
    return unskipped >= 0 && unskipped <= maxReadAhead;
}

bool hasReadAllScans(const jpeg_decompress_struct& jpeg) {
    if (jpeg.input_iMCU_row < jpeg.total_iMCU_rows)
        return false;
    for (int component = 0; component < jpeg.num_components; ++component) {
        // libjpeg sets quant_table at a component's first scan; coef_bits counts the bits still missing in a
        // progressive file.
        if (jpeg.comp_info[component].quant_table == nullptr ||
            (jpeg.coef_bits != nullptr && !std::ranges::all_of(jpeg.coef_bits[component], std::logical_not{})))
            return false;
    }
    return true;
}

/// The code of the marker that ends the current scan's data; 0 if the file ends first.
int findNextMarker(const jpeg_decompress_struct& jpeg) {
    const JpegInput& input = getJpegInput(jpeg);
    if (jpeg.unread_marker != 0 && !input.isExhausted)
        return jpeg.unread_marker;
    const std::string_view rest = input.bytes.substr(getReadOffset(jpeg));
    const auto marker = std::ranges::adjacent_find(
        rest, [](char first, char second) { return first == '\xFF' && second != '\0' && second != '\xFF'; });
    return marker == rest.end() ? 0 : static_cast<unsigned char>(marker[1]);
}

/// Ends the image after its last scan if no end marker follows. Samsung's panoramas have a trailer there instead, which
/// libjpeg would parse as markers.
void supplyMissingEndMarker(jpeg_decompress_struct& jpeg) {
    JpegInput& input = getJpegInput(jpeg);
    // Arithmetic decoding continues past a truncation without a warning, so it requires the end marker.
    if (input.isComplete || jpeg.arith_code != 0 || !hasReadAllScans(jpeg))
        return;
    input.isComplete = true;
    if (findNextMarker(jpeg) == JPEG_EOI)
        return;
    // An interrupted copy leaves zeros up to the file's full length, and zeros are valid Huffman codes.
    if (countZerosRead(jpeg) > maxReadAhead)
        throw Error(truncatedImageMessage);
    jpeg.unread_marker = JPEG_EOI;
}

/// libjpeg's error handler must not return. Unwinding through it is safe: the decompressor owns all its memory.
[[noreturn]] void throwOnJpegError(j_common_ptr jpeg) {
    const int code = jpeg->err->msg_code;
    throw Error(code == JERR_BAD_PRECISION || code == JERR_SOF_UNSUPPORTED
                    ? "Lossless and 12-bit JPEG images cannot be read. Convert the file to PNG."
                    : truncatedImageMessage);
}

/// Header irregularities also produce warnings, but do not affect pixels.
void throwOnJpegCorruption(j_common_ptr common, int /*level*/) {
    const auto& jpeg = *reinterpret_cast<j_decompress_ptr>(common);
    const int code = jpeg.err->msg_code;
    // Reading ahead may reach the end of a whole scan. JWRN_HIT_MARKER follows if a pixel needs the missing bytes.
    if (code == JWRN_JPEG_EOF)
        getJpegInput(jpeg).isExhausted = true;
    if (code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE || code == JWRN_MUST_RESYNC ||
        code == JWRN_ARITH_BAD_CODE || code == JWRN_BOGUS_PROGRESSION ||
        (code == JWRN_EXTRANEOUS_DATA && jpeg.input_scan_number > 0 && !skippedOnlyPadding(jpeg)))
        throw Error(truncatedImageMessage);
}

} // namespace

cv::Mat decodeJpeg(std::string_view bytes, JpegChannels channels,
                   const std::function<ImageSize(ImageSize)>& getMinSize) {
    JpegInput input{bytes};
    jpeg_error_mgr errors{};
    jpeg_progress_mgr progress{};
    jpeg_decompress_struct jpeg{};
    jpeg.err = jpeg_std_error(&errors);
    errors.error_exit = throwOnJpegError;
    errors.emit_message = throwOnJpegCorruption;
    progress.progress_monitor = [](j_common_ptr common) {
        throwIfCanceled();
        // jpeg_start_decompress() reads all scans of a progressive file, and the markers after them.
        supplyMissingEndMarker(*reinterpret_cast<j_decompress_ptr>(common));
    };
    const auto release = qScopeGuard([&] { jpeg_destroy_decompress(&jpeg); });
    jpeg_create_decompress(&jpeg);
    jpeg.progress = &progress;
    jpeg.client_data = &input;
    jpeg_mem_src(&jpeg, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
    jpeg_read_header(&jpeg, TRUE);
    const ImageSize full{static_cast<int>(jpeg.image_width), static_cast<int>(jpeg.image_height)};
    const ImageSize needed = getMinSize(full);
    // A file without a luma channel is decoded only to detect corruption.
    const bool hasLuma = jpeg.num_components == 1 || jpeg.num_components == 3;
    int divisor = 8;
    while (hasLuma && divisor > 1 && (full.width / divisor < needed.width || full.height / divisor < needed.height))
        divisor /= 2;
    jpeg.scale_num = 1;
    jpeg.scale_denom = divisor;
    if (hasLuma)
        jpeg.out_color_space = channels == JpegChannels::Luma ? JCS_GRAYSCALE : JCS_EXT_BGR;
    jpeg_start_decompress(&jpeg);
    cv::Mat pixels(static_cast<int>(jpeg.output_height), static_cast<int>(jpeg.output_width),
                   CV_8UC(jpeg.output_components));
    for (int y = 0; y < pixels.rows; ++y) {
        JSAMPROW row = pixels.ptr(y);
        jpeg_read_scanlines(&jpeg, &row, 1);
    }
    supplyMissingEndMarker(jpeg);
    jpeg_finish_decompress(&jpeg);
    if (input.isExhausted && !input.isComplete)
        throw Error(truncatedImageMessage);
    return hasLuma ? pixels : cv::Mat();
}

} // namespace facefactor
