#pragma once

#include "core/experiment/sweep/sweep.h"

namespace facefactor {

/// Replaces the ranges among the values, as `expandRanges` does. On a noise axis a range follows the kind, as in
/// "gaussian:0.1:0.5:0.1". Throws an Error for the axis's key.
SweepAxis expandAxisRanges(SweepAxis sweepAxis);

} // namespace facefactor
