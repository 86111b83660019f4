#pragma once

#include "core/pipeline/preprocessing/preprocessor.h"

namespace facefactor {

/// Describes a thumbnail by parts whose values each belong to one region, so that an occlusion can be excluded.
/// Stored cohorts depend on its definition for a `noiseDeviation` of 0.
class VisibleDescriptor {
public:
    /// `noiseDeviation` is the standard deviation of the pixel noise that it must tolerate, for gray values in [0, 1].
    VisibleDescriptor(ImageSize thumbnailSize, float noiseDeviation);

    [[nodiscard]] Index getLength() const { return partOffsets_.back(); }
    /// The index at which each part starts, then the length.
    [[nodiscard]] const std::vector<Index>& getPartOffsets() const { return partOffsets_; }

    /// `thumbnail` has gray values in [0, 1].
    [[nodiscard]] Vector compute(const Image& thumbnail) const;

    /// A weight from 0 to 1 for each value, from a binary mask of the thumbnail's size.
    [[nodiscard]] Vector computeWeights(const Image& visible) const;

private:
    [[nodiscard]] Image cropBorder(const Image& thumbnail) const;

    std::vector<Step> parts_;
    std::vector<Index> partOffsets_{0};
    Index border_;
    double blurSigma_;
};

/// The standard deviation of the white noise in `image`, from the blocks in which the binary mask `visible` is 1.
float estimateNoiseDeviation(const Image& image, const Image& visible);

} // namespace facefactor
