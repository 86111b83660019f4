#pragma once

#include "core/vision/face_detector.h"

namespace facefactor {

using Detections = std::vector<FaceDetection>;

/// One pass of a detector's network over `region` of an 8-bit BGR image, resampled upright to `size`.
using RegionScanner = Detections (*)(const cv::Mat& image, const FaceBox& region, ImageSize size);

/// Whether the two boxes belong to one face.
bool overlapsFace(const FaceBox& a, const FaceBox& b);

/// Keeps the most confident detection of each face.
Detections suppressNonMaxima(Detections faces);

/// Scans the whole image, rotated by `quarterTurns` and resampled to about `pixelCount` pixels. The sides of the scan
/// are multiples of 32.
Detections scanImage(RegionScanner scanRegion, const cv::Mat& image, Index pixelCount, int quarterTurns);

/// The pixel count of each scan, ascending. The face sizes that two adjacent scans cover overlap widely. The finest has
/// the image's pixel count divided by `downsampling`, within fixed limits.
std::vector<Index> planScanSizes(const cv::Mat& image, Index downsampling);

} // namespace facefactor
