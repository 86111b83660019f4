// Coarse-to-fine crop search: template matching against low-resolution thumbnails proposes boxes, and the classifier
// scores only the best few.
#include "core/biometrics/box_search.h"

#include "core/base/parallel.h"
#include "core/biometrics/scoring.h"
#include "core/data/image_operations.h"
#include "core/estimators/metrics/identification.h"
#include "core/linalg/product.h"

#include <algorithm>

namespace facefactor {
namespace {

struct BoxSearchOptions {
    /// One grid step in position, as a fraction of the box's side.
    float shiftStep = 0.05F;
    /// One grid step in scale, as a fraction of the box's size.
    float scaleStep = 0.09F;
    /// One grid step in rotation, in degrees.
    float rotationStep = 7;
    /// The classifier scores at most this many boxes from template matching.
    Index maxCandidateCount = 10;
    /// Template matching uses about this many thumbnails at most, shrunk to this many pixels.
    std::size_t maxTemplateCount = 1000;
    Index templatePixelCount = 600;
    /// An image counts as a cropped face if the log of its aspect ratio is this close to the training images', and its
    /// correlation with the mean face exceeds this.
    float maxLogStretch = 0.25F;
    float minCorrelation = 0.4F;
};
constexpr BoxSearchOptions boxOptions;

/// An unrotated patch around a box, resampled so that the box has about `pixels` pixels.
class ContextPatch {
public:
    ContextPatch(const Image& image, const FaceBox& contextBox, Index pixels)
        : scale_(std::sqrt(static_cast<float>(pixels) / (contextBox.width * contextBox.height))),
          contextBox_(contextBox) {
        const int side = std::max(2, static_cast<int>(1.8F * scale_ * std::max(contextBox.width, contextBox.height)));
        const float extent = static_cast<float>(side) / scale_;
        patch_ = cropImage(image, {contextBox.x, contextBox.y, extent, extent}, {side, side});
    }

