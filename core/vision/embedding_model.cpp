#include "core/vision/embedding_model.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/data/image_operations.h"
#include "core/vision/color_image.h"
#include "core/vision/user_network.h"

#include <opencv2/core.hpp>

#include <algorithm>
#include <cmath>
#include <format>

namespace facefactor {

#define EMBEDDING_MODEL(getModel) const EmbeddingModel& getModel();
#include "core/vision/embedding_model_list.inc"
#undef EMBEDDING_MODEL

namespace {

cv::Mat getColorImage(const Photo& photo) {
    return photo.colors ? *photo.colors : toColorImage(photo.gray);
}

cv::Mat cropPhoto(const Photo& photo, const FaceBox& box, ImageSize size) {
    return cropColorImage(getColorImage(photo), scaleBox(box, computeColorScale(photo)), size);
}

} // namespace

EmbeddingModel::EmbeddingModel(std::string title, EmbeddingModelSpec spec, EmbeddingModelSource source,
                               const FaceDetector& detector)
    : title_(std::move(title)), spec_(std::move(spec)), source_(std::move(source)), detector_(detector) {}

std::vector<FaceBox> EmbeddingModel::findFaces(const Photo& photo, FaceSelection selection) const {
    requireInstalled();
    const cv::Mat image = getColorImage(photo);
    std::vector<FaceDetection> faces = detector_.detect(image, selection);
    const FaceBox whole = makeFullImageBox({image.cols, image.rows});
    std::ranges::stable_sort(faces, std::greater{}, [&](const FaceDetection& face) {
        const FaceBox& box = face.box;
        return face.confidence * box.width * (1 - std::hypot(box.x / whole.width - 0.5F, box.y / whole.height - 0.5F));
    });
    std::vector<FaceBox> crops;
    crops.reserve(faces.size());
    for (const FaceDetection& face : faces)
        crops.push_back(scaleBox(alignFace(face.landmarks, spec_.alignment), 1 / computeColorScale(photo)));
    return crops;
}

FaceBox EmbeddingModel::alignWholePhoto(const Photo& photo) const {
    FaceBox square = makeFullImageBox(getImageSize(photo.gray));
    square.width = square.height = std::min(square.width, square.height);
    return alignFace(detector_.locateLandmarks(toColorImage(photo.gray), square), spec_.alignment);
}

AlignedFace EmbeddingModel::embedFace(const Photo& photo, const FaceBox& box) const {
    const cv::Mat crop = cropPhoto(photo, box, spec_.inputSize);
    return {toGrayImage(crop), embed(crop), box};
}

Vector EmbeddingModel::embedMirroredFace(const Photo& photo, const FaceBox& box) const {
    cv::Mat mirrored;
    cv::flip(cropPhoto(photo, box, spec_.inputSize), mirrored, 1);
    return embed(mirrored);
}

Vector EmbeddingModel::embedGrayFace(const Image& face) const {
    if (face.minCoeff() >= face.maxCoeff())
        return Vector::Zero(spec_.dimension);
    return embed(toColorImage(resizeImage(face, spec_.inputSize)));
}

const std::vector<const EmbeddingModel*>& getEmbeddingModels() {
    static const std::vector<const EmbeddingModel*> models{
#define EMBEDDING_MODEL(getModel) &getModel(),
#include "core/vision/embedding_model_list.inc"
#undef EMBEDDING_MODEL
    };
    return models;
}

const EmbeddingModel& findEmbeddingModel(std::string_view name) {
    if (isUserNetworkName(name))
        return loadUserNetwork(name);
    Strings ids;
    for (const EmbeddingModel* model : getEmbeddingModels()) {
        if (ids.emplace_back(model->getSpec().id) == toLowerAscii(trimWhitespace(name)))
            return *model;
    }
    throw Error(
        std::format("'network' is '{}', but must be {} or a file whose name ends in .onnx.", name, joinText(ids, ", ")),
        field::preprocess);
}

float computeColorScale(const Photo& photo) {
    return photo.colors ? static_cast<float>(photo.colors->cols) / static_cast<float>(photo.gray.cols()) : 1;
}

} // namespace facefactor
