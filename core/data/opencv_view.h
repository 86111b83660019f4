#pragma once

#include "core/base/matrix.h"

#include <opencv2/core/mat.hpp>

namespace facefactor {

/// Images are processed in parallel on our own threads, with which OpenCV's pool would compete.
void disableOpenCvThreads();

/// Shares the image's memory. The view is transposed because OpenCV is row-major.
cv::Mat makeTransposedView(const Image& image);

} // namespace facefactor
