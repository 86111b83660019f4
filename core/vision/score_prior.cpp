#include "core/vision/score_prior.h"

#include <algorithm>
#include <cmath>

namespace facefactor {

float ThresholdPrior::computeThreshold(Index personCount, double falseAcceptRate) const {
    constexpr double safetyFactor = 0.8;
    // A small gallery cannot reveal that its population is unusually homogeneous, so it counts as a larger one.
    constexpr Index extraPersonCount = 10;
    const double comparisons = static_cast<double>(personCount + extraPersonCount) / (safetyFactor * falseAcceptRate);
    return static_cast<float>(tailIntercept + tailSlope * std::sqrt(std::log(comparisons)));
}

double ThresholdPrior::computeMatedPassRate(float threshold) const {
    return 1 / (1 + std::exp((static_cast<double>(threshold) - matedMedian) / matedScale));
}

float ScorePrior::computeScore(float cosine, Index imageCount) const {
    const float gain = averagingGain * (1 - 1 / static_cast<float>(imageCount));
    return (cosine - gain - nonMatedCosine) / (1 - nonMatedCosine);
}

float ScorePrior::computeNearestScore(Index personCount) const {
    return static_cast<float>(nearestIntercept +
                              nearestSlope * std::pow(std::log(static_cast<double>(personCount)), 0.7));
}

float ScorePrior::computeLinkageCosine(Index faceCount) const {
    constexpr Index fittedFaceCount = 1000;
    constexpr double falseAcceptRate = 0.02;
    const float rise = threshold.computeThreshold(std::max(faceCount, fittedFaceCount), falseAcceptRate) -
                       threshold.computeThreshold(fittedFaceCount, falseAcceptRate);
    return linkageCosine + (1 - nonMatedCosine) * rise;
}

} // namespace facefactor
