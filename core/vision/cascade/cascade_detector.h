#pragma once

#include "core/vision/face_box.h"

#include <vector>

namespace facefactor {

/// Squares from the eyebrows to the chin, rotated with the head, in image pixels. The main face comes first.
std::vector<FaceBox> detectFaces(const Image& image);

/// Faster than `detectFaces`, since it searches for small faces only if there is no large one.
std::vector<FaceBox> detectMainFaces(const Image& image);

} // namespace facefactor
