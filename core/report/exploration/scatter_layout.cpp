#include "core/report/exploration/scatter_layout.h"

#include "core/base/cancellation.h"
#include "core/base/random.h"
#include "core/report/exploration/pca_features.h"

#include <algorithm>

namespace facefactor {
namespace {

struct NeighborEmbeddingOptions {
    /// The epoch count is this budget divided by the sample count, clamped to the two limits.
    int sampleUpdateBudget = 1'000'000;
    int minEpochCount = 60;
    int maxEpochCount = 400;
    /// Random samples that repel a point after each attraction.
    int negativeSampleCount = 5;
    /// The initial PCA layout is scaled to this largest coordinate, and gets Gaussian noise of this standard deviation.
    float initialRadius = 10;
    float initialJitter = 0.01F;
    /// Closer pairs do not attract, so that their points stay distinguishable.
    float minDistance = 1;
};
constexpr NeighborEmbeddingOptions layoutOptions;

} // namespace

Matrix computePcaLayout(const Matrix& pcaFeatures) {
    Matrix points = Matrix::Zero(2, pcaFeatures.cols());
    const Index availableRowCount = std::min<Index>(2, pcaFeatures.rows());
    points.topRows(availableRowCount) = pcaFeatures.topRows(availableRowCount);
    return points;
}

// Stochastic gradient descent with the similarity 1 / (1 + d^2): neighbors attract, and random pairs repel.
Matrix computeNeighborEmbedding(const Matrix& pcaFeatures) {
    const NeighborIndices neighbors = findCosineNeighbors(pcaFeatures);
    if (neighbors.size() == 0)
        return computePcaLayout(pcaFeatures);
    const int count = static_cast<int>(pcaFeatures.cols());
    const int epochCount =
        std::clamp(layoutOptions.sampleUpdateBudget / count, layoutOptions.minEpochCount, layoutOptions.maxEpochCount);

    Random random(1);
    Eigen::Matrix2Xf points = computePcaLayout(pcaFeatures);
    points *= layoutOptions.initialRadius / std::max(points.cwiseAbs().maxCoeff(), 1e-20F);
    points += layoutOptions.initialJitter * random.drawNormalMatrix(2, count);
    for (int epoch = 0; epoch < epochCount; ++epoch) {
        throwIfCanceled();
        const float learningRate = 1 - static_cast<float>(epoch) / static_cast<float>(epochCount);
        for (int sample = 0; sample < count; ++sample) {
            for (int rank = 0; rank < neighbors.rows(); ++rank) {
                // Nearer neighbors are sampled more often.
                if (random.uniform() * static_cast<float>(rank + 1) > 2)
                    continue;
                const int neighbor = neighbors(rank, sample);
                const Eigen::Vector2f offset = points.col(neighbor) - points.col(sample);
                const Eigen::Vector2f attraction =
                    learningRate * offset * std::max(0.0F, 1 - layoutOptions.minDistance / (offset.norm() + 1e-6F)) /
                    (1 + offset.squaredNorm());
                points.col(sample) += attraction;
                points.col(neighbor) -= attraction;
                for (int i = 0; i < layoutOptions.negativeSampleCount; ++i) {
                    const Eigen::Vector2f repulsionOffset = points.col(sample) - points.col(random.uniformInt(count));
                    const float squaredDistance = repulsionOffset.squaredNorm();
                    points.col(sample) +=
                        2 * learningRate * repulsionOffset / ((0.1F + squaredDistance) * (1 + squaredDistance));
                }
            }
        }
    }
    return points;
}

} // namespace facefactor
