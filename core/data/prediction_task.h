#pragma once

#include "core/data/split.h"

namespace facefactor {

/// The attribute that `plan` predicts, as typed; empty for the person.
std::string getTargetAttribute(const SplitPlan& plan);

/// The attribute that `plan` keeps on one side of each split, as typed; empty if there is none.
std::string getGroupAttribute(const SplitPlan& plan);

/// Returns `dataset` with the values of the plan's target as its labels, and with its group attribute. The person stays
/// available as an attribute. A sample without a target or group value becomes unlabeled, with a warning. Returns the
/// same pointer if nothing changes. Throws an Error for `field::split` if the dataset lacks one of the attributes.
std::shared_ptr<const Dataset> applyPredictionTask(const std::shared_ptr<const Dataset>& dataset,
                                                   const SplitPlan& plan);

/// The number of labels, such as "40 people" or "2 classes".
std::string formatClassCount(const Dataset& dataset, Index count);

} // namespace facefactor
