#include "core/io/images/image_formats.h"

#include "core/base/text.h"

#include <libexif/exif-data.h>
#include <tiff.h>

#include <algorithm>
#include <array>
#include <memory>

namespace facefactor {
namespace {

using namespace std::string_view_literals;

/// Zero past the end.
std::size_t readByte(std::string_view bytes, std::size_t position) {
    return position < bytes.size() ? static_cast<unsigned char>(bytes[position]) : 0;
}

std::size_t readLittleEndian(std::string_view bytes, std::size_t position, std::size_t length) {
    std::size_t value = 0;
    while (length-- > 0)
        value = value << 8 | readByte(bytes, position + length);
    return value;
}

std::size_t readBigEndian(std::string_view bytes, std::size_t position, std::size_t length) {
    std::size_t value = 0;
    for (std::size_t i = 0; i < length; ++i)
        value = value << 8 | readByte(bytes, position + i);
    return value;
}

/// The bytes from after `label` to the end of the file, for the first `targetMarker` segment that starts with `label`.
std::string_view findJpegSegment(std::string_view bytes, std::size_t targetMarker, std::string_view label = {}) {
    constexpr std::size_t startOfScan = 0xDA;
    for (std::size_t position = bytes.find('\xFF', 2); position < bytes.size() - 4;
         position = bytes.find('\xFF', position)) {
        const std::size_t marker = readByte(bytes, position + 1);
        if (marker == targetMarker && bytes.substr(position + 4).starts_with(label))
            return bytes.substr(position + 4 + label.size());
        if (marker == startOfScan)
            break;
        position += marker == 0xFF || marker == 0 ? 1 : 2 + readBigEndian(bytes, position + 2, 2);
    }
    return {};
}

std::string_view findJpegExif(std::string_view bytes) {
    return findJpegSegment(bytes, 0xE1, "Exif\0\0"sv);
}

/// The chunk's offset, or `bytes.size()` if there is none.
std::size_t findPngChunk(std::string_view bytes, std::string_view name) {
    for (std::size_t position = 8; position + 8 <= bytes.size(); position += 12 + readBigEndian(bytes, position, 4)) {
        if (bytes.substr(position + 4, 4) == name)
            return position;
    }
    return bytes.size();
}

std::string_view findPngExif(std::string_view bytes) {
    return bytes.substr(std::min(findPngChunk(bytes, "eXIf") + 8, bytes.size()));
}

std::string_view findWebpExif(std::string_view bytes) {
    for (std::size_t position = 12; position + 14 <= bytes.size();
         position += 8 + (readLittleEndian(bytes, position + 4, 4) + 1) / 2 * 2) {
        if (bytes.substr(position, 4) == "EXIF")
            return bytes.substr(bytes.substr(position + 8, 4) == "Exif" ? position + 14 : position + 8);
    }
    return {};
}

bool isCompletePng(std::string_view bytes) {
    return bytes.rfind("IEND\xAE\x42\x60\x82") != std::string_view::npos;
}

/// Only the first frame is decoded, so only it must be complete.
bool isCompleteGif(std::string_view bytes) {
    const auto getPaletteLength = [&](std::size_t flagsOffset) -> std::size_t {
        const std::size_t flags = readByte(bytes, flagsOffset);
        return (flags & 0x80) != 0 ? 6U << (flags & 7) : 0;
    };
    for (std::size_t position = 13 + getPaletteLength(10); position < bytes.size(); ++position) {
        const bool isFrame = bytes[position] == ',';
        position += isFrame ? 11 + getPaletteLength(position + 9) : 2;
        while (readByte(bytes, position) != 0)
            position += readByte(bytes, position) + 1;
        if (isFrame)
            return position < bytes.size();
    }
    return false;
}

bool isCompleteBmp(std::string_view bytes) {
    constexpr std::size_t oldHeaderLength = 12;
    const bool isOld = readLittleEndian(bytes, 14, 4) == oldHeaderLength;
    const std::size_t start = readLittleEndian(bytes, 10, 4);
    const std::size_t compression = isOld ? 0 : readLittleEndian(bytes, 30, 4);
    if (compression == 1 || compression == 2)
        return start + readLittleEndian(bytes, 34, 4) <= bytes.size();
    const std::size_t side = isOld ? 2 : 4;
    const std::size_t rowBits = readLittleEndian(bytes, 18, side) * readLittleEndian(bytes, 20 + 2 * side, 2);
    const std::int64_t height = static_cast<std::int32_t>(readLittleEndian(bytes, 18 + side, side));
    return start + (rowBits + 31) / 32 * 4 * static_cast<std::size_t>(std::abs(height)) <= bytes.size();
}

bool isCompleteWebp(std::string_view bytes) {
    return 8 + readLittleEndian(bytes, 4, 4) <= bytes.size();
}

/// For formats whose decoder detects truncation itself.
bool assumeComplete(std::string_view /*bytes*/) {
    return true;
}

/// An image file directory of a classic TIFF. libtiff rejects those of several raw formats, which omit required tags.
struct TiffDirectory {
    std::string_view bytes;
    std::size_t offset;

    static constexpr std::size_t entryLength = 12;

    [[nodiscard]] std::size_t readInteger(std::size_t position, std::size_t length) const {
        return bytes.starts_with("II") ? readLittleEndian(bytes, position, length)
                                       : readBigEndian(bytes, position, length);
    }

    [[nodiscard]] std::size_t getEndOffset() const { return offset + 2 + entryLength * readInteger(offset, 2); }

