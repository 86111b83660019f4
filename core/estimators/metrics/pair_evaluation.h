#pragma once

#include "core/estimators/metrics/verification.h"

#include <array>
#include <span>

namespace facefactor {

struct ScoredPair {
    /// Higher means more similar.
    float score = 0;
    bool isMated = false;
    /// From 0.
    int fold = 0;
    /// The indices of the two samples.
    int first = 0;
    int second = 0;
};

/// The errors of accepting every pair with a score of at least a threshold.
struct DecisionErrors {
    int falseMatchCount = 0;
    int falseNonMatchCount = 0;
};

/// Scored pairs, indexed by score so that a query at any threshold takes logarithmic time.
class RankedPairs {
public:
    /// No score may be NaN or infinite.
    explicit RankedPairs(std::vector<ScoredPair> pairs = {});

    /// In the order in which they were given.
    [[nodiscard]] const std::vector<ScoredPair>& getPairs() const { return pairs_; }
    /// Both lists are ascending.
    [[nodiscard]] const ComparisonScores& getScores() const { return scores_; }
    /// Indices into `getPairs()` of the mated or of the non-mated pairs, in ascending order of score.
    [[nodiscard]] std::span<const int> getOrder(bool isMated) const { return orders_.at(isMated ? 1 : 0); }

    /// The number of mated or non-mated pairs with a score below `threshold`.
    [[nodiscard]] int countRejected(bool isMated, float threshold) const;
    [[nodiscard]] DecisionErrors countErrors(float threshold) const;

    /// At most `maxCount` of the lowest-scoring mated pairs or of the highest-scoring non-mated ones, the worst first.
    [[nodiscard]] std::vector<ScoredPair> findWorstPairs(bool isMated, int maxCount) const;
    /// At most `maxCount` of the pairs that `threshold` decides otherwise than `reference`, nearest to `threshold`
    /// first.
    [[nodiscard]] std::vector<ScoredPair> findChangedPairs(bool isMated, float reference, float threshold,
                                                           int maxCount) const;

private:
    std::vector<ScoredPair> pairs_;
    ComparisonScores scores_;
    std::array<std::vector<int>, 2> orders_;
};

/// LFW's cross-validation protocol (Huang, Ramesh, Berg and Learned-Miller, 2007): the accuracy of each fold at the
/// threshold that is most accurate on the other folds. If those have fewer than two distinct scores, it is
/// `defaultThreshold`, and without one the fold is left out.
std::vector<double> crossValidateAccuracy(const RankedPairs& ranked, std::optional<float> defaultThreshold);

/// The sample standard deviation divided by the square root of the number of values, which must not be 0.
double computeStandardError(const std::vector<double>& values);

} // namespace facefactor
