#pragma once

#include "core/vision/face_box.h"

#include <QImage>
#include <QTransform>

#include <string>

namespace facefactor {

/// Synthetic damage to a whole photo. Each level is in [0, 1], where 0 changes nothing.
struct PhotoDegradation {
    /// The id of a corruption type that occludes; empty for none.
    std::string occlusionType{};
    /// The translation from that type's default position, in widths and heights of the face's box.
    QPointF occlusionOffset{};
    double occlusionScale = 1;
    double blur = 0;
    double darkness = 0;
    double noise = 0;
    double downsampling = 0;
};

/// The levels of a PhotoDegradation in physical units.
struct DegradationAmounts {
    /// The standard deviation of the Gaussian blur, in pixels.
    double blurSigma;
    /// The factor of every intensity.
    double gain;
    /// The standard deviation of the Gaussian noise, for intensities in [0, 1].
    double noiseSigma;
    /// The factor of the photo's width and height, at most 1.
    double resolutionScale;
};

/// `faceWidth` is in pixels.
DegradationAmounts computeDegradationAmounts(const PhotoDegradation& degradation, double faceWidth);

/// Maps the unit square to `face`.
QTransform computeFaceTransform(const FaceBox& face);

/// The bounds of the occlusion, in the coordinates in which the face's box is the unit square; null without one.
QRectF computeOcclusionRect(const PhotoDegradation& degradation);

/// Applies the occlusion, blur, downsampling, darkness and noise, in the order in which a camera meets them. `photo`
/// is Grayscale8 or RGB888, and the result has its size and format. The noise has a fixed seed.
QImage degradePhoto(QImage photo, const FaceBox& face, const PhotoDegradation& degradation);

} // namespace facefactor
