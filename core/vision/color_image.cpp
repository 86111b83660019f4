#include "core/vision/color_image.h"

#include "core/data/opencv_view.h"

#include <opencv2/imgproc.hpp>

namespace facefactor {

cv::Mat toColorImage(const Image& gray) {
    cv::Mat bytes;
    makeTransposedView(gray).convertTo(bytes, CV_8U, 255);
    cv::Mat colorImage;
    cv::cvtColor(bytes.t(), colorImage, cv::COLOR_GRAY2BGR);
    return colorImage;
}

Image toGrayImage(const cv::Mat& colorImage) {
    cv::Mat bytes;
    cv::cvtColor(colorImage, bytes, cv::COLOR_BGR2GRAY);
    Image gray(colorImage.rows, colorImage.cols);
    cv::Mat(bytes.t()).convertTo(makeTransposedView(gray), CV_32F, 1.0 / 255);
    return gray.cwiseMin(1.0F);
}

cv::Mat addWarmTintIfGray(const cv::Mat& colorImage) {
    // Compression leaves small channel differences in a gray image.
    constexpr double maxGrayChannelDifference = 1.5;
    static const cv::Mat lookupTable = [] {
        cv::Mat table(1, 256, CV_8UC3);
        for (int level = 0; level < table.cols; ++level) {
            const auto applyGamma = [&](double gamma) {
                return cv::saturate_cast<uchar>(255 * std::pow(level / 255.0, gamma));
            };
            table.at<cv::Vec3b>(level) = {applyGamma(1.25), applyGamma(1.06), applyGamma(0.8)};
        }
        return table;
    }();
    std::array<cv::Mat, 3> planes;
    cv::split(colorImage, planes.data());
    if (cv::norm(planes[0], planes[2], cv::NORM_L1) >
        maxGrayChannelDifference * static_cast<double>(colorImage.total()))
        return colorImage;
    cv::Mat tinted;
    cv::LUT(colorImage, lookupTable, tinted);
    return tinted;
}

cv::Mat cropColorImage(const cv::Mat& colorImage, const FaceBox& box, ImageSize size) {
    disableOpenCvThreads();
    const auto columns = static_cast<float>(size.width);
    const auto rows = static_cast<float>(size.height);
    const cv::Rect bounds =
        cv::RotatedRect({box.x, box.y}, {box.width + 4, box.height + 4}, box.degrees).boundingRect() &
        cv::Rect({}, colorImage.size());
    cv::Mat crop = cv::Mat::zeros(size.height, size.width, CV_8UC3);
    if (bounds.empty())
        return crop;
    // Sampling a large box sparsely would alias, so blocks of pixels are averaged first.
    const int blockSide = std::clamp(static_cast<int>(std::min(box.width / columns + 0.3F, 1e4F)), 1,
                                     std::min(bounds.width, bounds.height));
    const cv::Size reducedSize = bounds.size() / blockSide;
    cv::Mat source = colorImage(cv::Rect(bounds.tl(), reducedSize * blockSide));
    if (blockSide > 1)
        cv::resize(cv::Mat(source), source, reducedSize, 0, 0, cv::INTER_AREA);
    const auto mapToSource = [&](float x, float y) {
        const FaceBox at = box.transform((x + 0.5F) / columns - 0.5F, (y + 0.5F) / rows - 0.5F);
        return (cv::Point2f(at.x, at.y) - cv::Point2f(bounds.tl())) / blockSide - cv::Point2f(0.5F, 0.5F);
    };
    const cv::Point2f first = mapToSource(0, 0);
    const cv::Point2f right = (mapToSource(columns, 0) - first) / columns;
    const cv::Point2f down = (mapToSource(0, rows) - first) / rows;
    cv::warpAffine(source, crop, cv::Matx23f(right.x, down.x, first.x, right.y, down.y, first.y), crop.size(),
                   cv::INTER_LINEAR | cv::WARP_INVERSE_MAP);
    return crop;
}

} // namespace facefactor
