#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace facefactor {

struct ImageFormat {
    /// QImageReader's name for the format, if Qt supports it.
    const char* name;
    /// Detects truncation, which Qt pads without an error in several formats.
    bool (*isComplete)(std::string_view bytes);
    /// The bytes from the start of the EXIF data. Null for formats without EXIF, and for TIFF, which Qt orients itself.
    std::string_view (*findExif)(std::string_view bytes) = nullptr;

    /// The EXIF orientation, from 1 (upright) to 8.
    [[nodiscard]] int readOrientation(std::string_view bytes) const;
};

inline constexpr const char* truncatedImageMessage = "The image is cut off or damaged.";

/// Removes the tRNS chunk, whose transparent gray Qt would decode as black. Empty if there is no such chunk.
std::string stripPngTransparency(std::string_view png);

/// The number of leading bytes that detectImageFormat() needs.
inline constexpr std::size_t signatureLength = 16;

/// The format of a file that begins with `start`; null if it is unsupported.
const ImageFormat* detectImageFormat(std::string_view start);

/// Whether the file is in a camera raw format, or is a TIFF whose first image is only a preview of another.
bool isCameraRaw(std::string_view bytes);

bool hasImageExtension(std::string_view name);

} // namespace facefactor
