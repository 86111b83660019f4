#pragma once

#include "core/data/photo.h"
#include "core/vision/face_aligner.h"

namespace facefactor {

/// dlib's landmark positions: the outer and inner corner of the eye on the image's right, the same for the other eye,
/// and the base of the nose. The square is padded by a quarter on each side.
inline constexpr AlignmentTemplate dlibAlignmentTemplate{.points = {{{0.8595675F, 0.2134982F},
                                                                     {0.6460605F, 0.2289674F},
                                                                     {0.1205751F, 0.2137275F},
                                                                     {0.3340851F, 0.2290642F},
                                                                     {0.4901123F, 0.6277975F}}},
                                                         .cropScale = 1.5F};

/// Those landmarks in the pixels of an 8-bit BGR `image`. `face` is a rotated square from the eyebrows to the chin.
Landmarks findLandmarks(const cv::Mat& image, const FaceBox& face);

} // namespace facefactor
