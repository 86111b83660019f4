#pragma once

#include "app/python/extension/arrays.h"

#include <cstdint>
#include <functional>
#include <string>

namespace facefactor::python {

struct ValueRules {
    /// What requires non-negative values, for the message; empty if negative values are valid.
    std::string nonNegativeRequirement{};
    bool allowsMissing = false;
};

/// Of the values that are not NaN, and zero.
struct ValueSummary {
    float minimum = 0;
    float maximum = 0;
    bool hasMissing = false;
};

/// Throws an Error for infinity, or for a value that `rules` forbid. `block` must be contiguous.
ValueSummary validateValues(const MatrixView& block, const ValueRules& rules);

/// A view of the caller's X (samples x features), which converts it to single precision while reading. Reading needs
/// no GIL.
class Samples {
public:
    using DenseArray = nb::ndarray<nb::ro, nb::ndim<2>, nb::device::cpu>;
    template <typename... Value>
    using FlatArray = nb::ndarray<nb::ro, Value..., nb::ndim<1>, nb::c_contig, nb::device::cpu>;

    /// Of any real type of up to 64 bits except float16, with any strides.
    explicit Samples(const DenseArray& array);
    /// In compressed sparse row format.
    Samples(const FlatArray<>& values, const FlatArray<std::int32_t>& columns,
            const FlatArray<std::int64_t>& rowOffsets, Index featureCount);

    [[nodiscard]] Index getSampleCount() const { return sampleCount_; }
    [[nodiscard]] Index getFeatureCount() const { return featureCount_; }

    /// Fills the columns of `block` with the samples from index `first` on.
    void readBlock(Index first, Eigen::Ref<Matrix> block) const { readBlock_(first, block); }
    /// Reads and validates the samples from index `first` on into the columns of `x`, in parallel.
    ValueSummary readValidated(Index first, Matrix& x, const ValueRules& rules) const;

private:
    Index sampleCount_;
    Index featureCount_;
    std::function<void(Index, Eigen::Ref<Matrix>&)> readBlock_;
};

} // namespace facefactor::python
