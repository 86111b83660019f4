#pragma once

#include <array>
#include <cstddef>

/// Kernels for convolutional networks whose feature maps store each pixel's channels together. Every channel count is a
/// multiple of 16.
namespace facefactor::simd {

/// For each channel, y = PReLU(scale x + bias), where `slopes` multiplies the negative values.
struct ChannelActivation {
    const float* scales;
    const float* biases;
    const float* slopes;
};

/// One pixel of a 3 x 3 depthwise convolution. `taps` point to the 9 input pixels, and `weights` is channels x 9.
void convolveDepthwise(const std::array<const float*, 9>& taps, const float* weights,
                       const ChannelActivation& activation, float* output, std::ptrdiff_t channelCount);

/// Activates the first `channelCount` rows of a panel with a column for each of `pixelCount` pixels, each multiplied by
/// its entry of `pixelScales`. Adjacent pixels of `output` are `outputStride` apart.
void activatePanel(const float* panel, const float* pixelScales, std::ptrdiff_t pixelCount,
                   const ChannelActivation& activation, std::ptrdiff_t channelCount, float* output,
                   std::ptrdiff_t outputStride);

} // namespace facefactor::simd
