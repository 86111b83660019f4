#pragma once

#include "core/vision/face_detector.h"
#include "core/vision/network_files.h"

namespace facefactor {

inline constexpr NetworkFile yunetFile{"yunet_n_320_320.onnx",
                                       "https://raw.githubusercontent.com/ShiqiYu/libfacedetection.train/"
                                       "dca340aa082c71081a68d17db8e58b33a58a914b/onnx/",
                                       "81dbde155e982455488235acb8ec2dec5d647edf7cf7080d33e4abb69b93a0d2", 317'434};

inline constexpr ImageSize arcFaceCropSize{112, 112};

/// Where ArcFace-style networks expect the eyes, the tip of the nose and the corners of the mouth, each pair from the
/// left of the image. The published coordinates are pixel indices in a crop of 112 x 112.
inline constexpr AlignmentTemplate arcFaceTemplate = [] {
    AlignmentTemplate alignment{{{{38.2946F, 51.6963F},
                                  {73.5318F, 51.5014F},
                                  {56.0252F, 71.7366F},
                                  {41.5493F, 92.3655F},
                                  {70.7299F, 92.2041F}}}};
    for (PlanePoint& point : alignment.points)
        point = PlanePoint((point.real() + 0.5F) / 112, (point.imag() + 0.5F) / 112);
    alignment.fitsInCropSpace = true;
    alignment.faceOffset = 0.15F;
    alignment.faceScale = 0.7F;
    return alignment;
}();

/// YuNet-n, whose landmarks have the order of `arcFaceTemplate`.
const FaceDetector& getYunetDetector();

} // namespace facefactor
