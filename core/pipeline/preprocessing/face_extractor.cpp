#include "core/pipeline/preprocessing/face_extractor.h"

#include "core/data/image_operations.h"

#include <algorithm>

namespace facefactor {

AlignedFace FaceExtractor::extractFace(const Photo& photo, const FaceBox& box) const {
    return {.image = cropImage(photo.gray, box, faceSize_), .box = box};
}

MainFace FaceExtractor::extractMainFace(const Photo& photo) const {
    return {{resizeImage(photo.gray, faceSize_)}};
}

MainFace FaceExtractor::extractSampleFace(const Sample& sample) const {
    return extractMainFace(traits_.usesColor ? loadSamplePhoto(sample) : Photo{sample.image->toFloatImage()});
}

int FaceExtractor::countLargeFaces(const std::vector<FaceBox>& faces) {
    constexpr float minRelativeWidth = 0.75F;
    const auto isLarge = [&](const FaceBox& face) { return face.width > minRelativeWidth * faces.front().width; };
    return static_cast<int>(std::ranges::count_if(faces, isLarge));
}

} // namespace facefactor
