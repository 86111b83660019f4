#pragma once

#include "core/data/dataset.h"

namespace facefactor {

/// The descriptors of a cohort, and the variation within one person that they show.
struct CohortDescriptors {
    /// A column for each image, then one for each mirror image.
    Matrix references{};
    /// For each image, its person, from 0 to `personCount` - 1.
    std::vector<int> labels{};
    int personCount = 0;
    /// As `fitWithinClassDirections` returns.
    Matrix withinClassDirections{};
    /// As `VisibleDescriptor::getPartOffsets` returns.
    std::vector<Index> partOffsets{};
};

/// Scores descriptors against a cohort under one set of weights, which apply to probes and references alike.
class CohortScorer {
public:
    /// Weighted and centered descriptors, in columns.
    struct Points {
        Matrix values;
        /// The squared distance between two points is that of their `values` minus that of these rows.
        Matrix withinClassCoordinates;
    };

    /// `weights` has a value from 0 to 1 for each row of the descriptors.
    CohortScorer(const CohortDescriptors& cohort, Vector weights);

    [[nodiscard]] Points makePoints(Matrix descriptors) const;

    /// The distance from the single point `probe` to the affine hull of the nearest of `references`.
    [[nodiscard]] float computeDistance(const Points& probe, const Points& references) const;

    /// People x probes: that distance for each person of the cohort. If `heldOutImages` is not empty, probe j is a
    /// version of the cohort's image `heldOutImages[j]`, which is excluded; the distance to an empty hull is infinite.
    [[nodiscard]] Matrix computeCohortDistances(const Points& probes, const Indices& heldOutImages = {}) const;

private:
    std::vector<int> labels_;
    std::vector<Index> partOffsets_;
    Vector weights_;
    /// The references' mean norm of each weighted part, and their mean after each part is scaled to that norm.
    Vector partNorms_;
    Vector mean_;
    /// Descriptor length x directions: from `Points::values` to `Points::withinClassCoordinates`.
    Matrix withinClassProjection_;
    Points references_;
    Vector squaredNorms_;
    /// For each person, their columns of the references, and the squared distances between those.
    std::vector<Indices> personColumns_;
    std::vector<Matrix> personDistances_;
};

/// 1 - `distance` / (the probe's typical distance from other people). That is the mean of `cohortDistances` without the
/// row `excludedPerson` (-1 for none), shrunk toward `nonMatedDistance` if the cohort has few people.
float computeCohortScore(float distance, const Vector& cohortDistances, int excludedPerson, float nonMatedDistance);

} // namespace facefactor
