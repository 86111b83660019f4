#pragma once

#include "core/io/datasets/readers.h"
#include "core/io/images/image_reader.h"

#include <span>

namespace facefactor {

/// The maximum number of samples passed to a PreviewCallback.
inline constexpr Index previewSampleCount = 24;

/// The maximum pixel count of each of `imageCount` images, which bounds the dataset's memory.
Index computePixelBudget(Index imageCount);

/// Throws an Error if `count` exceeds limit::datasetFiles.
void checkFileCount(Index count);

/// Valid within one process only.
std::size_t hashImageBytes(std::string_view bytes);

/// Decodes a sample's file again, in color. Throws an Error that names the image if `readBytes` fails or its result
/// does not have `expectedHash`: a fallback to the downscaled gray image would change the face network's results.
ColorImage decodeOriginal(const std::string& name, std::size_t expectedHash,
                          const std::function<std::string()>& readBytes, Index maxPixels);

struct ImageFile {
    /// Becomes the sample's name.
    std::string name;
    std::function<DecodedImage(Index maxPixels)> decode;
    ColorReader colorReader{};

    static ImageFile fromDisk(std::string name, const std::filesystem::path& path);
};

/// Decodes files in parallel into a dataset's samples, preserving their order, and records failures as skipped files.
class ImageCollector {
public:
    /// `fileCount` is the total over all calls of addFiles().
    ImageCollector(Index fileCount, Monitor& monitor, PreviewCallback onPreview = {});

    void addFiles(std::span<const ImageFile> files);
    void addSkippedFiles(std::vector<SkippedFile> files);

    /// Throws an Error that names `source` if no image could be read.
    Dataset finish(const std::filesystem::path& source);

private:
    void decodeFiles(std::span<const ImageFile> files);

    Index fileCount_;
    Index doneCount_ = 0;
    Monitor& monitor_;
    PreviewCallback onPreview_;
    Dataset dataset_{};
};

} // namespace facefactor
