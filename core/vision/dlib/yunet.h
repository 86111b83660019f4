#pragma once

#include "core/vision/face_detector.h"

namespace facefactor {

/// Runs YuNet (Wu, Peng and Yu, 2023) on `region` of an 8-bit BGR image, resampled upright to `size`. At that size it
/// finds faces from about 12 to 250 pixels wide, rotated by up to about 30 degrees. The landmarks are left unset.
std::vector<FaceDetection> runYunet(const cv::Mat& image, const FaceBox& region, ImageSize size);

} // namespace facefactor
