#include "core/io/datasets/mask_application.h"

#include "core/base/parallel.h"
#include "core/data/image_operations.h"
#include "core/linalg/missing_values.h"

#include <format>

namespace facefactor {

ReadOptions makeMaskReadOptions(const LoadedDataset& data, const ReadOptions& given) {
    const ReadOptions& resolved = data.resolvedOptions;
    ReadOptions options{.namePattern = "", .dataVariable = given.maskVariable, .labelVariable = ""};
    options.sampleAxis = resolved.sampleAxis;
    options.hasFeatureVectors = data.dataset.hasFeatureVectors;
    if (!data.dataset.hasFeatureVectors) {
        options.imageSize = resolved.imageSize;
        options.orientation = resolved.orientation.value_or(0);
        options.divisor = 1;
    }
    return options;
}

void applyMasks(Dataset& dataset, const std::vector<Sample>& masks, bool matchesByName) {
    const auto getStem = [](const Sample& sample) { return std::filesystem::path(sample.name).replace_extension(); };
    std::map<std::filesystem::path, const Sample*> maskByStem;
    for (const Sample& mask : masks)
        maskByStem.emplace(getStem(mask), &mask);
    if (!matchesByName && masks.size() != 1 && masks.size() != dataset.samples.size())
        throw Error(std::format("'mask' holds {} masks, but must hold 1, or one for each of the {} samples.",
                                masks.size(), dataset.samples.size()),
                    field::dataset);
    parallelFor(std::ssize(dataset.samples), [&](Index i) {
        Sample& sample = dataset.samples[i];
        const auto named = maskByStem.find(getStem(sample));
        if (matchesByName && named == maskByStem.end())
            return;
        const Sample& mask = matchesByName ? *named->second : masks[masks.size() == 1 ? 0 : i];
        if (mask.originalSize != sample.originalSize)
            throw Error(std::format("The mask '{}' is {}, but must have the size of the image '{}', which is {}.",
                                    mask.name, toText(mask.originalSize), sample.name, toText(sample.originalSize)),
                        field::dataset);
        const MissingMask missing = resizeImage(mask.image->toFloatImage(), sample.image->getSize()).array() < 0.5F;
        if (!missing.any())
            return;
        sample.unmaskedImage = sample.image;
        sample.image =
            std::make_shared<const StoredImage>(Image(missing.select(missingValue, sample.image->toMaskedImage())));
    });
    if (matchesByName && std::ranges::none_of(dataset.samples, [&](const Sample& sample) {
            return maskByStem.contains(getStem(sample));
        }))
        throw Error(std::format("No mask has the name of an image: the first mask is '{}', and the first image '{}'.",
                                masks.front().name, dataset.samples.front().name),
                    field::dataset);
}

} // namespace facefactor
