#include "app/python/extension/samples.h"

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/linalg/simd/quantized.h"
#include "core/linalg/simd/vectors.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <mutex>
#include <span>

namespace facefactor::python {
namespace {

/// Calls `visit(Value{})` with the type of `dtype`.
void visitValueType(nb::dlpack::dtype dtype, const auto& visit) {
    const auto tryTypes = [&](auto... values) {
        return ((dtype == nb::dtype<decltype(values)>() && (visit(values), true)) || ...);
    };
    if (!tryTypes(float{}, double{}, bool{}, std::int8_t{}, std::int16_t{}, std::int32_t{}, std::int64_t{},
                  std::uint8_t{}, std::uint16_t{}, std::uint32_t{}, std::uint64_t{}))
        throw Error("X has an unsupported dtype; it must be float32, float64, an integer type or bool.");
}

template <typename Value>
void readDenseBlock(const Value* values, Index sampleStride, Index featureStride, Eigen::Ref<Matrix>& block) {
    const Index featureCount = block.rows();
    if (featureStride == 1) {
        for (Index j = 0; j < block.cols(); ++j)
            std::transform(values + j * sampleStride, values + j * sampleStride + featureCount, &block(0, j),
                           [](Value value) { return static_cast<float>(value); });
        return;
    }
    // In Fortran order, a tile's cache lines are each read for several samples.
    constexpr Index tileFeatureCount = 16;
    for (Index first = 0; first < featureCount; first += tileFeatureCount) {
        const Index end = std::min(first + tileFeatureCount, featureCount);
        for (Index j = 0; j < block.cols(); ++j) {
            for (Index i = first; i < end; ++i)
                block(i, j) = static_cast<float>(values[j * sampleStride + i * featureStride]);
        }
    }
}

} // namespace

ValueSummary validateValues(const MatrixView& block, const ValueRules& rules) {
    const auto [minimum, maximum] = simd::findRange(block.data(), block.size());
    ValueSummary summary{minimum, maximum};
    // A sum of squares is NaN only if a value is, and the vectorized range is then undefined.
    if (std::isnan(simd::dot(block.data(), block.data(), block.size()))) {
        summary = {.hasMissing = true};
        for (const float value : std::span(block.data(), block.size())) {
            summary.minimum = std::min(summary.minimum, value);
            summary.maximum = std::max(summary.maximum, value);
        }
    }
    if (summary.hasMissing && !rules.allowsMissing)
        throw Error("Input X contains NaN, but with these parameters this estimator does not accept missing values. "
                    "Impute them, or use NMF with the Frobenius loss.");
    if (std::isinf(summary.minimum) || std::isinf(summary.maximum))
        throw Error("Input X contains infinity or a value too large for dtype('float32').");
    if (summary.minimum < 0 && !rules.nonNegativeRequirement.empty())
        throw Error(std::format("Negative values in data passed to {} (input X): it contains {:g}, but must be "
                                "non-negative.",
                                rules.nonNegativeRequirement, summary.minimum));
    return summary;
}

Samples::Samples(const DenseArray& array)
    : sampleCount_(static_cast<Index>(array.shape(0))), featureCount_(static_cast<Index>(array.shape(1))) {
    visitValueType(array.dtype(), [&]<typename Value>(Value) {
        readBlock_ = [array](Index first, Eigen::Ref<Matrix>& block) {
            readDenseBlock(static_cast<const Value*>(array.data()) + first * array.stride(0), array.stride(0),
                           array.stride(1), block);
        };
    });
}

Samples::Samples(const FlatArray<>& values, const FlatArray<std::int32_t>& columns,
                 const FlatArray<std::int64_t>& rowOffsets, Index featureCount)
    : sampleCount_(static_cast<Index>(rowOffsets.size()) - 1), featureCount_(featureCount) {
    const std::span offsets(rowOffsets.data(), rowOffsets.size());
    if (offsets.empty() || offsets.front() < 0 || !std::ranges::is_sorted(offsets) ||
        std::cmp_greater(offsets.back(), std::min(values.size(), columns.size())))
        throw Error("X is an invalid sparse matrix: indptr must ascend from 0 to at most the length of its data.");
    visitValueType(values.dtype(), [&]<typename Value>(Value) {
        readBlock_ = [values, columns, rowOffsets](Index first, Eigen::Ref<Matrix>& block) {
            block.setZero();
            for (Index j = 0; j < block.cols(); ++j) {
                for (auto entry = rowOffsets(first + j); entry < rowOffsets(first + j + 1); ++entry) {
                    const Index feature = columns(entry);
                    if (feature < 0 || feature >= block.rows())
                        throw Error(std::format("X is an invalid sparse matrix: it has the index {}, but {} features.",
                                                feature, block.rows()));
                    block(feature, j) += static_cast<float>(static_cast<const Value*>(values.data())[entry]);
                }
            }
        };
    });
}

ValueSummary Samples::readValidated(Index first, Matrix& x, const ValueRules& rules) const {
    constexpr Index valuesPerTask = 1 << 16;
    constexpr Index minSamplesPerTask = 16;
    ValueSummary total;
    std::mutex mutex;
    parallelForBlocks(x.cols(), std::max(valuesPerTask / x.rows(), minSamplesPerTask), [&](Index offset, Index count) {
        readBlock(first + offset, x.middleCols(offset, count));
        const ValueSummary summary = validateValues(x.middleCols(offset, count), rules);
        const std::scoped_lock lock(mutex);
        total = {std::min(total.minimum, summary.minimum), std::max(total.maximum, summary.maximum),
                 total.hasMissing || summary.hasMissing};
    });
    return total;
}

} // namespace facefactor::python
