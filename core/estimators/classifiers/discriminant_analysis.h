#pragma once

#include "core/base/matrix.h"

#include <vector>

namespace facefactor {

inline constexpr double defaultShrinkage = 1;

/// Fisher's linear discriminants of `x` (features x samples), as features x at most `count` directions, best first.
/// Each has unit within-class scatter, after `shrinkage` times that scatter's mean eigenvalue is added to its diagonal.
/// Directions beyond `classCount` - 1 are the principal components of the within-class scatter.
Matrix computeLdaDirections(const Matrix& x, const std::vector<int>& labels, int classCount, Index count,
                            double shrinkage);

} // namespace facefactor
