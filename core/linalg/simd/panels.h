#pragma once

#include <cstddef>
#include <span>

/// Kernels on a panel: a column-major block of `panelRows` rows, small enough to stay in the L1 cache.
namespace facefactor::simd {

inline constexpr std::ptrdiff_t panelRows = 64;
/// The number of columns that coordinate descent updates in one pass over the panel.
inline constexpr std::ptrdiff_t sweepGroupSize = 4;

/// The weights of a coordinate sweep, for a column count that is a multiple of `sweepGroupSize`.
struct SweepWeights {
    std::ptrdiff_t columns;
    /// [group][column][member]: the weight with which a column's value before the pass is subtracted from the member.
    const float* previousWeights;
    /// [group][earlier member][member]: the weight with which an updated member is subtracted from a later one.
    const float* groupWeights;
    /// [column]: the factor of the target, which is the inverse of the Gram matrix's diagonal.
    const float* scales;
};

/// A view of a panel's rows in a larger column-major matrix.
struct RowBlock {
    const float* first;
    std::ptrdiff_t stride;
    std::ptrdiff_t columns;
};

/// Copies `rows` rows of each column, times its scale unless `scales` is null.
void copyColumns(const RowBlock& from, float* to, std::ptrdiff_t toStride, std::ptrdiff_t rows,
                 const float* scales = nullptr);

/// Sets each column k in turn to max(0, scale_k target_k - sum over j of panel_j * weight(j, k)), `sweeps` times. It
/// prefetches `prefetchBlocks`, whose strides defeat the hardware prefetcher.
void sweepPanel(float* panel, const float* targets, const SweepWeights& weights, int sweeps,
                std::span<const RowBlock> prefetchBlocks);

struct Rotation {
    float cosine;
    float sine;
};

/// Applies the Givens rotation `rotations[i]` to columns i and i + 1, for i from 0 to `count` - 1.
void rotatePanel(float* panel, const Rotation* rotations, std::ptrdiff_t count);

/// A Householder reflection of `count` columns: panel -= (panel v) v'.
void reflectPanel(float* panel, const float* v, std::ptrdiff_t count);

} // namespace facefactor::simd
