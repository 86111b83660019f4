#pragma once

#include "app/cli/arguments.h"
#include "app/cli/console_monitor.h"
#include "core/data/split.h"

namespace facefactor::cli {

QCommandLineOption makeTargetOption();
QCommandLineOption makeGroupByOption();

/// applyPredictionTask(), which also prints the warnings that it adds.
std::shared_ptr<const Dataset> labelForTask(Dataset dataset, const SplitPlan& plan, ConsoleMonitor& progress);

} // namespace facefactor::cli
