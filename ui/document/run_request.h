#pragma once

#include "core/base/error.h"
#include "core/data/prediction_task.h"
#include "core/experiment/run.h"

#include <QCoreApplication>

namespace facefactor {

/// The inputs of one training run.
struct RunRequest {
    std::shared_ptr<const Dataset> dataset{};
    /// Used only by SplitType::TestSet.
    std::shared_ptr<const Dataset> testSet{};
    PipelineConfig pipeline{};
    Protocol protocol{};
    /// The plan for `makeEvaluationDataset(*this)`; null if the request has not been planned.
    std::shared_ptr<const RunPlan> plan{};
};

/// The dataset with any test set. Throws an Error for `field::split` if it needs a test set and has none.
inline std::shared_ptr<const Dataset> combineWithTestSet(const RunRequest& request) {
    if (request.protocol.split.type != SplitType::TestSet)
        return request.dataset;
    if (!request.testSet)
        throw Error(QCoreApplication::translate("RunRequest", "Choose a test folder or file.").toStdString(),
                    field::split);
    return std::make_shared<const Dataset>(appendTestSet(*request.dataset, *request.testSet));
}

/// The dataset to evaluate on: combineWithTestSet(), labeled with the protocol's target.
inline std::shared_ptr<const Dataset> makeEvaluationDataset(const RunRequest& request) {
    return applyPredictionTask(combineWithTestSet(request), request.protocol.split);
}

} // namespace facefactor
