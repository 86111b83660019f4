#include "core/biometrics/face_verifier.h"

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/biometrics/crop_geometry.h"
#include "core/vision/quality_assessment.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <ranges>
#include <set>

namespace facefactor {
namespace {

constexpr float poorerFaceWeight = 0.2F;

float getPenalizedScore(const VerificationResult& result) {
    return result.comparisonScore - result.penalty.thresholdOffset;
}

} // namespace

FaceVerifier::FaceVerifier(double falseAcceptRate, const EmbeddingModel& model)
    : model_(model), falseAcceptRate_(falseAcceptRate) {}

FaceTemplate FaceVerifier::makeTemplate(const Photo& photo, const FaceBox& box) const {
    const AlignedFace face = model_.embedFace(photo, box);
    Vector sum = face.embedding;
    if (model_.isSensitiveToAlignment()) {
        for (const FaceBox& perturbed : {box.transform(0, 0.02F, 0.94F, 2), box.transform(0, -0.02F, 0.94F, -2),
                                         box.transform(0.02F, 0, 1.05F, -2), box.transform(-0.02F, 0, 1.05F, 2)})
            sum += model_.embedFace(photo, perturbed).embedding;
    } else {
        sum += model_.embedMirroredFace(photo, box);
    }
    return {box, sum.normalized(), assessFaceQuality(face, model_)};
}

std::vector<FaceTemplate> FaceVerifier::extractTemplates(const Photo& photo) const {
    constexpr std::size_t maxFaceCount = 40;
    const std::vector<FaceBox> boxes = model_.findFaces(photo, FaceSelection::All);
    if (boxes.empty())
        throw Error("No face was found.");
    std::vector<FaceTemplate> templates(std::min(boxes.size(), maxFaceCount));
    parallelFor(std::ssize(templates), [&](Index i) { templates[i] = makeTemplate(photo, boxes[i]); });
    return templates;
}

std::optional<FaceTemplate> FaceVerifier::extractMainTemplate(const Sample& sample) const {
    const Photo photo = loadSamplePhoto(sample);
    if (photo.gray.minCoeff() >= photo.gray.maxCoeff())
        return std::nullopt;
    if (const auto boxes = model_.findFaces(photo, FaceSelection::Main); !boxes.empty())
        return makeTemplate(photo, boxes.front());
    if (photo.gray.size() <= maxAssumedCropPixels)
        return makeTemplate(photo, model_.alignWholePhoto(photo));
    return std::nullopt;
}

VerificationResult FaceVerifier::verify(std::span<const FaceTemplate> first, int firstFace,
                                        std::span<const FaceTemplate> second, int secondFace) const {
    const ScorePrior& prior = model_.getSpec().scorePrior;
    const float score = prior.computeScore(first[firstFace].embedding.dot(second[secondFace].embedding), 1);
    if (!prior.hasThreshold())
        return {firstFace, secondFace, score, std::numeric_limits<float>::infinity()};
    QualityPenalty penalty = first[firstFace].penalty;
    QualityPenalty lesser = second[secondFace].penalty;
    if (penalty.thresholdOffset < lesser.thresholdOffset)
        std::swap(penalty, lesser);
    // False matches arise mostly between two poor faces.
    penalty.thresholdOffset = std::lerp(lesser.thresholdOffset, penalty.thresholdOffset, poorerFaceWeight);
    const float threshold = prior.threshold.computeThreshold(std::ssize(first) * std::ssize(second), falseAcceptRate_) +
                            penalty.thresholdOffset;
    return {firstFace, secondFace, score, threshold, score > threshold, penalty};
}

VerificationResult FaceVerifier::verify(std::span<const FaceTemplate> first,
                                        std::span<const FaceTemplate> second) const {
    VerificationResult best = verify(first, 0, second, 0);
    for (int i = 0; i < std::ssize(first); ++i) {
        for (int j = 0; j < std::ssize(second); ++j) {
            if (const VerificationResult result = verify(first, i, second, j);
                getPenalizedScore(result) > getPenalizedScore(best))
                best = result;
        }
    }
    return best;
}

PairListResult FaceVerifier::verifyPairs(const Dataset& dataset, const std::vector<ListedPair>& pairs,
                                         Monitor& monitor) const {
    std::set<int> listed;
    for (const ListedPair& pair : pairs)
        listed.insert({pair.first, pair.second});
    const Indices samples(listed.begin(), listed.end());
    std::vector<std::optional<FaceTemplate>> templates(dataset.samples.size());
    std::atomic<int> doneCount = 0;
    parallelFor(std::ssize(samples), [&](Index j) {
        templates[samples[j]] = extractMainTemplate(dataset.samples[samples[j]]);
        monitor.onProgress("Embedding faces", ++doneCount / static_cast<double>(samples.size()));
    });

    PairListResult evaluation;
    evaluation.facelessSamples.insert_range(samples | std::views::filter([&](int i) { return !templates[i]; }));
    for (const ListedPair& pair : pairs) {
        const auto& first = templates[pair.first];
        const auto& second = templates[pair.second];
        if (!first || !second)
            continue;
        const VerificationResult result = verify({&*first, 1}, {&*second, 1});
        evaluation.pairs.push_back({getPenalizedScore(result), pair.isMated, pair.fold, pair.first, pair.second});
        evaluation.threshold = result.threshold - result.penalty.thresholdOffset;
    }
    return evaluation;
}

} // namespace facefactor
