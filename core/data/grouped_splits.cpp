#include "core/data/grouped_splits.h"

#include "core/base/error.h"
#include "core/data/attributes.h"

#include <algorithm>
#include <format>
#include <numeric>
#include <ranges>
#include <unordered_map>
#include <unordered_set>

namespace facefactor {
namespace {

std::map<int, double> countSamplesByClass(const Dataset& dataset, const Indices& samples) {
    std::map<int, double> counts;
    for (const int i : samples)
        ++counts[dataset.samples[i].person];
    return counts;
}

/// Takes groups in order until each class has `count` training samples. Their other samples are unused.
Split splitByClassCount(const Dataset& dataset, const std::vector<Indices>& groups, int count) {
    std::vector<int> trainingCounts(dataset.people.size());
    Split split;
    for (const Indices& group : groups) {
        const std::size_t previousSize = split.train.size();
        for (const int i : group) {
            if (int& trainingCount = trainingCounts[dataset.samples[i].person]; trainingCount < count) {
                ++trainingCount;
                split.train.push_back(i);
            }
        }
        if (split.train.size() == previousSize)
            split.test.append_range(group);
    }
    return split;
}

} // namespace

std::vector<Indices> partitionByGroup(const Dataset& dataset, const Indices& samples) {
    std::unordered_map<std::string, std::size_t> indexByValue;
    std::vector<Indices> groups;
    for (const int i : samples) {
        const auto [entry, isNew] =
            indexByValue.try_emplace(getAttribute(dataset, i, dataset.groupAttribute), groups.size());
        if (isNew)
            groups.emplace_back();
        groups[entry->second].push_back(i);
    }
    return groups;
}

Indices assignGroupsToFolds(const Dataset& dataset, const std::vector<Indices>& groups,
                            const std::vector<double>& foldWeights, bool fillsFirstFold) {
    const auto totals = countSamplesByClass(dataset, std::ranges::to<Indices>(groups | std::views::join));
    const auto foldCount = static_cast<int>(foldWeights.size());
    Eigen::MatrixXd counts = Eigen::MatrixXd::Zero(std::ssize(dataset.people), foldCount);
    std::vector<double> foldSizes(foldCount);
    Indices folds;
    for (const Indices& group : groups) {
        const auto added = countSamplesByClass(dataset, group);
        // The increase of the sum of (class fraction in the fold)^2 / weight, which proportional folds minimize.
        const auto computeCost = [&](int fold) {
            double cost = 0;
            for (const auto& [label, count] : added)
                cost += count * (2 * counts(label, fold) + count) / (totals.at(label) * totals.at(label));
            return std::pair(cost / foldWeights[fold], foldSizes[fold] / foldWeights[fold]);
        };
        const auto isMissingFromFirstFold = [&](int label) { return counts(label, 0) == 0; };
        const int fold = fillsFirstFold && std::ranges::any_of(added | std::views::keys, isMissingFromFirstFold)
                             ? 0
                             : std::ranges::min(std::views::iota(0, foldCount), {}, computeCost);
        for (const auto& [label, count] : added)
            counts(label, fold) += count;
        foldSizes[fold] += static_cast<double>(group.size());
        folds.push_back(fold);
    }
    return folds;
}

int countGroupedSplits(const Dataset& dataset, const SplitPlan& plan, Index groupCount) {
    const int minGroupCount = plan.type == SplitType::KFold ? plan.count : 2;
    if (groupCount < minGroupCount)
        throw Error(std::format("This split needs at least {} values of '{}', to keep each on one side, but the "
                                "dataset has {}. Use fewer folds, or another group-by.",
                                minGroupCount, dataset.groupAttribute, groupCount),
                    field::split);
    return plan.type == SplitType::KFold         ? plan.count
           : plan.type == SplitType::LeaveOneOut ? static_cast<int>(groupCount)
                                                 : 1;
}

std::vector<Split> makeGroupedSplits(const Dataset& dataset, const SplitPlan& plan, std::vector<Indices> groups,
                                     Random random) {
    if (getSplitScheme(plan.type).isRandom) {
        random.shuffle(groups);
        for (Indices& group : groups)
            random.shuffle(group);
    }
    if (plan.type == SplitType::RandomPerPerson || plan.type == SplitType::FirstPerPerson)
        return {splitByClassCount(dataset, groups, plan.count)};

    std::vector<Split> splits(countGroupedSplits(dataset, plan, std::ssize(groups)));
    Indices testFolds(groups.size());
    if (plan.type == SplitType::Fraction) {
        testFolds = assignGroupsToFolds(dataset, groups, {plan.fraction, 1 - plan.fraction}, true);
        // Fold 0 trains, and fold 1 is the test set of split 0.
        for (int& fold : testFolds)
            --fold;
    } else if (plan.type == SplitType::KFold) {
        testFolds = assignGroupsToFolds(dataset, groups, std::vector<double>(splits.size(), 1));
    } else {
        std::ranges::iota(testFolds, 0);
    }
    for (int fold = 0; Split& split : splits) {
        for (const auto& [group, testFold] : std::views::zip(groups, testFolds))
            (testFold == fold ? split.test : split.train).append_range(group);
        ++fold;
    }
    return splits;
}

void validateTaskSplit(const Dataset& dataset, const Split& split) {
    const std::string& groupAttribute = dataset.groupAttribute;
    std::unordered_set<std::string> testGroups;
    for (const int i : groupAttribute.empty() ? Indices{} : split.test)
        testGroups.insert(getAttribute(dataset, i, groupAttribute));
    std::vector<bool> isTrained(dataset.people.size());
    for (const int i : split.train) {
        isTrained[dataset.samples[i].person] = true;
        if (!testGroups.empty() && testGroups.contains(getAttribute(dataset, i, groupAttribute)))
            throw Error(std::format("This split has the {} '{}' on both sides. Choose another split, or set group-by "
                                    "to none to allow that.",
                                    groupAttribute, getAttribute(dataset, i, groupAttribute)),
                        field::split);
    }
    for (const int i : split.test) {
        if (!dataset.targetAttribute.empty() && !isTrained[dataset.samples[i].person])
            throw Error(std::format("The class '{}' of '{}' is tested in a split that has no training image of it. "
                                    "Exclude that class's images, or choose another split or group-by.",
                                    getPersonName(dataset, i), dataset.targetAttribute),
                        field::split);
    }
}

} // namespace facefactor
