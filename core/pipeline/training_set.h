#pragma once

#include "core/pipeline/pipeline.h"
#include "core/pipeline/preprocessed_dataset.h"

#include <functional>

namespace facefactor {

/// One image that a model was given, by training or by enrollment.
struct GalleryImage {
    std::string name;
    /// An index into the gallery's people, or `unlabeled`.
    int person = unlabeled;
    /// The extracted face, with at most `thumbnailPixels` pixels. Empty in a model that is only evaluated.
    ByteImage thumbnail{};
    /// Has unit length; empty without an embedding model.
    Vector embedding{};
};

inline constexpr Index thumbnailPixels = 64 * 80;

/// `face` has gray values in [0, 1].
ByteImage makeThumbnail(const Image& face);

/// A thumbnail as gray values in [0, 1], resized to `faceSize`.
Image restoreFace(const ByteImage& thumbnail, ImageSize faceSize);

GalleryImage makeGalleryImage(std::string name, int person, const AlignedFace& face);

/// Preprocessed training images.
struct TrainingSet {
    /// The preprocessor that produced `x`.
    Preprocessor preprocessor;
    /// Features x images.
    Matrix x;
    /// For each image, an index into `people`. Both are empty without labels.
    std::vector<int> labels{};
    Strings people{};
    /// The sample weight of each image.
    Vector weights{};
    /// `x` for a version of the augmentation, from 1.
    std::function<Matrix(int version)> computeAugmented{};
    /// Descriptors x `images` for a version of the augmentation, from 0. Called only if the pipeline has a descriptor.
    std::function<Matrix(int version, const Indices& images)> computeDescriptors{};
    /// The gallery's record of an image; its person is overwritten. May be empty. Called from several threads.
    std::function<GalleryImage(Index image)> makeImage{};
};

/// The training set of `samples`, which refers to `spec`, `cache` and `samples`. With `keepsFaces`, its images have
/// thumbnails and embeddings.
TrainingSet makeTrainingSet(const PipelineSpec& spec, PreprocessingCache& cache, const Indices& samples,
                            const std::optional<Corruption>& corruption, bool keepsFaces = false);

} // namespace facefactor
