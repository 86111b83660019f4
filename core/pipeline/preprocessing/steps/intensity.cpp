#include "core/pipeline/preprocessing/steps/steps.h"

#include <algorithm>
#include <numeric>

namespace facefactor {
namespace {

/// Zero mean and unit standard deviation. An image that is constant up to rounding becomes all zero.
Image computeZScores(const Image& image) {
    constexpr double roundingTolerance = 1e-5;
    const double mean = image.cast<double>().mean();
    const double deviation = std::sqrt((image.cast<double>().array() - mean).square().mean());
    if (deviation <= roundingTolerance * std::abs(mean))
        return Image::Zero(image.rows(), image.cols());
    return ((image.cast<double>().array() - mean) * (1 / deviation)).cast<float>();
}

Image normalizeIntensity(const Image& image, const Parameters& /*parameters*/) {
    constexpr float mean = 0.5F;
    constexpr float deviation = 0.18F;
    return (computeZScores(image).array() * deviation + mean).max(0.0F).min(1.0F);
}

Image standardizeIntensity(const Image& image, const Parameters& /*parameters*/) {
    return computeZScores(image) / std::sqrt(static_cast<float>(image.size()));
}

/// The levels span the image's own range, since an earlier step may have left [0, 1].
Image equalizeHistogram(const Image& image, const Parameters& /*parameters*/) {
    constexpr int levels = 1024;
    const Image scores = computeZScores(image);
    const float minScore = scores.minCoeff();
    const float levelsPerUnit = (levels - 1) / std::max(scores.maxCoeff() - minScore, 1.0F);
    const Eigen::ArrayXXi pixelLevels = ((scores.array() - minScore) * levelsPerUnit + 0.5F).cast<int>();

    std::vector<int> cumulativeCounts(levels + 1);
    for (const int level : pixelLevels.reshaped())
        ++cumulativeCounts[level + 1];
    std::partial_sum(cumulativeCounts.begin(), cumulativeCounts.end(), cumulativeCounts.begin());
    const float halfPixelFraction = 0.5F / static_cast<float>(image.size());
    return pixelLevels.unaryExpr([&](int level) {
        return static_cast<float>(cumulativeCounts[level] + cumulativeCounts[level + 1]) * halfPixelFraction;
    });
}

} // namespace

StepKind describeNormalizeStep() {
    return {.id = "normalize",
            .title = "Normalise grey levels",
            .help = "Gives every image the same brightness and contrast: mean 0.5 and deviation 0.18, within [0, 1].",
            .apply = normalizeIntensity,
            .maskHandling = MaskHandling::Pointwise};
}

StepKind describeStandardizeStep() {
    return {.id = "standardize",
            .title = "Zero mean, unit length",
            .help = "Subtracts the image's mean and scales it to length 1. Non-negative methods cannot use the result.",
            .apply = standardizeIntensity,
            .outputsNegatives = true,
            .maskHandling = MaskHandling::Pointwise};
}

StepKind describeEqualizeStep() {
    return {.id = "equalize",
            .title = "Equalise histogram",
            .help = "Spreads the grey values evenly over [0, 1].",
            .apply = equalizeHistogram,
            .maskHandling = MaskHandling::Pointwise};
}

} // namespace facefactor
