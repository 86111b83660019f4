// The length of an embedding falls with the quality of the face (Meng, Zhao, Huang and Zhou, "MagFace", CVPR 2021), and
// short embeddings of different people resemble each other. The length sets the offset. The pixels name its cause,
// and in identification they limit it to blurred faces.
#include "core/vision/quality_assessment.h"

#include "core/data/image_operations.h"

#include <algorithm>

namespace facefactor {

namespace {

struct QualityIssueOptions {
    /// A smaller offset changes almost no decision, and is given no cause.
    float minOffset = 0.02F;
    /// Sharp news photos have about 0.6, and a Gaussian blur of a fiftieth of the face's width leaves about 0.4.
    float minSharpness = 0.42F;
    /// The width of the aligned crop in the photo, in pixels.
    float minCropWidth = 48;
};
constexpr QualityIssueOptions issueOptions;

/// The ratio of fine to coarse band-pass energy in the inner face, which is independent of contrast.
float measureSharpness(const Image& face) {
    const Image middle = blurImage(face, 2);
    const auto measureEnergy = [](const Image& band) {
        return band.block(band.rows() / 4, band.cols() / 5, 2 * band.rows() / 3, 3 * band.cols() / 5).norm();
    };
    return measureEnergy(blurImage(face, 0.8) - middle) / std::max(measureEnergy(middle - blurImage(face, 5)), 1e-6F);
}

bool isBlurred(const AlignedFace& face) {
    return measureSharpness(face.image) < issueOptions.minSharpness;
}

QualityPenalty makePenalty(const AlignedFace& face, float offset, bool hasBlur) {
    if (offset < issueOptions.minOffset)
        return {offset};
    if (face.box.width > 0 && face.box.width < issueOptions.minCropWidth)
        return {offset, QualityIssue::LowResolution};
    return {offset, hasBlur ? QualityIssue::Blurred : QualityIssue::Indistinct};
}

} // namespace

float computeQualityOffset(const AlignedFace& face, const ScorePrior& prior) {
    return prior.quality ? prior.quality->slope * std::max(prior.quality->minNorm - face.embedding.norm(), 0.0F) : 0;
}

QualityPenalty assessFaceQuality(const AlignedFace& face, const EmbeddingModel& model) {
    const float offset = computeQualityOffset(face, model.getSpec().scorePrior);
    QualityPenalty penalty = makePenalty(face, offset, offset > 0 && isBlurred(face));
    if (penalty.issue == QualityIssue::Indistinct && model.getDetector().isTurnedAway(face.image))
        penalty.issue = QualityIssue::TurnedAway;
    return penalty;
}

QualityPenalty assessProbeQuality(const AlignedFace& face, const ScorePrior& prior) {
    const float offset = computeQualityOffset(face, prior);
    return offset > 0 && isBlurred(face) ? makePenalty(face, offset, true) : QualityPenalty{};
}

} // namespace facefactor
