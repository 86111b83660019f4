#include "core/linalg/simd/vectors.h"

#include "core/linalg/simd/targets.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/linalg/simd/vectors.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// This must follow the two includes above.
#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace facefactor::simd::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<float> wide;
constexpr auto lanes = static_cast<std::ptrdiff_t>(hn::MaxLanes(wide));

/// Calls `body(tag, index)` for full vectors, then for single lanes over the remainder.
template <typename Body>
HWY_INLINE void forEachVector(std::ptrdiff_t first, std::ptrdiff_t count, const Body& body) {
    for (; first + lanes <= count; first += lanes)
        body(wide, first);
    for (; first < count; ++first)
        body(hn::CappedTag<float, 1>(), first);
}

/// Adds up `term(tag, index)` over a range.
template <typename Term>
HWY_INLINE float sumLanes(std::ptrdiff_t first, std::ptrdiff_t count, const Term& term) {
    auto even = hn::Zero(wide);
    auto odd = hn::Zero(wide);
    for (; first + 2 * lanes <= count; first += 2 * lanes) {
        even = hn::Add(even, term(wide, first));
        odd = hn::Add(odd, term(wide, first + lanes));
    }
    for (; first + lanes <= count; first += lanes)
        even = hn::Add(even, term(wide, first));
    float sum = hn::GetLane(hn::SumOfLanes(wide, hn::Add(even, odd)));
    for (; first < count; ++first)
        sum += hn::GetLane(term(hn::CappedTag<float, 1>(), first));
    return sum;
}

std::ptrdiff_t getTargetLaneCount() {
    return lanes;
}

double dotKernel(const float* a, const float* b, std::ptrdiff_t count) {
    // Accumulating short blocks in float keeps the relative rounding error below 1e-7.
    constexpr std::ptrdiff_t run = 32 * lanes;
    double sum = 0;
    for (std::ptrdiff_t first = 0; first < count; first += run) {
        sum += static_cast<double>(sumLanes(first, std::min(count, first + run), [&](auto d, auto i) HWY_ATTR {
            return hn::Mul(hn::LoadU(d, a + i), hn::LoadU(d, b + i));
        }));
    }
    return sum;
}

void addScaledKernel(float* target, const float* source, float scale, std::ptrdiff_t count) {
    forEachVector(0, count, [&](auto d, auto i) HWY_ATTR {
        hn::StoreU(hn::MulAdd(hn::Set(d, scale), hn::LoadU(d, source + i), hn::LoadU(d, target + i)), d, target + i);
    });
}

void extrapolateKernel(float* result, const float* current, const float* previous, float weight, std::ptrdiff_t count) {
    forEachVector(0, count, [=](auto d, auto i) HWY_ATTR {
        const auto value = hn::LoadU(d, current + i);
        const auto extrapolated = hn::MulAdd(hn::Set(d, weight), hn::Sub(value, hn::LoadU(d, previous + i)), value);
        hn::StoreU(hn::Max(hn::Zero(d), extrapolated), d, result + i);
    });
}

void decayKernel(float* values, float rate, std::ptrdiff_t count) {
    forEachVector(0, count, [=](auto d, auto i) HWY_ATTR {
        const auto exponent = hn::Max(hn::Mul(hn::LoadU(d, values + i), hn::Set(d, -rate)), hn::Set(d, -40.0F));
        hn::StoreU(hn::Exp(d, exponent), d, values + i);
    });
}

float chiSquaredKernel(const float* a, const float* b, std::ptrdiff_t count) {
    return sumLanes(0, count, [&](auto d, auto i) HWY_ATTR {
        const auto left = hn::LoadU(d, a + i);
        const auto right = hn::LoadU(d, b + i);
        const auto gap = hn::Sub(left, right);
        return hn::Div(hn::Mul(gap, gap), hn::Max(hn::Add(left, right), hn::Set(d, 1e-20F)));
    });
}

void scaleByRatioKernel(float* values, const float* numerator, const float* denominator, float floor,
                        std::ptrdiff_t count) {
    forEachVector(0, count, [&](auto d, auto i) HWY_ATTR {
        const auto divisor = hn::Max(hn::LoadU(d, denominator + i), hn::Set(d, 1e-30F));
        const auto scaled = hn::Mul(hn::Div(hn::LoadU(d, values + i), divisor), hn::LoadU(d, numerator + i));
        hn::StoreU(hn::Max(hn::Set(d, floor), scaled), d, values + i);
    });
}

