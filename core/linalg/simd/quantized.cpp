// With these two optimization passes, GCC spills half of a tile's accumulators to the stack.
#ifndef __clang__
#pragma GCC optimize("no-tree-pre", "no-tree-ter")
#endif
#include "core/linalg/simd/quantized.h"

#include "core/linalg/simd/panels.h"
#include "core/linalg/simd/targets.h"

#include <algorithm>
#include <array>
#include <cstring>

// Enables the target with VNNI, which multiplies and accumulates pairs in one instruction.
#define HWY_WANT_AVX3_DL
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/linalg/simd/quantized.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace facefactor::simd::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<float> floats;
constexpr hn::ScalableTag<std::int32_t> words;
using Words = hn::Vec<hn::ScalableTag<std::int32_t>>;
constexpr auto wordLanes = static_cast<std::ptrdiff_t>(hn::MaxLanes(words));
/// The number of vectors that fit in the registers beside the accumulators.
constexpr std::ptrdiff_t tileVectors = wordLanes >= 16 ? 4 : 2;
constexpr std::ptrdiff_t tileColumns = 5;
/// The maximum number of pair products whose sum cannot overflow.
constexpr std::ptrdiff_t pairsPerSum = 64;

/// Adds the product of the low halves and that of the high halves to each lane.
HWY_INLINE Words addPairProducts(Words a, Words b, Words sum) {
#if HWY_TARGET == HWY_SCALAR
    return hn::Set(words, sum.raw + static_cast<std::int16_t>(a.raw) * static_cast<std::int16_t>(b.raw) +
                              (a.raw >> 16) * (b.raw >> 16));
#elif HWY_TARGET == HWY_AVX3_DL
    // Highway 1.0 has no wrapper for vpdpwssd, and does not enable its intrinsic.
    asm("vpdpwssd %2, %1, %0" : "+v"(sum.raw) : "v"(a.raw), "v"(b.raw));
    return sum;
#else
    const hn::Repartition<std::int16_t, decltype(words)> halves;
    Words other = hn::Zero(words);
    const Words partial =
        hn::ReorderWidenMulAccumulate(words, hn::BitCast(halves, a), hn::BitCast(halves, b), hn::Zero(words), other);
    return hn::Add(sum, hn::RearrangeToOddPlusEven(partial, other));
#endif
}

HWY_INLINE Words loadPairs(const std::int16_t* quantized) {
    Words pairs = hn::Zero(words);
    hwy::CopyBytes<sizeof(pairs)>(quantized, &pairs);
    return pairs;
}

Range findRangeKernel(const float* values, std::ptrdiff_t count) {
    auto minimum = hn::Zero(floats);
    auto maximum = hn::Zero(floats);
    std::ptrdiff_t i = 0;
    for (; i + wordLanes <= count; i += wordLanes) {
        minimum = hn::Min(minimum, hn::LoadU(floats, values + i));
        maximum = hn::Max(maximum, hn::LoadU(floats, values + i));
    }
    Range range{hn::GetLane(hn::MinOfLanes(floats, minimum)), hn::GetLane(hn::MaxOfLanes(floats, maximum))};
    for (; i < count; ++i)
        range = {std::min(range.minimum, values[i]), std::max(range.maximum, values[i])};
    return range;
}

void quantizeKernel(const float* values, float scale, std::int16_t* quantized, float* dequantized,
                    std::ptrdiff_t count) {
    const float inverseScale = 1 / scale;
    const auto convert = [=](auto d, std::ptrdiff_t i) HWY_ATTR {
        const hn::Rebind<std::int16_t, decltype(d)> narrow;
        const auto integers = hn::NearestInt(hn::Mul(hn::LoadU(d, values + i), hn::Set(d, inverseScale)));
        hn::StoreU(hn::DemoteTo(narrow, integers), narrow, quantized + i);
        if (dequantized != nullptr)
            hn::StoreU(hn::Mul(hn::ConvertTo(d, integers), hn::Set(d, scale)), d, dequantized + i);
    };
    std::ptrdiff_t i = 0;
    for (; i + wordLanes <= count; i += wordLanes)
        convert(floats, i);
    for (; i < count; ++i)
        convert(hn::CappedTag<float, 1>(), i);
}

void packPairsKernel(const std::int16_t* first, const std::int16_t* second, std::int32_t* pairs) {
    const hn::Rebind<std::int16_t, decltype(words)> narrow;
    for (std::ptrdiff_t i = 0; i < panelRows; i += wordLanes)
        hn::StoreU(hn::Or(hn::PromoteTo(words, hn::LoadU(narrow, first + i)),
                          hn::ShiftLeft<16>(hn::PromoteTo(words, hn::LoadU(narrow, second + i)))),
                   words, pairs + i);
}

