#pragma once

#include "core/data/photo.h"

namespace facefactor {

inline constexpr int chipSide = 150;
inline constexpr Index embeddingLength = 128;

/// The network's outputs for an aligned 8-bit BGR face of `chipSide` x `chipSide` pixels and for its mirror image, in
/// two columns. It runs on the calling thread.
Matrix computeResnetOutputs(const cv::Mat& chip);

/// The side of the last feature maps with useful spatial resolution; the later ones have sides of 4 and 2.
inline constexpr int resnetMapSide = 8;

/// The non-negative feature maps with that side: channels x positions, in row-major order.
Matrix computeResnetFeatureMaps(const cv::Mat& chip);

/// The mean of the outputs for the face and its mirror image.
Vector computeResnetEmbedding(const cv::Mat& chip);

} // namespace facefactor
