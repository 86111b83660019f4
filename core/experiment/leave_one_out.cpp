#include "core/experiment/leave_one_out.h"

#include "core/base/parallel.h"
#include "core/biometrics/scoring.h"
#include "core/experiment/planning/baseline.h"
#include "core/experiment/planning/face_screening.h"

#include <algorithm>
#include <ranges>

namespace facefactor {

bool hasClosedFormLeaveOneOut(const Dataset& dataset, const RunPlan& plan) {
    const PipelineSpec& spec = plan.pipeline.spec;
    const auto hasOneProbe = [](const Split& split) { return split.test.size() == 1; };
    return plan.protocol.split.type == SplitType::LeaveOneOut && !plan.protocol.trainingNoise &&
           dataset.groupAttribute.empty() && spec.method->id == "none" && spec.augmentation.getVersionCount() == 1 &&
           spec.classifier->scoreLeaveOneOut != nullptr && std::ranges::all_of(plan.splits, hasOneProbe) &&
           !isOpenSetSplit(dataset, plan.splits.front());
}

bool scoreRemainingSplits(Run& run, PreprocessingCache& cache, const std::vector<Split>& splits) {
    const Dataset& dataset = *cache.getDataset();
    const PipelineSpec& spec = run.model->pipeline.getSpec();
    Indices samples = splits.front().train;
    samples.insert(std::ranges::lower_bound(samples, splits.front().test.front()), splits.front().test.front());
    if (screenForFaces(cache.getPreprocessed(spec.steps), samples).samples != samples)
        return false;

    const std::vector<int>& people = run.splits.front().people;
    std::vector<int> labels;
    for (const int i : samples)
        labels.push_back(
            static_cast<int>(std::ranges::lower_bound(people, dataset.samples[i].person) - people.begin()));
    Indices heldOutColumns;
    Indices trueLabels;
    for (const Split& split : splits | std::views::drop(1)) {
        heldOutColumns.push_back(
            static_cast<int>(std::ranges::lower_bound(samples, split.test.front()) - samples.begin()));
        trueLabels.push_back(labels[heldOutColumns.back()]);
    }

    // People x splits after the first.
    const auto computeScores = [&](const std::vector<Step>& steps) {
        const PreprocessedDataset& inputs = cache.getPreprocessed(steps);
        const LabeledFeatures gallery{inputs.getColumns(samples), labels, static_cast<int>(people.size())};
        Matrix probes(gallery.features.rows(), std::ssize(heldOutColumns));
        parallelFor(probes.cols(), [&](Index j) {
            const int splitIndex = static_cast<int>(j) + 1;
            probes.col(j) = inputs.getColumns(splits[splitIndex].test,
                                              makeTestCorruption(run.protocol, run.pipeline.seed, splitIndex));
        });
        Matrix scores = spec.classifier->scoreLeaveOneOut(gallery, spec.parameters, probes, heldOutColumns);
        requireFiniteScores(scores);
        return ScoreMatrix{std::move(scores), trueLabels};
    };
    const ScoreMatrix scores = computeScores(spec.steps);
    const std::vector<Step> baselineSteps = getBaselineSteps(spec.steps);
    const ScoreMatrix baseline = toTexts(baselineSteps) == toTexts(spec.steps) ? scores : computeScores(baselineSteps);
    for (Index j = 0; j < scores.values.cols(); ++j) {
        SplitResult& result = run.splits[j + 1];
        result = {splits[j + 1], people, {scores.values.col(j), {trueLabels[j]}}};
        result.baselineAccuracy = computeMatedRank(baseline, j) == 1 ? 1 : 0;
    }
    return true;
}

} // namespace facefactor
