#pragma once

#include "core/estimators/metrics/identification.h"

#include <optional>

namespace facefactor {

/// The error rates, as fractions, of accepting every comparison with a score of at least `threshold`.
struct OperatingPoint {
    double threshold = 0;
    double falseMatchRate = 0;
    double falseNonMatchRate = 0;
};

struct VerificationMetrics {
    /// In ascending order of false match rate, decimated to a few hundred points. A ROC curve plots 1 -
    /// `falseNonMatchRate` against `falseMatchRate`.
    std::vector<OperatingPoint> curve{};
    /// Interpolated on the full curve; empty unless there are both mated and non-mated scores.
    std::optional<double> equalErrorRate{};
    /// The area under the full ROC curve, in which a tie counts half; empty likewise.
    std::optional<double> auc{};
};

/// A probe's score for its true class is mated; each of its other scores is non-mated.
struct ComparisonScores {
    std::vector<float> matedScores{};
    std::vector<float> nonMatedScores{};

    void add(const ScoreMatrix& scores);
};

VerificationMetrics computeVerificationMetrics(ComparisonScores scores);

/// The lowest threshold that accepts at most the fraction `falseMatchRate` of `nonMatedScores`.
float computeThresholdAtRate(std::vector<float> nonMatedScores, double falseMatchRate);

} // namespace facefactor
