// Objective: the inertia, minimized by Lloyd's algorithm.
// Source: Arthur and Vassilvitskii, 2007, for the greedy k-means++ initialization.
#include "core/estimators/cluster/kmeans.h"

#include "core/base/parallel.h"
#include "core/linalg/columns.h"
#include "core/linalg/product.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace facefactor {
namespace {

struct KMeansOptions {
    /// The limit on Lloyd iterations for each initialization.
    int maxIterations = 100;
};
constexpr KMeansOptions kMeansOptions;

struct KMeansResult {
    std::vector<int> labels;
    /// The sum of the squared distances to the cluster centers.
    double inertia = 0;
};

/// The samples minus their mean, which minimizes cancellation in single-precision distances.
class KMeansSolver {
public:
    explicit KMeansSolver(const Matrix& x)
        : mean_(computeMeanColumn(x)), points_(centerColumns(x, mean_)), pointsTransposed_(transposeCopy(points_)),
          norms_(computeSquaredColumnNorms(points_)) {}

    [[nodiscard]] const Vector& getMean() const { return mean_; }

    /// Greedy k-means++: each center is the best of a few candidates, drawn in proportion to their squared distance to
    /// the nearest center so far.
    [[nodiscard]] Matrix initializeCenters(Index count, Random random) const {
        std::vector<int> chosen{random.uniformInt(static_cast<int>(norms_.size()))};
        Vector nearest = computeDistances(points_.col(chosen.front()));
        std::vector<int> candidates(2 + static_cast<std::size_t>(std::log(count)));
        std::vector<double> cumulativeDistances(norms_.size());
        while (std::ssize(chosen) < count) {
            std::inclusive_scan(nearest.begin(), nearest.end(), cumulativeDistances.begin(), std::plus(), 0.0);
            for (int& candidate : candidates) {
                const double drawn = static_cast<double>(random.uniform()) * cumulativeDistances.back();
                candidate = static_cast<int>(std::ranges::lower_bound(cumulativeDistances, drawn) -
                                             cumulativeDistances.begin());
            }
            Matrix distances = computeDistances(points_(Eigen::all, candidates));
            for (auto column : distances.colwise())
                column = column.cwiseMin(nearest);
            Index best = 0;
            distances.colwise().sum().minCoeff(&best);
            nearest = distances.col(best);
            chosen.push_back(candidates[best]);
        }
        return points_(Eigen::all, chosen);
    }

    [[nodiscard]] KMeansResult runLloyd(Matrix centers, int maxIterations) const {
        KMeansResult result;
        for (int iteration = 0; iteration < maxIterations; ++iteration) {
            const Matrix distances = computeDistances(centers);
            Vector nearest = distances.col(0);
            std::vector<int> labels(norms_.size());
            for (int k = 1; k < distances.cols(); ++k) {
                for (Index j = 0; j < distances.rows(); ++j) {
                    labels[j] = distances(j, k) < nearest(j) ? k : labels[j];
                    nearest(j) = std::min(nearest(j), distances(j, k));
                }
            }
            const bool hasConverged = labels == result.labels;
            result = {std::move(labels), nearest.cast<double>().sum()};
            if (hasConverged)
                break;
            updateCenters(centers, result.labels, std::move(nearest));
        }
        return result;
    }

private:
    /// Squared Euclidean distances, samples x centers.
    [[nodiscard]] Matrix computeDistances(const Matrix& centers) const {
        Matrix distances = multiply(pointsTransposed_, centers);
        for (Index k = 0; k < centers.cols(); ++k)
            distances.col(k) = (norms_.array() + centers.col(k).squaredNorm() - 2 * distances.col(k).array()).max(0.0F);
        return distances;
    }

    /// The center of an empty cluster moves to the sample that is farthest from its own center.
    void updateCenters(Matrix& centers, const std::vector<int>& labels, Vector nearest) const {
        Vector sizes = Vector::Zero(centers.cols());
        centers.setZero();
        for (Index j = 0; j < points_.cols(); ++j) {
            centers.col(labels[j]) += points_.col(j);
            sizes(labels[j]) += 1;
        }
        for (Index k = 0; k < centers.cols(); ++k) {
            if (sizes(k) > 0) {
                centers.col(k) /= sizes(k);
                continue;
            }
            Index farthest = 0;
            nearest.maxCoeff(&farthest);
            nearest(farthest) = 0;
            centers.col(k) = points_.col(farthest);
        }
    }

    Vector mean_;
    Matrix points_;
    Matrix pointsTransposed_;
    Vector norms_;
};

} // namespace

std::vector<int> runLloydIterations(const Matrix& x, const Matrix& centers, int maxIterations) {
    const KMeansSolver solver(x);
    return solver.runLloyd(centerColumns(centers, solver.getMean()), maxIterations).labels;
}

std::vector<int> clusterKMeans(const Matrix& x, Index clusterCount, const Random& random, int initCount) {
    const KMeansSolver solver(x);
    std::vector<KMeansResult> trials(initCount);
    parallelFor(initCount, [&](Index trial) {
        trials[trial] = solver.runLloyd(solver.initializeCenters(clusterCount, random.makeStream("start", trial)),
                                        kMeansOptions.maxIterations);
    });
    return std::ranges::min_element(trials, {}, &KMeansResult::inertia)->labels;
}

std::vector<int> clusterSpectralEmbedding(const Matrix& eigenvectors, Index clusterCount, const Random& random,
                                          int initCount) {
    return clusterKMeans(normalizeColumns(transposeCopy(eigenvectors.leftCols(clusterCount))), clusterCount, random,
                         initCount);
}

} // namespace facefactor
