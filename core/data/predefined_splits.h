#pragma once

#include "core/data/split.h"

namespace facefactor {

// Non-random splits, defined by the dataset, an attribute or a file.

bool isPredefinedSplit(SplitType type);

/// The train/test partition given by the dataset's directories, variables or a list column, if any.
std::optional<Split> findEmbeddedSplit(const Dataset& dataset);

/// Restricted to included, labeled samples. Throws an Error for `field::split`.
std::vector<Split> makePredefinedSplits(const Dataset& dataset, const SplitPlan& plan);

/// The attribute name in a ByAttribute plan, as typed; empty for other split types.
std::string getSplitAttribute(const SplitPlan& plan);

} // namespace facefactor
