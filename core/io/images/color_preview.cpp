#include "core/io/images/color_preview.h"

#include "core/base/try_invoke.h"
#include "core/vision/color_image.h"

#include <opencv2/imgproc.hpp>

namespace facefactor {

QImage toColorQImage(const ColorImage& colors, ImageSize size) {
    QImage image(size.width, size.height, QImage::Format_BGR888);
    const cv::Mat view(size.height, size.width, CV_8UC3, image.bits(), image.bytesPerLine());
    cv::resize(*colors, view, view.size(), 0, 0, cv::INTER_AREA);
    return image;
}

QImage makeColorPreview(const Sample& sample, const FaceBox& box, int side) {
    const FaceBox fullBox = makeFullImageBox(sample.image->getSize());
    const FaceBox region = box.width > 0 ? box : fullBox;
    const float zoom = static_cast<float>(side) / std::min(region.width, region.height);
    const auto maxPixels = static_cast<Index>(2 * zoom * zoom * fullBox.width * fullBox.height);
    // Views fall back to the dataset's gray image if the file has changed.
    const ColorImage colors =
        sample.colorReader ? tryInvoke([&] { return sample.colorReader(maxPixels); }).value_or(nullptr) : nullptr;
    if (!colors)
        return {};
    if (region == fullBox)
        return toColorQImage(colors, {colors->cols, colors->rows});
    const float scale = static_cast<float>(colors->cols) / fullBox.width;
    const ImageSize size{qRound(zoom * region.width), qRound(zoom * region.height)};
    const FaceBox scaled{scale * box.x, scale * box.y, scale * box.width, scale * box.height, box.degrees};
    return toColorQImage(std::make_shared<const cv::Mat>(cropColorImage(*colors, scaled, size)), size);
}

} // namespace facefactor
