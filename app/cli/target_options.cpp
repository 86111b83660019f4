#include "app/cli/target_options.h"

#include "core/data/prediction_task.h"

#include <ranges>

namespace facefactor::cli {

QCommandLineOption makeTargetOption() {
    return {"target", "Predict this attribute instead of the person; 'inspect' lists them.", "ATTRIBUTE"};
}

QCommandLineOption makeGroupByOption() {
    return {"group-by",
            "Keep each value of this attribute on one side of a split, or none. Default with --target: person.",
            "ATTRIBUTE"};
}

std::shared_ptr<const Dataset> labelForTask(Dataset dataset, const SplitPlan& plan, ConsoleMonitor& progress) {
    const auto printedCount = std::ssize(dataset.warnings);
    auto labeled = applyPredictionTask(std::make_shared<const Dataset>(std::move(dataset)), plan);
    for (const std::string& warning : labeled->warnings | std::views::drop(printedCount))
        progress.warn(warning);
    return labeled;
}

} // namespace facefactor::cli
