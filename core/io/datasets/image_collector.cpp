#include "core/io/datasets/image_collector.h"

#include "core/base/parallel.h"
#include "core/base/try_invoke.h"
#include "core/io/datasets/file_names.h"
#include "core/io/files/read_limits.h"

#include <algorithm>
#include <atomic>
#include <format>

namespace facefactor {

Index computePixelBudget(Index imageCount) {
    constexpr Index maxPixelsPerImage = Index{1} << 17;
    constexpr Index maxTotalPixels = Index{1} << 29;
    return std::min(maxPixelsPerImage, maxTotalPixels / std::max<Index>(imageCount, 1));
}

void checkFileCount(Index count) {
    if (count > limit::datasetFiles)
        throw Error(std::format("The dataset has more than {} files or images, which is the limit. Open a part of it.",
                                limit::datasetFiles),
                    field::dataset);
}

std::size_t hashImageBytes(std::string_view bytes) {
    return std::hash<std::string_view>{}(bytes);
}

ColorImage decodeOriginal(const std::string& name, std::size_t expectedHash,
                          const std::function<std::string()>& readBytes, Index maxPixels) {
    const auto bytes = tryInvoke(readBytes);
    if (!bytes)
        throw Error(std::format("The image '{}' cannot be read again at full resolution. {}", escapeFileName(name),
                                bytes.error().what()),
                    field::dataset);
    if (hashImageBytes(*bytes) != expectedHash)
        throw Error(std::format("The image '{}' has changed since the dataset was opened. Open the dataset again.",
                                escapeFileName(name)),
                    field::dataset);
    return decodeColors(*bytes, maxPixels);
}

ImageFile ImageFile::fromDisk(std::string name, const std::filesystem::path& path) {
    struct Source {
        /// A string uses less memory than std::filesystem::path, which also stores its components.
        std::string path;
        /// The hash of the bytes that the sample was decoded from.
        std::size_t hash = 0;
    };
    const auto source = std::make_shared<Source>(path.string());
    return {std::move(name),
            [source](Index maxPixels) {
                const std::string bytes = readImageBytes(source->path);
                source->hash = hashImageBytes(bytes);
                return decodeImage(bytes, maxPixels);
            },
            [source](Index maxPixels) {
                return decodeOriginal(
                    source->path, source->hash, [&] { return readImageBytes(source->path); }, maxPixels);
            }};
}

ImageCollector::ImageCollector(Index fileCount, Monitor& monitor, PreviewCallback onPreview)
    : fileCount_(fileCount), monitor_(monitor), onPreview_(std::move(onPreview)) {}

void ImageCollector::addFiles(std::span<const ImageFile> files) {
    while (onPreview_ && !files.empty()) {
        const auto count = std::min<std::size_t>(previewSampleCount, files.size());
        decodeFiles(files.first(count));
        files = files.subspan(count);
        if (!dataset_.samples.empty())
            std::exchange(onPreview_, {})(dataset_.samples);
    }
    decodeFiles(files);
}

void ImageCollector::addSkippedFiles(std::vector<SkippedFile> files) {
    std::ranges::move(files, std::back_inserter(dataset_.skipped));
}

void ImageCollector::decodeFiles(std::span<const ImageFile> files) {
    const Index maxPixels = computePixelBudget(fileCount_);
    const Index reportInterval = 1 + fileCount_ / 200;
    std::vector<std::variant<SkippedFile, Sample>> results(files.size());
    std::atomic<Index> done = doneCount_;
    parallelFor(std::ssize(files), [&](Index i) {
        try {
            auto [image, originalSize, isLossy] = files[i].decode(maxPixels);
            results[i] = Sample{.name = files[i].name,
                                .image = std::make_shared<StoredImage>(std::move(image)),
                                .originalSize = originalSize,
                                .isLossy = isLossy,
                                .colorReader = files[i].colorReader};
        } catch (const Error& error) {
            results[i] = SkippedFile{files[i].name, error.what()};
        }
        if (const Index count = ++done; count % reportInterval == 0)
            monitor_.onProgress("Reading images", static_cast<double>(count) / static_cast<double>(fileCount_));
    });
    doneCount_ = done;
    for (auto& result : results) {
        if (auto* sample = get_if<Sample>(&result))
            dataset_.samples.push_back(std::move(*sample));
        else
            dataset_.skipped.push_back(std::move(get<SkippedFile>(result)));
    }
}

Dataset ImageCollector::finish(const std::filesystem::path& source) {
    if (!dataset_.samples.empty())
        return std::move(dataset_);
    std::string message = std::format("'{}' holds no images.", escapeFileName(source.native()));
    const auto& skipped = dataset_.skipped;
    const auto matrixFile = std::ranges::find_if(
        skipped, [](const SkippedFile& file) { return toLowerAscii(file.path).ends_with(".mat"); });
    if (matrixFile != skipped.end())
        message += std::format(" To use the matrix file '{}', open that file itself.", matrixFile->path);
    else if (!skipped.empty())
        message += std::format(" Skipped {}, such as '{}': {}", formatCount(std::ssize(skipped), "file", "files"),
                               skipped.back().path, skipped.back().reason);
    else
        message += " Choose one with a folder of images for each person.";
    throw Error(message, field::dataset);
}

} // namespace facefactor
