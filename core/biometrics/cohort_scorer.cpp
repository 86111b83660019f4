// The variation within one person has the covariance I + F F'. Weights W on the values give I + (W F)(W F)', which for
// binary weights is the marginal covariance of the visible values. Distances use its inverse, by Woodbury's identity.
#include "core/biometrics/cohort_scorer.h"

#include "core/biometrics/descriptor_comparator.h"
#include "core/estimators/classifiers/similarity.h"
#include "core/estimators/metrics/identification.h"
#include "core/linalg/columns.h"
#include "core/linalg/least_squares.h"
#include "core/linalg/product.h"

#include <algorithm>
#include <limits>

namespace facefactor {
namespace {

using Points = CohortScorer::Points;

/// The F for which I + F F' is the inverse of (I - V V')^2, where V is `directions`.
Matrix computeCovarianceFactor(const Matrix& directions) {
    const Eigen::ArrayXf squares = computeSquaredColumnNorms(directions).array().min(0.999F);
    return directions * ((2 - squares).sqrt() / (1 - squares)).matrix().asDiagonal();
}

Vector computePointNorms(const Points& points) {
    return computeSquaredColumnNorms(points.values) - computeSquaredColumnNorms(points.withinClassCoordinates);
}

Matrix computePointDistances(const Points& a, const Points& b) {
    return (computeSquaredDistances(a.values, b.values) -
            computeSquaredDistances(a.withinClassCoordinates, b.withinClassCoordinates))
        .cwiseMax(0.0F);
}

/// The squared distances between the given columns of `points`.
Matrix computePairwiseDistances(const Points& points, const Indices& columns) {
    const Matrix gram = computeGram(gatherColumns(points.values, columns)) -
                        computeGram(gatherColumns(points.withinClassCoordinates, columns));
    const Matrix halves = gram.diagonal().replicate(1, gram.cols()) - gram;
    return (halves + halves.transpose()).cwiseMax(0.0F);
}

} // namespace

CohortScorer::CohortScorer(const CohortDescriptors& cohort, Vector weights)
    : labels_(cohort.labels), partOffsets_(cohort.partOffsets), weights_(std::move(weights)),
      partNorms_(Vector::Zero(std::ssize(partOffsets_) - 1)), mean_(Vector::Zero(weights_.size())) {
    const Matrix& references = cohort.references;
    for (Index part = 0; part < partNorms_.size(); ++part) {
        const Index first = partOffsets_[part];
        const Index length = partOffsets_[part + 1] - first;
        for (const auto column : references.colwise()) {
            const auto weighted = column.segment(first, length).cwiseProduct(weights_.segment(first, length));
            const float norm = weighted.norm();
            partNorms_(part) += norm / static_cast<float>(references.cols());
            mean_.segment(first, length) += weighted / std::max(norm, 1e-9F);
        }
        mean_.segment(first, length) *= partNorms_(part) / static_cast<float>(references.cols());
    }
    const Matrix factor = weights_.asDiagonal() * computeCovarianceFactor(cohort.withinClassDirections);
    withinClassProjection_ = multiply(factor, computeWhiteningMatrix(computeGram(factor), 1));
    references_ = makePoints(references);
    squaredNorms_ = computePointNorms(references_);

    std::vector<int> labels = cohort.labels;
    labels.append_range(cohort.labels);
    personColumns_ = groupIndicesByClass(labels, cohort.personCount);
    for (const Indices& columns : personColumns_)
        personDistances_.push_back(computePairwiseDistances(references_, columns));
}

Points CohortScorer::makePoints(Matrix descriptors) const {
    for (auto column : descriptors.colwise()) {
        column.array() *= weights_.array();
        // The occluded region contributed to each part's scale, so the visible values are scaled again.
        for (Index part = 0; part < partNorms_.size(); ++part) {
            auto values = column.segment(partOffsets_[part], partOffsets_[part + 1] - partOffsets_[part]);
            values *= partNorms_(part) / std::max(values.norm(), 1e-9F);
        }
        column -= mean_;
    }
    Matrix coordinates = multiply(transposeView(withinClassProjection_), descriptors);
    return {std::move(descriptors), std::move(coordinates)};
}

float CohortScorer::computeDistance(const Points& probe, const Points& references) const {
    const Vector distances = computePointDistances(references, probe);
    const Indices nearest = findTopIndices(-distances, std::min(maxHullImageCount, distances.size()));
    return computeAffineHullDistance(distances(nearest), computePairwiseDistances(references, nearest),
                                     computePointNorms(probe)(0) + squaredNorms_.mean());
}

Matrix CohortScorer::computeCohortDistances(const Points& probes, const Indices& heldOutImages) const {
    const Index imageCount = squaredNorms_.size() / 2;
    const Vector probeNorms = computePointNorms(probes);
    const Matrix products = multiply(transposeView(references_.values), probes.values) -
                            multiply(transposeView(references_.withinClassCoordinates), probes.withinClassCoordinates);
    const Indices noColumns;
    Matrix result(std::ssize(personColumns_), probeNorms.size());
    for (Index j = 0; j < result.cols(); ++j) {
        const Vector distances = ((squaredNorms_ - 2 * products.col(j)).array() + probeNorms(j)).max(0.0F);
        // A held-out image stands for a new person, who is not part of the mean.
        const Indices& mated = heldOutImages.empty() ? noColumns : personColumns_[labels_[heldOutImages[j]]];
        const float meanDistance =
            (distances.sum() - distances(mated).sum()) / static_cast<float>(distances.size() - std::ssize(mated));
        for (Index person = 0; person < result.rows(); ++person) {
            const Indices& columns = personColumns_[person];
            const Vector toPerson = distances(columns);
            if (heldOutImages.empty() || person != labels_[heldOutImages[j]]) {
                result(person, j) = computeAffineHullDistance(toPerson, personDistances_[person], meanDistance);
                continue;
            }
            Indices kept;
            for (int i = 0; i < std::ssize(columns); ++i) {
                if (columns[i] % imageCount != heldOutImages[j])
                    kept.push_back(i);
            }
            result(person, j) =
                kept.empty()
                    ? std::numeric_limits<float>::infinity()
                    : computeAffineHullDistance(toPerson(kept), personDistances_[person](kept, kept), meanDistance);
        }
    }
    return result;
}

float computeCohortScore(float distance, const Vector& cohortDistances, int excludedPerson, float nonMatedDistance) {
    // `nonMatedDistance` weighs as much as this many people. A mean over few people raises non-mated scores.
    constexpr Index minPriorPersonCount = 3;
    constexpr Index minTotalPersonCount = 18;
    const auto priorPersonCount =
        static_cast<float>(std::max(minPriorPersonCount, minTotalPersonCount - cohortDistances.size()));
    float sum = priorPersonCount * nonMatedDistance;
    float count = priorPersonCount;
    for (Index person = 0; person < cohortDistances.size(); ++person) {
        if (person != excludedPerson && std::isfinite(cohortDistances(person))) {
            sum += cohortDistances(person);
            ++count;
        }
    }
    return 1 - distance * count / std::max(sum, 1e-9F);
}

} // namespace facefactor
