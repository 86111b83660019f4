#pragma once

#include "core/experiment/run.h"

namespace facefactor {

struct OpenSetPoint {
    /// The false positive identification rate: the fraction of non-mated probes that are accepted.
    double fpir = 0;
    /// The true positive identification rate: the fraction of mated probes that are accepted with the correct person.
    double tpir = 0;
};

struct OpenSetMetrics {
    /// The operating point at each split's calibrated threshold; none if a split is uncalibrated.
    std::optional<OpenSetPoint> calibrated;
    /// The operating points for one threshold shared by all splits, in descending order of threshold.
    std::vector<OpenSetPoint> curve;
};

/// Pools all splits. None unless they have both mated and non-mated probes.
std::optional<OpenSetMetrics> evaluateOpenSet(const std::vector<SplitResult>& splits, double falseAcceptRate);

} // namespace facefactor
