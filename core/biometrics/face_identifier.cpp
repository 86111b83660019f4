#include "core/biometrics/face_identifier.h"

#include "core/base/parallel.h"
#include "core/biometrics/box_search.h"
#include "core/biometrics/scoring.h"
#include "core/estimators/metrics/identification.h"
#include "core/vision/cascade/cascade_detector.h"

#include <algorithm>
#include <map>

namespace facefactor {

namespace {

bool isFallbackCrop(const Model& model, const Photo& photo) {
    return hasTrainingSize(model.fallback->cropGeometry, getImageSize(photo.gray));
}

} // namespace

void IdentificationResult::applyRule(const DecisionRule& rule) {
    threshold = rule.threshold + penalty.thresholdOffset;
    decision =
        rule.decide(isSuppressed ? -std::numeric_limits<float>::infinity() : comparisonScore - penalty.thresholdOffset);
}

void suppressDuplicateIdentities(std::span<IdentificationResult> resultsOfOnePhoto) {
    std::map<int, IdentificationResult*> bestByPerson;
    for (IdentificationResult& result : resultsOfOnePhoto) {
        IdentificationResult*& best = bestByPerson.try_emplace(result.getNearestPerson(), &result).first->second;
        if (best != &result)
            (result.comparisonScore > best->comparisonScore ? std::exchange(best, &result) : &result)->isSuppressed =
                true;
    }
}

FaceIdentifier::FaceIdentifier(const Model& model, const IdentificationOptions& options)
    : model_(model),
      rule_(model.threshold.makeRule(options.falseAcceptRate.value_or(model.threshold.getFalseAcceptRate()))),
      maxCandidateCount_(std::max<Index>(options.maxCandidateCount, 1)) {
    requireTransformer(*model.pipeline.getSpec().method);
    requireLabels(model);
    model.pipeline.getExtractor().requireInstalled();
    if (model.fallback && model.threshold.isCalibrated() && model.fallback->threshold.isCalibrated())
        fallback_ = std::make_shared<const FaceIdentifier>(
            *model.fallback,
            IdentificationOptions{options.falseAcceptRate.value_or(model.threshold.getFalseAcceptRate()),
                                  maxCandidateCount_});
}

std::vector<FaceBox> FaceIdentifier::locateFaces(const Photo& photo) const {
    const FaceExtractor& extractor = model_.pipeline.getExtractor();
    const FaceBox whole = makeFullImageBox(getImageSize(photo.gray));
    const bool detectsFaces = extractor.getTraits().detectsFaces;
    if (!detectsFaces && hasTrainingSize(model_.cropGeometry, getImageSize(photo.gray)))
        return {whole};
    std::vector<FaceBox> crops = detectsFaces ? extractor.findFaces(photo) : searchCrops(photo);
    // Pretrained features map everything that is not a face to nearly one point, which might match somebody.
    if (crops.empty() && !extractor.getTraits().isPretrained && isLikelyCroppedFace(model_, photo.gray))
        return {whole};
    if (crops.empty() && fallback_ && isFallbackCrop(model_, photo))
        return {whole};
    return crops;
}

/// For a model of cropped faces: each detected face, cropped as the training images are.
std::vector<FaceBox> FaceIdentifier::searchCrops(const Photo& photo) const {
    constexpr float minFillFraction = 0.6F;
    std::vector<FaceBox> crops;
    for (const FaceBox& face : detectFaces(photo.gray))
        crops.push_back(refineCrop(model_, photo.gray, computeCropBox(model_.cropGeometry, face)));

    // An enlarged crop may match better as it is.
    const FaceBox whole = makeFullImageBox(getImageSize(photo.gray));
    const auto computeScore = [&](const FaceBox& box) {
        return identify(model_.pipeline.getExtractor().extractFace(photo, box).image).comparisonScore;
    };
    if (!crops.empty() && crops.front().width * crops.front().height > minFillFraction * whole.width * whole.height &&
        computeScore(whole) >= computeScore(crops.front()))
        return {whole};
    return crops;
}

AlignedFace FaceIdentifier::extractFace(const Photo& photo, const FaceBox& box) const {
    const FaceExtractor& extractor = model_.pipeline.getExtractor();
    AlignedFace face = extractor.extractFace(photo, box);
    // A detector cropped the training faces in the same way, padding included.
    if (!extractor.getTraits().detectsFaces)
        face.visibleFraction = computeVisibleFraction(model_.cropGeometry, getImageSize(photo.gray), box);
    if (const auto& fallback = model_.fallback) {
        const FaceBox whole = makeFullImageBox(getImageSize(photo.gray));
        const FaceBox crop = box == whole || isFallbackCrop(model_, photo)
                                 ? whole
                                 : computeCropBox(fallback->cropGeometry,
                                                  extractor.getEmbeddingModel()->getSpec().alignment.getFaceBox(box));
        face.fallbackImage = fallback->pipeline.getExtractor().extractFace(photo, crop).image;
        // The embedding of an undetected face must not match.
        face.visibleFraction = box == whole ? 0 : 1;
    }
    return face;
}

std::vector<AlignedFace> FaceIdentifier::extractFaces(const Photo& photo, std::span<const FaceBox> boxes) const {
    std::vector<AlignedFace> faces(boxes.size());
    parallelFor(std::ssize(boxes), [&](Index i) { faces[i] = extractFace(photo, boxes[i]); });
    return faces;
}

std::vector<std::vector<IdentificationResult>>
FaceIdentifier::identify(std::span<const std::vector<AlignedFace>> facesByPhoto) const {
    std::vector<std::vector<IdentificationResult>> resultsByPhoto(facesByPhoto.size());
    std::vector<std::pair<const AlignedFace*, IdentificationResult*>> probes;
    for (std::size_t photo = 0; photo < facesByPhoto.size(); ++photo) {
        resultsByPhoto[photo].resize(facesByPhoto[photo].size());
        for (std::size_t i = 0; i < facesByPhoto[photo].size(); ++i)
            probes.emplace_back(&facesByPhoto[photo][i], &resultsByPhoto[photo][i]);
    }

    Matrix inputs(model_.pipeline.getInputSize().getPixelCount(), std::ssize(probes));
    parallelFor(inputs.cols(), [&](Index j) {
        inputs.col(j) = model_.pipeline.getPreprocessor().transform(*probes[j].first).reshaped();
    });
    std::vector<OcclusionMask> occlusions;
    const Matrix scores =
        scoreInputs(model_, inputs, [&](Index j) { return probes[j].first->image; }, nullptr, &occlusions);

    parallelFor(inputs.cols(), [&](Index j) {
        const auto [face, result] = probes[j];
        for (const int person : findTopIndices(scores.col(j), std::min(maxCandidateCount_, scores.rows())))
            result->candidates.push_back({person, scores(person, j)});
        const Comparison comparison = compareProbe(model_, *face, result->getNearestPerson(), occlusions, j);
        result->comparisonScore = face->visibleFraction * comparison.score;
        result->penalty = comparison.penalty;
        if (!occlusions.empty())
            result->occlusion = std::move(occlusions[j]);
        if (fallback_ && face->fallbackImage.size() > 0)
            applyFallback(*face, *result);
    });

    for (std::vector<IdentificationResult>& results : resultsByPhoto) {
        suppressDuplicateIdentities(results);
        for (IdentificationResult& result : results)
            result.applyRule(rule_);
    }
    return resultsByPhoto;
}

void FaceIdentifier::applyFallback(const AlignedFace& face, IdentificationResult& result) const {
    result.applyRule(rule_);
    if (result.decision == Decision::Match)
        return;
    IdentificationResult answer = fallback_->identify(face.fallbackImage);
    // The bases take a profile for an occlusion, and know less of it than a network does.
    if (!answer.occlusion || !isOccludedOrNoisy(fallback_->model_, *answer.occlusion) ||
        model_.pipeline.getExtractor().getEmbeddingModel()->getDetector().isTurnedAway(face.image))
        return;
    answer.comparisonScore += rule_.threshold - fallback_->rule_.threshold;
    answer.isFromFallback = true;
    result = std::move(answer);
}

std::vector<IdentificationResult> FaceIdentifier::identify(const std::vector<AlignedFace>& faces) const {
    return std::move(identify(std::span(&faces, 1)).front());
}

IdentificationResult FaceIdentifier::identify(const Image& face) const {
    return std::move(identify(std::vector{model_.pipeline.getExtractor().makeFace(face)}).front());
}

} // namespace facefactor
