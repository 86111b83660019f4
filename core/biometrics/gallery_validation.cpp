#include "core/biometrics/gallery_validation.h"

#include "core/data/image_operations.h"
#include "core/vision/embedding_model.h"

#include <algorithm>
#include <format>

namespace facefactor {
namespace {

bool isValidIndex(int index, Index count) {
    return index >= 0 && index < count;
}

void validateImages(const FittedPipeline& pipeline, const FaceGallery::State& gallery) {
    const Index imageCount = std::ssize(gallery.images);
    requireModelEntry(pipeline.getFitResult().codes.cols() <= imageCount, "codes",
                      "have at most a column for each image");
    requireModelEntry(isValidIndex(gallery.trainingImageCount, imageCount + 1), "training_images",
                      std::format("be from 0 to {}", imageCount));
    const ImageSize thumbnailSize = limitPixelCount(pipeline.getPreprocessor().getFaceSize(), thumbnailPixels);
    const EmbeddingModel* embeddingModel = pipeline.getExtractor().getEmbeddingModel();
    const int dimension = embeddingModel != nullptr ? embeddingModel->getSpec().dimension : 0;
    const std::string imageRule = "name a known person, and have thumbnails of " + toText(thumbnailSize);
    const std::string embeddingRule = std::format("have {} values from -1 to 1 for each image", dimension);
    for (const GalleryImage& image : gallery.images) {
        requireModelEntry((image.person == unlabeled || isValidIndex(image.person, std::ssize(gallery.people))) &&
                              (image.thumbnail.size() == 0 || getImageSize(image.thumbnail) == thumbnailSize),
                          "images", imageRule);
        requireModelEntry(image.embedding.size() == dimension && (image.embedding.array().abs() <= 1.01F).all(),
                          "embeddings", embeddingRule);
    }
}

void validateFeatures(const FaceGallery::State& gallery) {
    const Index personCount = std::ssize(gallery.people);
    const auto& [features, labels, classCount] = gallery.features;
    requireModelEntry(classCount == personCount, "gallery/people",
                      std::format("be {}, the number of people, but is {}", personCount, classCount));
    const auto isImage = [&](int image) { return isValidIndex(image, std::ssize(gallery.images)); };
    requireModelEntry(std::ssize(gallery.imageOfColumn) == features.cols() &&
                          std::ranges::all_of(gallery.imageOfColumn, isImage),
                      "image_of_column", "have an index into 'images' for each gallery column");

    constexpr const char* labelRule = "hold each column's person, and include every person";
    requireModelEntry(std::ssize(labels) == (personCount == 0 ? 0 : features.cols()), "gallery/labels", labelRule);
    std::vector<bool> hasColumn(personCount);
    for (std::size_t column = 0; column < labels.size(); ++column) {
        requireModelEntry(isValidIndex(labels[column], personCount) &&
                              labels[column] == gallery.images[gallery.imageOfColumn[column]].person,
                          "gallery/labels", labelRule);
        hasColumn[labels[column]] = true;
    }
    requireModelEntry(!std::ranges::contains(hasColumn, false), "gallery/labels", labelRule);
}

bool isValidPrior(const FacePrior& prior, ImageSize inputSize) {
    const Index pixelCount = prior.size.getPixelCount();
    return prior.size.width > 0 && prior.size.height > 0 && pixelCount <= inputSize.getPixelCount() &&
           prior.mean.size() == pixelCount && prior.components.rows() == pixelCount && prior.components.cols() > 0 &&
           prior.variance.size() == pixelCount && prior.residualVariance.size() == pixelCount &&
           prior.variance.minCoeff() >= 0 && prior.residualVariance.minCoeff() > 0;
}

void validateOcclusionHandling(const FittedPipeline& pipeline, const FaceGallery::State& gallery) {
    const ImageSize inputSize = pipeline.getInputSize();
    const Index columnCount = gallery.features.features.cols();
    requireModelEntry(gallery.coder.has_value() == (pipeline.getSpec().isRobust && !gallery.people.empty()),
                      "robust_coder", "be present exactly if the projection is robust and there are labels");
    requireModelEntry(gallery.descriptors.has_value() == (gallery.coder && !pipeline.getSpec().descriptor.empty()),
                      "descriptors", "be present exactly if a robust pipeline has a descriptor");
    if (const auto& coder = gallery.coder)
        requireModelEntry(coder->subspace.rows() == inputSize.getPixelCount() && coder->subspace.cols() > 0 &&
                              coder->codes.rows() == coder->subspace.cols() && coder->codes.cols() == columnCount &&
                              coder->noiseLevels.size() == columnCount &&
                              isValidPrior(coder->detector.coarse, inputSize) &&
                              isValidPrior(coder->detector.fine, inputSize),
                          "robust_coder", "match the input size and the gallery's columns");
    if (const auto& descriptors = gallery.descriptors) {
        const auto& [features, labels, classCount] = descriptors->gallery;
        const auto& reduction = descriptors->reduction;
        const Index length = descriptors->mean.size();
        requireModelEntry(labels == gallery.features.labels && classCount == gallery.features.classCount &&
                              features.cols() == columnCount &&
                              features.rows() == (reduction ? reduction->rows() : length) &&
                              (!reduction || reduction->cols() == length) && descriptors->variance.size() == length,
                          "descriptors", "match the gallery's columns and the descriptor's length");
    }
}

} // namespace

void validateGallery(const FittedPipeline& pipeline, const FaceGallery::State& gallery) {
    validateImages(pipeline, gallery);
    validateFeatures(gallery);
    validateOcclusionHandling(pipeline, gallery);
}

} // namespace facefactor
