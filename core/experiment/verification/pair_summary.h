#pragma once

#include "core/base/parameters.h"
#include "core/estimators/metrics/group_rates.h"
#include "core/estimators/metrics/pair_evaluation.h"

namespace facefactor {

/// The operating point of the lowest threshold whose false accept rate is at most `falseAcceptRate`.
struct ReportedPoint {
    double falseAcceptRate = 0;
    float threshold = 0;
    double trueAcceptRate = 0;
};

/// The metrics of a verification. Rates are fractions of 1.
struct PairSummary {
    int matedCount = 0;
    int nonMatedCount = 0;
    int skippedCount = 0;
    int foldCount = 0;
    /// Over the pairs of all folds.
    VerificationMetrics metrics{};
    /// Empty unless there are both mated and non-mated pairs.
    std::vector<ReportedPoint> points{};
    /// For each fold that has both kinds of pair.
    std::vector<double> foldAucs{};
    std::vector<double> foldEqualErrorRates{};
    /// The result of crossValidateAccuracy(); empty unless the pairs come from a list.
    std::vector<double> accuracies{};
    std::optional<GroupErrors> groups{};
    /// For each fold, the value that each "auto" parameter became; empty if no method was fitted.
    std::vector<Settings> resolvedSettings{};

    /// False if even one false accept would exceed the point's rate.
    [[nodiscard]] bool isResolvable(const ReportedPoint& point) const {
        return point.falseAcceptRate * nonMatedCount > 1 - 1e-9;
    }
};

/// A point for each rate; none unless there are both mated and non-mated pairs.
std::vector<ReportedPoint> computeReportedPoints(const RankedPairs& ranked,
                                                 const std::vector<double>& falseAcceptRates);

/// Sets all members but `skippedCount`, `accuracies` and `groups`.
PairSummary summarizePairs(const RankedPairs& ranked, const std::vector<double>& falseAcceptRates);

} // namespace facefactor