    /// The first value of a tag of 16-bit or 32-bit integers; 0 if the directory lacks the tag.
    [[nodiscard]] std::size_t readTag(std::size_t tag) const {
        for (std::size_t position = offset + 2, end = getEndOffset(); position < end; position += entryLength) {
            if (readInteger(position, 2) != tag)
                continue;
            const std::size_t length = readInteger(position + 2, 2) == TIFF_SHORT ? 2 : 4;
            const bool isInline = length * readInteger(position + 4, 4) <= 4;
            return readInteger(isInline ? position + 8 : readInteger(position + 8, 4), length);
        }
        return 0;
    }

    [[nodiscard]] bool holdsSensorData() const {
        constexpr std::size_t linearRaw = 34892;
        const std::size_t photometric = readTag(TIFFTAG_PHOTOMETRIC);
        return photometric == PHOTOMETRIC_CFA || photometric == linearRaw;
    }
};

/// TIFF decoders read the first directory, where raw formats keep a preview or undeveloped sensor data.
bool isRawTiff(std::string_view bytes) {
    TiffDirectory first{bytes, 0};
    first.offset = first.readInteger(4, 4);
    const TiffDirectory child{bytes, first.readTag(TIFFTAG_SUBIFD)};
    const bool hasChild = child.offset != 0;
    const bool isReduced = (first.readTag(TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) != 0;
    // A reduced image that is alone in its file, such as one level of a pyramid, is not a preview.
    const bool isPreview =
        isReduced && (hasChild || first.readInteger(first.getEndOffset(), 4) != 0 || first.readTag(TIFFTAG_MAKE) != 0);
    const bool isCanonRaw = bytes.size() > 10 && bytes.substr(8, 3) == "CR\x02";
    return isPreview || isCanonRaw || first.readTag(TIFFTAG_DNGVERSION) != 0 || first.holdsSensorData() ||
           (hasChild &&
            (child.holdsSensorData() || child.readTag(TIFFTAG_IMAGEWIDTH) > first.readTag(TIFFTAG_IMAGEWIDTH)));
}

} // namespace

bool isCameraRaw(std::string_view bytes) {
    if (bytes.starts_with("II*\0"sv) || bytes.starts_with("MM\0*"sv))
        return isRawTiff(bytes);
    // RAF, ORF (three), RW2, CRW, MRW and X3F; then CR3.
    static constexpr std::array signatures{"FUJIFILMCCD-RAW"sv,      "IIRO"sv,  "IIRS"sv, "MMOR"sv, "IIU\0"sv,
                                           "II\x1A\0\0\0HEAPCCDR"sv, "\0MRM"sv, "FOVb"sv};
    return std::ranges::any_of(signatures, [&](std::string_view signature) { return bytes.starts_with(signature); }) ||
           bytes.substr(0, signatureLength).find("ftypcrx ") == 4;
}

int ImageFormat::readOrientation(std::string_view bytes) const {
    const std::string block =
        std::string("Exif\0\0"sv).append((findExif != nullptr ? findExif(bytes) : "").substr(0, 0xFFFF));
    const std::unique_ptr<ExifData, decltype(&exif_data_unref)> exif(
        exif_data_new_from_data(reinterpret_cast<const unsigned char*>(block.data()), block.size()), exif_data_unref);
    const ExifEntry* entry = exif ? exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : nullptr;
    const int value =
        entry != nullptr && entry->size >= 2 ? exif_get_short(entry->data, exif_data_get_byte_order(exif.get())) : 1;
    return value >= 1 && value <= 8 ? value : 1;
}

std::string stripPngTransparency(std::string_view png) {
    const std::size_t position = findPngChunk(png, "tRNS");
    if (position == png.size())
        return {};
    return std::string(png).erase(position, 12 + readBigEndian(png, position, 4));
}

const ImageFormat* detectImageFormat(std::string_view start) {
    static constexpr ImageFormat jpeg{"jpeg", assumeComplete, findJpegExif}, png{"png", isCompletePng, findPngExif},
        gif{"gif", isCompleteGif}, bmp{"bmp", isCompleteBmp}, webp{"webp", isCompleteWebp, findWebpExif},
        tiff{"tiff", assumeComplete}, heif{"heif", assumeComplete};
    static constexpr std::array<ImageFormat, 3> netpbm{
        {{"pbm", assumeComplete}, {"pgm", assumeComplete}, {"ppm", assumeComplete}}};
    if (start.starts_with("\xFF\xD8\xFF"))
        return &jpeg;
    if (start.starts_with("\x89PNG"))
        return &png;
    if (start.starts_with("GIF87a") || start.starts_with("GIF89a"))
        return &gif;
    if (start.starts_with("BM") && readByte(start, 15) == 0)
        return &bmp;
    if (start.starts_with("RIFF") && start.find("WEBP") == 8)
        return &webp;
    if (start.starts_with("II*\0"sv) || start.starts_with("MM\0*"sv) || start.starts_with("II+\0"sv))
        return &tiff;
    // The major brands of still images, of bursts (msf1), and of the MIAF profiles.
    if (std::ranges::any_of(std::array{"ftyphe", "ftypavi", "ftypmif", "ftypmsf1", "ftypmiaf", "ftypMiH"},
                            [&](const char* brand) { return start.substr(0, signatureLength).find(brand) == 4; }))
        return &heif;
    if (start.size() > 2 && start[0] == 'P' && start[1] >= '1' && start[1] <= '6' && start[2] <= ' ')
        return &netpbm.at((start[1] - '1') % 3);
    return nullptr;
}

bool hasImageExtension(std::string_view name) {
    static constexpr std::array extensions{".jpg",  ".jpeg", ".jfif", ".png", ".gif", ".bmp",  ".webp", ".tif",
                                           ".tiff", ".pbm",  ".pgm",  ".ppm", ".pnm", ".heic", ".heif", ".avif"};
    const std::string lower = toLowerAscii(name);
    return std::ranges::any_of(extensions, [&](const char* extension) { return lower.ends_with(extension); });
}

} // namespace facefactor
