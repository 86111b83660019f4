// YuNet-n (Wu, Peng and Yu, "YuNet: A Tiny Millisecond-level Face Detector", 2023). Scans at several scales propose
// faces. Each proposal is scanned again, leveled and at a fixed size, which confirms it and gives its landmarks.
#include "core/vision/yunet_detector.h"

#include "core/base/parallel.h"
#include "core/base/try_invoke.h"
#include "core/vision/color_image.h"
#include "core/vision/image_scan.h"
#include "core/vision/onnx_network.h"

#include <opencv2/dnn.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace facefactor {

namespace {

struct YunetOptions {
    /// Low, since a strongly tilted face scores little until it is leveled.
    float minProposalConfidence = 0.3F;
    /// From this confidence up, it is a face; from the next, it is upright too, and no other angle is tried.
    float certainConfidence = 0.89F;
    float uprightConfidence = 0.915F;
    /// What a face needs in an image with a certain face, and in one without.
    float minConfidenceBesideCertain = 0.7F;
    float minConfidence = 0.55F;
    /// The confidence by which a rotated face must exceed the best so far, unless it is certainly upright.
    float rotationMargin = 0.05F;
    /// In pixels. A narrower face cannot be recognized, and is usually a false positive.
    float minFaceWidth = 12;
    /// The side of the confirming scan, in pixels and in face widths.
    int refinementSide = 128;
    float refinementScale = 1.3F;
    /// The distance between the eyes over that from them to the mouth: about 0.95 from the front, less in a profile.
    float minEyeDistanceRatio = 0.7F;
};
constexpr YunetOptions yunetOptions;

constexpr std::array yunetStrides{8, 16, 32};

/// For each stride: class scores, objectness, boxes and landmarks, with a row for each cell.
std::vector<cv::Mat> runYunetNetwork(const cv::Mat& image) {
    requireNetworkFiles({&yunetFile, 1});
    static const OnnxNetwork network(getNetworkDirectory() / yunetFile.name,
                                     {"cls_8", "obj_8", "bbox_8", "kps_8", "cls_16", "obj_16", "bbox_16", "kps_16",
                                      "cls_32", "obj_32", "bbox_32", "kps_32"});
    auto outputs = tryInvoke([&] { return network.run(cv::dnn::blobFromImage(image)); });
    if (!outputs)
        throwDamagedNetworkFile(yunetFile);
    return std::move(*outputs);
}

Detections scanWithYunet(const cv::Mat& image, const FaceBox& region, ImageSize size) {
    const std::vector<cv::Mat> outputs = runYunetNetwork(cropColorImage(image, region, size));
    const FaceBox scanBox = makeFullImageBox(size);
    Detections faces;
    for (std::size_t level = 0; level < yunetStrides.size(); ++level) {
        const auto stride = static_cast<float>(yunetStrides.at(level));
        const int columnCount = size.width / yunetStrides.at(level);
        const auto getValues = [&](std::size_t output) { return outputs[4 * level + output].ptr<float>(); };
        for (std::size_t cell = 0; cell < outputs[4 * level].total(); ++cell) {
            const float confidence = std::sqrt(getValues(0)[cell] * getValues(1)[cell]);
            if (confidence < yunetOptions.minProposalConfidence)
                continue;
            const auto [row, column] = std::div(static_cast<int>(cell), columnCount);
            const auto mapToImage = [&](const float* offset) {
                return region.transform((static_cast<float>(column) + offset[0]) * stride / scanBox.width - 0.5F,
                                        (static_cast<float>(row) + offset[1]) * stride / scanBox.height - 0.5F);
            };
            const float* box = getValues(2) + 4 * cell;
            FaceDetection face{mapToImage(box), confidence};
            face.box.width = face.box.height =
                0.46F * (std::exp(box[2]) + std::exp(box[3])) * stride * region.width / scanBox.width;
            for (std::size_t i = 0; i < face.landmarks.size(); ++i) {
                const FaceBox point = mapToImage(getValues(3) + 10 * cell + 2 * i);
                face.landmarks.at(i) = {point.x, point.y};
            }
            if (face.box.width < 2 * std::max(region.width, region.height))
                faces.push_back(face);
        }
    }
    return faces;
}

/// Scans the surroundings of `box` at a fixed size. The confidence is 0 if no face is found there. The landmarks are
/// the mean over the cells that see the face, which is steadier than the best cell's.
FaceDetection rescanFace(const cv::Mat& image, const FaceBox& box) {
    constexpr float minRelativeConfidence = 0.9F;
    constexpr float maxRelativeDistance = 0.15F;
    Detections cells = scanWithYunet(image, box.transform(0, 0, yunetOptions.refinementScale),
                                     {yunetOptions.refinementSide, yunetOptions.refinementSide});
    std::erase_if(cells, [&](const FaceDetection& cell) {
        return !overlapsFace(cell.box, box) || cell.box.width < 0.5F * box.width;
    });
    if (cells.empty())
        return {box};
    FaceDetection face = std::ranges::max(cells, {}, &FaceDetection::confidence);
    std::erase_if(cells, [&](const FaceDetection& cell) {
        return cell.confidence < minRelativeConfidence * face.confidence ||
               std::hypot(cell.box.x - face.box.x, cell.box.y - face.box.y) > maxRelativeDistance * face.box.width;
    });
    face.landmarks = {};
    for (const FaceDetection& cell : cells) {
        for (std::size_t i = 0; i < face.landmarks.size(); ++i)
            face.landmarks.at(i) += cell.landmarks.at(i) / static_cast<float>(cells.size());
    }
    return face;
}

/// The angle of the line from the eyes to the mouth, which unlike that between the eyes holds in a profile.
FaceBox correctFaceRoll(const FaceDetection& face) {
    const Landmarks& points = face.landmarks;
    const PlanePoint down = points[3] + points[4] - points[0] - points[1];
    FaceBox box = face.box;
    box.degrees = std::arg(down) * 180 / std::numbers::pi_v<float> - 90;
    return box;
}

/// The landmarks of a rotated face are biased toward upright, so it is leveled again while its angle changes.
FaceDetection rescanUntilLevel(const cv::Mat& image, const FaceBox& box) {
    constexpr float toleranceDegrees = 12.0F;
    constexpr float toleratedConfidenceLoss = 0.02F;
    FaceDetection best = rescanFace(image, box);
    for (int pass = 0; pass < 2 && best.confidence > 0; ++pass) {
        const FaceBox level = correctFaceRoll(best);
        if (std::abs(std::remainder(level.degrees - best.box.degrees, 360.0F)) < toleranceDegrees)
            break;
        const FaceDetection next = rescanFace(image, level);
        if (next.confidence < best.confidence - toleratedConfidenceLoss)
            break;
        best = next;
    }
    return best;
}

bool isCertainFace(const FaceDetection& face) {
    return face.confidence >= yunetOptions.certainConfidence;
}

FaceDetection confirmFace(const cv::Mat& image, const FaceDetection& proposal) {
    FaceDetection best = rescanUntilLevel(image, proposal.box);
    for (const float degrees : {180.0F, 90.0F, -90.0F}) {
        if (best.confidence >= yunetOptions.uprightConfidence)
            break;
        const FaceDetection rotated = rescanUntilLevel(image, proposal.box.transform(0, 0, 1, degrees));
        if (rotated.confidence >= std::clamp(best.confidence + yunetOptions.rotationMargin,
                                             yunetOptions.minConfidenceBesideCertain, yunetOptions.uprightConfidence))
            best = rotated;
    }
    return best;
}

class YunetDetector final : public FaceDetector {
public:
    [[nodiscard]] Detections detect(const cv::Mat& image, FaceSelection selection) const override {
        Detections faces;
        for (const int quarterTurns : {0, 1, 3, 2}) {
            // One head of a group may lie sideways.
            if (faces.empty() || (selection == FaceSelection::All && quarterTurns != 2))
                addFaces(faces, image, selection, quarterTurns);
        }
        if (std::ranges::any_of(faces, isCertainFace))
            std::erase_if(faces, [](const FaceDetection& face) {
                return face.confidence < yunetOptions.minConfidenceBesideCertain;
            });
        return suppressNonMaxima(faces);
    }

