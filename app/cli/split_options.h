#pragma once

#include "app/cli/arguments.h"
#include "app/cli/console_monitor.h"
#include "core/data/split.h"

namespace facefactor::cli {

/// An option for each split scheme, then those that modify a split.
Options makeSplitOptions();

/// The number of split schemes whose option is set.
Index countSelectedSplitSchemes(const Arguments& arguments);

/// Throws a UsageError unless exactly one scheme is selected. `plan` gives the target and the grouping.
SplitPlan parseSplitPlan(const Arguments& arguments, SplitPlan plan = {});

/// The dataset of the first operand, followed by that of --test if it is set.
Dataset openWithTestSet(const Arguments& arguments, ConsoleMonitor& progress);

/// An option for each split scheme that needs no second dataset, for commands that work on one set of training images.
Options makeTrainingSplitOptions();

/// The split that those options select; all images if there is none.
SplitPlan parseTrainingSplit(const Arguments& arguments);

} // namespace facefactor::cli
