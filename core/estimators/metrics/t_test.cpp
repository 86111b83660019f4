#include "core/estimators/metrics/t_test.h"

#include "core/estimators/metrics/distributions.h"
#include "core/estimators/metrics/identification.h"

#include <algorithm>
#include <cmath>
#include <functional>

namespace facefactor {

PairedTTestResult runPairedTTest(const std::vector<double>& first, const std::vector<double>& second,
                                 double testTrainRatio) {
    std::vector<double> differences(first.size());
    std::ranges::transform(first, second, differences.begin(), std::minus());
    const auto [mean, deviation] = computeMeanStd(differences);
    const auto splitCount = static_cast<int>(differences.size());
    const double t = mean == 0 ? 0 : mean / (deviation * std::sqrt(1.0 / splitCount + testTrainRatio));
    return {mean, t, computeTwoSidedPValue(t, splitCount - 1), splitCount};
}

} // namespace facefactor
