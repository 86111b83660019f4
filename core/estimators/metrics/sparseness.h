#pragma once

#include "core/base/matrix.h"

namespace facefactor {

/// Hoyer's sparseness of each column: 0 if all values are equal, 1 if only one is nonzero.
Vector computeHoyerSparseness(const Matrix& bases);

} // namespace facefactor
