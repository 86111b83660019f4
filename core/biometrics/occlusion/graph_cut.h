#pragma once

#include "core/base/matrix.h"

namespace facefactor {

/// The binary mask that minimizes the sum of `costs` over its ones, plus `boundaryCost` times its boundary length.
Image solveMinCut(const Image& costs, float boundaryCost);

/// The number of 4-connected pixel pairs with different values in the binary mask `region`.
float computeBoundaryLength(const Image& region);

} // namespace facefactor
