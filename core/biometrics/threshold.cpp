#include "core/biometrics/threshold.h"

#include "core/pipeline/fitted_pipeline.h"

#include <algorithm>
#include <cmath>

namespace facefactor {
namespace {

/// `nonMatedScores` are ascending and not empty.
float estimateQuantile(const std::vector<float>& nonMatedScores, double falseAcceptRate) {
    // A new non-mated score exceeds the k-th highest of n with probability k / (n + 1). Those k come from few people,
    // so k is lowered by its standard error, or by a third if that is less.
    const Index count = std::ssize(nonMatedScores);
    const double expected = falseAcceptRate * static_cast<double>(count + 1);
    const double countAbove = expected - std::min(std::sqrt(expected), expected / 3);
    const Index tailCount = std::min({count, count / 4 + 2, Index{40}});
    if (countAbove >= static_cast<double>(tailCount))
        return nonMatedScores[count - static_cast<Index>(countAbove)];

    // An exponential fit to the tail varies less than an order statistic that one pair of lookalikes decides.
    const Eigen::Map<const Vector> tail(&nonMatedScores[count - tailCount], tailCount);
    const auto size = static_cast<float>(tailCount);
    const float scale = (tail.mean() - tail(0)) * size / std::max(size - 1, 1.0F);
    return tail(0) + scale * std::log(size / static_cast<float>(countAbove));
}

/// `scores` are ascending.
double countScoresBelow(const std::vector<float>& scores, float limit) {
    return static_cast<double>(std::ranges::lower_bound(scores, limit) - scores.begin());
}

} // namespace

Decision DecisionRule::decide(float comparisonScore) const {
    if (std::isinf(threshold))
        return Decision::Uncalibrated;
    if (comparisonScore > threshold)
        return Decision::Match;
    return comparisonScore > possibleMatchThreshold ? Decision::PossibleMatch : Decision::NoMatch;
}

DecisionThreshold::DecisionThreshold(State state) : state_(std::move(state)) {
    requireModelEntry(std::ranges::is_sorted(state_.nonMatedScores) && std::ranges::is_sorted(state_.matedScores) &&
                          std::ranges::is_sorted(state_.misrankedScores) &&
                          state_.misrankedScores.size() <= state_.matedScores.size(),
                      "calibration", "have ascending scores, and no more misranked than genuine ones");
    if (const auto* empirical = std::get_if<EmpiricalThresholdParameters>(&state_.parameters))
        requireModelEntry(!state_.nonMatedScores.empty() && empirical->priorWeight >= 0 &&
                              empirical->priorWeight <= 1 && empirical->gallerySizeRatio >= 1 &&
                              empirical->gallerySizeRatio < 1e6F,
                          "calibration/caution", "have 'usual_share' from 0 to 1 and 'crowding' from 1 to 1e6");
    if (const auto* parametric = std::get_if<ParametricThresholdParameters>(&state_.parameters))
        requireModelEntry(parametric->personCount >= 1 && parametric->offset > -0.1F &&
                              parametric->prior.matedScale > 0,
                          "calibration/crowd", "have at least 1 person, an offset above -0.1 and a positive scale");
    setFalseAcceptRate(state_.falseAcceptRate);
}

void DecisionThreshold::setFalseAcceptRate(double rate) {
    requireModelEntry(rate >= minFalseAcceptRate && rate <= maxFalseAcceptRate, "calibration/false_accept_rate",
                      "be from 0.001 to 0.5");
    state_.falseAcceptRate = rate;
}

float DecisionThreshold::computeThreshold(double falseAcceptRate) const {
    if (const auto* parametric = std::get_if<ParametricThresholdParameters>(&state_.parameters))
        return std::min(parametric->prior.computeThreshold(parametric->personCount, falseAcceptRate) +
                            parametric->offset,
                        parametric->maxThreshold);
    if (const auto* empirical = std::get_if<EmpiricalThresholdParameters>(&state_.parameters)) {
        const double rate = falseAcceptRate / static_cast<double>(empirical->gallerySizeRatio);
        const float prior = empirical->priorThreshold +
                            empirical->priorSlope * static_cast<float>(std::log(defaultFalseAcceptRate / rate));
        return std::min(std::lerp(estimateQuantile(state_.nonMatedScores, rate), prior, empirical->priorWeight),
                        empirical->maxThreshold);
    }
    return std::numeric_limits<float>::infinity();
}

DecisionRule DecisionThreshold::makeRule(double falseAcceptRate) const {
    constexpr double possibleMatchFactor = 5;
    return {computeThreshold(falseAcceptRate),
            computeThreshold(std::min(possibleMatchFactor * falseAcceptRate, maxFalseAcceptRate))};
}

std::optional<double> DecisionThreshold::estimateTpir() const {
    const float threshold = computeThreshold(state_.falseAcceptRate);
    const auto countAbove = [&](const std::vector<float>& scores) {
        return static_cast<double>(scores.size()) - countScoresBelow(scores, threshold);
    };
    auto total = static_cast<double>(state_.matedScores.size());
    double identified = countAbove(state_.matedScores) - countAbove(state_.misrankedScores);
    if (const auto* parametric = std::get_if<ParametricThresholdParameters>(&state_.parameters)) {
        constexpr double priorImageCount = 5;
        total += priorImageCount;
        identified += priorImageCount * parametric->prior.computeMatedPassRate(threshold);
    }
    return isCalibrated() && total > 0 ? std::optional(std::max(identified, 0.0) / total) : std::nullopt;
}

std::optional<double> DecisionThreshold::computeNonMatedPercentile(float score) const {
    const std::vector<float>& scores = state_.nonMatedScores;
    if (scores.empty())
        return std::nullopt;
    return countScoresBelow(scores, score) / static_cast<double>(scores.size());
}

} // namespace facefactor
