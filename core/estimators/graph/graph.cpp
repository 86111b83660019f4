#include "core/estimators/graph/graph.h"

#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/linalg/columns.h"
#include "core/linalg/product.h"

#include <algorithm>
#include <numeric>
#include <ranges>

namespace facefactor {
namespace {

/// Squared distance and sample index.
using Edge = std::pair<float, int>;

/// The distance of columns i and j is norms(i) + norms(j) minus twice their inner product.
NeighborLists searchNeighbors(const Matrix& x, const Vector& norms, const std::vector<int>& labels,
                              const GraphOptions& options, const ProgressCallback& onProgress) {
    constexpr Index blockWidth = 256;
    const Index sampleCount = x.cols();
    NeighborLists nearest(sampleCount);
    Vector limits = Vector::Constant(sampleCount, std::numeric_limits<float>::infinity());
    const auto insertNeighbor = [&](Index target, Index sample, float distance) {
        if (sample == target || (options.rule == NeighborRule::DifferentClass && labels[sample] == labels[target]))
            return;
        auto& best = nearest[target];
        const Edge edge{distance, static_cast<int>(sample)};
        best.insert(std::ranges::upper_bound(best, edge), edge);
        if (std::ssize(best) >= options.neighborCount) {
            best.resize(options.neighborCount);
            limits(target) = best.back().first;
        }
    };
    // Only the lower triangle is computed, in blocks of columns; each distance updates both of its samples.
    Matrix block = allocateMatrix(sampleCount, std::min(blockWidth, sampleCount));
    for (Index first = 0; first < sampleCount; first += blockWidth) {
        const Index width = std::min(blockWidth, sampleCount - first);
        const Index end = first + width;
        multiplyInto(block.block(first, 0, sampleCount - first, width), transposeView(x.rightCols(sampleCount - first)),
                     x.middleCols(first, width));
        parallelFor(width, [&](Index j) {
            auto distances = block.col(j).tail(sampleCount - first).array();
            distances = (norms.tail(sampleCount - first).array() + norms(first + j) - 2 * distances).max(0.0F);
            for (Index i = first; i < sampleCount; ++i) {
                if (block(i, j) < limits(first + j))
                    insertNeighbor(first + j, i, block(i, j));
            }
        });
        parallelForBlocks(sampleCount - end, 512, [&](Index start, Index count) {
            for (Index j = 0; j < width; ++j) {
                for (Index i = end + start; i < end + start + count; ++i) {
                    if (block(i, j) < limits(i))
                        insertNeighbor(i, first + j, block(i, j));
                }
            }
        });
        if (const double remaining = 1 - static_cast<double>(end) / static_cast<double>(sampleCount); onProgress)
            onProgress(1 - remaining * remaining);
    }
    return nearest;
}

NeighborLists findNeighbors(const Matrix& x, const std::vector<int>& labels, const GraphOptions& options,
                            const ProgressCallback& onProgress = {}) {
    const Matrix centered = centerColumns(x, computeMeanColumn(x));
    return searchNeighbors(centered, computeSquaredColumnNorms(centered), labels, options, onProgress);
}

/// Computes distances only within each class.
NeighborLists findSameClassNeighbors(const Matrix& x, const std::vector<int>& labels, int neighborCount) {
    std::vector<std::vector<int>> classIndices(std::ranges::max(labels) + 1);
    for (int j = 0; j < x.cols(); ++j)
        classIndices[labels[j]].push_back(j);
    std::erase(classIndices, std::vector<int>{});
    NeighborLists nearest(x.cols());
    parallelFor(std::ssize(classIndices), [&](Index classIndex) {
        const std::vector<int>& indices = classIndices[classIndex];
        const auto found = findNeighbors(gatherColumns(x, indices), {}, {neighborCount});
        for (std::size_t j = 0; j < indices.size(); ++j) {
            for (const auto& [distance, i] : found[j])
                nearest[indices[j]].emplace_back(distance, indices[i]);
        }
    });
    return nearest;
}

} // namespace

Vector Graph::computeDegrees() const {
    return Vector::NullaryExpr(size(), [&](Index i) {
        return std::accumulate(weights.begin() + rowOffsets[i], weights.begin() + rowOffsets[i + 1], 0.0F);
    });
}

Matrix Graph::multiply(const Matrix& v) const {
    // Blocks of columns are transposed, so that each sample's values are contiguous.
    constexpr Index width = 8;
    Matrix result = allocateMatrix(v.rows(), v.cols());
    parallelForBlocks(v.cols(), width, [&](Index first, Index count) {
        Eigen::Matrix<float, width, Eigen::Dynamic> source(width, size());
        for (Index k = 0; k < width; ++k)
            source.row(k) = v.col(first + std::min(k, count - 1)).transpose();
        Eigen::Matrix<float, width, Eigen::Dynamic> sums(width, size());
        for (Index i = 0; i < size(); ++i) {
            Eigen::Vector<float, width> sum = Eigen::Vector<float, width>::Zero();
            for (int edge = rowOffsets[i], end = rowOffsets[i + 1]; edge < end; ++edge)
                sum += weights[edge] * source.col(neighbors[edge]);
            sums.col(i) = sum;
        }
        for (Index k = 0; k < count; ++k)
            result.col(first + k) = sums.row(k).transpose();
    });
    return result;
}

Matrix Graph::extractSubmatrix(const std::vector<int>& samples) const {
    std::vector<int> position(size(), -1);
    for (int i = 0; i < std::ssize(samples); ++i)
        position[samples[i]] = i;
    Matrix dense = Matrix::Zero(std::ssize(samples), std::ssize(samples));
    for (const int sample : samples) {
        for (int edge = rowOffsets[sample]; edge < rowOffsets[sample + 1]; ++edge) {
            if (position[neighbors[edge]] >= 0)
                dense(position[neighbors[edge]], position[sample]) = weights[edge];
        }
    }
    return dense;
}

Graph Graph::computeNormalizedAdjacency() const {
    const Vector scales = computeDegrees().cwiseMax(1e-20F).cwiseSqrt().cwiseInverse();
    Graph result = *this;
    for (Index i = 0; i < size(); ++i) {
        for (int edge = rowOffsets[i]; edge < rowOffsets[i + 1]; ++edge)
            result.weights[edge] *= scales(i) * scales(neighbors[edge]);
    }
    return result;
}

float Graph::estimateMaxLaplacianEigenvalue() const {
    // Power iteration converges from below; four initial vectors and a 3% margin keep the result above.
    constexpr int iterationCount = 40;
    const Vector degree = computeDegrees();
    Eigen::Matrix4Xf v = Random(0).drawNormalMatrix(4, size());
    for (int iteration = 0; iteration < iterationCount; ++iteration) {
        const Eigen::Matrix4Xf unit = v.rowwise().norm().cwiseMax(1e-20F).cwiseInverse().eval().asDiagonal() * v;
        for (Index i = 0; i < size(); ++i) {
            Eigen::Vector4f sum = degree(i) * unit.col(i);
            for (int edge = rowOffsets[i]; edge < rowOffsets[i + 1]; ++edge)
                sum -= weights[edge] * unit.col(neighbors[edge]);
            v.col(i) = sum;
        }
    }
    return 1.03F * v.rowwise().norm().maxCoeff();
}

Graph computeWeightedSum(const Vector& diagonal, std::initializer_list<std::pair<float, const Graph*>> terms) {
    Graph sum;
    for (int i = 0; i < diagonal.size(); ++i) {
        if (diagonal(i) != 0) {
            sum.neighbors.push_back(i);
            sum.weights.push_back(diagonal(i));
        }
        for (const auto& [factor, graph] : terms) {
            for (int edge = graph->rowOffsets[i]; edge < graph->rowOffsets[i + 1]; ++edge) {
                sum.neighbors.push_back(graph->neighbors[edge]);
                sum.weights.push_back(factor * graph->weights[edge]);
            }
        }
        sum.rowOffsets.push_back(static_cast<int>(sum.neighbors.size()));
    }
    return sum;
}

Graph makeGraphFromRows(const std::vector<std::map<int, float>>& rows) {
    Graph graph;
    for (const auto& row : rows) {
        for (const auto& [column, weight] : row) {
            graph.neighbors.push_back(column);
            graph.weights.push_back(weight);
        }
        graph.rowOffsets.push_back(static_cast<int>(graph.neighbors.size()));
    }
    return graph;
}

NeighborLists findNearestNeighbors(const Matrix& x, int count, const ProgressCallback& onProgress) {
    return findNeighbors(x, {}, {count}, onProgress);
}

NeighborLists findLargestInnerProducts(const Matrix& x, int count, const ProgressCallback& onProgress) {
    NeighborLists largest = searchNeighbors(x, Vector::Ones(x.cols()), {}, {count}, onProgress);
    for (float& value : largest | std::views::join | std::views::keys)
        value = 1 - value / 2;
    return largest;
}

Graph buildGraphFromNeighbors(const NeighborLists& nearest, int neighborCount, EdgeWeights weights) {
    std::vector<std::map<int, float>> adjacency(nearest.size());
    for (int j = 0; j < std::ssize(nearest); ++j) {
        for (float rank = 1; const auto& [distance, i] : nearest[j] | std::views::take(neighborCount)) {
            float& weight = adjacency[j][i];
            adjacency[i][j] = weight = weights == EdgeWeights::Rank ? weight + 0.5F / rank++ : distance;
        }
    }
    Graph graph = makeGraphFromRows(adjacency);
    Eigen::Map<Eigen::ArrayXf> values(graph.weights.data(), std::ssize(graph.weights));
    if (weights == EdgeWeights::Heat && values.size() > 0)
        values = (values * (-1 / (values.mean() + 1e-20F))).max(-20.0F).exp();
    else if (weights == EdgeWeights::Binary)
        values.setOnes();
    return graph;
}

Graph buildKnnGraph(const Matrix& x, const std::vector<int>& labels, const GraphOptions& options) {
    return buildGraphFromNeighbors(options.rule == NeighborRule::SameClass
                                       ? findSameClassNeighbors(x, labels, options.neighborCount)
                                       : findNeighbors(x, labels, options),
                                   options.neighborCount, options.weights);
}

} // namespace facefactor
