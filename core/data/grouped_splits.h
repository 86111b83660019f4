#pragma once

#include "core/base/random.h"
#include "core/data/split.h"

namespace facefactor {

// Splits that keep all samples with one value of Dataset::groupAttribute on the same side.

/// Partitions `samples` by their group, in order of first appearance.
std::vector<Indices> partitionByGroup(const Dataset& dataset, const Indices& samples);

/// The fold of each of `groups`, whose samples must be labeled. Groups are assigned in order, each to the fold that
/// keeps every class closest to the proportions `foldWeights`. With `fillsFirstFold`, fold 0 gets every class.
Indices assignGroupsToFolds(const Dataset& dataset, const std::vector<Indices>& groups,
                            const std::vector<double>& foldWeights, bool fillsFirstFold = false);

/// The number of splits in one repeat of `plan`. Throws an Error for `field::split` if there are too few groups.
int countGroupedSplits(const Dataset& dataset, const SplitPlan& plan, Index groupCount);

/// The splits of one repeat of a plan that is neither predefined nor a test set; their indices are unsorted. `random`
/// is used only by random split types.
std::vector<Split> makeGroupedSplits(const Dataset& dataset, const SplitPlan& plan, std::vector<Indices> groups,
                                     Random random);

/// Throws an Error for `field::split` if a group is on both sides, or if a tested class of a target attribute has no
/// training sample.
void validateTaskSplit(const Dataset& dataset, const Split& split);

} // namespace facefactor
