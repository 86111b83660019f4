#include "core/linalg/simd/columnwise.h"

#include "core/linalg/simd/targets.h"

#include <algorithm>
#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/linalg/simd/columnwise.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace facefactor::simd::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<float> tileTag;
constexpr auto tileLanes = static_cast<std::ptrdiff_t>(hn::MaxLanes(tileTag));

/// Two vectors of rows of `Width` columns of the product. `stride` is that of `result` and `a`.
template <std::ptrdiff_t Width>
HWY_INLINE void multiplyTile(float* result, const float* a, std::ptrdiff_t stride, std::ptrdiff_t depth, const float* b,
                             std::ptrdiff_t bStride, bool accumulates) {
    std::array<hn::Vec<hn::ScalableTag<float>>, 2 * Width> sums;
#pragma GCC unroll 12
    for (auto& sum : sums)
        sum = hn::Zero(tileTag);
    for (std::ptrdiff_t i = 0; i < depth; ++i) {
        const auto upper = hn::LoadU(tileTag, a + i * stride);
        const auto lower = hn::LoadU(tileTag, a + i * stride + tileLanes);
#pragma GCC unroll 6
        for (std::ptrdiff_t j = 0; j < Width; ++j) {
            const auto weight = hn::Set(tileTag, b[j * bStride + i]);
            sums[2 * j] = hn::MulAdd(upper, weight, sums[2 * j]);
            sums[2 * j + 1] = hn::MulAdd(lower, weight, sums[2 * j + 1]);
        }
    }
#pragma GCC unroll 12
    for (std::ptrdiff_t index = 0; index < 2 * Width; ++index) {
        float* target = result + index / 2 * stride + index % 2 * tileLanes;
        hn::StoreU(accumulates ? hn::Add(sums[index], hn::LoadU(tileTag, target)) : sums[index], tileTag, target);
    }
}

void multiplyColumnwiseKernel(float* result, const float* a, std::ptrdiff_t rows, std::ptrdiff_t depth,
                              const RowBlock& b) {
    // Keeps a strip of `a` in the L1 cache, and the rounding error of long sums low.
    constexpr std::ptrdiff_t maxChunkDepth = 192;
    for (std::ptrdiff_t first = 0; first < depth; first += maxChunkDepth) {
        const std::ptrdiff_t chunkDepth = std::min(maxChunkDepth, depth - first);
        for (std::ptrdiff_t row = 0; row < rows; row += 2 * tileLanes) {
            const float* strip = a + first * rows + row;
            std::ptrdiff_t j = 0;
            for (; j + columnwiseTileWidth <= b.columns; j += columnwiseTileWidth)
                multiplyTile<columnwiseTileWidth>(result + j * rows + row, strip, rows, chunkDepth,
                                                  b.first + j * b.stride + first, b.stride, first > 0);
            for (; j < b.columns; ++j)
                multiplyTile<1>(result + j * rows + row, strip, rows, chunkDepth, b.first + j * b.stride + first,
                                b.stride, first > 0);
        }
    }
}

} // namespace facefactor::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace facefactor::simd {

HWY_EXPORT(multiplyColumnwiseKernel);

void multiplyColumnwise(float* result, const float* a, std::ptrdiff_t rows, std::ptrdiff_t depth, const RowBlock& b) {
    HWY_DYNAMIC_DISPATCH(multiplyColumnwiseKernel)(result, a, rows, depth, b);
}

} // namespace facefactor::simd
#endif
