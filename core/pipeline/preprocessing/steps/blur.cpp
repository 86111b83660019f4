#include "core/data/image_operations.h"
#include "core/data/opencv_view.h"
#include "core/pipeline/preprocessing/steps/steps.h"

#include <opencv2/imgproc.hpp>

namespace facefactor {

namespace setting {
constexpr Parameter<double> blurSigma{"sigma", "Width", "1", {0.1, 20}, "The Gaussian's deviation in pixels."};
constexpr Parameter<int> medianRadius{"radius", "Radius", "1", {1, 2}, "1 looks at 3 x 3 pixels, 2 at 5 x 5."};
} // namespace setting

StepKind describeBlurStep() {
    return {.id = "blur",
            .title = "Blur",
            .help = "Smooths the image with a Gaussian, which quietens noise before edges are measured.",
            .parameters = {setting::blurSigma},
            .apply = [](const Image& image, const Parameters& parameters) {
                return blurImage(image, parameters[setting::blurSigma]);
            }};
}

StepKind describeMedianStep() {
    return {.id = "median",
            .title = "Median filter",
            .help = "Replaces each pixel by the median of its surroundings, which removes specks and keeps edges.",
            .parameters = {setting::medianRadius},
            .apply = [](const Image& image, const Parameters& parameters) {
                Image result(image.rows(), image.cols());
                cv::medianBlur(makeTransposedView(image), makeTransposedView(result),
                               2 * parameters[setting::medianRadius] + 1);
                return result;
            }};
}

} // namespace facefactor
