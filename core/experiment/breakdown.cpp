#include "core/experiment/breakdown.h"

#include "core/data/attributes.h"
#include "core/experiment/group_errors.h"
#include "core/linalg/columns.h"

#include <algorithm>
#include <cmath>

namespace facefactor {
namespace {

/// `imageCount` is the number of distinct images tested; it must be positive.
ValueAccuracy estimateAccuracy(std::string value, ErrorCounts counts, int imageCount) {
    constexpr double z = 1.959964;
    const double accuracy = static_cast<double>(counts.testCount - counts.errorCount) / counts.testCount;
    const double shrinkage = z * z / imageCount;
    const double center = (accuracy + shrinkage / 2) / (1 + shrinkage);
    const double radius = std::sqrt(shrinkage * (accuracy * (1 - accuracy) + shrinkage / 4)) / (1 + shrinkage);
    return {std::move(value), counts.testCount, accuracy, std::clamp(center - radius, 0.0, accuracy),
            std::clamp(center + radius, accuracy, 1.0)};
}

std::vector<ValueAccuracy> estimateAccuracyOverImages(const Dataset& dataset,
                                                      const std::vector<ErrorCounts>& sampleCounts,
                                                      std::string_view attribute) {
    std::map<std::string, std::pair<ErrorCounts, int>> sums;
    for (int i = 0; i < std::ssize(sampleCounts); ++i) {
        auto& [sum, imageCount] = sums[getAttribute(dataset, i, attribute)];
        imageCount += sampleCounts[i].testCount > 0 ? 1 : 0;
        sum.testCount += sampleCounts[i].testCount;
        sum.errorCount += sampleCounts[i].errorCount;
    }
    Strings values = listAttributeValues(dataset, attribute);
    values.emplace_back();
    std::vector<ValueAccuracy> rows;
    for (const std::string& value : values) {
        if (const auto [sum, imageCount] = sums[value]; imageCount > 0)
            rows.push_back(estimateAccuracy(value.empty() ? "(none)" : value, sum, imageCount));
    }
    return rows;
}

} // namespace

std::vector<ErrorCounts> countErrorsBySample(const Dataset& dataset, const std::vector<SplitResult>& splits) {
    std::vector<ErrorCounts> sampleCounts(dataset.samples.size());
    for (const SplitResult& result : splits) {
        for (Index probe = 0; probe < std::ssize(result.scores.trueLabels); ++probe) {
            const int rank = computeMatedRank(result.scores, probe);
            ErrorCounts& counts = sampleCounts[result.split.test[probe]];
            counts.testCount += rank > 0 ? 1 : 0;
            counts.errorCount += rank > 1 ? 1 : 0;
        }
    }
    return sampleCounts;
}

std::vector<ValueAccuracy> computeAccuracyByAttribute(const Dataset& dataset,
                                                      const std::vector<ErrorCounts>& sampleCounts,
                                                      std::string_view attribute) {
    std::vector<ValueAccuracy> rows = estimateAccuracyOverImages(dataset, sampleCounts, attribute);
    if (attribute == attribute::person)
        return rows;
    auto rates = estimateRankOneRates(dataset, sampleCounts, attribute);
    for (ValueAccuracy& row : rows) {
        row.lowerBound = rates[row.value].lowerBound;
        row.upperBound = rates[row.value].upperBound;
    }
    return rows;
}

std::optional<AccuracyGap> findAccuracyGap(const std::vector<ValueAccuracy>& rows) {
    if (rows.empty())
        return std::nullopt;
    AccuracyGap gap{std::ranges::max(rows, {}, &ValueAccuracy::lowerBound),
                    std::ranges::min(rows, {}, &ValueAccuracy::upperBound)};
    return gap.higher.lowerBound > gap.lower.upperBound ? std::optional(std::move(gap)) : std::nullopt;
}

std::vector<ValueAccuracy> measureTestNoiseEffect(const Run& run) {
    constexpr Index maxProbeCount = 200;
    if (!run.protocol.testNoise || !run.dataset || !run.model->pipeline.canTransform())
        return {};
    const SplitResult& noisy = run.splits.front();
    Indices enrolledProbes;
    for (int probe = 0; probe < std::ssize(noisy.scores.trueLabels); ++probe) {
        if (noisy.scores.trueLabels[probe] >= 0)
            enrolledProbes.push_back(probe);
    }
    if (enrolledProbes.empty())
        return {};
    const auto probeCount = static_cast<int>(std::min<Index>(maxProbeCount, std::ssize(enrolledProbes)));
    Split subset{noisy.split.train, {}};
    ErrorCounts noisyCounts{probeCount};
    for (const int index : makeEvenlySpacedIndices(std::ssize(enrolledProbes), probeCount)) {
        subset.test.push_back(noisy.split.test[enrolledProbes[index]]);
        noisyCounts.errorCount += computeMatedRank(noisy.scores, enrolledProbes[index]) > 1 ? 1 : 0;
    }
    PreprocessingCache cache(run.dataset);
    const ScoreMatrix cleanScores = testModel(*run.model, cache, subset, std::nullopt).scores;
    ErrorCounts cleanCounts{probeCount};
    for (int probe = 0; probe < probeCount; ++probe)
        cleanCounts.errorCount += computeMatedRank(cleanScores, probe) > 1 ? 1 : 0;
    return {estimateAccuracy("none", cleanCounts, probeCount),
            estimateAccuracy(toText(*run.protocol.testNoise), noisyCounts, probeCount)};
}

std::optional<std::string> findSignificantAttribute(const Dataset& dataset,
                                                    const std::vector<ErrorCounts>& sampleCounts) {
    constexpr Index maxValueCount = 40;
    double testCount = 0;
    double errorCount = 0;
    double imageCount = 0;
    for (const ErrorCounts& counts : sampleCounts) {
        testCount += counts.testCount;
        errorCount += counts.errorCount;
        imageCount += counts.testCount > 0 ? 1 : 0;
    }
    if (errorCount < 10 || errorCount == testCount)
        return std::nullopt;
    const double overall = 1 - errorCount / testCount;
    std::optional<std::string> best;
    // A z-score of Pearson's chi-squared statistic, in which an image that several splits tested counts once.
    double maxZScore = 5;
    for (const std::string& name : listAttributeNames(dataset)) {
        const auto rows = estimateAccuracyOverImages(dataset, sampleCounts, name);
        if (name == attribute::person || rows.size() < 2 || std::ssize(rows) > maxValueCount)
            continue;
        double statistic = 0;
        for (const ValueAccuracy& row : rows)
            statistic += row.testCount * imageCount / testCount * std::pow(row.accuracy - overall, 2) /
                         (overall * (1 - overall));
        const auto degreesOfFreedom = static_cast<double>(rows.size() - 1);
        // The dataset's own attributes take precedence over the measured side light.
        const double weight = name == attribute::sideLight && best ? 0.5 : 1;
        if (const double zScore = weight * (statistic - degreesOfFreedom) / std::sqrt(2 * degreesOfFreedom);
            zScore > maxZScore) {
            maxZScore = zScore;
            best = name;
        }
    }
    return best;
}

Indices sortProbesByMargin(const SplitResult& result) {
    const auto& [values, trueLabels] = result.scores;
    std::vector<float> margins(trueLabels.size());
    Indices probes;
    for (int probe = 0; probe < std::ssize(trueLabels); ++probe) {
        if (trueLabels[probe] < 0)
            continue;
        Vector others = values.col(probe);
        others(trueLabels[probe]) = std::numeric_limits<float>::lowest() / 2;
        margins[probe] = values(trueLabels[probe], probe) - others.maxCoeff();
        probes.push_back(probe);
    }
    std::ranges::stable_sort(probes, {}, [&](int probe) { return margins[probe]; });
    return probes;
}

int findTypicalProbe(const SplitResult& result) {
    Indices probes = sortProbesByMargin(result);
    std::erase_if(probes, [&](int probe) { return computeMatedRank(result.scores, probe) != 1; });
    return probes.empty() ? 0 : probes[probes.size() / 2];
}

} // namespace facefactor
