#include "core/io/images/heif_decoder.h"

#include "core/base/error.h"
#include "core/io/images/image_formats.h"

#include <QtEndian>
#include <libheif/heif_cxx.h>

#include <format>
#include <span>

namespace facefactor {
namespace {

/// Renames the item references that lead to metadata, auxiliary images and thumbnails, among `boxes` and below.
/// Decoding the primary image needs none of them, and libheif 1.15 rejects a file in which one has several targets, or
/// a target of an unknown type. iPhones write both since iOS 18, for the HDR gain map.
void disableUnusedReferences(std::span<char> boxes, int depth = 0) {
    constexpr std::size_t headerLength = 8;
    constexpr std::size_t versionLength = 4;
    while (boxes.size() >= headerLength) {
        std::uint64_t length = qFromBigEndian<quint32>(boxes.data());
        std::size_t bodyOffset = headerLength;
        if (length == 1 && boxes.size() >= 2 * headerLength) {
            length = qFromBigEndian<quint64>(&boxes[headerLength]);
            bodyOffset = 2 * headerLength;
        } else if (length == 0) {
            length = boxes.size();
        }
        if (length < bodyOffset || length > boxes.size())
            return;
        const std::string_view type(&boxes[4], 4);
        if (depth == 2 && (type == "cdsc" || type == "auxl" || type == "thmb"))
            std::string_view("free").copy(&boxes[4], 4);
        else if (depth < 2 && type == (depth == 0 ? "meta" : "iref") && length >= bodyOffset + versionLength)
            disableUnusedReferences(boxes.first(length).subspan(bodyOffset + versionLength), depth + 1);
        boxes = boxes.subspan(length);
    }
}

} // namespace

QImage decodeHeif(std::string_view bytes, const std::function<void(ImageSize)>& checkSize) {
    std::string patched(bytes);
    disableUnusedReferences(patched);
    try {
        heif::Context file;
        file.read_from_memory_without_copy(patched.data(), patched.size());
        heif::ImageHandle main = file.get_primary_image_handle();
        checkSize({main.get_width(), main.get_height()});
        const heif::Image image = main.decode_image(heif_colorspace_RGB, heif_chroma_interleaved_RGB);
        int stride = 0;
        const std::uint8_t* pixels = image.get_plane(heif_channel_interleaved, &stride);
        return QImage(pixels, image.get_width(heif_channel_interleaved), image.get_height(heif_channel_interleaved),
                      stride, QImage::Format_RGB888)
            .convertToFormat(QImage::Format_RGB32);
    } catch (const heif::Error& error) {
        if (error.get_code() == heif_error_Unsupported_feature || error.get_code() == heif_error_Unsupported_filetype)
            throw Error(std::format("This kind of HEIC or AVIF image cannot be read ({}). Convert it to JPEG.",
                                    error.get_message()));
        if (error.get_subcode() == heif_suberror_No_meta_box && bytes.contains("moov"))
            throw Error("The file is a HEIC or AVIF sequence without a still image. Export a frame as JPEG.");
        throw Error(truncatedImageMessage);
    }
}

} // namespace facefactor
