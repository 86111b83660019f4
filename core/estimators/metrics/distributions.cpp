#include "core/estimators/metrics/distributions.h"

#include <boost/math/distributions/binomial.hpp>
#include <boost/math/distributions/chi_squared.hpp>
#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/students_t.hpp>

#include <algorithm>
#include <cmath>

namespace facefactor {
namespace {

namespace policies = boost::math::policies;

/// Returns NaN or infinity instead of throwing, and computes in double instead of long double.
using DistributionPolicy =
    policies::policy<policies::domain_error<policies::ignore_error>, policies::overflow_error<policies::ignore_error>,
                     policies::promote_double<false>>;

} // namespace

double computeNormalQuantile(double probability) {
    constexpr double limit = 8;
    return std::clamp(quantile(boost::math::normal_distribution<double, DistributionPolicy>(), probability), -limit,
                      limit);
}

double computeTwoSidedPValue(double t, int degreesOfFreedom) {
    if (degreesOfFreedom < 1)
        return 1;
    return 2 * cdf(boost::math::students_t_distribution<double, DistributionPolicy>(degreesOfFreedom), -std::abs(t));
}

double computeChiSquaredSurvival(double statistic, int degreesOfFreedom) {
    return cdf(
        complement(boost::math::chi_squared_distribution<double, DistributionPolicy>(degreesOfFreedom), statistic));
}

double computeFairBinomialCdf(int successCount, int trialCount) {
    return cdf(boost::math::binomial_distribution<double, DistributionPolicy>(trialCount, 0.5), successCount);
}

double computeNormalRangeQuantile(double probability, int count) {
    constexpr int halfStepCount = 200;
    constexpr double stepSize = 0.05;
    constexpr int bisectionCount = 45;
    const boost::math::normal_distribution<double, DistributionPolicy> normal;
    // Integrates over the minimum. The trapezoidal rule converges geometrically for this smooth, decaying integrand.
    const auto computeCdf = [&](double range) {
        double sum = 0;
        for (int step = -halfStepCount; step <= halfStepCount; ++step) {
            const double minimum = step * stepSize;
            sum += pdf(normal, minimum) * std::pow(cdf(normal, minimum + range) - cdf(normal, minimum), count - 1);
        }
        return count * sum * stepSize;
    };
    double low = 0;
    double high = 2 * halfStepCount * stepSize;
    for (int iteration = 0; iteration < bisectionCount; ++iteration) {
        const double middle = (low + high) / 2;
        (computeCdf(middle) < probability ? low : high) = middle;
    }
    return low;
}

} // namespace facefactor
