#include "core/estimators/metrics/verification.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace facefactor {
namespace {

struct CurveDecimationOptions {
    /// Keeps the logit of a rate of 0 or 1 finite.
    double rateEpsilon = 1e-7;
    /// A point is kept if the logit of either rate differs from that of the last kept point by more than this.
    double minLogitStep = 0.1;
};
constexpr CurveDecimationOptions curveDecimationOptions;

/// The logit, which expands both ends of a rate much as a DET plot does.
double computeLogit(double rate) {
    return std::log((rate + curveDecimationOptions.rateEpsilon) / (1 - rate + curveDecimationOptions.rateEpsilon));
}

bool isDistinctPoint(const OperatingPoint& a, const OperatingPoint& b) {
    return std::abs(computeLogit(a.falseMatchRate) - computeLogit(b.falseMatchRate)) >
               curveDecimationOptions.minLogitStep ||
           std::abs(computeLogit(a.falseNonMatchRate) - computeLogit(b.falseNonMatchRate)) >
               curveDecimationOptions.minLogitStep;
}

} // namespace

void ComparisonScores::add(const ScoreMatrix& scores) {
    for (Index probe = 0; probe < scores.values.cols(); ++probe) {
        for (Index row = 0; row < scores.values.rows(); ++row)
            (row == scores.trueLabels[probe] ? matedScores : nonMatedScores).push_back(scores.values(row, probe));
    }
}

VerificationMetrics computeVerificationMetrics(ComparisonScores scores) {
    auto [mated, nonMated] = std::move(scores);
    if (mated.empty() || nonMated.empty())
        return {};
    std::ranges::sort(mated);
    std::ranges::sort(nonMated);
    const auto matedCount = static_cast<double>(mated.size());
    const auto nonMatedCount = static_cast<double>(nonMated.size());
    OperatingPoint previous{std::numeric_limits<double>::infinity(), 0, 1};
    VerificationMetrics result{{previous}};
    double area = 0;
    // Lowers the threshold one score at a time; the lists hold the scores that are still rejected.
    while (!mated.empty() || !nonMated.empty()) {
        constexpr float lowest = std::numeric_limits<float>::lowest();
        const float threshold =
            std::max(mated.empty() ? lowest : mated.back(), nonMated.empty() ? lowest : nonMated.back());
        for (auto* rejected : {&mated, &nonMated}) {
            while (!rejected->empty() && !(rejected->back() < threshold))
                rejected->pop_back();
        }
        const OperatingPoint point{threshold, 1 - static_cast<double>(nonMated.size()) / nonMatedCount,
                                   static_cast<double>(mated.size()) / matedCount};
        if (!result.equalErrorRate && point.falseMatchRate >= point.falseNonMatchRate) {
            const double gap = previous.falseNonMatchRate - previous.falseMatchRate;
            result.equalErrorRate = std::lerp(previous.falseMatchRate, point.falseMatchRate,
                                              gap / (gap + point.falseMatchRate - point.falseNonMatchRate));
        }
        if (isDistinctPoint(point, result.curve.back()) || (mated.empty() && nonMated.empty()))
            result.curve.push_back(point);
        area += (point.falseMatchRate - previous.falseMatchRate) *
                (1 - std::midpoint(point.falseNonMatchRate, previous.falseNonMatchRate));
        previous = point;
    }
    result.auc = area;
    return result;
}

float computeThresholdAtRate(std::vector<float> nonMatedScores, double falseMatchRate) {
    // The tolerance keeps a product such as 0.29 * 100 from rounding down.
    const auto acceptedCount = static_cast<Index>(falseMatchRate * static_cast<double>(nonMatedScores.size()) + 1e-7);
    if (acceptedCount >= std::ssize(nonMatedScores))
        return std::numeric_limits<float>::lowest();
    const auto highestRejected = nonMatedScores.end() - 1 - acceptedCount;
    std::ranges::nth_element(nonMatedScores, highestRejected);
    return std::nextafter(*highestRejected, std::numeric_limits<float>::max());
}

} // namespace facefactor