    /// `box` is in the pixel coordinates of the full image.
    [[nodiscard]] Image crop(const FaceBox& box, ImageSize size) const {
        const float patchCenter = static_cast<float>(patch_.cols()) / 2;
        return cropImage(patch_,
                         {patchCenter + (box.x - contextBox_.x) * scale_,
                          patchCenter + (box.y - contextBox_.y) * scale_, box.width * scale_, box.height * scale_,
                          box.degrees},
                         size);
    }

private:
    float scale_;
    FaceBox contextBox_;
    Image patch_;
};

/// A zero-mean unit vector, so that the dot product of two is their normalized cross-correlation.
Vector computeCorrelationVector(const Image& image) {
    // The high-pass filter removes most of the illumination.
    const Image detail = image - 0.8F * blurImage(image, 2);
    return (detail.array() - detail.mean()).matrix().reshaped().normalized();
}

std::vector<FaceBox> makeBoxGrid(const FaceBox& center) {
    std::vector<FaceBox> boxes;
    for (const float right : {0.0F, -1.0F, 1.0F, -2.0F, 2.0F}) {
        for (const float down : {0.0F, -1.0F, 1.0F}) {
            for (const float zoom : {0.0F, -1.0F, 1.0F, 2.0F, 3.0F}) {
                for (const float rotation : {0.0F, -1.0F, 1.0F})
                    boxes.push_back(center.transform(right * boxOptions.shiftStep, down * boxOptions.shiftStep,
                                                     1 + zoom * boxOptions.scaleStep,
                                                     rotation * boxOptions.rotationStep));
            }
        }
    }
    return boxes;
}

/// `box`, then its eight neighbors: one step in either direction in x, y, scale and rotation.
std::vector<FaceBox> makeNeighborBoxes(const FaceBox& box, float stepSize) {
    std::vector<FaceBox> boxes{box};
    for (const float step : {-stepSize, stepSize})
        boxes.insert(boxes.end(),
                     {box.transform(step * boxOptions.shiftStep, 0), box.transform(0, step * boxOptions.shiftStep),
                      box.transform(0, 0, 1 + step * boxOptions.scaleStep),
                      box.transform(0, 0, 1, step * boxOptions.rotationStep)});
    return boxes;
}

/// At most about `maxCount` evenly spaced thumbnails.
std::vector<const ByteImage*> sampleThumbnails(const FaceGallery& gallery, std::size_t maxCount) {
    const std::vector<GalleryImage>& images = gallery.getImages();
    std::vector<const ByteImage*> thumbnails;
    for (std::size_t i = 0; i < images.size(); i += images.size() / maxCount + 1) {
        if (images[i].thumbnail.size() > 0)
            thumbnails.push_back(&images[i].thumbnail);
    }
    return thumbnails;
}

float correlateWithMeanFace(const FaceGallery& gallery, const Image& image) {
    constexpr ImageSize size{12, 12};
    Image sum = Image::Zero(size.height, size.width);
    for (const ByteImage* thumbnail : sampleThumbnails(gallery, 100))
        sum += resizeImage(thumbnail->cast<float>(), size);
    const auto standardize = [](const Image& values) -> Vector {
        return (values.array() - values.mean()).matrix().reshaped().normalized();
    };
    return standardize(sum).dot(standardize(resizeImage(image, size)));
}

/// The best-matching box near `start` for each of the thumbnails with the highest correlation. `size` is the resolution
/// of the matching.
std::vector<FaceBox> matchThumbnailTemplates(const Model& model, const Image& image, const FaceBox& start,
                                             ImageSize size) {
    const auto thumbnails = sampleThumbnails(model.gallery, boxOptions.maxTemplateCount);
    if (thumbnails.empty())
        return {start};
    Matrix templates(size.getPixelCount(), std::ssize(thumbnails));
    parallelFor(templates.cols(), [&](Index j) {
        templates.col(j) = computeCorrelationVector(resizeImage(thumbnails[j]->cast<float>(), size));
    });
    const ContextPatch patch(image, start, 2 * size.getPixelCount());
    const auto computeCropVectors = [&](const std::vector<FaceBox>& boxes) {
        Matrix patterns(size.getPixelCount(), std::ssize(boxes));
        parallelFor(patterns.cols(),
                    [&](Index j) { patterns.col(j) = computeCorrelationVector(patch.crop(boxes[j], size)); });
        return patterns;
    };
    const auto grid = makeBoxGrid(start);
    const Matrix correlations = multiply(transposeView(templates), computeCropVectors(grid));
    const Indices nearest =
        findTopIndices(correlations.rowwise().maxCoeff(), std::min(boxOptions.maxCandidateCount, templates.cols()));
    std::vector<FaceBox> matches(nearest.size());
    parallelFor(std::ssize(matches), [&](Index i) {
        Index best = 0;
        correlations.row(nearest[i]).maxCoeff(&best);
        matches[i] = grid[best];
        for (const float stepSize : {0.6F, 0.6F, 0.5F, 0.4F, 0.3F, 0.25F, 0.2F, 0.15F}) {
            const auto boxes = makeNeighborBoxes(matches[i], stepSize);
            (templates.col(nearest[i]).transpose() * computeCropVectors(boxes)).maxCoeff(&best);
            matches[i] = boxes[best];
        }
    });
    return matches;
}

} // namespace

FaceBox refineCrop(const Model& model, const Image& image, const FaceBox& start) {
    const ImageSize faceSize = model.pipeline.getPreprocessor().getFaceSize();
    const auto selectBest = [&](const std::vector<FaceBox>& boxes) {
        const Matrix scores = scoreWithoutOcclusionHandling(
            model, std::ssize(boxes), [&](Index j) { return cropImage(image, boxes[j], faceSize); });
        Index best = 0;
        scores.colwise().maxCoeff().maxCoeff(&best);
        return boxes[best];
    };
    FaceBox best = selectBest(
        matchThumbnailTemplates(model, image, start, limitPixelCount(faceSize, boxOptions.templatePixelCount)));
    for (const float stepSize : {0.35F, 0.25F})
        best = selectBest(makeNeighborBoxes(best, stepSize));
    return best;
}

bool isLikelyCroppedFace(const Model& model, const Image& image) {
    const FaceBox shape = makeFullImageBox(getImageSize(image));
    const FaceBox source = makeFullImageBox(model.cropGeometry.sourceSize);
    const float stretch = shape.width / shape.height * source.height / source.width;
    return image.size() <= maxAssumedCropPixels ||
           (std::abs(std::log(stretch)) < boxOptions.maxLogStretch &&
            correlateWithMeanFace(model.gallery, image) > boxOptions.minCorrelation);
}

} // namespace facefactor
