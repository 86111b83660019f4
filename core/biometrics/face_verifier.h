#pragma once

#include "core/base/monitor.h"
#include "core/biometrics/threshold.h"
#include "core/data/dataset.h"
#include "core/estimators/metrics/pair_evaluation.h"
#include "core/vision/embedding_model.h"
#include "core/vision/face_quality.h"

#include <set>

namespace facefactor {

/// A face that is ready for verification.
struct FaceTemplate {
    /// Its aligned crop, in the pixels of the photo's gray values.
    FaceBox box{};
    /// Has unit length.
    Vector embedding{};
    QualityPenalty penalty{};
};

struct VerificationResult {
    /// Indices into the faces of the first and of the second photo.
    int firstFace = 0;
    int secondFace = 0;
    /// On the scale of an identification's comparison score.
    float comparisonScore = 0;
    /// Infinite if the network has no prior, since two photos cannot calibrate one.
    float threshold = 0;
    bool isMatch = false;
    /// The part of `threshold` that the faces' quality causes.
    QualityPenalty penalty{};
};

/// Two samples of a dataset, in one fold of a protocol.
struct ListedPair {
    int first;
    int second;
    int fold;
    /// Both show one person.
    bool isMated;
};

struct PairListResult {
    /// In the order of the list. A score includes the quality penalty.
    std::vector<ScoredPair> pairs{};
    /// The threshold of two photos on that scale; infinite if there is none.
    float threshold = std::numeric_limits<float>::infinity();
    /// The listed samples in which no face was found; their pairs were not scored.
    std::set<int> facelessSamples{};
};

/// One-to-one verification with an embedding model, which needs no training. It is thread-safe.
class FaceVerifier {
public:
    /// The functions that take photos throw an Error if the model's files are not installed.
    explicit FaceVerifier(double falseAcceptRate = defaultFalseAcceptRate,
                          const EmbeddingModel& model = findEmbeddingModel());

    /// The photo's faces, the main one first; at most 40. Throws an Error if it has none.
    [[nodiscard]] std::vector<FaceTemplate> extractTemplates(const Photo& photo) const;

    /// Whether any face of one photo is the same person as any face of the other: the result for the most similar pair.
    /// Neither list may be empty.
    [[nodiscard]] VerificationResult verify(std::span<const FaceTemplate> first,
                                            std::span<const FaceTemplate> second) const;

    /// The result for one chosen pair. The threshold rises with the number of pairs that could have been chosen.
    [[nodiscard]] VerificationResult verify(std::span<const FaceTemplate> first, int firstFace,
                                            std::span<const FaceTemplate> second, int secondFace) const;

    /// Compares the main faces of each pair.
    [[nodiscard]] PairListResult verifyPairs(const Dataset& dataset, const std::vector<ListedPair>& pairs,
                                             Monitor& monitor) const;

    [[nodiscard]] const EmbeddingModel& getModel() const { return model_; }

private:
    [[nodiscard]] FaceTemplate makeTemplate(const Photo& photo, const FaceBox& box) const;
    [[nodiscard]] std::optional<FaceTemplate> extractMainTemplate(const Sample& sample) const;

    const EmbeddingModel& model_;
    double falseAcceptRate_;
};

} // namespace facefactor
