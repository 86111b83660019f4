#pragma once

#include "core/estimators/metrics/group_rates.h"
#include "core/estimators/metrics/pair_evaluation.h"
#include "core/experiment/breakdown.h"

namespace facefactor {

// A comparison counts for the attribute's value in its image. A non-mated one counts only if the other person has an
// image of that value too, unless nobody else has. Images without a value form the last group, "(none)".

/// Rank-1 accuracy, and the error rates of comparing each test image with each enrolled person, over all splits. The
/// threshold gives `falseMatchRate` over all groups together.
GroupErrors computeGroupErrors(const Dataset& dataset, const std::vector<SplitResult>& splits,
                               const std::string& attribute, double falseMatchRate);

/// The error rates of `pairs` of the dataset's samples. Throws an Error for the field "by" if a sample is unlabeled.
GroupErrors computeGroupErrors(const Dataset& dataset, const std::vector<ScoredPair>& pairs,
                               const std::string& attribute, float threshold);

/// Rank-1 accuracy alone, by value. `sampleCounts` come from countErrorsBySample().
std::map<std::string, RateEstimate>
estimateRankOneRates(const Dataset& dataset, const std::vector<ErrorCounts>& sampleCounts, std::string_view attribute);

} // namespace facefactor
