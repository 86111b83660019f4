#pragma once

#include "core/base/matrix.h"
#include "core/base/text.h"

#include <string_view>

namespace facefactor {

/// NumPy's .npy format, version 1.0, in Fortran order. `Array` is Matrix, Vector, ByteImage or Eigen::VectorXi.
template <typename Array>
std::string encodeNpy(const Array& array);

/// A vector of Unicode strings.
std::string encodeTextNpy(const Strings& texts);

/// Also reads C order. Throws an Error for another type or number of dimensions, or a wrong length.
template <typename Array>
Array decodeNpy(std::string_view bytes);

} // namespace facefactor
