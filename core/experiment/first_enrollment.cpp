#include "core/experiment/first_enrollment.h"

#include "core/base/error.h"
#include "core/experiment/training.h"
#include "core/vision/color_image.h"
#include "core/vision/embedding_model.h"

namespace facefactor {

Model trainOnFirstFace(const EmbeddingModel& network, std::string_view person, const std::string& photoName,
                       const Photo& photo, const FaceBox& box) {
    // The margin suits the detector, and is too narrow for a neighbor to become the main face.
    constexpr float cropScale = 1.4F;
    constexpr ImageSize cropSize{256, 256};
    if (trimWhitespace(person).empty())
        throw Error("A person's name cannot be empty.");
    network.requireInstalled();
    auto crop = std::make_shared<const cv::Mat>(
        cropColorImage(photo.colors ? *photo.colors : toColorImage(photo.gray),
                       scaleBox(box.transform(0, 0, cropScale), computeColorScale(photo)), cropSize));
    Dataset dataset{.name = "named faces", .workingSize = cropSize};
    dataset.samples.push_back({.name = photoName,
                               .image = std::make_shared<const StoredImage>(toGrayImage(*crop)),
                               .originalSize = cropSize,
                               .colorReader = [crop](Index /*maxPixels*/) { return crop; }});
    assignPeople(dataset, {std::string(trimWhitespace(person))});
    PreprocessingCache cache(std::make_shared<const Dataset>(std::move(dataset)));
    return planAndTrainModel(cache, {0}, {.method = autoValue, .network = network.getSpec().id}, Monitor::silent(),
                             {.isCalibrated = true});
}

} // namespace facefactor
