#include "core/report/exploration/overview.h"

#include "core/base/cancellation.h"
#include "core/base/parallel.h"
#include "core/data/image_operations.h"

#include <algorithm>

namespace facefactor {
namespace {

ByteImage computeMeanFace(const Dataset& dataset, const Indices& samples) {
    constexpr Index maxMeanFacePixelCount = Index{128} * 128;
    if (samples.empty())
        return {};
    const ImageSize size = limitPixelCount(dataset.workingSize, maxMeanFacePixelCount);
    Image sum = Image::Zero(size.height, size.width);
    for (const int sample : samples) {
        throwIfCanceled();
        sum += resizeImage(dataset.samples[sample].image->toFloatImage(), size);
    }
    return toBytes(sum / static_cast<float>(samples.size()));
}

} // namespace

DatasetOverview computeOverview(const Dataset& dataset) {
    DatasetOverview overview;
    for (const auto& name : dataset.people)
        overview.people.push_back({name});
    std::map<ImageSize, int> imageCountBySize;
    for (int i = 0; i < std::ssize(dataset.samples); ++i) {
        const Sample& sample = dataset.samples[i];
        ++imageCountBySize[sample.originalSize];
        if (sample.isExcluded)
            ++overview.excludedCount;
        else if (sample.person == unlabeled)
            ++overview.unlabeledCount;
        else
            overview.people[sample.person].samples.push_back(i);
    }
    for (const auto& [size, imageCount] : imageCountBySize)
        overview.sizes.push_back({size, imageCount});
    std::ranges::stable_sort(overview.sizes, std::greater{}, &SizeCount::imageCount);
    parallelFor(std::ssize(overview.people), [&](Index person) {
        overview.people[person].meanFace = computeMeanFace(dataset, overview.people[person].samples);
    });
    return overview;
}

} // namespace facefactor
