#pragma once

#include <optional>
#include <vector>

namespace facefactor {

inline constexpr double significanceLevel = 0.05;

/// The two-sided p-value of Wilcoxon's signed-rank test of paired values. Equal pairs are dropped. As in SciPy, it is
/// exact for at most 13 pairs, and for at most 50 without ties or zeros; otherwise it is the normal approximation.
double runWilcoxonTest(const std::vector<double>& first, const std::vector<double>& second);

/// The two-sided p-value of McNemar's exact test. The arguments count the samples that only one classifier got right.
double runMcNemarTest(int onlyFirstCount, int onlySecondCount);

/// Holm's step-down adjustment of one family of p-values, in their order. Unset ones are not part of the family.
std::vector<std::optional<double>> applyHolmCorrection(std::vector<std::optional<double>> pValues);

struct FriedmanTestResult {
    /// For each method; rank 1 is the highest value, and ties share their mean rank.
    std::vector<double> meanRanks{};
    /// Chi-squared, corrected for ties, with one degree of freedom fewer than there are methods.
    double statistic = 0;
    double pValue = 1;
    /// Nemenyi's least difference of two mean ranks that is significant at `significanceLevel`.
    double criticalDifference = 0;
};

/// Friedman's test, as Demšar (2006) applies it. `values` is blocks x methods, with at least two of each.
FriedmanTestResult runFriedmanTest(const std::vector<std::vector<double>>& values);

} // namespace facefactor
