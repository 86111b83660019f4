#include "core/biometrics/crop_geometry.h"

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/data/image_operations.h"
#include "core/vision/cascade/cascade_detector.h"

#include <algorithm>
#include <ranges>

namespace facefactor {
namespace {

using ImageProvider = std::function<Image(Index)>;

float computeMedian(std::vector<FaceBox> boxes, float FaceBox::* member) {
    std::ranges::sort(boxes, {}, member);
    return boxes[boxes.size() / 2].*member;
}

/// The main faces of `sampleCount` evenly spaced images, in fractions of each image's width and height.
std::vector<FaceBox> detectRelativeBoxes(Index imageCount, Index sampleCount, const ImageProvider& getImage) {
    std::vector<FaceBox> faces(sampleCount);
    try {
        parallelFor(sampleCount, [&](Index j) {
            const Image image = getImage(j * imageCount / sampleCount);
            const FaceBox whole = makeFullImageBox(getImageSize(image));
            for (const FaceBox& face : detectMainFaces(image) | std::views::take(1))
                faces[j] = {face.x / whole.width, face.y / whole.height, face.width / whole.width,
                            face.height / whole.height};
        });
    } catch (const Error&) {
        // Training on crops needs no cascade; a missing one is reported when a photo needs it.
        return {};
    }
    std::erase(faces, FaceBox{});
    return faces;
}

Image computeMeanImage(Index imageCount, const ImageProvider& getImage) {
    const Index sampleCount = std::min<Index>(100, imageCount);
    Image sum = getImage(0);
    for (Index j = 1; j < sampleCount; ++j)
        sum += resizeImage(getImage(j * imageCount / sampleCount), getImageSize(sum));
    return sum / static_cast<float>(sampleCount);
}

} // namespace

bool areUncropped(const Dataset& dataset, const Indices& samples) {
    constexpr float maxFaceArea = 0.45F;
    if (dataset.workingSize.getPixelCount() <= maxAssumedCropPixels)
        return false;
    const Index sampleCount = std::min<Index>(6, std::ssize(samples));
    const auto faces = detectRelativeBoxes(std::ssize(samples), sampleCount,
                                           [&](Index j) { return dataset.samples[samples[j]].image->toFloatImage(); });
    const auto isSmall = [](const FaceBox& face) { return face.width * face.height < maxFaceArea; };
    return 2 * std::ranges::count_if(faces, isSmall) >= sampleCount;
}

CropGeometry estimateCropGeometry(ImageSize sourceSize, Index imageCount, const ImageProvider& getImage) {
    // The mean of aligned crops is a face, whose box varies less than the median of a dozen boxes.
    if (const auto mean = detectRelativeBoxes(1, 1, [&](Index) { return computeMeanImage(imageCount, getImage); });
        !mean.empty())
        return {sourceSize, mean.front().x, mean.front().y, mean.front().width};
    // A scan that finds nothing takes longest, so a small sample is tried first.
    if (detectRelativeBoxes(imageCount, std::min<Index>(4, imageCount), getImage).empty())
        return {sourceSize};
    const Index sampleCount = std::min<Index>(12, imageCount);
    const auto faces = detectRelativeBoxes(imageCount, sampleCount, getImage);
    if (4 * std::ssize(faces) < sampleCount)
        return {sourceSize};
    return {sourceSize, computeMedian(faces, &FaceBox::x), computeMedian(faces, &FaceBox::y),
            computeMedian(faces, &FaceBox::width)};
}

FaceBox computeCropBox(const CropGeometry& geometry, const FaceBox& face) {
    const FaceBox source = makeFullImageBox(geometry.sourceSize);
    const float width = face.width / geometry.faceWidth;
    const FaceBox centered{face.x, face.y, width, width * source.height / source.width, face.degrees};
    return centered.transform(0.5F - geometry.faceX, 0.5F - geometry.faceY);
}

float computeVisibleFraction(const CropGeometry& geometry, ImageSize imageSize, const FaceBox& box) {
    // Taking the best of many boxes raises non-mated scores too.
    constexpr float searchDiscount = 0.9F;
    const auto computeOverlap = [](float center, float length, int end) {
        return std::max(0.0F,
                        std::min(center + length / 2, static_cast<float>(end)) - std::max(center - length / 2, 0.0F)) /
               length;
    };
    const FaceBox source = makeFullImageBox(geometry.sourceSize);
    const float stretch = box.width / box.height * source.height / source.width;
    return (box == makeFullImageBox(imageSize) ? 1 : searchDiscount) *
           computeOverlap(box.x, box.width, imageSize.width) * computeOverlap(box.y, box.height, imageSize.height) *
           std::min(stretch, 1 / stretch);
}

bool hasTrainingSize(const CropGeometry& geometry, ImageSize size) {
    // Training photos of camera size say nothing about whether a smaller photo is cropped.
    constexpr Index maxCropPixels = 300 * 300;
    constexpr double tolerance = 9.0 / 8;
    const ImageSize source = geometry.sourceSize;
    return size == source || (size.getPixelCount() <= maxCropPixels && size.width <= tolerance * source.width &&
                              size.height <= tolerance * source.height);
}

} // namespace facefactor
