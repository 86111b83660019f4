#pragma once

#include "core/base/matrix.h"

#include <functional>
#include <vector>

namespace facefactor {

/// A weighted undirected graph over samples: its symmetric adjacency matrix S, in compressed sparse row format. D is
/// the diagonal matrix of its row sums.
struct Graph {
    std::vector<int> rowOffsets{0};
    std::vector<int> neighbors{};
    std::vector<float> weights{};

    [[nodiscard]] Index size() const { return std::ssize(rowOffsets) - 1; }
    [[nodiscard]] Vector computeDegrees() const;
    /// S V, for a samples x rank matrix V.
    [[nodiscard]] Matrix multiply(const Matrix& v) const;
    /// The dense submatrix of S for the distinct indices `samples`.
    [[nodiscard]] Matrix extractSubmatrix(const std::vector<int>& samples) const;
    /// D^-1/2 S D^-1/2
    [[nodiscard]] Graph computeNormalizedAdjacency() const;
    /// An estimate, slightly too high, of the largest eigenvalue of the Laplacian D - S.
    [[nodiscard]] float estimateMaxLaplacianEigenvalue() const;
};

/// `rows[i]` maps each column index of row i to its weight.
Graph makeGraphFromRows(const std::vector<std::map<int, float>>& rows);

/// diag(`diagonal`) plus the sum of factor times graph over `terms`. The graphs must have no edge in common.
Graph computeWeightedSum(const Vector& diagonal, std::initializer_list<std::pair<float, const Graph*>> terms);

enum class GraphType { NearestNeighbors, SelfRepresentation };

/// Receives the completed fraction of a computation, in [0, 1]. It may be empty.
using ProgressCallback = std::function<void(double fraction)>;

enum class NeighborRule { AnyClass, SameClass, DifferentClass };

enum class EdgeWeights {
    Binary,
    /// exp(-d^2 / t), with t the mean squared length of the edges.
    Heat,
    /// Reciprocal rank: 1 for the nearest neighbor, 1/2 for the second, and so on, averaged over the edge's two ends.
    Rank
};

struct GraphOptions {
    int neighborCount = 5;
    NeighborRule rule = NeighborRule::AnyClass;
    EdgeWeights weights = EdgeWeights::Binary;
};

/// For each sample, the squared Euclidean distance and the index of its neighbors, nearest first.
using NeighborLists = std::vector<std::vector<std::pair<float, int>>>;

/// The `count` nearest neighbors of each column of `x`, by brute force, in memory linear in the number of columns.
NeighborLists findNearestNeighbors(const Matrix& x, int count, const ProgressCallback& onProgress = {});

/// The same search for the `count` largest inner products, which replace the distances in the result. No column of `x`
/// may have a norm above 1.
NeighborLists findLargestInnerProducts(const Matrix& x, int count, const ProgressCallback& onProgress = {});

/// Connects two samples if either is among the first `neighborCount` neighbors of the other.
Graph buildGraphFromNeighbors(const NeighborLists& nearest, int neighborCount, EdgeWeights weights);

/// The symmetric k-nearest-neighbor graph of the columns of `x`. `labels` may be empty for NeighborRule::AnyClass.
Graph buildKnnGraph(const Matrix& x, const std::vector<int>& labels, const GraphOptions& options);

} // namespace facefactor
