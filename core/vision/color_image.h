#pragma once

#include "core/data/photo.h"
#include "core/vision/face_box.h"

#include <opencv2/core/mat.hpp>

namespace facefactor {

/// Converts between gray values in [0, 1] and 8-bit BGR.
cv::Mat toColorImage(const Image& gray);
Image toGrayImage(const cv::Mat& colorImage);

/// Gives a gray BGR image a slight warm tint that preserves black and white. A color image is returned unchanged.
cv::Mat addWarmTintIfGray(const cv::Mat& colorImage);

/// The contents of `box`, unrotated and resampled to `size`. Pixels outside the image are black.
cv::Mat cropColorImage(const cv::Mat& colorImage, const FaceBox& box, ImageSize size);

} // namespace facefactor
