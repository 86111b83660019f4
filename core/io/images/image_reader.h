#pragma once

#include "core/data/dataset.h"

#include <filesystem>

class QImage;

namespace facefactor {

/// Probe photos are downscaled to this pixel count, at which small faces remain detectable.
inline constexpr Index maxProbePixels = 2'000'000;

struct DecodedImage {
    /// Gray, with the EXIF orientation applied, and downscaled to at most `maxPixels`.
    StoredImage image;
    /// After the EXIF orientation is applied.
    ImageSize originalSize;
    /// The file has a lossy format.
    bool isLossy = false;
};

/// The undecoded file. Throws an Error, without the file's name, if it is unreadable, oversized or no image.
std::string readImageBytes(const std::filesystem::path& path);

/// Detects the format from the content. Throws an Error for an empty, truncated, oversized or unreadable image.
DecodedImage decodeImage(std::string_view bytes, Index maxPixels);

/// As decodeImage(). The Error omits the file name, which callers add.
DecodedImage readImage(const std::filesystem::path& path, Index maxPixels);

/// Null for the formats that are decoded as gray only, such as 16-bit PGM and float TIFF.
ColorImage decodeColors(std::string_view bytes, Index maxPixels = maxColorPixels);

/// PreviewColor has the resolution of the gray image; FullColor, for the face network, has the file's.
enum class PhotoDetail { Gray, PreviewColor, FullColor };

struct DecodedPhoto {
    /// The gray image has at most `maxProbePixels`.
    Photo photo;
    ImageSize originalSize;
};

DecodedPhoto decodePhoto(std::string_view bytes, PhotoDetail detail);
DecodedPhoto readPhoto(const std::filesystem::path& path, PhotoDetail detail);
/// Throws an Error if `detail` is FullColor and the sample's file has changed. PreviewColor may yield null colors.
DecodedPhoto readSamplePhoto(const Sample& sample, PhotoDetail detail);
/// For a camera frame or a pasted image: gives the same gray values and limits as a lossless file of `image`.
DecodedPhoto convertToPhoto(QImage image, PhotoDetail detail);

} // namespace facefactor
