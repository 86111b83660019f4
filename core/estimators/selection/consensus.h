#pragma once

#include "core/base/matrix.h"

#include <vector>

namespace facefactor {

/// How consistently several runs cluster the same samples (Brunet, Tamayo, Golub and Mesirov, PNAS 101, 2004).
struct Consensus {
    /// The fraction of the runs in which two samples share a cluster, with rows and columns in the order of `samples`.
    Matrix values{};
    /// Sample indices, in the leaf order of the average-linkage dendrogram of 1 - `values`.
    std::vector<int> samples{};
    /// The Pearson correlation between those distances and the dendrogram's; 1 if the distances are all equal.
    double copheneticCorrelation = 1;
};

inline constexpr Index maxConsensusSize = 600;

/// `labelsByRun` has each run's cluster label for each sample. Of more than `maxConsensusSize` samples, that many
/// evenly spaced ones are used.
Consensus computeConsensus(const std::vector<std::vector<int>>& labelsByRun);

} // namespace facefactor
