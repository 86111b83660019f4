#include "core/estimators/metrics/classification.h"

#include <algorithm>
#include <map>
#include <ranges>

namespace facefactor {

ClassificationMetrics computeClassificationMetrics(const std::vector<int>& trueLabels,
                                                   const std::vector<int>& predictedLabels) {
    struct Counts {
        int actual = 0;
        int predicted = 0;
        int correct = 0;
    };
    std::map<int, Counts> countsByLabel;
    for (const auto [trueLabel, predictedLabel] : std::views::zip(trueLabels, predictedLabels)) {
        ++countsByLabel[trueLabel].actual;
        ++countsByLabel[predictedLabel].predicted;
        countsByLabel[trueLabel].correct += trueLabel == predictedLabel ? 1 : 0;
    }
    const auto divide = [](double count, double total) { return total > 0 ? count / total : 0; };
    ClassificationMetrics result;
    for (const auto& [label, counts] : countsByLabel) {
        const ClassMetrics metrics{divide(counts.correct, counts.predicted), divide(counts.correct, counts.actual),
                                   divide(2 * counts.correct, counts.actual + counts.predicted)};
        result.classes.push_back({label, counts.actual, metrics});
        for (const ClassMetricSpec& spec : classMetricSpecs)
            result.macroAverage.*spec.value += metrics.*spec.value / static_cast<double>(countsByLabel.size());
        result.chanceLevel = std::max(result.chanceLevel, counts.actual / static_cast<double>(trueLabels.size()));
    }
    return result;
}

} // namespace facefactor
