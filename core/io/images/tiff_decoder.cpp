#include "core/io/images/tiff_decoder.h"

#include "core/base/cancellation.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/io/files/read_limits.h"
#include "core/io/images/image_formats.h"

#include <QBuffer>
#include <opencv2/imgproc.hpp>
#include <tiffio.h>

#include <format>
#include <memory>

namespace facefactor {
namespace {

std::unique_ptr<TIFF, decltype(&TIFFClose)> openTiff(QBuffer& buffer) {
    // libtiff would print to standard error, also when Qt calls it.
    [[maybe_unused]] static const bool isQuiet = (TIFFSetErrorHandler(nullptr), TIFFSetWarningHandler(nullptr), true);
    const auto read = [](thandle_t file, void* target, tmsize_t length) -> tmsize_t {
        return static_cast<QBuffer*>(file)->read(static_cast<char*>(target), length);
    };
    const auto seek = [](thandle_t handle, toff_t offset, int whence) -> toff_t {
        auto& file = *static_cast<QBuffer*>(handle);
        const toff_t position = offset + (whence == SEEK_CUR ? file.pos() : whence == SEEK_END ? file.size() : 0);
        return std::cmp_less_equal(position, file.size()) && file.seek(static_cast<qint64>(position)) ? position
                                                                                                      : ~toff_t{0};
    };
    const auto size = [](thandle_t file) -> toff_t { return static_cast<QBuffer*>(file)->size(); };
    buffer.open(QIODevice::ReadOnly);
    return {TIFFClientOpen(
                "", "rm", &buffer, read, read, seek, [](thandle_t) { return 0; }, size, nullptr, nullptr),
            TIFFClose};
}

template <typename Value>
Value readTiffField(TIFF* tiff, ttag_t tag) {
    Value value = 0;
    TIFFGetFieldDefaulted(tiff, tag, &value);
    return value;
}

int getTiffDepth(int bits, int format) {
    if (format == SAMPLEFORMAT_IEEEFP && (bits == 16 || bits == 32 || bits == 64))
        return bits == 16 ? CV_16F : bits == 32 ? CV_32F : CV_64F;
    if (format != SAMPLEFORMAT_IEEEFP && (bits == 8 || bits == 16 || bits == 32))
        return bits == 8 ? CV_8U : bits == 32 ? CV_32S : format == SAMPLEFORMAT_INT ? CV_16S : CV_16U;
    throw Error(
        std::format("This kind of TIFF, with {} bits for each value, cannot be read. Convert it to PNG.", bits));
}

/// Throws an Error if a file of `fileLength` bytes cannot hold the pixels that its header declares.
void checkDeclaredLength(TIFF* tiff, ImageSize size, std::size_t fileLength) {
    // Zstandard has the highest ratio among TIFF's codecs: 4 bytes for a constant block of 128 KiB.
    constexpr std::uint64_t maxCompressionRatio = 32768;
    const bool isCompressed = readTiffField<std::uint16_t>(tiff, TIFFTAG_COMPRESSION) != COMPRESSION_NONE;
    const std::uint64_t declaredLength =
        std::max(TIFFVStripSize64(tiff, size.height), TIFFIsTiled(tiff) != 0 ? TIFFTileSize64(tiff) : 0);
    if (declaredLength > fileLength * (isCompressed ? maxCompressionRatio : 1))
        throw Error(std::format("The image is cut off or damaged: it declares {} pixels, but has only {} bytes.",
                                toText(size), fileLength));
}

/// One plane, or all channels if they are stored together. A strip is a tile as wide as the image.
cv::Mat readTiffPlane(TIFF* tiff, ImageSize size, int type, std::uint16_t plane) {
    const bool isTiled = TIFFIsTiled(tiff) != 0;
    const auto readTileSide = [&](ttag_t tag, int maxSide) {
        return static_cast<int>(std::min<std::uint32_t>(readTiffField<std::uint32_t>(tiff, tag), maxSide));
    };
    constexpr int maxTileSide = 8192;
    const cv::Size tile =
        isTiled ? cv::Size(readTileSide(TIFFTAG_TILEWIDTH, maxTileSide), readTileSide(TIFFTAG_TILELENGTH, maxTileSide))
                : cv::Size(size.width, readTileSide(TIFFTAG_ROWSPERSTRIP, size.height));
    cv::Mat pixels(size.height, size.width, type);
    const cv::Mat block(tile, type);
    const auto length = static_cast<tmsize_t>(block.total() * block.elemSize());
    if (length == 0 || length != (isTiled ? TIFFTileSize(tiff) : TIFFStripSize(tiff)))
        throw Error(truncatedImageMessage);
    for (int y = 0; y < size.height; y += tile.height) {
        for (int x = 0; x < size.width; x += tile.width) {
            throwIfCanceled();
            if ((isTiled ? TIFFReadTile(tiff, block.data, x, y, 0, plane)
                         : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, y, plane), block.data, length)) < 0)
                throw Error(truncatedImageMessage);
            const cv::Rect region = cv::Rect({x, y}, tile) & cv::Rect(0, 0, size.width, size.height);
            block(cv::Rect({}, region.size())).copyTo(pixels(region));
        }
    }
    return pixels;
}

