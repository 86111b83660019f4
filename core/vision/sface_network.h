#pragma once

#include "core/base/matrix.h"

#include <opencv2/core/mat.hpp>

#include <filesystem>
#include <memory>

namespace facefactor {

/// The forward pass of SFace. It is thread-safe, and runs on the calling thread. Each `crop` is an aligned 8-bit BGR
/// image of 112 x 112.
class SfaceNetwork {
public:
    static constexpr int embeddingLength = 128;
    static constexpr int featureMapSide = 7;

    /// Throws an Error if `file` does not hold SFace's weights.
    explicit SfaceNetwork(const std::filesystem::path& file);
    ~SfaceNetwork();

    [[nodiscard]] Vector embed(const cv::Mat& crop) const;

    /// The output of the last block but one: channels x positions, row by row.
    [[nodiscard]] Matrix computeFeatureMaps(const cv::Mat& crop) const;

private:
    struct Layers;
    std::unique_ptr<const Layers> layers_;
};

} // namespace facefactor
