#pragma once

#include <cstddef>
#include <cstdint>

/// Products of integers whose magnitude is at most `maxQuantizedValue`. A vector instruction multiplies twice as many
/// of them as of floats.
namespace facefactor::simd {

/// 16 times 255, so that 8-bit images are exact. A sum of 128 products of two such values fits an int32.
inline constexpr float maxQuantizedValue = 4080;
/// Quantized columns are zero-padded to a multiple of this length.
inline constexpr std::ptrdiff_t quantizedPadding = 32;

struct Range {
    float minimum;
    float maximum;
};

/// The minimum and maximum of zero and the `count` values.
Range findRange(const float* values, std::ptrdiff_t count);

/// quantized = round(values / scale). `dequantized` receives quantized * scale; it may alias `values`, or be null.
void quantize(const float* values, float scale, std::int16_t* quantized, float* dequantized, std::ptrdiff_t count);

/// For `panelRows` non-negative values: pairs[i] holds first[i] in its low 16 bits and second[i] in its high 16 bits.
void packPairs(const std::int16_t* first, const std::int16_t* second, std::int32_t* pairs);

/// A column-major quantized matrix of `length` x `count`.
struct QuantizedColumns {
    const std::int16_t* values;
    std::ptrdiff_t length;
    std::ptrdiff_t count;
};

/// panel = A B. `pairs` is one panel of A, in which each element packs the values of two adjacent columns.
void multiplyPanel(float* panel, const std::int32_t* pairs, const QuantizedColumns& b);

/// The number of columns that `computeBlockProducts` reads from each operand.
inline constexpr std::ptrdiff_t quantizedBlockColumns = 4;

/// products[i + quantizedBlockColumns j] is the inner product of column i of `a` and column j of `b`.
void computeBlockProducts(double* products, const std::int16_t* a, const std::int16_t* b, std::ptrdiff_t length);

} // namespace facefactor::simd
