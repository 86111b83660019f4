// The step "detect": OpenCV's frontal cascade finds the face, which is leveled and cropped.
#include "core/pipeline/preprocessing/face_extractor.h"
#include "core/pipeline/preprocessing/steps/steps.h"
#include "core/vision/cascade/cascade_detector.h"

#include <algorithm>
#include <format>

namespace facefactor {

namespace setting {
constexpr Parameter<float> cropWidth{
    "width", "Width", "0.9", {0.3, 3}, "How much is cropped, in face widths. Larger values keep more hair."};
constexpr Parameter<ImageSize> cropSize{
    "size", "Size", "64x80", {1, 512 * 512}, "Width x height of the crop in pixels."};
} // namespace setting

namespace {

class CascadeExtractor final : public FaceExtractor {
public:
    /// `cropWidth` is in face widths.
    CascadeExtractor(ImageSize size, float cropWidth)
        : FaceExtractor(size, {.detectsFaces = true}, std::format("detect {} {}", toText(size), cropWidth)),
          cropWidth_(cropWidth) {}

    [[nodiscard]] std::vector<FaceBox> findFaces(const Photo& photo) const override {
        std::vector<FaceBox> faces = detectFaces(photo.gray);
        std::ranges::transform(faces, faces.begin(), [this](const FaceBox& face) { return computeCrop(face); });
        return faces;
    }

    [[nodiscard]] MainFace extractMainFace(const Photo& photo) const override {
        const bool isBlank = photo.gray.minCoeff() >= photo.gray.maxCoeff();
        const auto faces = isBlank ? std::vector<FaceBox>{} : detectMainFaces(photo.gray);
        if (faces.empty())
            return FaceExtractor::extractMainFace(photo);
        return {extractFace(photo, computeCrop(faces.front())), countLargeFaces(faces)};
    }

private:
    [[nodiscard]] FaceBox computeCrop(const FaceBox& face) const {
        const FaceBox shape = makeFullImageBox(getFaceSize());
        FaceBox crop = face.transform(0, 0, cropWidth_);
        crop.height = crop.width * shape.height / shape.width;
        return crop;
    }

    float cropWidth_;
};

} // namespace

StepKind describeDetectStep() {
    return {.id = "detect",
            .title = "Find the face",
            .help = "Finds the main face, levels it and crops it. A photo without one does not train.",
            .parameters = {setting::cropSize, setting::cropWidth},
            .makeExtractor = [](const Parameters& parameters) -> std::shared_ptr<const FaceExtractor> {
                return std::make_shared<CascadeExtractor>(parameters[setting::cropSize],
                                                          parameters[setting::cropWidth]);
            }};
}

} // namespace facefactor
