#pragma once

#include "core/vision/face_detector.h"

namespace facefactor {

/// YuNet at several scales and orientations, with dlib's five landmarks.
const FaceDetector& getMultiscaleDetector();

} // namespace facefactor
