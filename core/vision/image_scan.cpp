#include "core/vision/image_scan.h"

#include "core/base/parallel.h"

#include <opencv2/core/mat.hpp>

#include <algorithm>
#include <cmath>

namespace facefactor {
namespace {

/// A scan is single-threaded, so a large one is split. Coarser scans find a face that exceeds the overlap.
Detections scanInHalves(RegionScanner scanRegion, const cv::Mat& image, const FaceBox& region, ImageSize size) {
    constexpr int overlap = 96;
    constexpr int maxStride = 32;
    const int height = std::min((size.height + overlap + maxStride) / 2 / maxStride * maxStride, size.height);
    const float fraction = static_cast<float>(height) / static_cast<float>(size.height);
    std::array<Detections, 2> halves;
    parallelFor(std::ssize(halves), [&](Index i) {
        FaceBox half = region.transform(0, (static_cast<float>(i) - 0.5F) * (1 - fraction));
        half.height *= fraction;
        halves.at(i) = scanRegion(image, half, {size.width, height});
    });
    halves.front().append_range(halves.back());
    return halves.front();
}

} // namespace

bool overlapsFace(const FaceBox& a, const FaceBox& b) {
    return std::hypot(a.x - b.x, a.y - b.y) < std::max(a.width, b.width) / 2;
}

Detections suppressNonMaxima(Detections faces) {
    std::ranges::stable_sort(faces, std::greater{}, &FaceDetection::confidence);
    Detections maxima;
    for (const FaceDetection& face : faces) {
        if (std::ranges::none_of(maxima, [&](const FaceDetection& other) { return overlapsFace(face.box, other.box); }))
            maxima.push_back(face);
    }
    return maxima;
}

Detections scanImage(RegionScanner scanRegion, const cv::Mat& image, Index pixelCount, int quarterTurns) {
    // Rounding the sides lets pooled detectors be reused. The margin helps with faces at the border.
    constexpr float sideStep = 32;
    constexpr float margin = 12;
    constexpr float maxSide = 8000;
    constexpr Index maxUnsplitPixels = 500'000;
    FaceBox region =
        makeFullImageBox({image.cols, image.rows}).transform(0, 0, 1, 90 * static_cast<float>(quarterTurns));
    if (quarterTurns % 2 != 0)
        std::swap(region.width, region.height);
    const float scale = std::min(std::sqrt(static_cast<float>(pixelCount) / (region.width * region.height)),
                                 maxSide / std::max(region.width, region.height));
    const auto padSide = [&](float& length) {
        const float side = std::max(2.0F, std::ceil((length * scale + margin) / sideStep)) * sideStep;
        length = side / scale;
        return static_cast<int>(side);
    };
    const ImageSize size{padSide(region.width), padSide(region.height)};
    return size.getPixelCount() > maxUnsplitPixels ? scanInHalves(scanRegion, image, region, size)
                                                   : scanRegion(image, region, size);
}

std::vector<Index> planScanSizes(const cv::Mat& image, Index downsampling) {
    constexpr Index minPixels = 112 * 112;
    constexpr Index maxPixels = 2'000'000;
    std::vector<Index> sizes{std::clamp(static_cast<Index>(image.total()) / downsampling, minPixels, maxPixels)};
    while (sizes.back() > 4 * minPixels)
        sizes.push_back(std::max(sizes.back() / 12, minPixels));
    std::ranges::reverse(sizes);
    return sizes;
}

} // namespace facefactor
