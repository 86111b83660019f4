#include "core/data/crop.h"

#include "core/base/error.h"
#include "core/base/parallel.h"

#include <opencv2/core/mat.hpp>

#include <algorithm>
#include <cmath>
#include <format>

namespace facefactor {
namespace {

/// At least one pixel, within an image of `size`.
cv::Rect toPixelRect(const CropRegion& region, ImageSize size) {
    const auto scale = [](double fraction, int length, int minimum, int maximum) {
        return std::clamp(static_cast<int>(std::lround(fraction * length)), minimum, maximum);
    };
    const int width = scale(region.width, size.width, 1, size.width);
    const int height = scale(region.height, size.height, 1, size.height);
    return {scale(region.left, size.width, 0, size.width - width),
            scale(region.top, size.height, 0, size.height - height), width, height};
}

std::shared_ptr<const StoredImage> cropStoredImage(const StoredImage& image, const CropRegion& region) {
    const cv::Rect pixels = toPixelRect(region, image.getSize());
    return std::make_shared<const StoredImage>(image.copyRegion(pixels.x, pixels.y, {pixels.width, pixels.height}));
}

ColorReader makeCroppingReader(ColorReader readWholeImage, const CropRegion& region) {
    return [readWholeImage = std::move(readWholeImage), region](Index maxPixels) -> ColorImage {
        const double wholePixelCount = static_cast<double>(maxPixels) / (region.width * region.height);
        const ColorImage whole = readWholeImage(static_cast<Index>(std::min<double>(wholePixelCount, maxColorPixels)));
        if (!whole)
            return nullptr;
        return std::make_shared<const cv::Mat>((*whole)(toPixelRect(region, {whole->cols, whole->rows})).clone());
    };
}

} // namespace

CropRegion parseCropRegion(std::string_view text) {
    // Each of two fractions may have been rounded up by toText().
    constexpr double maxExtent = 1.0002;
    std::vector<double> values;
    for (const std::string& part : splitText(text, ','))
        values.push_back(parseNumber(part).value_or(-1));
    if (values.size() != 4 || std::ranges::min(values) < 0 || values[2] == 0 || values[3] == 0 ||
        values[0] + values[2] > maxExtent || values[1] + values[3] > maxExtent)
        throw Error(std::format("'crop' is '{}', but must be LEFT,TOP,WIDTH,HEIGHT as fractions of the image, with "
                                "LEFT + WIDTH and TOP + HEIGHT at most 1, such as 0.25,0.1,0.5,0.8.",
                                text),
                    field::dataset);
    return {values[0], values[1], values[2], values[3]};
}

std::string toText(const CropRegion& region) {
    std::vector values{region.left, region.top, region.width, region.height};
    for (double& value : values)
        value = std::round(value * 1e4) / 1e4;
    return joinNumbers(values, ",");
}

CropRegion composeCrops(const CropRegion& outer, const CropRegion& inner) {
    return {outer.left + inner.left * outer.width, outer.top + inner.top * outer.height, inner.width * outer.width,
            inner.height * outer.height};
}

void cropSamples(Dataset& dataset, const CropRegion& region) {
    if (dataset.hasFeatureVectors)
        throw Error(std::format("'crop' needs images, but '{}' holds feature vectors.", dataset.name), field::dataset);
    parallelFor(std::ssize(dataset.samples), [&](Index i) {
        Sample& sample = dataset.samples[i];
        sample.image = cropStoredImage(*sample.image, region);
        if (sample.unmaskedImage)
            sample.unmaskedImage = cropStoredImage(*sample.unmaskedImage, region);
        if (sample.originalSize.getPixelCount() > 0) {
            const cv::Rect original = toPixelRect(region, sample.originalSize);
            sample.originalSize = {original.width, original.height};
        }
        if (sample.colorReader)
            sample.colorReader = makeCroppingReader(std::move(sample.colorReader), region);
    });
    dataset.inputChanges.push_back("crop=" + toText(region));
}

} // namespace facefactor
