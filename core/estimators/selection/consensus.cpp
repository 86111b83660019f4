#include "core/estimators/selection/consensus.h"

#include "core/linalg/columns.h"

#include <algorithm>
#include <limits>

namespace facefactor {
namespace {

struct Dendrogram {
    /// For each pair, the distance at which their clusters merge.
    Eigen::MatrixXd heights;
    std::vector<int> leaves;
};

/// Average linkage by the nearest-neighbor chain. Consensus distances have many ties, which it breaks as SciPy does.
Dendrogram linkByAverage(Eigen::MatrixXd distances) {
    const auto size = static_cast<int>(distances.rows());
    Eigen::MatrixXd heights = Eigen::MatrixXd::Zero(size, size);
    std::vector<std::vector<int>> members(size);
    for (int i = 0; i < size; ++i)
        members[i] = {i};
    std::vector<int> chain;
    for (int mergeCount = 0; mergeCount < size - 1;) {
        if (chain.empty())
            chain.push_back(static_cast<int>(std::ranges::find_if_not(members, std::ranges::empty) - members.begin()));
        const int last = chain.back();
        const int previous = chain.size() > 1 ? chain[chain.size() - 2] : -1;
        int nearest = previous;
        double height = previous < 0 ? std::numeric_limits<double>::infinity() : distances(previous, last);
        for (int i = 0; i < size; ++i) {
            if (i != last && !members[i].empty() && distances(i, last) < height) {
                height = distances(i, last);
                nearest = i;
            }
        }
        if (nearest != previous) {
            chain.push_back(nearest);
            continue;
        }
        chain.resize(chain.size() - 2);
        const auto [removed, kept] = std::minmax(last, previous);
        heights(members[removed], members[kept]).setConstant(height);
        heights(members[kept], members[removed]).setConstant(height);
        const auto removedSize = static_cast<double>(members[removed].size());
        const auto keptSize = static_cast<double>(members[kept].size());
        distances.col(kept) =
            (removedSize * distances.col(removed) + keptSize * distances.col(kept)) / (removedSize + keptSize);
        distances.row(kept) = distances.col(kept).transpose().eval();
        members[kept].insert_range(members[kept].begin(), members[removed]);
        members[removed].clear();
        ++mergeCount;
    }
    return {std::move(heights), std::move(members.back())};
}

/// Over the off-diagonal entries of two symmetric matrices with zero diagonals.
double correlateDistances(Eigen::MatrixXd a, Eigen::MatrixXd b) {
    constexpr double minNorm = 1e-9;
    for (Eigen::MatrixXd* matrix : {&a, &b}) {
        matrix->array() -= matrix->sum() / static_cast<double>(std::max<Index>(matrix->size() - matrix->rows(), 1));
        matrix->diagonal().setZero();
    }
    return a.norm() < minNorm ? 1 : std::min(a.cwiseProduct(b).sum() / (a.norm() * std::max(b.norm(), minNorm)), 1.0);
}

} // namespace

Consensus computeConsensus(const std::vector<std::vector<int>>& labelsByRun) {
    const Index total = std::ssize(labelsByRun.front());
    const std::vector<int> samples = makeEvenlySpacedIndices(total, std::min(total, maxConsensusSize));
    const Index size = std::ssize(samples);
    Eigen::MatrixXd fractions = Eigen::MatrixXd::Zero(size, size);
    for (const std::vector<int>& allLabels : labelsByRun) {
        const Eigen::ArrayXi labels = Eigen::Map<const Eigen::ArrayXi>(allLabels.data(), total)(samples);
        for (Index j = 0; j < size; ++j)
            fractions.col(j).array() += (labels == labels(j)).cast<double>();
    }
    fractions /= static_cast<double>(labelsByRun.size());
    const Eigen::MatrixXd distances = 1 - fractions.array();
    const auto [heights, leaves] = linkByAverage(distances);
    Consensus consensus{fractions(leaves, leaves).cast<float>(), {}, correlateDistances(distances, heights)};
    for (const int leaf : leaves)
        consensus.samples.push_back(samples[leaf]);
    return consensus;
}

} // namespace facefactor
