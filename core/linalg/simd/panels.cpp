#include "core/linalg/simd/panels.h"

#include "core/linalg/simd/targets.h"

#include <algorithm>
#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/linalg/simd/panels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace facefactor::simd::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<float> d;
using Lanes = hn::Vec<hn::ScalableTag<float>>;
constexpr auto laneCount = static_cast<std::ptrdiff_t>(hn::MaxLanes(d));
// A strip is as many rows as fit in the vector registers: there are 32 with AVX-512 and 16 otherwise.
constexpr std::ptrdiff_t stripVectors = laneCount >= 16 ? 4 : 2;
constexpr std::ptrdiff_t stripRows = stripVectors * laneCount;
using Strip = std::array<Lanes, stripVectors>;

HWY_INLINE Strip loadStrip(const float* from) {
    Strip strip{};
    for (std::ptrdiff_t i = 0; i < stripVectors; ++i)
        strip[i] = hn::LoadU(d, from + i * laneCount);
    return strip;
}

HWY_INLINE void storeStrip(const Strip& strip, float* to) {
    for (std::ptrdiff_t i = 0; i < stripVectors; ++i)
        hn::StoreU(strip[i], d, to + i * laneCount);
}

HWY_INLINE Strip scaleStrip(Strip strip, float weight) {
    for (auto& lanes : strip)
        lanes = hn::Mul(lanes, hn::Set(d, weight));
    return strip;
}

HWY_INLINE Strip makeZeroStrip() {
    Strip strip{};
    for (auto& lanes : strip)
        lanes = hn::Zero(d);
    return strip;
}

HWY_INLINE void subtract(Strip& from, const Strip& strip, float weight) {
    for (std::ptrdiff_t i = 0; i < stripVectors; ++i)
        from[i] = hn::NegMulAdd(strip[i], hn::Set(d, weight), from[i]);
}

HWY_INLINE void updateGroup(float* strip, const float* targets, const SweepWeights& weights, std::ptrdiff_t first) {
    std::array<Strip, sweepGroupSize> sums{};
    for (std::ptrdiff_t member = 0; member < sweepGroupSize; ++member)
        sums[member] = scaleStrip(loadStrip(targets + (first + member) * panelRows), weights.scales[first + member]);
    const float* previousWeights = weights.previousWeights + first * weights.columns;
    for (std::ptrdiff_t column = 0; column < weights.columns; ++column) {
        const Strip values = loadStrip(strip + column * panelRows);
        for (std::ptrdiff_t member = 0; member < sweepGroupSize; ++member)
            subtract(sums[member], values, previousWeights[column * sweepGroupSize + member]);
    }
    const float* groupWeights = weights.groupWeights + first * sweepGroupSize;
#pragma GCC unroll 4
    for (std::ptrdiff_t member = 0; member < sweepGroupSize; ++member) {
        for (auto& lanes : sums[member])
            lanes = hn::Max(hn::Zero(d), lanes);
        storeStrip(sums[member], strip + (first + member) * panelRows);
        for (std::ptrdiff_t later = member + 1; later < sweepGroupSize; ++later)
            subtract(sums[later], sums[member], groupWeights[member * sweepGroupSize + later]);
    }
}

void copyColumnsKernel(const RowBlock& from, float* to, std::ptrdiff_t toStride, std::ptrdiff_t rows,
                       const float* scales) {
    for (std::ptrdiff_t k = 0; k < from.columns; ++k) {
        const float* source = from.first + k * from.stride;
        const float scale = scales != nullptr ? scales[k] : 1;
        std::ptrdiff_t row = 0;
        for (; row + laneCount <= rows; row += laneCount)
            hn::StoreU(hn::Mul(hn::LoadU(d, source + row), hn::Set(d, scale)), d, to + k * toStride + row);
        for (; row < rows; ++row)
            to[k * toStride + row] = source[row] * scale;
    }
}

