#pragma once

#include "core/biometrics/face_gallery.h"
#include "core/biometrics/threshold.h"
#include "core/vision/embedding_model.h"
#include "core/vision/face_quality.h"

#include <set>

namespace facefactor {

/// The gallery images that a robust model compares each probe with, besides those of its best candidate.
struct Cohort {
    /// Indices into the gallery's images.
    Indices images{};
    /// A column for each of `images`, then one for each mirror image.
    Matrix descriptors{};
};

/// The metric in which texture descriptors are compared, learned from a gallery.
struct ScoreNormalizer {
    /// The mean descriptor.
    Vector mean{};
    /// Descriptor length x directions: V, the scaled directions of within-person variation. x is mapped to x - V V' x.
    Matrix withinClassDirections{};
    /// The mean squared norm of the gallery's mapped descriptors.
    float meanSquaredNorm = 1;
    /// The geometric mean distance from a face to another person, which maps to the score 0.
    float nonMatedDistance = 1;
    /// Set if comparisons use only the visible region. Files of 0.2.0 and before have none.
    std::optional<Cohort> cohort{};
};

/// What a comparator needs besides its gallery. The alternative selects the comparator: descriptors, whose normalizer
/// is unset until calibration, or embeddings.
using ComparatorParameters = std::variant<std::optional<ScoreNormalizer>, EmbeddingModelSpec>;

/// Each pair has the lower person index first.
using PersonPairs = std::set<std::pair<int, int>>;

/// The outcome of holding out gallery images and people in turn.
struct ComparatorCalibration {
    ComparatorParameters parameters{};
    /// Only `parameters`, `nonMatedScores` and `problem` are set; the scores are in any order.
    DecisionThreshold::State threshold{};
    /// By gallery image: its score against its own person's other images.
    std::map<int, float> matedScores{};
    /// People who appear to be one person under two names.
    PersonPairs duplicatePeople{};
};

struct Comparison {
    /// 1 for one of the person's gallery images, and about 0 for another person's face.
    float score = 0;
    QualityPenalty penalty{};

    /// What the model's own threshold applies to.
    [[nodiscard]] float getPenalizedScore() const { return score - penalty.thresholdOffset; }
};

/// Computes the comparison score between a probe and one gallery person, on a scale that is independent of the method.
/// The classifier only ranks the people, so it cannot reject a non-mated probe. It is immutable and thread-safe. Every
/// `gallery` argument must be the gallery that the comparator was constructed with.
class Comparator {
public:
    virtual ~Comparator() = default;

    [[nodiscard]] virtual ComparatorParameters getParameters() const = 0;

    [[nodiscard]] virtual Comparison compare(const AlignedFace& probe, const FaceGallery& gallery,
                                             int person) const = 0;

    /// For a probe in which a robust model detected `occlusion`, which may be empty. The default ignores it.
    [[nodiscard]] virtual Comparison compareVisible(const AlignedFace& probe, const OcclusionMask& /*occlusion*/,
                                                    const FaceGallery& gallery, int person) const {
        return compare(probe, gallery, person);
    }

    [[nodiscard]] virtual ComparatorCalibration calibrate(const FaceGallery& gallery, Random random) const = 0;
};

/// The uncalibrated parameters for the faces that `extractor` returns.
ComparatorParameters getDefaultComparatorParameters(const FaceExtractor& extractor);

/// Throws an Error if stored `parameters` do not suit the pipeline.
void validateComparatorParameters(const ComparatorParameters& parameters, const FittedPipeline& pipeline);

std::shared_ptr<const Comparator> makeComparator(const FaceGallery& gallery, ComparatorParameters parameters);

} // namespace facefactor
