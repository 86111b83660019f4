#include "core/data/image_operations.h"
#include "core/pipeline/preprocessing/steps/steps.h"

namespace facefactor {

namespace setting {
constexpr Parameter<int> maxPixelCount{"pixels", "Pixels", "1600", {1}, "The most pixels that remain."};
constexpr Parameter<ImageSize> exactSize{"size", "Size", "32x32", {1, 512 * 512}, "Width x height in pixels."};
} // namespace setting

StepKind describeResizeStep() {
    return {.id = "resize",
            .title = "Resize",
            .help = "Scales the image to an exact width and height.",
            .parameters = {setting::exactSize},
            .apply = [](const Image& image,
                        const Parameters& parameters) { return resizeImage(image, parameters[setting::exactSize]); },
            .maskHandling = MaskHandling::Resample};
}

StepKind describeShrinkStep() {
    return {.id = "shrink",
            .title = "Shrink",
            .help = "Scales a large image down and keeps its shape. A small one stays as it is.",
            .parameters = {setting::maxPixelCount},
            .apply =
                [](const Image& image, const Parameters& parameters) {
                    return resizeImage(image, limitPixelCount(getImageSize(image), parameters[setting::maxPixelCount]));
                },
            .maskHandling = MaskHandling::Resample};
}

} // namespace facefactor
