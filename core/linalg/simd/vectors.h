#pragma once

#include <cstddef>

/// Vector kernels that dispatch at run time to the processor's widest instruction set. Each array has `count` elements.
namespace facefactor::simd {

/// The number of floats in a vector of the instruction set that Highway dispatches to.
std::ptrdiff_t getLaneCount();

double dot(const float* a, const float* b, std::ptrdiff_t count);

/// target += scale * source
void addScaled(float* target, const float* source, float scale, std::ptrdiff_t count);

/// result = max(0, current + weight (current - previous))
void extrapolate(float* result, const float* current, const float* previous, float weight, std::ptrdiff_t count);

/// values = exp(max(-rate values, -40)); the clamp avoids slow denormals.
void applyExponentialDecay(float* values, float rate, std::ptrdiff_t count);

/// The sum of (a - b)^2 / (a + b) for non-negative values.
float computeChiSquared(const float* a, const float* b, std::ptrdiff_t count);

/// values *= numerator / denominator, kept at or above `floor`.
void scaleByRatio(float* values, const float* numerator, const float* denominator, float floor, std::ptrdiff_t count);

/// Replaces each y by x / y. Returns the sum of x log(x / y) - x + y if `computesDivergence`, and otherwise 0.
float divideInto(float* y, const float* x, bool computesDivergence, std::ptrdiff_t count);

/// Replaces each y by x, except where x is NaN. Returns the sum of (x - y)^2 over the replaced values.
float restoreObserved(float* y, const float* x, std::ptrdiff_t count);

/// column -= vWeight * v + wWeight * w; returns the new column's dot product with `next`.
float updateAndDot(float* column, const float* v, float vWeight, const float* w, float wWeight, const float* next,
                   std::ptrdiff_t count);

} // namespace facefactor::simd
