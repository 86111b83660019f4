// Confidence intervals for rates whose trials are correlated within subjects.
//
// Subjects are drawn with replacement, and a trial is weighted by the product of its subjects' multiplicities. A
// percentile interval would collapse for a group without errors, so the bootstrap gives only a design effect. The
// interval is Wilson's with continuity correction on the effective number of trials, with Student's quantile for the
// number of subjects. A difference combines two such intervals by squaring and adding, with Bonferroni's correction.
#include "core/estimators/metrics/group_rates.h"

#include "core/base/cancellation.h"
#include "core/base/random.h"
#include "core/estimators/metrics/distributions.h"
#include "core/estimators/metrics/identification.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>
#include <span>

namespace facefactor {
namespace {

struct SubjectBootstrapOptions {
    double level = 0.05;
    Index maxResampleCount = 1000;
    /// The resamples are reduced towards this, so that their weights take at most `maxWeightCount` values.
    Index minResampleCount = 200;
    Index maxWeightCount = 10'000'000;
};
constexpr SubjectBootstrapOptions subjectBootstrapOptions;

/// Resamples x subjects: how often each subject was drawn.
Eigen::ArrayXXf drawSubjectWeights(int subjectCount) {
    const auto& options = subjectBootstrapOptions;
    Eigen::ArrayXXf weights = Eigen::ArrayXXf::Zero(std::clamp(options.maxWeightCount / std::max(subjectCount, 1),
                                                               options.minResampleCount, options.maxResampleCount),
                                                    subjectCount);
    Random random = Random(1).makeStream("subject bootstrap");
    for (Index resample = 0; resample < weights.rows(); ++resample) {
        for (int draw = 0; draw < subjectCount; ++draw)
            weights(resample, random.uniformInt(subjectCount)) += 1;
    }
    return weights;
}

/// Sets the counts of `estimate` from one group's `cells`, and returns the variance of its rate.
double resampleGroup(std::span<const GroupTally::Cell> cells, const Eigen::ArrayXXf& weights, RateEstimate& estimate) {
    // Resamples x (trials, events).
    Eigen::ArrayX2d totals = Eigen::ArrayX2d::Zero(weights.rows(), 2);
    Eigen::ArrayX2f sums(weights.rows(), 2);
    const auto isSameSubject = [](const auto& a, const auto& b) { return a.subject == b.subject; };
    for (const auto subjectCells : cells | std::views::chunk_by(isSameSubject)) {
        throwIfCanceled();
        sums.setZero();
        for (const GroupTally::Cell& cell : subjectCells) {
            for (const auto& [column, count] : {std::pair(0, cell.trialCount), std::pair(1, cell.eventCount)}) {
                if (cell.otherSubject == cell.subject)
                    sums.col(column) += static_cast<float>(count);
                else if (count > 0)
                    sums.col(column) += static_cast<float>(count) * weights.col(cell.otherSubject);
            }
            estimate.trialCount += cell.trialCount;
            estimate.eventCount += cell.eventCount;
        }
        totals += (sums.colwise() * weights.col(subjectCells.front().subject)).cast<double>();
        ++estimate.subjectCount;
    }
    std::vector<double> rates;
    for (Index resample = 0; resample < totals.rows(); ++resample) {
        if (totals(resample, 0) > 0)
            rates.push_back(totals(resample, 1) / totals(resample, 0));
    }
    // The bootstrap underestimates the variance by the factor (n - 1) / n.
    return std::pow(computeMeanStd(rates).standardDeviation, 2) * estimate.subjectCount /
           std::max(estimate.subjectCount - 1, 1);
}

/// The t at which the two-sided p-value is `level`, by bisection of its logarithm.
double findCriticalT(double level, int degreesOfFreedom) {
    double low = 0;
    double high = 30;
    for (int step = 0; step < 32; ++step) {
        const double middle = std::midpoint(low, high);
        (computeTwoSidedPValue(std::exp(middle), degreesOfFreedom) > level ? low : high) = middle;
    }
    return std::exp(high);
}

/// The lower and the upper bound at the confidence 1 - `level`. `estimate.hasInterval()` must hold.
std::pair<double, double> computeWilsonInterval(const RateEstimate& estimate, double level) {
    const double shrinkage = std::pow(findCriticalT(level, estimate.subjectCount - 1), 2) / estimate.effectiveCount;
    const auto computeBound = [&](double sign) {
        const double rate = std::clamp(estimate.getRate() + sign / (2 * estimate.effectiveCount), 0.0, 1.0);
        const double radius = std::sqrt(shrinkage * (rate * (1 - rate) + shrinkage / 4));
        return std::clamp((rate + shrinkage / 2 + sign * radius) / (1 + shrinkage), 0.0, 1.0);
    };
    return {std::min(computeBound(-1), estimate.getRate()), std::max(computeBound(1), estimate.getRate())};
}

} // namespace

void GroupTally::add(int group, int subject, int otherSubject, int trialCount, int eventCount) {
    constexpr int bitCount = 21;
    const std::uint64_t key = static_cast<std::uint64_t>(group) << (2 * bitCount) |
                              static_cast<std::uint64_t>(subject) << bitCount |
                              static_cast<std::uint64_t>(otherSubject);
    Cell& cell = cells_.try_emplace(key, Cell{group, subject, otherSubject}).first->second;
    cell.trialCount += trialCount;
    cell.eventCount += eventCount;
}

std::vector<GroupTally::Cell> GroupTally::listCells() const {
    auto cells = std::ranges::to<std::vector>(std::views::values(cells_));
    std::ranges::sort(cells, {},
                      [](const Cell& cell) { return std::tie(cell.group, cell.subject, cell.otherSubject); });
    return cells;
}

std::vector<RateEstimate> estimateGroupRates(const GroupTally& tally) {
    const Eigen::ArrayXXf weights = drawSubjectWeights(tally.getSubjectCount());
    const std::vector<GroupTally::Cell> cells = tally.listCells();
    std::vector<RateEstimate> estimates(tally.getGroupCount());
    std::vector<double> designEffects(estimates.size());
    // The variance of the number of events, as resampled and for independent trials, summed over the groups.
    double resampledSum = 0;
    double binomialSum = 0;
    for (const auto groupCells :
         cells | std::views::chunk_by([](const auto& a, const auto& b) { return a.group == b.group; })) {
        const int group = groupCells.front().group;
        RateEstimate& estimate = estimates[group];
        const double variance = resampleGroup(groupCells, weights, estimate);
        const double binomial = estimate.eventCount * (1 - estimate.getRate());
        if (estimate.hasInterval() && binomial > 0) {
            const double resampled = variance * std::pow(estimate.trialCount, 2);
            designEffects[group] = resampled / binomial;
            resampledSum += resampled;
            binomialSum += binomial;
        }
    }
    for (auto [estimate, designEffect] : std::views::zip(estimates, designEffects)) {
        if (!estimate.hasInterval())
            continue;
        // A group with few events says little about its own correlation, so it has at least that of all groups. If no
        // group says anything, a subject counts as one trial.
        estimate.effectiveCount = binomialSum > 0
                                      ? estimate.trialCount / std::max({1.0, designEffect, resampledSum / binomialSum})
                                      : estimate.subjectCount;
        std::tie(estimate.lowerBound, estimate.upperBound) =
            computeWilsonInterval(estimate, subjectBootstrapOptions.level);
    }
    return estimates;
}

std::optional<RateDifference> findSignificantDifference(const std::vector<RateEstimate>& estimates, double level) {
    struct Margins {
        int group;
        double rate;
        double below;
        double above;
    };
    const auto groupCount = static_cast<double>(std::ranges::count_if(estimates, &RateEstimate::hasInterval));
    std::vector<Margins> groups;
    for (int group = 0; group < std::ssize(estimates) && groupCount > 1; ++group) {
        if (const RateEstimate& estimate = estimates[group]; estimate.hasInterval()) {
            const auto [low, high] = computeWilsonInterval(estimate, level / (groupCount * (groupCount - 1) / 2));
            groups.push_back({group, estimate.getRate(), estimate.getRate() - low, high - estimate.getRate()});
        }
    }
    std::optional<RateDifference> clearest;
    double maxLowerBound = 0;
    for (const Margins& higher : groups) {
        for (const Margins& lower : groups) {
            if (const double bound = higher.rate - lower.rate - std::hypot(higher.below, lower.above);
                bound > maxLowerBound) {
                maxLowerBound = bound;
                clearest = RateDifference{higher.group, lower.group};
            }
        }
    }
    return clearest;
}

const char* getGroupMetricKey(GroupMetric metric) {
    constexpr std::array keys{"rank_1_accuracy", "false_match_rate", "false_non_match_rate"};
    return keys.at(static_cast<std::size_t>(metric));
}

int GroupErrors::countSubjects(int group) const {
    int subjectCount = 0;
    for (const GroupMetricResult& metric : metrics)
        subjectCount = std::max(subjectCount, metric.estimates.empty() ? 0 : metric.estimates[group].subjectCount);
    return subjectCount;
}

void testGroupDifferences(GroupErrors& errors) {
    const auto metricCount = static_cast<double>(
        std::ranges::count_if(errors.metrics, [](const auto& metric) { return !metric.estimates.empty(); }));
    for (GroupMetricResult& metric : errors.metrics)
        metric.difference = findSignificantDifference(metric.estimates, subjectBootstrapOptions.level / metricCount);
}

} // namespace facefactor
