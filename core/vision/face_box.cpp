#include "core/vision/face_box.h"

#include "core/data/image_operations.h"
#include "core/data/opencv_view.h"

#include <opencv2/imgproc.hpp>

#include <numbers>

namespace facefactor {
namespace {

constexpr float radiansPerDegree = std::numbers::pi_v<float> / 180;

} // namespace

FaceBox FaceBox::transform(float right, float down, float scale, float rotationDegrees) const {
    const float cosine = std::cos(degrees * radiansPerDegree);
    const float sine = std::sin(degrees * radiansPerDegree);
    return {x + cosine * right * width - sine * down * height, y + sine * right * width + cosine * down * height,
            width * scale, height * scale, degrees + rotationDegrees};
}

FaceBox makeFullImageBox(ImageSize size) {
    const auto width = static_cast<float>(size.width);
    const auto height = static_cast<float>(size.height);
    return {width / 2, height / 2, width, height};
}

FaceBox scaleBox(const FaceBox& box, float factor) {
    return {box.x * factor, box.y * factor, box.width * factor, box.height * factor, box.degrees};
}

Image cropImage(const Image& image, const FaceBox& box, ImageSize size) {
    if (box == makeFullImageBox(getImageSize(image)))
        return resizeImage(image, size);
    // Sampling a large box sparsely would alias, so it is supersampled and then averaged.
    const int supersampling = std::clamp(static_cast<int>(box.width / static_cast<float>(size.width) + 0.7F), 1, 8);
    Image supersampled(size.height * supersampling, size.width * supersampling);
    const auto columns = static_cast<float>(supersampled.cols());
    const auto rows = static_cast<float>(supersampled.rows());
    const FaceBox first = box.transform(0.5F / columns - 0.5F, 0.5F / rows - 0.5F);
    const FaceBox right = first.transform(1, 0);
    const FaceBox down = first.transform(0, 1);
    // The views are transposed, so y comes first.
    const cv::Matx23f toSource((down.y - first.y) / rows, (right.y - first.y) / columns, first.y - 0.5F,
                               (down.x - first.x) / rows, (right.x - first.x) / columns, first.x - 0.5F);
    const cv::Mat target = makeTransposedView(supersampled);
    // Bilinear interpolation blurs the fine texture that descriptors use, but suffices if pixels are averaged anyway.
    const bool usesCubic = supersampling == 1 && size.getPixelCount() > 4096;
    cv::warpAffine(makeTransposedView(image), target, toSource, target.size(),
                   (usesCubic ? cv::INTER_CUBIC : cv::INTER_LINEAR) | cv::WARP_INVERSE_MAP, cv::BORDER_REPLICATE);
    return usesCubic ? supersampled.cwiseMax(0.0F).cwiseMin(1.0F) : resizeImage(supersampled, size);
}

} // namespace facefactor
