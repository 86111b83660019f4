#pragma once

#include "core/estimators/metrics/classification.h"
#include "core/experiment/split_evaluation.h"

namespace facefactor {

/// The rank-1 predictions of an evaluation's mated probes.
struct PredictionSummary {
    /// Pooled over the splits. Labels index the dataset's people.
    ClassificationMetrics metrics{};
    /// By sample index: whether the first split that tested the sample predicted it correctly. None if none tested it.
    std::vector<std::optional<bool>> isFirstTestCorrect{};
};

PredictionSummary summarizePredictions(const std::vector<SplitResult>& splits);

} // namespace facefactor
