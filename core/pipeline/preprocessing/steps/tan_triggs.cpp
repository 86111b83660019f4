// Tan and Triggs, "Enhanced local texture feature sets for face recognition under difficult lighting conditions".
#include "core/base/error.h"
#include "core/data/image_operations.h"
#include "core/pipeline/preprocessing/steps/steps.h"

#include <format>

namespace facefactor {

namespace setting {
constexpr Parameter<float> gamma{"gamma", "Gamma", "0.2", {0.01, 1}, "Lower values lift the shadows more."};
constexpr Parameter<double> innerBlur{
    "inner", "Inner blur", "1", {0.1, 20}, "Detail finer than this many pixels is removed."};
constexpr Parameter<double> outerBlur{
    "outer", "Outer blur", "2", {0.1, 20}, "Shading broader than this many pixels is removed."};
} // namespace setting

namespace {

Eigen::ArrayXXf raiseMagnitude(const Eigen::ArrayXXf& values, float exponent) {
    constexpr float minMagnitude = 1e-30F;
    return (values.abs().max(minMagnitude).log() * exponent).exp();
}

Image applyTanTriggs(const Image& image, const Parameters& parameters) {
    constexpr float alpha = 0.1F;
    constexpr float tau = 10;
    // The contrast equalization below would amplify the rounding errors of a constant image.
    constexpr float roundingTolerance = 1e-5F;

    if (parameters[setting::innerBlur] >= parameters[setting::outerBlur])
        throw Error(
            std::format("In the step 'tan-triggs', 'inner' is {}, but must be smaller than 'outer', which is {}.",
                        parameters[setting::innerBlur], parameters[setting::outerBlur]),
            field::preprocess);
    const Image corrected = raiseMagnitude(image.array().max(0.0F), parameters[setting::gamma]);
    Eigen::ArrayXXf band =
        blurImage(corrected, parameters[setting::innerBlur]) - blurImage(corrected, parameters[setting::outerBlur]);
    const float rounding = roundingTolerance * corrected.maxCoeff();
    if (band.abs().maxCoeff() <= rounding)
        return Image::Constant(image.rows(), image.cols(), 0.5F);

    band /= std::max(std::pow(raiseMagnitude(band, alpha).mean(), 1 / alpha), rounding);
    band /= std::pow(raiseMagnitude(band.abs().min(tau), alpha).mean(), 1 / alpha);
    return (0.5F + 0.5F * (band / tau).tanh()).max(0.0F).min(1.0F);
}

} // namespace

StepKind describeTanTriggsStep() {
    return {.id = "tan-triggs",
            .title = "Tan-Triggs lighting",
            .help = "Removes shading and shadows: gamma, a difference of Gaussians, then contrast equalisation.",
            .parameters = {setting::gamma, setting::innerBlur, setting::outerBlur},
            .apply = applyTanTriggs};
}

} // namespace facefactor