float divideIntoKernel(float* y, const float* x, bool computesDivergence, std::ptrdiff_t count) {
    return sumLanes(0, count, [=](auto d, auto i) HWY_ATTR {
        const auto target = hn::LoadU(d, x + i);
        const auto estimate = hn::Max(hn::LoadU(d, y + i), hn::Set(d, 1e-12F));
        const auto ratio = hn::Div(target, estimate);
        hn::StoreU(ratio, d, y + i);
        if (!computesDivergence)
            return hn::Zero(d);
        return hn::MulAdd(target, hn::Log(d, hn::Max(ratio, hn::Set(d, 1e-30F))), hn::Sub(estimate, target));
    });
}

float restoreObservedKernel(float* y, const float* x, std::ptrdiff_t count) {
    return sumLanes(0, count, [=](auto d, auto i) HWY_ATTR {
        const auto target = hn::LoadU(d, x + i);
        const auto estimate = hn::LoadU(d, y + i);
        const auto merged = hn::IfThenElse(hn::Eq(target, target), target, estimate);
        hn::StoreU(merged, d, y + i);
        const auto residual = hn::Sub(merged, estimate);
        return hn::Mul(residual, residual);
    });
}

float updateAndDotKernel(float* column, const float* v, float vWeight, const float* w, float wWeight, const float* next,
                         std::ptrdiff_t count) {
    return sumLanes(0, count, [=](auto d, auto i) HWY_ATTR {
        auto value = hn::NegMulAdd(hn::Set(d, vWeight), hn::LoadU(d, v + i), hn::LoadU(d, column + i));
        value = hn::NegMulAdd(hn::Set(d, wWeight), hn::LoadU(d, w + i), value);
        hn::StoreU(value, d, column + i);
        return hn::Mul(value, hn::LoadU(d, next + i));
    });
}

} // namespace facefactor::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace facefactor::simd {

HWY_EXPORT(getTargetLaneCount);
HWY_EXPORT(dotKernel);
HWY_EXPORT(addScaledKernel);
HWY_EXPORT(extrapolateKernel);
HWY_EXPORT(decayKernel);
HWY_EXPORT(chiSquaredKernel);
HWY_EXPORT(scaleByRatioKernel);
HWY_EXPORT(divideIntoKernel);
HWY_EXPORT(restoreObservedKernel);
HWY_EXPORT(updateAndDotKernel);

std::ptrdiff_t getLaneCount() {
    return HWY_DYNAMIC_DISPATCH(getTargetLaneCount)();
}

double dot(const float* a, const float* b, std::ptrdiff_t count) {
    return HWY_DYNAMIC_DISPATCH(dotKernel)(a, b, count);
}

void addScaled(float* target, const float* source, float scale, std::ptrdiff_t count) {
    HWY_DYNAMIC_DISPATCH(addScaledKernel)(target, source, scale, count);
}

void extrapolate(float* result, const float* current, const float* previous, float weight, std::ptrdiff_t count) {
    HWY_DYNAMIC_DISPATCH(extrapolateKernel)(result, current, previous, weight, count);
}

void applyExponentialDecay(float* values, float rate, std::ptrdiff_t count) {
    HWY_DYNAMIC_DISPATCH(decayKernel)(values, rate, count);
}

float computeChiSquared(const float* a, const float* b, std::ptrdiff_t count) {
    return HWY_DYNAMIC_DISPATCH(chiSquaredKernel)(a, b, count);
}

void scaleByRatio(float* values, const float* numerator, const float* denominator, float floor, std::ptrdiff_t count) {
    HWY_DYNAMIC_DISPATCH(scaleByRatioKernel)(values, numerator, denominator, floor, count);
}

float divideInto(float* y, const float* x, bool computesDivergence, std::ptrdiff_t count) {
    return HWY_DYNAMIC_DISPATCH(divideIntoKernel)(y, x, computesDivergence, count);
}

float restoreObserved(float* y, const float* x, std::ptrdiff_t count) {
    return HWY_DYNAMIC_DISPATCH(restoreObservedKernel)(y, x, count);
}

float updateAndDot(float* column, const float* v, float vWeight, const float* w, float wWeight, const float* next,
                   std::ptrdiff_t count) {
    return HWY_DYNAMIC_DISPATCH(updateAndDotKernel)(column, v, vWeight, w, wWeight, next, count);
}

} // namespace facefactor::simd
#endif
