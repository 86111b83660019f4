#pragma once

#include "core/data/photo.h"
#include "core/vision/face_aligner.h"

#include <vector>

namespace facefactor {

enum class FaceSelection {
    /// Small faces are searched for only if there is no large one.
    Main,
    All
};

struct FaceDetection {
    /// A square from the eyebrows to the chin, in image pixels.
    FaceBox box{};
    /// From 0 to 1.
    float confidence = 0;
    /// In image pixels.
    Landmarks landmarks{};
};

/// Finds faces and their landmarks in 8-bit BGR images. Implementations are thread-safe.
class FaceDetector {
public:
    virtual ~FaceDetector() = default;

    /// The faces at any in-plane rotation, in no particular order.
    [[nodiscard]] virtual std::vector<FaceDetection> detect(const cv::Mat& image, FaceSelection selection) const = 0;

    /// The landmarks of a face that is assumed to fill `box`, whether or not `detect` finds it.
    [[nodiscard]] virtual Landmarks locateLandmarks(const cv::Mat& image, const FaceBox& box) const = 0;

    /// Whether an aligned face is in profile; false if the detector's landmarks cannot tell.
    [[nodiscard]] virtual bool isTurnedAway(const Image& /*face*/) const { return false; }
};

} // namespace facefactor
