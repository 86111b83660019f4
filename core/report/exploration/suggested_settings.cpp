#include "core/report/exploration/suggested_settings.h"

#include "core/base/try_invoke.h"
#include "core/data/predefined_splits.h"
#include "core/experiment/run.h"

#include <algorithm>

namespace facefactor {
namespace {

struct SplitSuggestionOptions {
    /// A random split is repeated `repeatCount` times if the dataset has at most this many samples, and otherwise once.
    std::size_t maxSamplesForRepeats = 1000;
    int repeatCount = 3;
    /// Half of the smallest class is used for training, up to this limit.
    int maxTrainingImagesPerPerson = 5;
};
constexpr SplitSuggestionOptions suggestionOptions;

int findMinImagesPerPerson(const Dataset& dataset) {
    std::vector<int> counts(dataset.people.size());
    for (const auto& sample : dataset.samples) {
        if (sample.person != unlabeled)
            ++counts[sample.person];
    }
    return counts.empty() ? 0 : std::ranges::min(counts);
}

std::vector<SplitPlan> listCandidateSplits(const Dataset& dataset) {
    const int repeats =
        dataset.samples.size() <= suggestionOptions.maxSamplesForRepeats ? suggestionOptions.repeatCount : 1;
    const int minImageCount = findMinImagesPerPerson(dataset);
    std::vector<SplitPlan> plans;
    if (findEmbeddedSplit(dataset))
        plans.push_back({.type = SplitType::Predefined});
    if (minImageCount >= 2)
        plans.push_back({.type = SplitType::RandomPerPerson,
                         .count = std::min(minImageCount / 2, suggestionOptions.maxTrainingImagesPerPerson),
                         .repeatCount = repeats});
    plans.push_back({.type = SplitType::Fraction, .repeatCount = repeats});
    plans.push_back({.type = SplitType::TrainOnAll});
    return plans;
}

} // namespace

SuggestedSettings suggestSettings(const Dataset& dataset, const std::string& preferredMethod) {
    const SampleKind kind = detectSampleKind(dataset, listIncludedSamples(dataset));
    const bool needsFaceDetection = kind == SampleKind::UncroppedPhotos;
    const auto plans = listCandidateSplits(dataset);
    for (const auto& plan : plans) {
        for (const auto& method : Strings{preferredMethod, "nmf", "pca"}) {
            if (tryInvoke([&] { planRun(dataset, adaptDefaultSteps(parsePipeline({method}), kind).config, {plan}); }))
                return {method, plan, needsFaceDetection};
        }
    }
    return {preferredMethod, plans.back(), needsFaceDetection};
}

} // namespace facefactor
