#pragma once

#include "core/base/matrix.h"

#include <optional>
#include <vector>

namespace facefactor {

/// Agglomerative clustering of the columns of `features`, with average linkage on cosine similarity. It merges down to
/// `clusterCount` clusters, or without one while the similarity exceeds `minSimilarity`. A column's label is the index
/// of one column of its cluster. `penalties` is empty or has a value for each column; the mean of two columns'
/// values is subtracted from their similarity.
std::vector<int> clusterAgglomerative(const Matrix& features, std::optional<int> clusterCount, float minSimilarity,
                                      const Vector& penalties = {});

} // namespace facefactor
