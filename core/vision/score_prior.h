#pragma once

#include "core/base/matrix.h"

#include <optional>

namespace facefactor {

// An embedding model's score distributions on news photos. A comparison score is about 0 for a non-mated pair, and 1
// for a person's only gallery image. tests/bench/network_threshold.py fits the parameters.

/// The tail of the non-mated scores, and the distribution of the mated ones.
struct ThresholdPrior {
    /// The score that one in n non-mated comparisons exceeds is tailIntercept + tailSlope * sqrt(log n).
    double tailIntercept = 0;
    double tailSlope = 0;
    /// Mated scores against one gallery image follow a logistic distribution with these parameters.
    double matedMedian = 0;
    double matedScale = 1;

    /// The threshold that slightly fewer than `falseAcceptRate` of non-mated probes exceed in a gallery of
    /// `personCount` people.
    [[nodiscard]] float computeThreshold(Index personCount, double falseAcceptRate) const;

    /// The fraction of mated probes that exceed `threshold` against one gallery image.
    [[nodiscard]] double computeMatedPassRate(float threshold) const;
};

/// A face whose embedding is shorter than `minNorm` raises the threshold by `slope` times the difference.
struct QualityPrior {
    float minNorm = 0;
    float slope = 0;
    /// In identification, the threshold also follows the probe's mean score against the other people, by this factor.
    float cohortWeight = 0;
};

/// The default leaves cosines as they are, and has no threshold.
struct ScorePrior {
    /// The mean cosine of a non-mated pair, which maps to the score 0.
    float nonMatedCosine = 0;
    /// The rise in cosine to every probe when a person's template averages infinitely many images.
    float averagingGain = 0;
    /// The mean of the best non-mated score among n people is nearestIntercept + nearestSlope * (log n)^0.7.
    double nearestIntercept = 0;
    double nearestSlope = 0;
    ThresholdPrior threshold{};
    /// Two people whose images match each other above this mean score are reported as one person.
    float samePersonScore = 1;
    /// Mated scores from this value up come from one capture session, and do not reflect a face's variation.
    float sameSessionScore = 1;
    /// The limit for raising a threshold against lookalikes; above it, a quarter of mated probes would be rejected.
    float maxLookalikeThreshold = 1;
    /// Embeddings with a higher cosine are copies of one image.
    float duplicateCosine = 1;
    /// Clustering up to 1,000 faces merges two groups while the mean cosine between them is at least this.
    float linkageCosine = 1;
    /// Unset if the length of an embedding says nothing about the face.
    std::optional<QualityPrior> quality{};
    /// How far the threshold may fall if the gallery's people resemble each other less than expected.
    float maxThresholdReduction = 0;

    [[nodiscard]] bool hasThreshold() const { return threshold.tailSlope > 0; }

    /// The comparison score for the cosine between a probe and the mean of a person's `imageCount` embeddings.
    [[nodiscard]] float computeScore(float cosine, Index imageCount) const;

    /// The expected best non-mated score in a gallery of `personCount` people.
    [[nodiscard]] float computeNearestScore(Index personCount) const;

    /// `linkageCosine` for `faceCount` faces. Non-mated pairs grow with its square, so it rises as a threshold does.
    [[nodiscard]] float computeLinkageCosine(Index faceCount) const;
};

} // namespace facefactor
