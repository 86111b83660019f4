#pragma once

#include "core/experiment/run.h"
#include "core/io/models/fields.h"

// Serialization of SplitResult, shared by project files and result directories.
namespace facefactor::stored {

/// Format 1 stored no comparison scores. They were the margin over the other people's scores, divided by `unit`.
struct LegacyMarginScale {
    std::optional<float> unit;
};

void fields(LegacyMarginScale& marginScale, auto&& visit) {
    visit("unit", marginScale.unit);
}

inline Vector computeLegacyMargins(Matrix scores, float unit) {
    constexpr float runnerUpWeight = 0.75F;
    for (auto column : scores.colwise())
        std::sort(column.data(), column.data() + column.size(), std::greater{});
    const auto others = scores.bottomRows(scores.rows() - 1);
    return (scores.row(0) - runnerUpWeight * others.row(0) - (1 - runnerUpWeight) * others.colwise().mean()) / unit;
}

void fields(Is<SplitResult> auto& result, auto&& visit) {
    visit("train", result.split.train);
    visit("test", result.split.test);
    visit("left_out", result.split.excludedDuplicates);
    visit("people", result.people);
    visit("scores", result.scores.values);
    visit("truth", result.scores.trueLabels);
    visitIfPresent("resolved", result.resolvedSettings, visit);
    visit("fit_seconds", result.fitSeconds);
    visit("relative_error", result.reconstructionError);
    visit("calibration", result.threshold);
    visit("baseline_accuracy", result.baselineAccuracy);
    visit("strengths", result.comparisonScores);
    visit("training", result.trainingCurve);
    if constexpr (!std::is_const_v<std::remove_reference_t<decltype(result)>>) {
        LegacyMarginScale marginScale;
        visit("calibration", marginScale);
        if (!result.comparisonScores && result.scores.values.rows() > 1 &&
            std::ranges::contains(result.scores.trueLabels, unlabeled))
            result.comparisonScores =
                computeLegacyMargins(result.scores.values, std::max(marginScale.unit.value_or(1), 1e-20F));
    }
}

/// Whether the indices and shapes of `result` are consistent with each other and with the dataset's size.
inline bool isSplitConsistent(const SplitResult& result, Index sampleCount, Index personCount) {
    const auto areInRange = [](const std::vector<int>& indices, int first, Index end) {
        return std::ranges::all_of(indices, [=](int index) { return index >= first && index < end; });
    };
    const auto& [values, truth] = result.scores;
    return areInRange(result.split.train, 0, sampleCount) && areInRange(result.split.test, 0, sampleCount) &&
           areInRange(result.split.excludedDuplicates, 0, sampleCount) && areInRange(result.people, 0, personCount) &&
           areInRange(truth, unlabeled, values.rows()) && values.cols() == std::ssize(truth) &&
           (!result.comparisonScores || result.comparisonScores->size() == values.cols()) &&
           truth.size() == result.split.test.size() && (truth.empty() || values.rows() == std::ssize(result.people));
}

inline bool isSplitValidForDataset(const SplitResult& result, const Dataset& dataset) {
    return isSplitConsistent(result, std::ssize(dataset.samples), std::ssize(dataset.people));
}

} // namespace facefactor::stored
