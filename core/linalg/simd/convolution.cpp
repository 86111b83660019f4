#include "core/linalg/simd/convolution.h"

#include "core/linalg/simd/panels.h"
#include "core/linalg/simd/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/linalg/simd/convolution.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace facefactor::simd::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<float> channelTag;
using Channels = hn::Vec<hn::ScalableTag<float>>;
constexpr auto channelLanes = static_cast<std::ptrdiff_t>(hn::MaxLanes(channelTag));

HWY_INLINE Channels activateChannels(Channels values, ChannelActivation activation, std::ptrdiff_t channel) {
    const Channels y = hn::MulAdd(values, hn::LoadU(channelTag, activation.scales + channel),
                                  hn::LoadU(channelTag, activation.biases + channel));
    return hn::MulAdd(hn::Min(y, hn::Zero(channelTag)), hn::LoadU(channelTag, activation.slopes + channel),
                      hn::Max(y, hn::Zero(channelTag)));
}

void convolveDepthwiseKernel(std::array<const float*, 9> taps, const float* weights, ChannelActivation activation,
                             float* output, std::ptrdiff_t channelCount) {
    for (std::ptrdiff_t channel = 0; channel < channelCount; channel += channelLanes) {
        Channels sum = hn::Zero(channelTag);
#pragma GCC unroll 9
        for (std::ptrdiff_t tap = 0; tap < std::ssize(taps); ++tap)
            sum = hn::MulAdd(hn::LoadU(channelTag, taps[tap] + channel),
                             hn::LoadU(channelTag, weights + tap * channelCount + channel), sum);
        hn::StoreU(activateChannels(sum, activation, channel), channelTag, output + channel);
    }
}

void activatePanelKernel(const float* panel, const float* pixelScales, std::ptrdiff_t pixelCount,
                         ChannelActivation activation, std::ptrdiff_t channelCount, float* output,
                         std::ptrdiff_t outputStride) {
    for (std::ptrdiff_t pixel = 0; pixel < pixelCount; ++pixel) {
        const Channels scale = hn::Set(channelTag, pixelScales[pixel]);
        for (std::ptrdiff_t channel = 0; channel < channelCount; channel += channelLanes) {
            const Channels sum = hn::Mul(hn::LoadU(channelTag, panel + pixel * panelRows + channel), scale);
            hn::StoreU(activateChannels(sum, activation, channel), channelTag, output + pixel * outputStride + channel);
        }
    }
}

} // namespace facefactor::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace facefactor::simd {

HWY_EXPORT(convolveDepthwiseKernel);
HWY_EXPORT(activatePanelKernel);

void convolveDepthwise(const std::array<const float*, 9>& taps, const float* weights,
                       const ChannelActivation& activation, float* output, std::ptrdiff_t channelCount) {
    HWY_DYNAMIC_DISPATCH(convolveDepthwiseKernel)(taps, weights, activation, output, channelCount);
}

void activatePanel(const float* panel, const float* pixelScales, std::ptrdiff_t pixelCount,
                   const ChannelActivation& activation, std::ptrdiff_t channelCount, float* output,
                   std::ptrdiff_t outputStride) {
    const auto kernel = HWY_DYNAMIC_DISPATCH(activatePanelKernel);
    kernel(panel, pixelScales, pixelCount, activation, channelCount, output, outputStride);
}

} // namespace facefactor::simd
#endif
