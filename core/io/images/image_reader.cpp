#include "core/io/images/image_reader.h"

#include "core/base/cancellation.h"
#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/try_invoke.h"
#include "core/data/image_operations.h"
#include "core/data/opencv_view.h"
#include "core/io/files/atomic_file.h"
#include "core/io/files/qt_text.h"
#include "core/io/files/read_limits.h"
#include "core/io/images/heif_decoder.h"
#include "core/io/images/image_formats.h"
#include "core/io/images/jpeg_decoder.h"
#include "core/io/images/netpbm_decoder.h"
#include "core/io/images/tiff_decoder.h"

#include <QImageReader>
#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <cstring>
#include <format>

namespace facefactor {
namespace {

/// An in-memory device whose reads fail after cancellation, which aborts a long decode.
class CancelableBuffer : public QIODevice {
public:
    explicit CancelableBuffer(std::string_view bytes) : bytes_(bytes) { QIODevice::open(ReadOnly | Unbuffered); }

    [[nodiscard]] qint64 size() const override { return std::ssize(bytes_); }

protected:
    qint64 readData(char* target, qint64 maxLength) override {
        if (stopToken_.stop_requested() || pos() > size())
            return -1;
        return static_cast<qint64>(bytes_.copy(target, maxLength, pos()));
    }

