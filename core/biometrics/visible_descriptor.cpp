#include "core/biometrics/visible_descriptor.h"

#include "core/data/image_operations.h"

#include <algorithm>
#include <cmath>

namespace facefactor {

VisibleDescriptor::VisibleDescriptor(ImageSize thumbnailSize, float noiseDeviation)
    // Noise dominates binary patterns and locally scaled gradients, so coarse gray levels replace them.
    : parts_(parseSteps(noiseDeviation > 0 ? Strings{"gradients:plain:10", "shrink:400"}
                                           : Strings{"gradients:plain:7", "gradients:local:16", "lbp:4:2"})) {
    constexpr double blurGainPerNoiseDeviation = 7;
    const int side = std::min(thumbnailSize.width, thumbnailSize.height);
    // The border of a detected crop shows other background, and resampling changes the finest detail.
    border_ = side / 21;
    blurSigma_ = std::max(0.3, side / 64.0) * (1 + blurGainPerNoiseDeviation * noiseDeviation);
    const Image blank = cropBorder(Image::Zero(thumbnailSize.height, thumbnailSize.width));
    for (const Step& part : parts_)
        partOffsets_.push_back(partOffsets_.back() + propagateWeights({part}, blank).size());
}

Image VisibleDescriptor::cropBorder(const Image& thumbnail) const {
    return thumbnail.block(border_, border_, thumbnail.rows() - 2 * border_, thumbnail.cols() - 2 * border_);
}

Vector VisibleDescriptor::compute(const Image& thumbnail) const {
    constexpr float minVariation = 0.05F;
    const Image blurred = blurImage(cropBorder(thumbnail), blurSigma_);
    Vector descriptor(getLength());
    for (std::size_t i = 0; i < parts_.size(); ++i) {
        const Step& part = parts_[i];
        const Image values = part.kind->apply(blurred, part.parameters);
        const Image centered = values.array() - values.mean();
        // The mean of gray levels is only the exposure. Equal centered norms give the parts equal weight.
        const bool isGrayLevels = part.kind->poolWeights == nullptr;
        descriptor.segment(partOffsets_[i], values.size()) =
            (isGrayLevels ? centered : values).reshaped() / std::max(centered.norm(), minVariation);
    }
    return descriptor;
}

Vector VisibleDescriptor::computeWeights(const Image& visible) const {
    // A cell with a smaller visible fraction mostly describes the inpainting.
    constexpr float minVisibleFraction = 0.3F;
    const Image cropped = cropBorder(visible);
    Vector fractions(getLength());
    for (std::size_t i = 0; i < parts_.size(); ++i)
        fractions.segment(partOffsets_[i], partOffsets_[i + 1] - partOffsets_[i]) =
            propagateWeights({parts_[i]}, cropped).reshaped();
    return ((fractions.array() - minVisibleFraction) / (1 - minVisibleFraction)).max(0.0F).min(1.0F);
}

float estimateNoiseDeviation(const Image& image, const Image& visible) {
    // The mixed second difference keeps the variance of white noise. The median over blocks excludes edges.
    constexpr Index blockSide = 8;
    const Image differenceX = 2 * image - shiftImage(image, 1, 0) - shiftImage(image, -1, 0);
    const Image differenceXY = (2 * differenceX - shiftImage(differenceX, 0, 1) - shiftImage(differenceX, 0, -1)) / 6;
    std::vector<float> variances;
    for (Index x = 0; x + blockSide <= image.cols(); x += blockSide) {
        for (Index y = 0; y + blockSide <= image.rows(); y += blockSide) {
            if (visible.block(y, x, blockSide, blockSide).minCoeff() > 0)
                variances.push_back(differenceXY.block(y, x, blockSide, blockSide).array().square().mean());
        }
    }
    if (variances.empty())
        return 0;
    const auto median = variances.begin() + std::ssize(variances) / 2;
    std::ranges::nth_element(variances, median);
    return std::sqrt(*median);
}

} // namespace facefactor