    [[nodiscard]] Landmarks locateLandmarks(const cv::Mat& image, const FaceBox& box) const override {
        if (const FaceDetection face = rescanFace(image, box); face.confidence > 0)
            return face.landmarks;
        Landmarks landmarks;
        std::ranges::transform(arcFaceTemplate.points, landmarks.begin(), [&](PlanePoint point) {
            const PlanePoint offset =
                (point - PlanePoint(0.5F, 0.5F + arcFaceTemplate.faceOffset)) / arcFaceTemplate.faceScale;
            const FaceBox at = box.transform(offset.real(), offset.imag());
            return PlanePoint(at.x, at.y);
        });
        return landmarks;
    }

    [[nodiscard]] bool isTurnedAway(const Image& face) const override {
        const Landmarks points =
            locateLandmarks(toColorImage(face), makeFullImageBox(getImageSize(face)).transform(0, 0.1F, 0.8F));
        return std::abs(points[1] - points[0]) <
               yunetOptions.minEyeDistanceRatio * std::abs(points[3] + points[4] - points[0] - points[1]) / 2;
    }

private:
    static void addFaces(Detections& faces, const cv::Mat& image, FaceSelection selection, int quarterTurns) {
        std::vector<Index> pixelCounts = planScanSizes(image, selection == FaceSelection::All ? 1 : 3);
        // Rotated faces are rare, so their search is coarser and takes only confident proposals.
        const bool isExtraSearch = !faces.empty();
        if (isExtraSearch)
            pixelCounts.back() /= 6;
        for (const Index pixelCount : pixelCounts) {
            Detections proposals = suppressNonMaxima(scanImage(scanWithYunet, image, pixelCount, quarterTurns));
            std::erase_if(proposals, [&](const FaceDetection& proposal) {
                return proposal.box.width < yunetOptions.minFaceWidth ||
                       (isExtraSearch && proposal.confidence < yunetOptions.minConfidenceBesideCertain) ||
                       std::ranges::any_of(
                           faces,
                           [&](const FaceDetection& face) {
                               return isCertainFace(face) && overlapsFace(proposal.box, face.box);
                           });
            });
            parallelFor(std::ssize(proposals), [&](Index i) { proposals[i] = confirmFace(image, proposals[i]); });
            faces.append_range(proposals);
            std::erase_if(faces, [](const FaceDetection& face) {
                return face.confidence < yunetOptions.minConfidence || face.box.width < yunetOptions.minFaceWidth;
            });
            if (selection == FaceSelection::Main && std::ranges::any_of(faces, isCertainFace))
                break;
        }
    }
};

} // namespace

const FaceDetector& getYunetDetector() {
    static const YunetDetector detector;
    return detector;
}

} // namespace facefactor
