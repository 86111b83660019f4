#include "core/experiment/verification/pair_plan.h"

#include "core/base/cancellation.h"
#include "core/base/error.h"
#include "core/base/random.h"

#include <algorithm>
#include <format>
#include <ranges>
#include <unordered_set>

namespace facefactor {
namespace {

/// The people of the pairs are kept out of training only if this fraction of the training images remains.
constexpr double minPersonDisjointFraction = 0.25;

bool hasSeveralPeople(const Dataset& dataset, const Indices& samples) {
    return std::ranges::any_of(
        samples, [&](int sample) { return dataset.samples[sample].person != dataset.samples[samples.front()].person; });
}

} // namespace

std::uint64_t hashPairList(const PairList& list) {
    std::uint64_t hash = list.skipped.size();
    for (const auto& [first, second, fold, isMated] : list.pairs)
        hash = hashBytes(std::format("{} {} {} {}", first, second, fold, isMated), hash);
    return hash;
}

std::vector<ListedPair> listAllPairs(const Dataset& dataset, const std::vector<Split>& splits, bool allowsDuplicates) {
    Index pairCount = 0;
    for (const Split& split : splits)
        pairCount += std::ssize(split.test) * (std::ssize(split.test) - 1) / 2;
    if (pairCount > maxEnumeratedPairCount)
        throw Error(std::format("The test images form {} pairs, and the limit is {}. Use fewer test images or repeats, "
                                "or a pair list.",
                                pairCount, maxEnumeratedPairCount),
                    field::split);
    const auto duplicateGroups =
        std::ranges::to<std::vector>(std::views::transform(dataset.samples, &Sample::getDuplicateGroupId));
    std::vector<ListedPair> pairs;
    pairs.reserve(pairCount);
    for (int fold = 0; fold < std::ssize(splits); ++fold) {
        const Indices& samples = splits[fold].test;
        for (auto first = samples.begin(); first != samples.end(); ++first) {
            throwIfCanceled();
            for (const int second : std::ranges::subrange(first + 1, samples.end())) {
                if (allowsDuplicates || duplicateGroups[*first] != duplicateGroups[second])
                    pairs.push_back(
                        {*first, second, fold, dataset.samples[*first].person == dataset.samples[second].person});
            }
        }
    }
    if (std::ranges::none_of(pairs, &ListedPair::isMated))
        throw Error("There is no mated pair: verification needs labels, and a person with two test images.",
                    field::split);
    if (std::ranges::all_of(pairs, &ListedPair::isMated))
        throw Error("There is no non-mated pair: verification needs test images of two people.", field::split);
    return pairs;
}

std::vector<Split> makeFoldSplits(const std::vector<ListedPair>& pairs) {
    std::vector<std::unordered_set<int>> samplesByFold(std::ranges::max(pairs, {}, &ListedPair::fold).fold + 1);
    for (const ListedPair& pair : pairs)
        samplesByFold[pair.fold].insert({pair.first, pair.second});
    std::vector<Split> splits(samplesByFold.size());
    for (auto [split, samples] : std::views::zip(splits, samplesByFold)) {
        split.test.assign_range(samples);
        std::ranges::sort(split.test);
    }
    return splits;
}

bool assignTrainingImages(const Dataset& dataset, std::vector<Split>& splits) {
    const Indices included = listIncludedSamples(dataset);
    std::vector<Indices> personDisjoint;
    bool isPersonDisjoint = true;
    for (Split& split : splits) {
        std::unordered_set<std::uint64_t> testedImages;
        std::unordered_set<int> testedPeople;
        for (const int sample : split.test) {
            testedImages.insert(dataset.samples[sample].getDuplicateGroupId());
            testedPeople.insert(dataset.samples[sample].person);
        }
        split.train = included;
        std::erase_if(split.train, [&](int index) {
            const Sample& sample = dataset.samples[index];
            return testedImages.contains(sample.getDuplicateGroupId()) ||
                   (sample.person == unlabeled && !dataset.people.empty());
        });
        if (split.train.size() < 2)
            throw Error(std::format("The pairs of fold {} leave {} to train on, and a method is never fitted to the "
                                    "images that it is tested on. Divide the pairs into more folds, or add images "
                                    "that are in no pair.",
                                    personDisjoint.size() + 1, formatCount(std::ssize(split.train), "image", "images")),
                        field::split);
        Indices& others = personDisjoint.emplace_back(split.train);
        std::erase_if(others, [&](int sample) { return testedPeople.contains(dataset.samples[sample].person); });
        isPersonDisjoint =
            isPersonDisjoint && hasSeveralPeople(dataset, others) &&
            static_cast<double>(others.size()) >= minPersonDisjointFraction * static_cast<double>(split.train.size());
    }
    for (std::size_t fold = 0; isPersonDisjoint && fold < splits.size(); ++fold)
        splits[fold].train = std::move(personDisjoint[fold]);
    return isPersonDisjoint;
}

} // namespace facefactor
