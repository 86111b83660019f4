#include "core/data/image_operations.h"

#include "core/data/opencv_view.h"

#include <opencv2/imgproc.hpp>

namespace facefactor {

void disableOpenCvThreads() {
    [[maybe_unused]] static const bool isSerial = (cv::setNumThreads(0), true);
}

cv::Mat makeTransposedView(const Image& image) {
    disableOpenCvThreads();
    return {static_cast<int>(image.cols()), static_cast<int>(image.rows()), CV_32F, const_cast<float*>(image.data())};
}

Image resizeImage(const Image& image, ImageSize size) {
    if (getImageSize(image) == size)
        return image;
    Image result(size.height, size.width);
    const cv::Mat target = makeTransposedView(result);
    const bool shrinks = size.width <= image.cols() && size.height <= image.rows();
    if (!shrinks && (size.width < image.cols() || size.height < image.rows())) {
        const ImageSize smaller{std::min(size.width, getImageSize(image).width),
                                std::min(size.height, getImageSize(image).height)};
        return resizeImage(resizeImage(image, smaller), size);
    }
    cv::resize(makeTransposedView(image), target, target.size(), 0, 0, shrinks ? cv::INTER_AREA : cv::INTER_LINEAR);
    return result;
}

ImageSize limitPixelCount(ImageSize size, Index maxPixels) {
    if (size.getPixelCount() <= maxPixels)
        return size;
    const double scale = std::sqrt(static_cast<double>(maxPixels) / static_cast<double>(size.getPixelCount()));
    const int width = std::clamp(static_cast<int>(size.width * scale + 1e-9), 1, static_cast<int>(maxPixels));
    return {width, std::clamp(static_cast<int>(size.height * scale + 1e-9), 1, static_cast<int>(maxPixels / width))};
}

Image shiftImage(const Image& image, int right, int down) {
    Image result(image.rows(), image.cols());
    const Index rowShift = std::min<Index>(std::abs(down), image.rows() - 1);
    const Index copiedRowCount = image.rows() - rowShift;
    for (Index x = 0; x < image.cols(); ++x) {
        const auto source = image.col(std::clamp<Index>(x - right, 0, image.cols() - 1));
        result.col(x).setConstant(source(down > 0 ? 0 : image.rows() - 1));
        result.col(x).segment(down > 0 ? rowShift : 0, copiedRowCount) =
            source.segment(down > 0 ? 0 : rowShift, copiedRowCount);
    }
    return result;
}

Image blurImage(const Image& image, double sigma) {
    Image result(image.rows(), image.cols());
    const int taps = 2 * static_cast<int>(std::ceil(3 * sigma)) + 1;
    cv::GaussianBlur(makeTransposedView(image), makeTransposedView(result), {taps, taps}, sigma, sigma,
                     cv::BORDER_REFLECT);
    return result;
}

} // namespace facefactor
