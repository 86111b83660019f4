#pragma once

namespace facefactor {

/// The inverse of the standard normal CDF (the probit), which scales both axes of a DET plot. `probability` is in
/// [0, 1]; the result is clamped to [-8, 8], so that it is finite at both ends.
double computeNormalQuantile(double probability);

/// P(|T| > |t|) for Student's t distribution. `t` may be infinite; the result is 1 if `degreesOfFreedom` is below 1.
double computeTwoSidedPValue(double t, int degreesOfFreedom);

/// P(X > `statistic`) for the chi-squared distribution. `statistic` is at least 0.
double computeChiSquaredSurvival(double statistic, int degreesOfFreedom);

/// The probability of at most `successCount` successes in `trialCount` trials that each succeed with probability 1/2.
double computeFairBinomialCdf(int successCount, int trialCount);

/// The quantile of the range of `count` >= 2 standard normal values: the studentized range with infinite degrees of
/// freedom. `probability` is in (0, 1).
double computeNormalRangeQuantile(double probability, int count);

} // namespace facefactor
