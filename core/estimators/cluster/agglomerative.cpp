// The nearest-neighbor chain algorithm (Murtagh, 1983). The mean cosine between two clusters is the inner product of
// the means of their unit vectors, so no pairwise matrix is stored.
#include "core/estimators/cluster/agglomerative.h"

#include "core/base/cancellation.h"
#include "core/linalg/product.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <ranges>

namespace facefactor {
namespace {

struct Merge {
    float cosine;
    /// The index of one sample in each cluster.
    int first;
    int second;
};

std::vector<Merge> computeDendrogram(Matrix means, Vector penalties) {
    // The first `activeCount` entries are the clusters that remain.
    std::vector<int> representatives(means.cols());
    std::ranges::iota(representatives, 0);
    std::vector<float> sizes(means.cols(), 1);
    std::vector<Merge> merges;
    std::vector<Index> chain;
    for (Index activeCount = means.cols(); activeCount > 1;) {
        throwIfCanceled();
        if (chain.empty())
            chain.push_back(0);
        const Index last = chain.back();
        Vector cosines = multiply(transposeView(means.leftCols(activeCount)), means.col(last));
        cosines.array() -= (penalties.head(activeCount).array() + penalties(last)) / 2;
        const Index previous = chain.size() > 1 ? chain[chain.size() - 2] : -1;
        const float previousCosine = previous < 0 ? std::numeric_limits<float>::lowest() : cosines(previous);
        // Rounding errors must not create a cycle in the chain.
        cosines(chain).setConstant(std::numeric_limits<float>::lowest());
        if (Index nearest = 0; cosines.maxCoeff(&nearest) > previousCosine) {
            chain.push_back(nearest);
            continue;
        }
        merges.push_back({previousCosine, representatives[last], representatives[previous]});
        chain.resize(chain.size() - 2);
        const auto [kept, removed] = std::minmax(last, previous);
        means.col(kept) =
            (sizes[kept] * means.col(kept) + sizes[removed] * means.col(removed)) / (sizes[kept] + sizes[removed]);
        penalties(kept) =
            std::lerp(penalties(kept), penalties(removed), sizes[removed] / (sizes[kept] + sizes[removed]));
        sizes[kept] += sizes[removed];
        --activeCount;
        means.col(removed) = means.col(activeCount);
        penalties(removed) = penalties(activeCount);
        sizes[removed] = sizes[activeCount];
        representatives[removed] = representatives[activeCount];
        std::ranges::replace(chain, activeCount, removed);
    }
    return merges;
}

} // namespace

std::vector<int> clusterAgglomerative(const Matrix& features, std::optional<int> clusterCount, float minSimilarity,
                                      const Vector& penalties) {
    std::vector<Merge> merges =
        computeDendrogram(normalizeColumns(features), penalties.size() > 0 ? penalties : Vector::Zero(features.cols()));
    std::ranges::stable_sort(merges, std::greater{}, &Merge::cosine);
    const Index mergeCount =
        clusterCount ? features.cols() - *clusterCount
                     : std::ranges::count_if(merges, [&](const Merge& merge) { return merge.cosine > minSimilarity; });
    std::vector<int> parents(features.cols());
    std::ranges::iota(parents, 0);
    const auto findRoot = [&](int column) {
        while (parents[column] != column)
            column = parents[column] = parents[parents[column]];
        return column;
    };
    for (const Merge& merge : merges | std::views::take(mergeCount))
        parents[findRoot(merge.first)] = findRoot(merge.second);
    for (int column = 0; column < std::ssize(parents); ++column)
        parents[column] = findRoot(column);
    return parents;
}

} // namespace facefactor
