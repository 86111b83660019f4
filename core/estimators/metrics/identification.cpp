#include "core/estimators/metrics/identification.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace facefactor {

int computeMatedRank(const ScoreMatrix& scores, Index probe) {
    const int truth = scores.trueLabels[probe];
    if (truth < 0)
        return 0;
    const auto column = scores.values.col(probe).array();
    return static_cast<int>(column.size() - (column < column(truth)).count());
}

std::vector<double> computeCmc(const ScoreMatrix& scores) {
    std::vector<double> cmc(scores.values.rows());
    for (Index probe = 0; probe < scores.values.cols(); ++probe) {
        if (const int rank = computeMatedRank(scores, probe); rank > 0)
            cmc[rank - 1] += 1;
    }
    std::partial_sum(cmc.begin(), cmc.end(), cmc.begin());
    const double probeCount = cmc.empty() ? 0 : cmc.back();
    if (probeCount == 0)
        return {};
    for (double& fraction : cmc)
        fraction /= probeCount;
    return cmc;
}

std::vector<int> findTopIndices(const Eigen::Ref<const Vector>& scores, Index count) {
    std::vector<int> rows(scores.size());
    std::iota(rows.begin(), rows.end(), 0);
    count = std::min(count, scores.size());
    std::partial_sort(rows.begin(), rows.begin() + count, rows.end(),
                      [&](int a, int b) { return scores(a) != scores(b) ? scores(a) > scores(b) : a < b; });
    return {rows.begin(), rows.begin() + count};
}

MeanStd computeMeanStd(const std::vector<double>& values) {
    if (values.empty())
        return {};
    const Eigen::Map<const Eigen::ArrayXd> array(values.data(), std::ssize(values));
    const double mean = array.mean();
    return {mean, std::sqrt((array - mean).square().sum() / static_cast<double>(std::max<Index>(1, array.size() - 1)))};
}

} // namespace facefactor
