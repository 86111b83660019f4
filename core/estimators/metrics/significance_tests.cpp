#include "core/estimators/metrics/significance_tests.h"

#include "core/estimators/metrics/distributions.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <ranges>

namespace facefactor {
namespace {

struct TiedRanks {
    /// From 1, in ascending order of value; ties share their mean rank.
    std::vector<double> ranks;
    /// The sum of t^3 - t over the groups of t tied values.
    double tieTerm = 0;
};

/// Accuracies are ratios, so values that are mathematically equal may differ in their last bits.
double removeRoundingError(double value) {
    return std::round(value * 1e12) / 1e12;
}

TiedRanks computeTiedRanks(std::vector<double> values) {
    std::ranges::transform(values, values.begin(), removeRoundingError);
    std::vector<double> sorted = values;
    std::ranges::sort(sorted);
    TiedRanks result;
    for (const double value : values) {
        const auto tied = std::ranges::equal_range(sorted, value);
        const auto tiedCount = static_cast<double>(tied.size());
        result.ranks.push_back(static_cast<double>(tied.begin() - sorted.begin()) + (tiedCount + 1) / 2);
        result.tieTerm += tiedCount * tiedCount - 1;
    }
    return result;
}

/// P(S <= `sum`), where S includes each of `ranks`, which are multiples of 1/2, with probability 1/2.
double computeSignedRankCdf(const std::vector<double>& ranks, double sum) {
    std::vector<double> probabilities(std::lround(2 * sum) + 1);
    probabilities.front() = 1;
    for (const double rank : ranks) {
        const long step = std::lround(2 * rank);
        for (auto index = std::ssize(probabilities) - 1; index >= 0; --index)
            probabilities[index] = (probabilities[index] + (index >= step ? probabilities[index - step] : 0)) / 2;
    }
    return std::accumulate(probabilities.begin(), probabilities.end(), 0.0);
}

} // namespace

double runWilcoxonTest(const std::vector<double>& first, const std::vector<double>& second) {
    constexpr std::size_t maxExactCount = 50;
    constexpr std::size_t maxExactCountWithTies = 13;
    std::vector<double> differences;
    std::vector<double> magnitudes;
    for (const auto [a, b] : std::views::zip(first, second)) {
        if (removeRoundingError(a - b) != 0) {
            differences.push_back(a - b);
            magnitudes.push_back(std::abs(a - b));
        }
    }
    if (differences.empty())
        return 1;
    const auto [ranks, tieTerm] = computeTiedRanks(magnitudes);
    double positiveSum = 0;
    for (const auto [difference, rank] : std::views::zip(differences, ranks))
        positiveSum += difference > 0 ? rank : 0;
    const auto count = static_cast<double>(ranks.size());
    const double total = count * (count + 1) / 2;
    const bool hasTies = tieTerm > 0 || ranks.size() < first.size();
    if (first.size() <= (hasTies ? maxExactCountWithTies : maxExactCount))
        return std::min(1.0, 2 * computeSignedRankCdf(ranks, std::min(positiveSum, total - positiveSum)));
    const double variance = total * (2 * count + 1) / 12 - tieTerm / 48;
    return std::erfc(std::abs(positiveSum - total / 2) / std::sqrt(2 * variance));
}

double runMcNemarTest(int onlyFirstCount, int onlySecondCount) {
    return std::min(
        1.0, 2 * computeFairBinomialCdf(std::min(onlyFirstCount, onlySecondCount), onlyFirstCount + onlySecondCount));
}

std::vector<std::optional<double>> applyHolmCorrection(std::vector<std::optional<double>> pValues) {
    std::vector<double*> family;
    for (std::optional<double>& pValue : pValues) {
        if (pValue)
            family.push_back(&*pValue);
    }
    std::ranges::sort(family, {}, [](const double* pValue) { return *pValue; });
    double runningMaximum = 0;
    for (auto remainingCount = static_cast<double>(family.size()); double* pValue : family) {
        runningMaximum = std::max(runningMaximum, std::min(1.0, remainingCount * *pValue));
        *pValue = runningMaximum;
        --remainingCount;
    }
    return pValues;
}

FriedmanTestResult runFriedmanTest(const std::vector<std::vector<double>>& values) {
    const auto methodCount = static_cast<int>(values.front().size());
    const auto n = static_cast<double>(values.size());
    const double k = methodCount;
    FriedmanTestResult result{std::vector<double>(methodCount)};
    double tieTerm = 0;
    for (const std::vector<double>& block : values) {
        const TiedRanks ranked = computeTiedRanks(block);
        tieTerm += ranked.tieTerm;
        for (int method = 0; method < methodCount; ++method)
            result.meanRanks[method] += k + 1 - ranked.ranks[method];
    }
    double squaredDeviation = 0;
    for (double& rank : result.meanRanks) {
        rank /= n;
        squaredDeviation += std::pow(rank - (k + 1) / 2, 2);
    }
    if (const double tieFactor = 1 - tieTerm / (n * k * (k * k - 1)); tieFactor > 0) {
        result.statistic = 12 * n / (k * (k + 1)) * squaredDeviation / tieFactor;
        result.pValue = computeChiSquaredSurvival(result.statistic, methodCount - 1);
    }
    result.criticalDifference = computeNormalRangeQuantile(1 - significanceLevel, methodCount) / std::numbers::sqrt2 *
                                std::sqrt(k * (k + 1) / (6 * n));
    return result;
}

} // namespace facefactor