template <std::ptrdiff_t Columns>
HWY_INLINE void addTile(float* tile, const std::int32_t* pairs, const std::int16_t* quantized, std::ptrdiff_t length,
                        std::ptrdiff_t depth, const std::int32_t* prefetchBlocks) {
    std::array<Words, Columns * tileVectors> sums{};
    for (std::ptrdiff_t pair = 0; pair < depth; ++pair) {
        __builtin_prefetch(prefetchBlocks + pair * panelRows, 0, 2);
        __builtin_prefetch(prefetchBlocks + pair * panelRows + panelRows / 4, 0, 2);
#pragma GCC unroll 8
        for (std::ptrdiff_t column = 0; column < Columns; ++column) {
            std::int32_t packedPair = 0;
            std::memcpy(&packedPair, quantized + column * length + 2 * pair, sizeof(packedPair));
#pragma GCC unroll 4
            for (std::ptrdiff_t i = 0; i < tileVectors; ++i)
                sums[column * tileVectors + i] =
                    addPairProducts(hn::LoadU(words, pairs + pair * panelRows + i * wordLanes),
                                    hn::Set(words, packedPair), sums[column * tileVectors + i]);
        }
    }
#pragma GCC unroll 32
    for (std::ptrdiff_t i = 0; i < Columns * tileVectors; ++i) {
        float* address = tile + i / tileVectors * panelRows + i % tileVectors * wordLanes;
        hn::StoreU(hn::Add(hn::LoadU(floats, address), hn::ConvertTo(floats, sums[i])), floats, address);
    }
}

void multiplyPanelKernel(float* panel, const std::int32_t* pairs, const QuantizedColumns& b) {
    std::fill_n(panel, panelRows * b.count, 0.0F);
    for (std::ptrdiff_t first = 0; 2 * first < b.length; first += pairsPerSum) {
        const std::ptrdiff_t depth = std::min(pairsPerSum, b.length / 2 - first);
        for (std::ptrdiff_t row = 0; row < panelRows; row += tileVectors * wordLanes) {
            const std::int32_t* part = pairs + first * panelRows + row;
            const std::int16_t* quantized = b.values + 2 * first;
            // Successive tiles prefetch alternate halves of the next block.
            const std::int32_t* next = pairs + (first + depth) * panelRows;
            std::ptrdiff_t k = 0;
            for (; k + tileColumns <= b.count; k += tileColumns)
                addTile<tileColumns>(panel + k * panelRows + row, part, quantized + k * b.length, b.length, depth,
                                     next + k % 2 * panelRows / 2);
            for (; k < b.count; ++k)
                addTile<1>(panel + k * panelRows + row, part, quantized + k * b.length, b.length, depth, next);
        }
    }
}

void blockProductsKernel(double* products, const std::int16_t* a, const std::int16_t* b, std::ptrdiff_t length) {
    constexpr std::ptrdiff_t count = quantizedBlockColumns * quantizedBlockColumns;
    constexpr std::ptrdiff_t run = 2 * wordLanes * pairsPerSum;
    std::fill_n(products, count, 0.0);
    for (std::ptrdiff_t first = 0; first < length; first += run) {
        std::array<Words, count> sums{};
        for (std::ptrdiff_t offset = first; offset < std::min(length, first + run); offset += 2 * wordLanes) {
#pragma GCC unroll 16
            for (std::ptrdiff_t i = 0; i < count; ++i)
                sums[i] = addPairProducts(loadPairs(a + i % quantizedBlockColumns * length + offset),
                                          loadPairs(b + i / quantizedBlockColumns * length + offset), sums[i]);
        }
#pragma GCC unroll 16
        for (std::ptrdiff_t i = 0; i < count; ++i)
            products[i] += static_cast<double>(hn::GetLane(hn::SumOfLanes(floats, hn::ConvertTo(floats, sums[i]))));
    }
}

} // namespace facefactor::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace facefactor::simd {

HWY_EXPORT(findRangeKernel);
HWY_EXPORT(quantizeKernel);
HWY_EXPORT(packPairsKernel);
HWY_EXPORT(multiplyPanelKernel);
HWY_EXPORT(blockProductsKernel);

Range findRange(const float* values, std::ptrdiff_t count) {
    return HWY_DYNAMIC_DISPATCH(findRangeKernel)(values, count);
}

void quantize(const float* values, float scale, std::int16_t* quantized, float* dequantized, std::ptrdiff_t count) {
    HWY_DYNAMIC_DISPATCH(quantizeKernel)(values, scale, quantized, dequantized, count);
}

void packPairs(const std::int16_t* first, const std::int16_t* second, std::int32_t* pairs) {
    HWY_DYNAMIC_DISPATCH(packPairsKernel)(first, second, pairs);
}

void multiplyPanel(float* panel, const std::int32_t* pairs, const QuantizedColumns& b) {
    HWY_DYNAMIC_DISPATCH(multiplyPanelKernel)(panel, pairs, b);
}

void computeBlockProducts(double* products, const std::int16_t* a, const std::int16_t* b, std::ptrdiff_t length) {
    HWY_DYNAMIC_DISPATCH(blockProductsKernel)(products, a, b, length);
}

} // namespace facefactor::simd
#endif