HWY_INLINE void prefetchGroup(const RowBlock& block, std::ptrdiff_t first) {
    constexpr std::ptrdiff_t floatsPerCacheLine = 16;
    for (std::ptrdiff_t k = first; k < std::min(first + sweepGroupSize, block.columns); ++k) {
        for (std::ptrdiff_t row = 0; row < panelRows; row += floatsPerCacheLine)
            __builtin_prefetch(block.first + k * block.stride + row + floatsPerCacheLine - 1, 0, 2);
    }
}

void sweepPanelKernel(float* panel, const float* targets, const SweepWeights& weights, int sweeps,
                      std::span<const RowBlock> prefetchBlocks) {
    for (std::ptrdiff_t row = 0; row < panelRows; row += stripRows) {
        for (int sweep = 0; sweep < sweeps; ++sweep) {
            for (std::ptrdiff_t first = 0; first < weights.columns; first += sweepGroupSize) {
                for (std::ptrdiff_t block = sweep; row == 0 && block < std::ssize(prefetchBlocks); block += sweeps)
                    prefetchGroup(prefetchBlocks[block], first);
                updateGroup(panel + row, targets + row, weights, first);
            }
        }
    }
}

void rotatePanelKernel(float* panel, const Rotation* rotations, std::ptrdiff_t count) {
    for (std::ptrdiff_t row = 0; row < panelRows; row += stripRows) {
        Strip carried = loadStrip(panel + row);
        for (std::ptrdiff_t i = 0; i < count; ++i) {
            const Strip next = loadStrip(panel + (i + 1) * panelRows + row);
            Strip finished = scaleStrip(next, rotations[i].sine);
            subtract(finished, carried, -rotations[i].cosine);
            storeStrip(finished, panel + i * panelRows + row);
            Strip nextCarried = scaleStrip(next, rotations[i].cosine);
            subtract(nextCarried, carried, rotations[i].sine);
            carried = nextCarried;
        }
        storeStrip(carried, panel + count * panelRows + row);
    }
}

void reflectPanelKernel(float* panel, const float* v, std::ptrdiff_t count) {
    for (std::ptrdiff_t row = 0; row < panelRows; row += stripRows) {
        Strip projection = makeZeroStrip();
        for (std::ptrdiff_t i = 0; i < count; ++i)
            subtract(projection, loadStrip(panel + i * panelRows + row), -v[i]);
        for (std::ptrdiff_t i = 0; i < count; ++i) {
            Strip values = loadStrip(panel + i * panelRows + row);
            subtract(values, projection, v[i]);
            storeStrip(values, panel + i * panelRows + row);
        }
    }
}

} // namespace facefactor::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace facefactor::simd {

HWY_EXPORT(copyColumnsKernel);
HWY_EXPORT(sweepPanelKernel);
HWY_EXPORT(rotatePanelKernel);
HWY_EXPORT(reflectPanelKernel);

void copyColumns(const RowBlock& from, float* to, std::ptrdiff_t toStride, std::ptrdiff_t rows, const float* scales) {
    HWY_DYNAMIC_DISPATCH(copyColumnsKernel)(from, to, toStride, rows, scales);
}

void sweepPanel(float* panel, const float* targets, const SweepWeights& weights, int sweeps,
                std::span<const RowBlock> prefetchBlocks) {
    HWY_DYNAMIC_DISPATCH(sweepPanelKernel)(panel, targets, weights, sweeps, prefetchBlocks);
}

void rotatePanel(float* panel, const Rotation* rotations, std::ptrdiff_t count) {
    HWY_DYNAMIC_DISPATCH(rotatePanelKernel)(panel, rotations, count);
}

void reflectPanel(float* panel, const float* v, std::ptrdiff_t count) {
    HWY_DYNAMIC_DISPATCH(reflectPanelKernel)(panel, v, count);
}

} // namespace facefactor::simd
#endif
