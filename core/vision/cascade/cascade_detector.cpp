#include "core/vision/cascade/cascade_detector.h"

#include "core/base/parallel.h"
#include "core/data/image_operations.h"
#include "core/vision/cascade/cascade.h"

#include <algorithm>

namespace facefactor {
namespace {

/// Rotates the box and shifts it horizontally to maximize the face's mirror symmetry.
FaceBox correctRollBySymmetry(const Image& image, const FaceBox& box) {
    constexpr int side = 48;
    constexpr int inner = 30;
    const Image patch = cropImage(image, box.transform(0, 0, 1.25F), {side, side});
    // Local contrast is nearly symmetric even under asymmetric illumination.
    const Image detail = blurImage(patch, 0.7) - blurImage(patch, 3);
    const Image contrast = detail.array() / (blurImage(detail.cwiseAbs(), 4).array() + 0.01F);
    FaceBox best = box;
    float bestSymmetry = -1;
    for (int rotationDegrees = -14; rotationDegrees <= 14; rotationDegrees += 2) {
        const FaceBox rotatedBox =
            makeFullImageBox({side, side}).transform(0, 0, 1, static_cast<float>(rotationDegrees));
        const Image upright = cropImage(contrast, rotatedBox, {2 * side, side});
        for (int shift = -4; shift <= 4; ++shift) {
            const auto face = upright.block((side - inner) / 2, side - inner + shift, inner, 2 * inner);
            const float symmetry = face.cwiseProduct(face.rowwise().reverse()).sum() / (face.squaredNorm() + 1e-6F);
            if (symmetry > bestSymmetry) {
                bestSymmetry = symmetry;
                best = box.transform(0, 0, 1, static_cast<float>(rotationDegrees))
                           .transform(1.25F * static_cast<float>(shift) / (2 * side), 0);
            }
        }
    }
    return best;
}

/// A fine scan around a proposal stabilizes its box, and gives a false positive few votes.
CascadeDetection refineCascadeDetection(const Image& image, const CascadeDetection& proposal) {
    const auto refined = runCascade(image, {proposal.box.transform(0, 0, 1.6F), {96, 96}, 42, 1.06, 2});
    if (refined.empty())
        return {proposal.box, 0};
    const CascadeDetection best = *std::ranges::max_element(refined, {}, &CascadeDetection::votes);
    return {correctRollBySymmetry(image, best.box), best.votes};
}

std::vector<CascadeDetection> confirmDetections(const Image& image, std::vector<CascadeDetection> detections) {
    constexpr int minVotes = 8;
    parallelFor(std::ssize(detections), [&](Index i) { detections[i] = refineCascadeDetection(image, detections[i]); });
    std::erase_if(detections, [](const CascadeDetection& detection) { return detection.votes < minVotes; });
    return detections;
}

/// One scan of a whole image.
struct DetectionPass {
    Index pixelCount;
    float degrees = 0;
};

std::vector<CascadeDetection> runDetectionPass(const Image& image, const DetectionPass& pass) {
    constexpr float minScanPixels = 10'000;
    // The margin lets a window contain a face that touches the image border.
    FaceBox region = makeFullImageBox(getImageSize(image));
    const float margin = std::min(0.4F * std::min(region.width, region.height), 60.0F);
    region.width += margin;
    region.height += margin;
    const float zoom = std::max(1.0F, std::sqrt(minScanPixels / (region.width * region.height)));
    const ImageSize size = limitPixelCount(
        {static_cast<int>(region.width * zoom), static_cast<int>(region.height * zoom)}, pass.pixelCount);
    return confirmDetections(image, runCascade(image, {region.transform(0, 0, 1, pass.degrees), size, 24, 1.15, 2}));
}

/// The faces of the first pass that finds any. Unrotated passes are skipped once full resolution has been scanned.
std::vector<FaceBox> runDetectionPasses(const Image& image, std::initializer_list<DetectionPass> passes) {
    std::vector<CascadeDetection> detections;
    Index maxScannedPixels = 0;
    for (const DetectionPass& pass : passes) {
        if (detections.empty() && (pass.degrees != 0 || maxScannedPixels < image.size()))
            detections = runDetectionPass(image, pass);
        maxScannedPixels = std::max(maxScannedPixels, pass.pixelCount);
    }
    std::ranges::stable_sort(detections, std::greater{}, [](const CascadeDetection& detection) {
        return static_cast<float>(detection.votes) * detection.box.width;
    });
    std::vector<FaceBox> faces;
    for (const CascadeDetection& detection : detections) {
        const auto overlapsDetection = [&](const FaceBox& face) {
            return std::hypot(face.x - detection.box.x, face.y - detection.box.y) <
                   std::max(face.width, detection.box.width) / 2;
        };
        if (std::ranges::none_of(faces, overlapsDetection))
            faces.push_back(detection.box);
    }
    return faces;
}

} // namespace

std::vector<FaceBox> detectFaces(const Image& image) {
    return runDetectionPasses(image, {{200'000}, {100'000, -15}, {100'000, 15}, {1'000'000}});
}

std::vector<FaceBox> detectMainFaces(const Image& image) {
    return runDetectionPasses(image, {{14'000}, {200'000}, {50'000, -15}, {50'000, 15}});
}

} // namespace facefactor
