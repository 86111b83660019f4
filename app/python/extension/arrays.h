#pragma once

#include "core/base/matrix.h"

#include <nanobind/ndarray.h>

#include <memory>
#include <utility>

// A matrix of r x c and a C-ordered NumPy array of c x r share their memory layout. So every conversion transposes,
// which turns our features x samples into scikit-learn's samples x features.
namespace facefactor::python {
namespace nb = nanobind;

/// nanobind converts an argument of another type or order.
using InputArray = nb::ndarray<const float, nb::ndim<2>, nb::c_contig, nb::device::cpu>;
using OutputArray = nb::ndarray<nb::numpy, float, nb::ndim<2>>;

inline Matrix toMatrix(const InputArray& array) {
    return Eigen::Map<const Matrix>(array.data(), static_cast<Index>(array.shape(1)),
                                    static_cast<Index>(array.shape(0)));
}

/// The array takes ownership, without a copy.
inline OutputArray toArray(Matrix matrix) {
    auto owned = std::make_unique<Matrix>(std::move(matrix));
    const nb::capsule owner(owned.get(), [](void* pointer) noexcept { delete static_cast<Matrix*>(pointer); });
    Matrix& values = *owned.release();
    return {values.data(), {static_cast<std::size_t>(values.cols()), static_cast<std::size_t>(values.rows())}, owner};
}

} // namespace facefactor::python
