#pragma once

#include "core/data/dataset.h"
#include "core/vision/face_box.h"

#include <functional>

namespace facefactor {

/// Where the face lies in training images that are already cropped. The defaults describe a tight crop.
struct CropGeometry {
    /// The size of a training image before resizing, in pixels.
    ImageSize sourceSize{1, 1};
    /// The center and width of the detector's box, as fractions of the image's width and height.
    float faceX = 0.5F;
    float faceY = 0.5F;
    float faceWidth = 1.15F;
};

/// An image with at most this many pixels is taken for a cropped face, even if no face is detected in it.
inline constexpr Index maxAssumedCropPixels = Index{128} * 128;

/// Whether the face fills less than about half of each image, estimated from six of `samples`.
bool areUncropped(const Dataset& dataset, const Indices& samples);

/// Estimates the geometry from some of `imageCount` training images. `getImage` is called from several threads.
CropGeometry estimateCropGeometry(ImageSize sourceSize, Index imageCount, const std::function<Image(Index)>& getImage);

/// The crop around a detected `face` that shows what the training images show.
FaceBox computeCropBox(const CropGeometry& geometry, const FaceBox& face);

/// The fraction of a training image's view that `box` shows of an image of `imageSize`: below 1 if the box extends
/// beyond the image or has another aspect ratio. Padded and stretched regions look alike across people.
float computeVisibleFraction(const CropGeometry& geometry, ImageSize imageSize, const FaceBox& box);

/// Whether an image of this size is no larger than a training image, and so needs no search for a face.
bool hasTrainingSize(const CropGeometry& geometry, ImageSize size);

} // namespace facefactor
