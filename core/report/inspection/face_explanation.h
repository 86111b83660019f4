#pragma once

#include "core/biometrics/model.h"

namespace facefactor {

/// What the values that reach a model's classifier are.
enum class FeatureKind {
    /// The preprocessed image, or the output of a method without bases.
    Values,
    /// A coefficient of 0 or more for each basis.
    NonNegativeCodes,
    /// A signed coefficient for each basis.
    SignedCodes,
    /// Coordinates along the bases after Gram-Schmidt orthonormalization.
    OrthonormalCoordinates,
    /// The descriptors of a robust model.
    Descriptors,
    /// A robust model's coordinates from the unoccluded pixels of one probe.
    VisibleCoordinates
};

/// The kind for a probe without occlusion or noise.
FeatureKind getFeatureKind(const Model& model);

/// If the method learns non-negative codes H but the classifier receives something else, sentences that say what;
/// otherwise empty.
std::string describeClassifierInput(const Model& model);

/// How a model ranked one face. People are indices into the gallery's people.
struct FaceExplanation {
    /// The preprocessed face.
    Image input{};
    /// The score of each person, as `scoreInputs` returns it.
    Vector scores{};
    int predictedPerson = unlabeled;
    /// The true person if that is known and was not predicted, else the runner-up; `unlabeled` in a gallery of one.
    int rivalPerson = unlabeled;

    FeatureKind featureKind = FeatureKind::Values;
    /// What the classifier received. A robust model averages the scores of two feature spaces; this is the one with
    /// the larger weight, which is `featureWeight`, in [0.5, 1].
    Vector features{};
    float featureWeight = 1;
    /// The means of the gallery in the same space: of everyone, and of the two people. The last may be empty.
    Vector galleryMean{};
    Vector predictedMean{};
    Vector rivalMean{};

    /// For each basis, how much the classifier's margin of the predicted person over the rival falls if that feature is
    /// replaced by the midpoint of their means. Empty without a rival, or unless each feature belongs to a basis.
    Vector basisEvidence{};
    /// Of the size of `input`; empty if the method has no bases.
    Image reconstruction{};
    /// Set only by a robust model.
    std::optional<OcclusionMask> occlusion{};
    /// Indices of the gallery's images, nearest to `features` first.
    Indices nearestImages{};
};

/// `truePerson` may be `unlabeled`. Throws an Error if the model has no labels or cannot transform new images.
FaceExplanation explainFace(const Model& model, const AlignedFace& face, int truePerson = unlabeled);

} // namespace facefactor
