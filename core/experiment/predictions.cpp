#include "core/experiment/predictions.h"

#include "core/estimators/metrics/confusion_matrix.h"

#include <algorithm>

namespace facefactor {

PredictionSummary summarizePredictions(const std::vector<SplitResult>& splits) {
    PredictionSummary summary;
    auto& isCorrect = summary.isFirstTestCorrect;
    Indices trueLabels;
    Indices predictedLabels;
    for (const SplitResult& result : splits) {
        for (Index probe = 0; probe < std::ssize(result.scores.trueLabels); ++probe) {
            const int trueRow = result.scores.trueLabels[probe];
            if (trueRow < 0)
                continue;
            trueLabels.push_back(result.people[trueRow]);
            predictedLabels.push_back(result.people[predictClass(result.scores, probe)]);
            const std::size_t sample = result.split.test[probe];
            isCorrect.resize(std::max(isCorrect.size(), sample + 1));
            if (!isCorrect[sample].has_value())
                isCorrect[sample] = trueLabels.back() == predictedLabels.back();
        }
    }
    summary.metrics = computeClassificationMetrics(trueLabels, predictedLabels);
    return summary;
}

} // namespace facefactor
