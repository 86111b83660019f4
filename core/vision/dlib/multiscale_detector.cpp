// Coarse scans at several scales propose faces. Each proposal is leveled, scanned again at a fixed size to confirm it,
// and given landmarks.
#include "core/vision/dlib/multiscale_detector.h"

#include "core/base/parallel.h"
#include "core/vision/dlib/shape_predictor.h"
#include "core/vision/dlib/yunet.h"
#include "core/vision/image_scan.h"

#include <opencv2/core.hpp>

#include <algorithm>
#include <cmath>

namespace facefactor {
namespace {

struct MultiscaleDetectorOptions {
    /// From this confidence up, YuNet has almost no false positives.
    float certainConfidence = 0.99F;
    /// A proposal below this is neither retried at other angles nor kept.
    float minProposalConfidence = 0.5F;
    /// What a face needs in an image with a certain face, and in one without.
    float minConfidenceBesideCertain = 0.9F;
    float minConfidence = 0.7F;
    /// In pixels. A narrower face cannot be recognized, and is usually a false positive.
    float minFaceWidth = 18;
    /// YuNet is often confident of an upside-down face, whose landmark jitter then exceeds this.
    float maxUprightJitter = 0.006F;
    /// A face with this confidence and little jitter is certainly upright.
    float uprightConfidence = 0.996F;
    /// The factor by which another orientation's evidence must exceed the best so far.
    float orientationMargin = 1.2F;
};
constexpr MultiscaleDetectorOptions detectorOptions;

bool isCertain(const FaceDetection& face) {
    return face.confidence >= detectorOptions.certainConfidence;
}

/// Scans the surroundings of `box` at a fixed size. The confidence is 0 if no face is found there.
FaceDetection refineDetection(const cv::Mat& image, const FaceBox& box) {
    FaceDetection best{box};
    for (const FaceDetection& face : runYunet(image, box.transform(0, 0, 2), {96, 96})) {
        if (face.confidence > best.confidence && overlapsFace(face.box, box) && face.box.width > 0.5F * box.width)
            best = face;
    }
    return best;
}

FaceBox correctBoxRoll(const cv::Mat& image, FaceBox box) {
    box.degrees = alignFace(findLandmarks(image, box), dlibAlignmentTemplate).degrees;
    return box;
}

FaceDetection confirmProposal(const cv::Mat& image, const FaceDetection& proposal) {
    FaceDetection best = refineDetection(image, correctBoxRoll(image, proposal.box));
    // The landmarks are unreliable on a strongly rotated face or a profile, so fixed angles are tried too.
    for (const float degrees : {0.0F, -40.0F, 40.0F}) {
        if (isCertain(best) || std::max(best.confidence, proposal.confidence) < detectorOptions.minProposalConfidence)
            break;
        if (const FaceDetection rotated = refineDetection(image, proposal.box.transform(0, 0, 1, degrees));
            rotated.confidence > best.confidence)
            best = rotated;
    }
    return best;
}

Detections detectAtOrientation(const cv::Mat& image, FaceSelection selection, int quarterTurns) {
    const auto isTooNarrow = [](const FaceDetection& face) { return face.box.width < detectorOptions.minFaceWidth; };
    // YuNet finds faces of half the width that recognition needs, so the finest scan may be downsampled.
    constexpr Index downsampling = 3;
    Detections faces;
    for (const Index pixelCount : planScanSizes(image, downsampling)) {
        Detections proposals = suppressNonMaxima(scanImage(runYunet, image, pixelCount, quarterTurns));
        std::erase_if(proposals, [&](const FaceDetection& proposal) {
            return isTooNarrow(proposal) || std::ranges::any_of(faces, [&](const FaceDetection& face) {
                       return isCertain(face) && overlapsFace(proposal.box, face.box);
                   });
        });
        parallelFor(std::ssize(proposals), [&](Index i) { proposals[i] = confirmProposal(image, proposals[i]); });
        faces.append_range(proposals);
        std::erase_if(faces, [&](const FaceDetection& face) {
            return face.confidence < detectorOptions.minProposalConfidence || isTooNarrow(face);
        });
        if (selection == FaceSelection::Main && std::ranges::any_of(faces, isCertain))
            break;
    }
    return suppressNonMaxima(faces);
}

struct LandmarkedFace {
    FaceDetection detection;
    /// The mean displacement of the landmarks over perturbed start boxes, as a fraction of the face's width.
    float landmarkJitter;
};
using LandmarkedFaces = std::vector<LandmarkedFace>;

/// Averages the landmarks over five perturbed start boxes.
LandmarkedFace addLandmarks(const cv::Mat& image, FaceDetection face) {
    constexpr float shift = 0.04F;
    const FaceBox level = correctBoxRoll(image, face.box);
    const std::array starts{level, level.transform(shift, 0, 0.9F), level.transform(-shift, 0, 0.9F),
                            level.transform(0, shift, 1.05F), level.transform(0, -shift, 0.95F)};
    std::array<Landmarks, starts.size()> estimates;
    std::ranges::transform(starts, estimates.begin(), [&](const FaceBox& box) { return findLandmarks(image, box); });
    Landmarks& mean = face.landmarks = {};
    float jitter = 0;
    for (std::size_t i = 0; i < mean.size(); ++i) {
        for (const Landmarks& estimate : estimates)
            mean[i] += estimate[i] / static_cast<float>(estimates.size());
        for (const Landmarks& estimate : estimates)
            jitter += std::abs(estimate[i] - mean[i]) / static_cast<float>(estimates.size() * mean.size());
    }
    return {face, jitter / face.box.width};
}

LandmarkedFaces addLandmarksToConfident(const cv::Mat& image, Detections faces) {
    const float minConfidence = std::ranges::any_of(faces, isCertain) ? detectorOptions.minConfidenceBesideCertain
                                                                      : detectorOptions.minConfidence;
    std::erase_if(faces, [&](const FaceDetection& face) { return face.confidence < minConfidence; });
    LandmarkedFaces result(faces.size());
    parallelFor(std::ssize(faces), [&](Index i) { result[i] = addLandmarks(image, faces[i]); });
    return result;
}

/// Higher for large, confident faces with stable landmarks.
float scoreOrientation(const LandmarkedFaces& faces) {
    float sum = 0;
    for (const auto& [face, jitter] : faces)
        sum += face.box.width * std::pow(face.confidence, 50.0F) /
               (1 + std::min(jitter / detectorOptions.maxUprightJitter, 3.0F));
    return sum;
}

bool areCertainlyUpright(const LandmarkedFaces& faces) {
    float vote = 0;
    for (const auto& [face, jitter] : faces) {
        const bool isUpright =
            face.confidence >= detectorOptions.uprightConfidence && jitter < detectorOptions.maxUprightJitter;
        vote += isUpright ? face.box.width : -face.box.width;
    }
    return vote > 0;
}

class MultiscaleDetector final : public FaceDetector {
public:
    /// A photo may be rotated without an orientation tag. Some of its faces are then found upright, with low
    /// confidence.
    [[nodiscard]] Detections detect(const cv::Mat& image, FaceSelection selection) const override {
        LandmarkedFaces best = addLandmarksToConfident(image, detectAtOrientation(image, selection, 0));
        for (const int quarterTurns : {1, 3, 2}) {
            if (areCertainlyUpright(best))
                break;
            const Detections faces = detectAtOrientation(image, selection, quarterTurns);
            if (std::ranges::none_of(faces, isCertain))
                continue;
            if (LandmarkedFaces rotated = addLandmarksToConfident(image, faces);
                scoreOrientation(rotated) > detectorOptions.orientationMargin * scoreOrientation(best))
                best = std::move(rotated);
        }
        Detections faces(best.size());
        std::ranges::transform(best, faces.begin(), &LandmarkedFace::detection);
        return faces;
    }

    [[nodiscard]] Landmarks locateLandmarks(const cv::Mat& image, const FaceBox& box) const override {
        return addLandmarks(image, {box}).detection.landmarks;
    }
};

} // namespace

const FaceDetector& getMultiscaleDetector() {
    static const MultiscaleDetector detector;
    return detector;
}

} // namespace facefactor