/// Float and 32-bit samples declare no white level, so use the smallest common one that covers the values.
double inferTiffWhiteLevel(const cv::Mat& values) {
    if (!cv::checkRange(values))
        throw Error("The image has NaN or infinite values.");
    const double peak = cv::norm(values, cv::NORM_INF);
    return peak <= 2 ? 1 : peak <= 300 ? 255 : std::max(peak, 65535.0);
}

} // namespace

TiffPixels decodeExtendedTiff(std::string_view bytes, const std::function<void(ImageSize)>& checkSize) {
    QBuffer buffer;
    buffer.setData(QByteArray::fromRawData(bytes.data(), std::ssize(bytes)));
    const auto tiff = openTiff(buffer);
    if (!tiff)
        throw Error(truncatedImageMessage);
    const ImageSize size{readTiffField<int>(tiff.get(), TIFFTAG_IMAGEWIDTH),
                         readTiffField<int>(tiff.get(), TIFFTAG_IMAGELENGTH)};
    checkSize(size);
    checkDeclaredLength(tiff.get(), size, bytes.size());
    const auto readField = [&](ttag_t tag) -> int { return readTiffField<std::uint16_t>(tiff.get(), tag); };
    const int photometric = readField(TIFFTAG_PHOTOMETRIC);
    const int colorCount = photometric == PHOTOMETRIC_RGB ? 3 : 1;
    const int channels = readField(TIFFTAG_SAMPLESPERPIXEL);
    const int bits = readField(TIFFTAG_BITSPERSAMPLE);
    const int format = readField(TIFFTAG_SAMPLEFORMAT);
    if (photometric > PHOTOMETRIC_RGB || channels < colorCount || channels > 4 ||
        (channels == colorCount && bits <= 16 && format != SAMPLEFORMAT_IEEEFP))
        return {};
    if (const Index decodedLength = size.getPixelCount() * channels * bits / 8;
        decodedLength > limit::decodedImageBytes)
        throw Error(std::format("The image takes {} MB when decoded; the limit is {} MB.",
                                decodedLength / limit::megabyte, limit::decodedImageBytes / limit::megabyte));
    const int depth = getTiffDepth(bits, format);
    std::vector<cv::Mat> planes;
    if (readField(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_CONTIG)
        cv::split(readTiffPlane(tiff.get(), size, CV_MAKETYPE(depth, channels), 0), planes);
    while (std::ssize(planes) < colorCount)
        planes.push_back(readTiffPlane(tiff.get(), size, depth, static_cast<std::uint16_t>(planes.size())));
    planes.resize(colorCount);

    cv::Mat gray;
    cv::merge(planes, gray);
    if (depth != CV_8U) {
        gray.convertTo(gray, CV_32F);
        gray /= depth == CV_16U ? 65535 : inferTiffWhiteLevel(gray);
    }
    if (colorCount == 3)
        cv::cvtColor(gray, gray, cv::COLOR_RGB2GRAY);
    if (depth != CV_8U)
        gray = cv::min(cv::max(gray, 0.0), 1.0);
    if (photometric == PHOTOMETRIC_MINISWHITE)
        gray = (depth == CV_8U ? 255 : 1) - gray;
    return {gray, std::clamp(readField(TIFFTAG_ORIENTATION), 1, 8)};
}

} // namespace facefactor
