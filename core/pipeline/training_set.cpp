#include "core/pipeline/training_set.h"

#include "core/data/image_operations.h"

#include <algorithm>

namespace facefactor {
namespace {

/// Numbers the people who have training images, in the dataset's order.
void encodeLabels(const Dataset& dataset, const Indices& samples, TrainingSet& set) {
    std::map<int, int> labelByPerson;
    for (const int i : samples)
        labelByPerson.emplace(dataset.samples[i].person, 0);
    if (labelByPerson.contains(unlabeled))
        return;
    for (auto& [person, label] : labelByPerson) {
        label = static_cast<int>(set.people.size());
        set.people.push_back(dataset.people[person]);
    }
    for (const int i : samples)
        set.labels.push_back(labelByPerson[dataset.samples[i].person]);
}

} // namespace

ByteImage makeThumbnail(const Image& face) {
    return toBytes(resizeImage(face, limitPixelCount(getImageSize(face), thumbnailPixels)));
}

Image restoreFace(const ByteImage& thumbnail, ImageSize faceSize) {
    return resizeImage(thumbnail.cast<float>() / 255, faceSize);
}

GalleryImage makeGalleryImage(std::string name, int person, const AlignedFace& face) {
    return {std::move(name), person, makeThumbnail(face.image), face.embedding.normalized()};
}

TrainingSet makeTrainingSet(const PipelineSpec& spec, PreprocessingCache& cache, const Indices& samples,
                            const std::optional<Corruption>& corruption, bool keepsFaces) {
    const Dataset& dataset = *cache.getDataset();
    const PreprocessedDataset& inputs = cache.getPreprocessed(spec.steps);
    const auto augment = [&spec, corruption](const PreprocessedDataset& source, const Indices& subset, int version) {
        const Random random = Random(spec.config.seed).makeStream("augment", version);
        return source.computeAugmentedColumns(subset, spec.augmentation, version, random, corruption);
    };

    TrainingSet set{inputs.getPreprocessor(), inputs.getColumns(samples, corruption)};
    encodeLabels(dataset, samples, set);
    set.weights = Vector::NullaryExpr(std::ssize(samples), [&](Index j) { return dataset.samples[samples[j]].weight; });
    set.computeAugmented = [&, augment](int version) { return augment(inputs, samples, version); };
    set.computeDescriptors = [&, augment, corruption](int version, const Indices& images) {
        const PreprocessedDataset& source = cache.getPreprocessed(makeDescriptorSteps(spec));
        Indices subset(images.size());
        std::ranges::transform(images, subset.begin(), [&](int j) { return samples[j]; });
        // Descriptors that need reducing are too large to cache.
        return version == 0 && spec.descriptorRank == 0 ? source.getColumns(subset, corruption)
                                                        : augment(source, subset, version);
    };
    set.makeImage = [&, corruption, keepsFaces](Index j) {
        const std::string& name = dataset.samples[samples[j]].name;
        return keepsFaces ? makeGalleryImage(name, unlabeled, inputs.getFace(samples[j], corruption))
                          : GalleryImage{name};
    };
    return set;
}

} // namespace facefactor
