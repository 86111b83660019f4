#include "core/data/split.h"

#include "core/base/cancellation.h"
#include "core/base/error.h"
#include "core/base/random.h"
#include "core/data/grouped_splits.h"
#include "core/data/predefined_splits.h"
#include "core/data/prediction_task.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <format>
#include <ranges>
#include <unordered_map>

namespace facefactor {
namespace {

constexpr int maxSplitCount = 5000;

[[noreturn]] void throwSplitError(const std::string& message) {
    throw Error(message, field::split);
}

/// The included, labeled samples that are not held out, by person. Empty groups are dropped.
std::vector<Indices> groupSamplesByPerson(const Dataset& dataset) {
    std::vector<Indices> groups(dataset.people.size());
    for (const int i : listIncludedSamples(dataset)) {
        if (const Sample& sample = dataset.samples[i]; sample.person != unlabeled && !sample.isHeldOut)
            groups[sample.person].push_back(i);
    }
    std::erase_if(groups, [](const Indices& group) { return group.empty(); });
    return groups;
}

void validatePlan(const Dataset& dataset, const SplitPlan& plan, const std::vector<Indices>& groups) {
    if (groups.empty())
        throwSplitError(
            "Evaluation needs labels, and this dataset has none. Give them with --labels, --label-variable or "
            "--name-pattern, or train on all images to learn and view bases.");
    const char* labelNoun = dataset.targetAttribute.empty() ? "person" : "class";
    if (groups.size() < 2)
        throwSplitError(std::format("This dataset has only one {}. Evaluation needs at least {}.", labelNoun,
                                    dataset.targetAttribute.empty() ? "two people" : "two classes"));
    if (plan.nonMatedPersonCount != 0 && dataset.hasPredictionTask())
        throwSplitError(std::format("The number of strangers is {}, but must be 0 with a target or a group-by.",
                                    plan.nonMatedPersonCount));
    if (plan.nonMatedPersonCount < 0 || plan.nonMatedPersonCount > std::ssize(groups) - 2)
        throwSplitError(
            std::format("The number of strangers is {}, but must be from 0 to {}, so that two people remain to enrol.",
                        plan.nonMatedPersonCount, groups.size() - 2));
    if (plan.repeatCount < 1 || plan.repeatCount > maxSplitCount)
        throwSplitError(
            std::format("The number of repeats is {}, but must be from 1 to {}.", plan.repeatCount, maxSplitCount));
    if (plan.type == SplitType::Fraction && !(plan.fraction > 0 && plan.fraction < 1))
        throwSplitError(
            std::format("The training fraction is {}, but must lie between 0 and 1.", toText(plan.fraction)));
    if (plan.type == SplitType::KFold && plan.count < 2)
        throwSplitError(std::format("The number of folds is {}, but must be at least 2.", plan.count));
    if (plan.type == SplitType::RandomPerPerson || plan.type == SplitType::FirstPerPerson) {
        const Indices& smallestGroup = *std::ranges::min_element(groups, {}, &Indices::size);
        if (plan.count < 1)
            throwSplitError(std::format("The number of training images per {} is {}, but must be at least 1.",
                                        labelNoun, plan.count));
        if (plan.count > std::ssize(smallestGroup))
            throwSplitError(std::format(
                "{} training images per {} were asked for, but '{}' has only {}. Ask for fewer.", plan.count, labelNoun,
                getPersonName(dataset, smallestGroup.front()), smallestGroup.size()));
    }
}

void validateSplitCount(const SplitPlan& plan, Index foldCount) {
    if (foldCount * (getSplitScheme(plan.type).isRandom ? plan.repeatCount : 1) > maxSplitCount)
        throwSplitError(
            std::format("That makes more than {} splits, the most that a run can have. Use k-fold with fewer "
                        "folds or repeats.",
                        maxSplitCount));
}

/// The samples of `classes` by Dataset::groupAttribute; empty unless `plan` draws its splits from such groups.
std::vector<Indices> listDisjointGroups(const Dataset& dataset, const SplitPlan& plan,
                                        const std::vector<Indices>& classes) {
    if (dataset.groupAttribute.empty() || isPredefinedSplit(plan.type) || plan.type == SplitType::TestSet)
        return {};
    auto samples = std::ranges::to<Indices>(classes | std::views::join);
    std::ranges::sort(samples);
    auto groups = partitionByGroup(dataset, samples);
    validateSplitCount(plan, countGroupedSplits(dataset, plan, std::ssize(groups)));
    return groups;
}

/// The splits of one repeat. `groups` must already be shuffled if the split type is random.
std::vector<Split> partitionGroups(const SplitPlan& plan, const std::vector<Indices>& groups) {
    int testableCount = 0;
    for (const auto& group : groups)
        testableCount += group.size() > 1 ? static_cast<int>(group.size()) : 0;
    const bool isCrossValidation = plan.type == SplitType::KFold || plan.type == SplitType::LeaveOneOut;
    const int foldCount = !isCrossValidation              ? 1
                          : plan.type == SplitType::KFold ? plan.count
                                                          : std::max(testableCount, 1);
    if (isCrossValidation && plan.type == SplitType::KFold && foldCount > testableCount)
        throwSplitError(std::format("The number of folds is {}, but only {} images can be tested. Use fewer folds.",
                                    foldCount, testableCount));
    validateSplitCount(plan, foldCount);
    std::vector<Split> splits(foldCount);
    int assignedCount = 0;
    for (const auto& group : groups) {
        const auto size = static_cast<int>(group.size());
        int trainCount = plan.type == SplitType::TestSet ? size : plan.count;
        if (plan.type == SplitType::Fraction)
            trainCount = std::max(1, std::min(static_cast<int>(std::lround(plan.fraction * size)), size - 1));
        for (int position = 0; position < size; ++position) {
            // A person's only image is always in the training set.
            const int testFold =
                isCrossValidation ? (size > 1 ? assignedCount++ % foldCount : -1) : (position < trainCount ? -1 : 0);
            for (int fold = 0; fold < foldCount; ++fold)
                (fold == testFold ? splits[fold].test : splits[fold].train).push_back(group[position]);
        }
    }
    return splits;
}

std::vector<Split> removeSamples(std::vector<Split> splits, Indices samples) {
    std::ranges::sort(samples);
    for (Split& split : splits) {
        for (Indices* subset : {&split.train, &split.test})
            std::erase_if(*subset, [&](int i) { return std::ranges::binary_search(samples, i); });
    }
    return splits;
}

void excludeTestDuplicates(const Dataset& dataset, Split& split) {
    // Leave-one-out has thousands of splits, so only their few test images go into the map.
    std::unordered_map<std::uint64_t, bool> isTrained;
    for (const int i : split.test)
        isTrained[dataset.samples[i].getDuplicateGroupId()] = false;
    for (const int i : split.train) {
        if (const auto found = isTrained.find(dataset.samples[i].getDuplicateGroupId()); found != isTrained.end())
            found->second = true;
    }
    const auto isDuplicate = [&](int i) { return isTrained[dataset.samples[i].getDuplicateGroupId()]; };
    std::ranges::copy_if(split.test, std::back_inserter(split.excludedDuplicates), isDuplicate);
    std::erase_if(split.test, isDuplicate);
}

Indices listHeldOutSamples(const Dataset& dataset) {
    Indices samples = listIncludedSamples(dataset);
    std::erase_if(samples,
                  [&](int i) { return !dataset.samples[i].isHeldOut || dataset.samples[i].person == unlabeled; });
    return samples;
}

Split makeTrainOnlySplit(const Dataset& dataset) {
    Split split{listIncludedSamples(dataset)};
    std::erase_if(split.train, [&](int i) {
        return dataset.samples[i].isHeldOut || (!dataset.people.empty() && dataset.samples[i].person == unlabeled);
    });
    return split;
}

} // namespace

const SplitScheme& getSplitScheme(SplitType type) {
    return *std::ranges::find(splitSchemes, type, &SplitScheme::type);
}

std::pair<std::string, std::string> getSplitSetting(const SplitPlan& plan) {
    const SplitScheme& scheme = getSplitScheme(plan.type);
    if (scheme.argumentType == SplitScheme::ArgumentType::None)
        return {scheme.key, "true"};
    if (scheme.argumentType == SplitScheme::ArgumentType::Text)
        return {scheme.key, plan.source.value_or("")};
    return {scheme.key, scheme.argumentType == SplitScheme::ArgumentType::Count ? std::to_string(plan.count)
                                                                                : toText(plan.fraction)};
}

std::vector<Split> makeSplits(const Dataset& dataset, const SplitPlan& plan, std::uint64_t seed) {
    if (plan.type == SplitType::TrainOnAll)
        return {makeTrainOnlySplit(dataset)};
    const auto allGroups = groupSamplesByPerson(dataset);
    validatePlan(dataset, plan, allGroups);
    const Indices heldOut = plan.type == SplitType::TestSet ? listHeldOutSamples(dataset) : Indices{};
    if (plan.type == SplitType::TestSet && heldOut.empty())
        throwSplitError("Choose a separate test set whose images have labels.");

    const auto disjointGroups = listDisjointGroups(dataset, plan, allGroups);
    std::vector<Split> splits;
    bool hasDuplicates = false;
    for (int repeat = 0; repeat < (getSplitScheme(plan.type).isRandom ? plan.repeatCount : 1); ++repeat) {
        Random random = Random(seed).makeStream("split", repeat);
        auto groups = allGroups;
        for (auto& group : groups) {
            if (getSplitScheme(plan.type).isRandom)
                random.shuffle(group);
        }
        Indices alwaysTested = heldOut;
        for (int nonMatedIndex = 0; nonMatedIndex < plan.nonMatedPersonCount; ++nonMatedIndex) {
            const auto drawn = groups.begin() + random.uniformInt(static_cast<int>(groups.size()));
            alwaysTested.insert(alwaysTested.end(), drawn->begin(), drawn->end());
            groups.erase(drawn);
        }
        for (Split& split : isPredefinedSplit(plan.type)
                                ? removeSamples(makePredefinedSplits(dataset, plan), alwaysTested)
                            : disjointGroups.empty() ? partitionGroups(plan, groups)
                                                     : makeGroupedSplits(dataset, plan, disjointGroups, random)) {
            throwIfCanceled();
            split.test.insert(split.test.end(), alwaysTested.begin(), alwaysTested.end());
            if (!std::ranges::is_sorted(split.train))
                std::ranges::sort(split.train);
            std::ranges::sort(split.test);
            if (!plan.allowDuplicates)
                excludeTestDuplicates(dataset, split);
            if (dataset.hasPredictionTask())
                validateTaskSplit(dataset, split);
            hasDuplicates = hasDuplicates || !split.excludedDuplicates.empty();
            if (!split.test.empty())
                splits.push_back(std::move(split));
        }
    }
    if (splits.empty())
        throwSplitError(hasDuplicates
                            ? "Every test image is a copy of a training image. Use other test images, or allow "
                              "duplicates on both sides."
                        : dataset.hasPredictionTask()
                            ? "No image is left to test. Train on fewer images, or use folds."
                            : "No image is left to test. Use fewer training images per person, or add images.");
    return splits;
}

std::string describe(const SplitPlan& plan) {
    const auto images = formatCount(plan.count, "training image", "training images");
    const std::string target = getTargetAttribute(plan);
    const std::string group = getGroupAttribute(plan);
    const std::string labelNoun = target.empty() ? "person" : "class";
    std::string text;
    switch (plan.type) {
    case SplitType::RandomPerPerson:
        text = images + " per " + labelNoun + " at random, " + formatCount(plan.repeatCount, "split", "splits");
        break;
    case SplitType::FirstPerPerson:
        text = "the first " + images + " of each " + labelNoun;
        break;
    case SplitType::Fraction:
        text = std::format("{:g}% of each {}'s images at random, {}", 100 * plan.fraction, labelNoun,
                           formatCount(plan.repeatCount, "split", "splits"));
        break;
    case SplitType::KFold:
        text =
            std::format("{}-fold cross-validation, {}", plan.count, formatCount(plan.repeatCount, "repeat", "repeats"));
        break;
    case SplitType::LeaveOneOut:
        text = group.empty() ? "leave one out" : "leave one " + group + " out";
        break;
    case SplitType::TestSet:
        text = "a separate test set";
        break;
    case SplitType::Predefined:
        text = "the dataset's own split";
        break;
    case SplitType::ByAttribute:
        text = "training on " + plan.source.value_or("") + ", testing on the rest";
        break;
    case SplitType::Files:
        text = std::format("the splits of '{}'", std::filesystem::path(plan.source.value_or("")).filename().string());
        break;
    case SplitType::TrainOnAll:
        return (target.empty() ? "" : "predicting " + target + "; ") + "all images train, none is tested";
    }
    if (!target.empty())
        text = "predicting " + target + "; " + text;
    if (!group.empty())
        text += ", each " + group + " on one side";
    return plan.nonMatedPersonCount > 0 ? text + ", " + formatCount(plan.nonMatedPersonCount, "stranger", "strangers")
                                        : text;
}

} // namespace facefactor
