#pragma once

#include "core/estimators/metrics/significance_tests.h"

#include <vector>

namespace facefactor {

struct PairedTTestResult {
    /// The mean of `first` minus `second`.
    double meanDifference = 0;
    double t = 0;
    /// The two-sided p-value.
    double pValue = 1;
    int splitCount = 0;

    [[nodiscard]] bool isSignificant() const { return pValue < significanceLevel; }
};

/// The corrected resampled t-test (Nadeau and Bengio, 2003) of two methods' results on the same two or more splits.
/// Overlapping splits inflate the plain paired test's false positive rate, so the variance is scaled by 1 / splits +
/// `testTrainRatio`, the number of test samples divided by the number of training samples.
PairedTTestResult runPairedTTest(const std::vector<double>& first, const std::vector<double>& second,
                                 double testTrainRatio);

} // namespace facefactor
