#pragma once

#include "core/linalg/simd/panels.h"

#include <cstddef>

namespace facefactor::simd {

/// The number of columns that `multiplyColumnwise` computes at once.
inline constexpr std::ptrdiff_t columnwiseTileWidth = 6;

/// result = a b, for `a` of `rows` x `depth` and `b` of `depth` x `b.columns`. `a` and `result` are contiguous, and
/// `rows` is a multiple of twice `getLaneCount()`. Unlike oneDNN, it packs neither operand, and a column's rounding
/// does not depend on the number of columns.
void multiplyColumnwise(float* result, const float* a, std::ptrdiff_t rows, std::ptrdiff_t depth, const RowBlock& b);

} // namespace facefactor::simd
