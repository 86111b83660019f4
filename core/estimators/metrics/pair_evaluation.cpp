#include "core/estimators/metrics/pair_evaluation.h"

#include "core/base/cancellation.h"
#include "core/base/parallel.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>
#include <set>

namespace facefactor {
namespace {

/// The most accurate threshold for the pairs outside `testFold`: the midpoint of two adjacent scores. `pairs` are
/// ascending.
std::optional<float> findBestThreshold(const std::vector<ScoredPair>& pairs, int testFold) {
    std::optional<float> best;
    int gain = 0;
    int maxGain = 0;
    const ScoredPair* previous = nullptr;
    for (const ScoredPair& pair : pairs) {
        if (pair.fold == testFold)
            continue;
        if (previous != nullptr && previous->score < pair.score && (!best || gain > maxGain)) {
            maxGain = gain;
            best = std::midpoint(previous->score, pair.score);
        }
        gain += pair.isMated ? -1 : 1;
        previous = &pair;
    }
    return best;
}

} // namespace

RankedPairs::RankedPairs(std::vector<ScoredPair> pairs) : pairs_(std::move(pairs)) {
    parallelFor(2, [this](Index kind) {
        const bool isMated = kind == 1;
        std::vector<std::pair<float, int>> entries;
        for (int index = 0; index < std::ssize(pairs_); ++index) {
            if (pairs_[index].isMated == isMated)
                entries.emplace_back(pairs_[index].score, index);
        }
        std::ranges::sort(entries);
        (isMated ? scores_.matedScores : scores_.nonMatedScores).assign_range(std::views::keys(entries));
        orders_.at(kind).assign_range(std::views::values(entries));
    });
}

int RankedPairs::countRejected(bool isMated, float threshold) const {
    const std::vector<float>& scores = isMated ? scores_.matedScores : scores_.nonMatedScores;
    return static_cast<int>(std::ranges::lower_bound(scores, threshold) - scores.begin());
}

DecisionErrors RankedPairs::countErrors(float threshold) const {
    return {static_cast<int>(scores_.nonMatedScores.size()) - countRejected(false, threshold),
            countRejected(true, threshold)};
}

std::vector<ScoredPair> RankedPairs::findWorstPairs(bool isMated, int maxCount) const {
    const std::span order = getOrder(isMated);
    std::vector<ScoredPair> worst;
    std::set<std::pair<int, int>> seen;
    for (Index rank = 0; rank < std::ssize(order) && std::ssize(worst) < maxCount; ++rank) {
        // Several splits may test one pair.
        const ScoredPair& pair = pairs_[order[isMated ? rank : std::ssize(order) - 1 - rank]];
        if (seen.insert(std::minmax(pair.first, pair.second)).second)
            worst.push_back(pair);
    }
    return worst;
}

std::vector<ScoredPair> RankedPairs::findChangedPairs(bool isMated, float reference, float threshold,
                                                      int maxCount) const {
    const int start = countRejected(isMated, threshold);
    const int end = countRejected(isMated, reference);
    std::vector<ScoredPair> changed(std::min(std::abs(end - start), maxCount));
    for (int step = 0; step < std::ssize(changed); ++step)
        changed[step] = pairs_[getOrder(isMated)[start < end ? start + step : start - 1 - step]];
    return changed;
}

std::vector<double> crossValidateAccuracy(const RankedPairs& ranked, std::optional<float> defaultThreshold) {
    const auto getPair = std::views::transform([&](int index) { return ranked.getPairs()[index]; });
    std::vector<ScoredPair> pairs(ranked.getPairs().size());
    std::ranges::merge(ranked.getOrder(true) | getPair, ranked.getOrder(false) | getPair, pairs.begin(), {},
                       &ScoredPair::score, &ScoredPair::score);
    std::set<int> folds;
    folds.insert_range(std::views::transform(pairs, &ScoredPair::fold));
    std::vector<double> accuracies;
    for (const int fold : folds) {
        throwIfCanceled();
        const auto threshold = findBestThreshold(pairs, fold).or_else([&] { return defaultThreshold; });
        if (!threshold)
            continue;
        double correctCount = 0;
        double testCount = 0;
        for (const ScoredPair& pair : pairs) {
            testCount += pair.fold == fold ? 1 : 0;
            correctCount += pair.fold == fold && (pair.score > *threshold) == pair.isMated ? 1 : 0;
        }
        accuracies.push_back(correctCount / testCount);
    }
    return accuracies;
}

double computeStandardError(const std::vector<double>& values) {
    return computeMeanStd(values).standardDeviation / std::sqrt(static_cast<double>(values.size()));
}

} // namespace facefactor