    qint64 writeData(const char* /*source*/, qint64 /*length*/) override { return -1; }

private:
    std::string_view bytes_;
    std::stop_token stopToken_ = CancellationScope::getCurrentToken();
};

void prepareDecoders() {
    // Qt's default limit rejects a 48-megapixel photo.
    QImageReader::setAllocationLimit(static_cast<int>(limit::decodedImageBytes / limit::megabyte));
    disableOpenCvThreads();
}

const ImageFormat& requireImageFormat(std::string_view start) {
    [[maybe_unused]] static const bool isPrepared = (prepareDecoders(), true);
    if (start.empty())
        throw Error("The file is empty.");
    if (isCameraRaw(start))
        throw Error("The file is a camera raw image, or a TIFF that starts with a preview. To use it, export a JPEG.");
    if (const ImageFormat* format = detectImageFormat(start))
        return *format;
    throw Error("The file is not an image (JPEG, HEIC, AVIF, PNG, GIF, BMP, TIFF, WebP, PGM, PPM or PBM).");
}

/// One channel of 8 or 16 bits, which may share the memory of `image`. Alpha is ignored.
cv::Mat extractGrayChannel(QImage& image) {
    const auto makeView = [&](int type) {
        return cv::Mat(image.height(), image.width(), type, image.bits(), image.bytesPerLine());
    };
    if (image.format() == QImage::Format_Grayscale8)
        return makeView(CV_8UC1);
    if (image.format() == QImage::Format_Grayscale16)
        return makeView(CV_16UC1);
    // Qt's gray conversion depends on the color profile, so equal pixels would differ between formats.
    cv::Mat gray;
    if (image.depth() > 32) {
        image.convertTo(QImage::Format_RGBA64);
        cv::cvtColor(makeView(CV_16UC4), gray, cv::COLOR_RGBA2GRAY);
    } else {
        if (image.format() != QImage::Format_RGB32)
            image.convertTo(QImage::Format_ARGB32);
        cv::cvtColor(makeView(CV_8UC4), gray, cv::COLOR_BGRA2GRAY);
    }
    return gray;
}

/// Converts to column-major storage and applies the EXIF `orientation`.
template <typename Pixel>
Eigen::MatrixX<Pixel> applyExifOrientation(const cv::Mat& gray, int orientation) {
    const bool isTransposed = orientation > 4;
    Eigen::MatrixX<Pixel> pixels(isTransposed ? gray.cols : gray.rows, isTransposed ? gray.rows : gray.cols);
    const cv::Mat columns(static_cast<int>(pixels.cols()), static_cast<int>(pixels.rows()), gray.type(), pixels.data());
    if (isTransposed)
        gray.copyTo(columns);
    else
        cv::transpose(gray, columns);
    const int mirroring = (orientation - 1) % 4;
    if (mirroring == 1 || mirroring == 2)
        pixels.rowwise().reverseInPlace();
    if (mirroring >= 2)
        pixels.colwise().reverseInPlace();
    return pixels;
}

/// `size` is the original size; the decoder may already have downscaled `gray`.
DecodedImage downscaleAndOrient(cv::Mat gray, ImageSize size, Index maxPixels, int orientation) {
    const bool isTransposed = orientation > 4;
    const ImageSize upright = isTransposed ? ImageSize{size.height, size.width} : size;
    const ImageSize outputSize = limitPixelCount(upright, maxPixels);
    const cv::Size targetSize =
        isTransposed ? cv::Size(outputSize.height, outputSize.width) : cv::Size(outputSize.width, outputSize.height);
    if (gray.size() != targetSize)
        cv::resize(cv::Mat(gray), gray, targetSize, 0, 0, cv::INTER_AREA);
    if (gray.depth() == CV_8U)
        return {StoredImage(applyExifOrientation<std::uint8_t>(gray, orientation)), upright};
    if (gray.depth() == CV_32F)
        return {StoredImage(applyExifOrientation<float>(gray, orientation)), upright};
    return {StoredImage(Image(applyExifOrientation<std::uint16_t>(gray, orientation).cast<float>() / 65535.0F)),
            upright};
}

void checkImageSize(ImageSize size) {
    throwIfCanceled();
    if (size.width < 1 || size.height < 1)
        throw Error(truncatedImageMessage);
    if (size.getPixelCount() > limit::imagePixels)
        throw Error(std::format("The image has {} pixels; the limit is {} megapixels.", toText(size),
                                limit::imagePixels / 1'000'000));
}

QImage decodeToQImage(const ImageFormat& format, std::string_view bytes) {
    if (format.name == std::string_view("heif"))
        return decodeHeif(bytes, checkImageSize);
    const std::string opaque = format.name == std::string_view("png") ? stripPngTransparency(bytes) : "";
    CancelableBuffer device(opaque.empty() ? bytes : opaque);
    QImageReader reader(&device, format.name);
    reader.setAutoDetectImageFormat(false);
    reader.setAutoTransform(format.findExif == nullptr);
    const QSize declaredSize = reader.size();
    checkImageSize({declaredSize.width(), declaredSize.height()});
    QImage image = reader.read();
    checkImageSize({image.width(), image.height()});
    return image;
}

/// Falls back to Qt where no specialized decoder applies.
DecodedImage decodeGray(const ImageFormat& format, std::string_view bytes, Index maxPixels) {
    const std::string_view name = format.name;
    const int orientation = format.readOrientation(bytes);
    if (name == "tiff") {
        if (const auto [gray, tiffOrientation] = decodeExtendedTiff(bytes, checkImageSize); !gray.empty())
            return downscaleAndOrient(gray, {gray.cols, gray.rows}, maxPixels, tiffOrientation);
    } else if (bytes.starts_with('P')) {
        if (const cv::Mat gray = decode16BitPgm(bytes); !gray.empty())
            return downscaleAndOrient(gray, {gray.cols, gray.rows}, maxPixels, orientation);
    } else if (name == "jpeg") {
        ImageSize size;
        const cv::Mat gray = decodeJpeg(bytes, JpegChannels::Luma, [&](ImageSize full) {
            checkImageSize(full);
            size = full;
            return limitPixelCount(full, maxPixels);
        });
        if (!gray.empty())
            return downscaleAndOrient(gray, size, maxPixels, orientation);
    }

    QImage image = decodeToQImage(format, bytes);
    return downscaleAndOrient(extractGrayChannel(image), {image.width(), image.height()}, maxPixels, orientation);
}

cv::Mat convertToBgr(QImage image) {
    if (image.format() != QImage::Format_RGB32)
        image.convertTo(QImage::Format_ARGB32);
    cv::Mat colors;
    cv::cvtColor(cv::Mat(image.height(), image.width(), CV_8UC4, image.bits(), image.bytesPerLine()), colors,
                 cv::COLOR_BGRA2BGR);
    return colors;
}

cv::Mat shrinkColors(cv::Mat colors, Index maxPixels) {
    const ImageSize size = limitPixelCount({colors.cols, colors.rows}, maxPixels);
    if (size.width < colors.cols)
        cv::resize(cv::Mat(colors), colors, {size.width, size.height}, 0, 0, cv::INTER_AREA);
    return colors;
}

Index getMaxColorPixels(PhotoDetail detail) {
    return detail == PhotoDetail::FullColor ? maxColorPixels : maxProbePixels;
}

/// The EXIF orientation is not applied.
cv::Mat decodeUnorientedColors(const ImageFormat& format, std::string_view bytes, Index maxPixels) {
    const std::string_view name = format.name;
    if (name == "jpeg") {
        cv::Mat colors = decodeJpeg(bytes, JpegChannels::Bgr, [&](ImageSize full) {
            checkImageSize(full);
            return limitPixelCount(full, maxPixels);
        });
        if (!colors.empty())
            return colors;
    } else if (name == "tiff") {
        if (const auto [gray, tiffOrientation] = decodeExtendedTiff(bytes, checkImageSize); !gray.empty())
            return {};
    } else if (bytes.starts_with('P') && !decode16BitPgm(bytes).empty()) {
        return {};
    }
    return convertToBgr(decodeToQImage(format, bytes));
}

} // namespace

std::string readImageBytes(const std::filesystem::path& path) {
    std::error_code ignored;
    const auto status = std::filesystem::status(path, ignored);
    if (status.type() == std::filesystem::file_type::not_found)
        throw Error("The file " + describeMissingFile(path));
    if (exists(status) && !is_regular_file(status))
        throw Error(is_directory(status) ? "This is a folder, not an image." : "This is not an ordinary file.");

    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
    if (!file)
        throw Error(std::format("The file cannot be opened: {}.", std::generic_category().message(errno)));
    std::string bytes(signatureLength, '\0');
    bytes.resize(std::fread(bytes.data(), 1, bytes.size(), file.get()));
    requireImageFormat(bytes);
    const std::size_t length = std::filesystem::file_size(path, ignored);
    if (length > limit::imageBytes)
        throw Error(std::format("The file is larger than the limit of {} MB.", limit::imageBytes / limit::megabyte));
    bytes.resize(length);
    std::fseek(file.get(), 0, SEEK_SET);
    bytes.resize(std::fread(bytes.data(), 1, bytes.size(), file.get()));
    registerFaceSource(path);
    return bytes;
}

DecodedImage decodeImage(std::string_view bytes, Index maxPixels) {
    const ImageFormat& format = requireImageFormat(bytes);
    if (!format.isComplete(bytes))
        throw Error(truncatedImageMessage);
    DecodedImage decoded = decodeGray(format, bytes, maxPixels);
    decoded.isLossy = std::ranges::contains(Strings{"jpeg", "webp", "heif"}, format.name);
    return decoded;
}

DecodedImage readImage(const std::filesystem::path& path, Index maxPixels) {
    return decodeImage(readImageBytes(path), maxPixels);
}

ColorImage decodeColors(std::string_view bytes, Index maxPixels) {
    const ImageFormat& format = requireImageFormat(bytes);
    cv::Mat colors = decodeUnorientedColors(format, bytes, maxPixels);
    if (colors.empty())
        return nullptr;
    colors = shrinkColors(colors, maxPixels);
    const int orientation = format.readOrientation(bytes);
    if (orientation > 4)
        colors = cv::Mat(colors.t());
    // Maps the EXIF reflection to cv::flip's code.
    if (const int mirroring = (orientation - 1) % 4; mirroring > 0)
        cv::flip(colors, colors, mirroring == 1 ? 1 : mirroring == 2 ? -1 : 0);
    return std::make_shared<const cv::Mat>(colors);
}

DecodedPhoto decodePhoto(std::string_view bytes, PhotoDetail detail) {
    DecodedPhoto result;
    parallelFor(detail == PhotoDetail::Gray ? 1 : 2, [&](Index part) {
        if (part == 1) {
            // The gray decode reports any error in the file.
            result.photo.colors =
                tryInvoke([&] { return decodeColors(bytes, getMaxColorPixels(detail)); }).value_or(nullptr);
            return;
        }
        const DecodedImage decoded = decodeImage(bytes, maxProbePixels);
        result.photo.gray = decoded.image.toFloatImage();
        result.originalSize = decoded.originalSize;
    });
    return result;
}

DecodedPhoto convertToPhoto(QImage image, PhotoDetail detail) {
    disableOpenCvThreads();
    const ImageSize size{image.width(), image.height()};
    checkImageSize(size);
    Photo photo{downscaleAndOrient(extractGrayChannel(image), size, maxProbePixels, 1).image.toFloatImage()};
    if (detail != PhotoDetail::Gray)
        photo.colors =
            std::make_shared<const cv::Mat>(shrinkColors(convertToBgr(std::move(image)), getMaxColorPixels(detail)));
    return {std::move(photo), size};
}

DecodedPhoto readSamplePhoto(const Sample& sample, PhotoDetail detail) {
    Photo photo = detail == PhotoDetail::FullColor ? loadSamplePhoto(sample) : Photo{sample.image->toFloatImage()};
    if (detail == PhotoDetail::PreviewColor && sample.colorReader)
        photo.colors = tryInvoke([&] { return sample.colorReader(maxProbePixels); }).value_or(nullptr);
    return {std::move(photo), sample.image->getSize()};
}

DecodedPhoto readPhoto(const std::filesystem::path& path, PhotoDetail detail) {
    return decodePhoto(readImageBytes(path), detail);
}

} // namespace facefactor
