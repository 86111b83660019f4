#pragma once

#include "core/base/matrix.h"

#include <vector>

namespace facefactor {

/// The only input of the identification and verification metrics.
struct ScoreMatrix {
    /// Classes x probes; a higher score means more similar.
    Matrix values;
    /// The row of each probe's true class; negative for a non-mated probe.
    std::vector<int> trueLabels{};
};

/// The rank of the true class in column `probe`, from 1; ties count against it. 0 for a non-mated probe.
int computeMatedRank(const ScoreMatrix& scores, Index probe);

/// The cumulative match characteristic: element k is the fraction of mated probes with a rank of at most k + 1. Empty
/// if there are no mated probes.
std::vector<double> computeCmc(const ScoreMatrix& scores);

/// The indices of the `count` highest `scores`, in descending order of score; ties go to the lower index.
std::vector<int> findTopIndices(const Eigen::Ref<const Vector>& scores, Index count);

struct MeanStd {
    double mean = 0;
    /// The sample standard deviation; 0 for a single value.
    double standardDeviation = 0;
};

/// Both are 0 if `values` is empty.
MeanStd computeMeanStd(const std::vector<double>& values);

} // namespace facefactor
