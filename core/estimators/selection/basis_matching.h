#pragma once

#include "core/base/matrix.h"

#include <vector>

namespace facefactor {

inline constexpr int unmatched = -1;

/// A one-to-one matching, with an entry for each reference basis.
struct BasisMatching {
    /// The column of the other bases, or `unmatched` if they are too few.
    std::vector<int> indices;
    /// The Pearson correlation of the pair; 0 if unmatched.
    Vector correlations;
};

/// The matching with the largest sum of correlations. Both matrices have a column for each basis, and the same rows.
/// With `ignoresSign`, a basis also matches its negative.
BasisMatching matchBases(const Matrix& reference, const Matrix& other, bool ignoresSign);

} // namespace facefactor
