#pragma once

#include "core/biometrics/model.h"

#include <span>

namespace facefactor {

struct Candidate {
    /// An index into the gallery's people.
    int person;
    /// The classifier's score, which is comparable only within one model.
    float score;
};

/// The candidates and the decision for one probe.
struct IdentificationResult {
    /// Best first; never empty.
    std::vector<Candidate> candidates;
    /// The comparator's score against the first candidate.
    float comparisonScore = 0;
    /// The part of `threshold` that the face's quality causes.
    QualityPenalty penalty{};
    /// What `comparisonScore` must exceed for a match; infinite if the model is uncalibrated.
    float threshold = std::numeric_limits<float>::infinity();
    Decision decision = Decision::Uncalibrated;
    /// Another face of the same photo has the same first candidate and a higher score, so this one is no match.
    bool isSuppressed = false;
    /// The occlusion in the preprocessed face; set only by a robust model.
    std::optional<OcclusionMask> occlusion{};
    /// `Model::fallback` answered. Its comparison score is shifted by the difference between the two thresholds.
    bool isFromFallback = false;

    /// The first candidate, whatever the decision.
    [[nodiscard]] int getNearestPerson() const { return candidates.front().person; }

    /// Sets `threshold` and `decision`, as for another false accept rate.
    void applyRule(const DecisionRule& rule);
};

/// One person cannot be in a photo twice, so of the results with the same first candidate, all but the one with the
/// highest comparison score are suppressed.
void suppressDuplicateIdentities(std::span<IdentificationResult> resultsOfOnePhoto);

struct IdentificationOptions {
    /// Unset for the rate that the model was saved with.
    std::optional<double> falseAcceptRate{};
    Index maxCandidateCount = std::numeric_limits<Index>::max();
};

/// Open-set identification: locate, extract, rank, compare, decide. It is thread-safe.
class FaceIdentifier {
public:
    /// `model` must outlive it. Throws an Error if the model has no labels, cannot transform new images, or needs files
    /// that are not installed.
    explicit FaceIdentifier(const Model& model, const IdentificationOptions& options = {});

    /// The crop of each face in the pixels of `photo.gray`, the main one first; the whole photo if it is cropped
    /// already; none if it has no face.
    [[nodiscard]] std::vector<FaceBox> locateFaces(const Photo& photo) const;

    [[nodiscard]] AlignedFace extractFace(const Photo& photo, const FaceBox& box) const;
    [[nodiscard]] std::vector<AlignedFace> extractFaces(const Photo& photo, std::span<const FaceBox> boxes) const;

    /// For each photo's faces, a result each. One call for many photos reads the gallery once.
    [[nodiscard]] std::vector<std::vector<IdentificationResult>>
    identify(std::span<const std::vector<AlignedFace>> facesByPhoto) const;

    /// For the faces of one photo.
    [[nodiscard]] std::vector<IdentificationResult> identify(const std::vector<AlignedFace>& faces) const;

    /// For gray values that have the size of an extracted face.
    [[nodiscard]] IdentificationResult identify(const Image& face) const;

private:
    [[nodiscard]] std::vector<FaceBox> searchCrops(const Photo& photo) const;
    void applyFallback(const AlignedFace& face, IdentificationResult& result) const;

    const Model& model_;
    DecisionRule rule_;
    Index maxCandidateCount_;
    /// For `Model::fallback`; null without one.
    std::shared_ptr<const FaceIdentifier> fallback_;
};

} // namespace facefactor
