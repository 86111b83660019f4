#pragma once

#include "core/base/matrix.h"

#include <string_view>

namespace facefactor {

/// The matrix `name` of a model's fitted state, which may come from a file. Throws an Error unless it exists and is
/// `rows` x `columns`; -1 matches any size. `owner` is the part of the model that the message names.
const Matrix& requireMatrix(const NamedMatrices& matrices, std::string_view owner, std::string_view name, Index rows,
                            Index columns);

} // namespace facefactor
