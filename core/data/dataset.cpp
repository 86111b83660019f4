#include "core/data/dataset.h"

#include "core/base/error.h"
#include "core/base/random.h"
#include "core/data/attributes.h"
#include "core/data/duplicates.h"
#include "core/linalg/missing_values.h"

#include <algorithm>
#include <format>
#include <unordered_map>

namespace facefactor {
namespace {

template <typename Pixels>
std::uint64_t hashPixels(const Pixels& pixels) {
    return hashBytes({reinterpret_cast<const char*>(pixels.data()), pixels.size() * sizeof(pixels(0))}, pixels.rows());
}

template <typename Pixels>
float computeSideLight(const Pixels& pixels) {
    // A coarse grid is accurate enough, and fast for thousands of large images.
    constexpr Index steps = 24;
    float left = 0;
    float right = 0;
    for (Index x = 0; x < pixels.cols() / 2; x += 1 + pixels.cols() / steps) {
        for (Index y = 0; y < pixels.rows(); y += 1 + pixels.rows() / steps) {
            left += std::max<float>(pixels(y, x), 0);
            right += std::max<float>(pixels(y, pixels.cols() - 1 - x), 0);
        }
    }
    return left == right ? 0 : 1 - std::min(left, right) / std::max(left, right);
}

} // namespace

StoredImage::StoredImage(ByteImage toByteImage)
    : pixels_(std::move(toByteImage)), hash_(hashPixels(get<ByteImage>(pixels_))),
      sideLight_(computeSideLight(get<ByteImage>(pixels_))) {}

StoredImage::StoredImage(Image toFloatImage)
    : pixels_(std::move(toFloatImage)), hash_(hashPixels(get<Image>(pixels_))),
      sideLight_(computeSideLight(get<Image>(pixels_))), hasNegatives_((get<Image>(pixels_).array() < 0).any()),
      hasMissingValues_(facefactor::hasMissingValues(get<Image>(pixels_))) {
    if (hasMissingValues_)
        sideLight_ = computeSideLight(fillWithMean(get<Image>(pixels_)));
}

Image StoredImage::toFloatImage() const {
    return hasMissingValues_ ? fillWithMean(toMaskedImage()) : toMaskedImage();
}

Image StoredImage::toMaskedImage() const {
    const auto* bytes = get_if<ByteImage>(&pixels_);
    if (bytes == nullptr)
        return get<Image>(pixels_);
    Image values(bytes->rows(), bytes->cols());
    const std::uint8_t* from = bytes->data();
    float* to = values.data();
    const Index count = values.size();
#pragma omp simd
    for (Index i = 0; i < count; ++i)
        to[i] = static_cast<float>(from[i]) / 255.0F;
    return values;
}

ByteImage StoredImage::toByteImage() const {
    const auto* bytes = get_if<ByteImage>(&pixels_);
    return bytes != nullptr ? *bytes : toBytes(get<Image>(pixels_));
}

ImageSize StoredImage::getSize() const {
    return std::visit([](const auto& pixels) { return getImageSize(pixels); }, pixels_);
}

StoredImage StoredImage::copyRegion(int left, int top, ImageSize size) const {
    return std::visit(
        [&]<typename Pixels>(const Pixels& pixels) {
            return StoredImage(Pixels(pixels.block(top, left, size.height, size.width)));
        },
        pixels_);
}

Photo loadSamplePhoto(const Sample& sample) {
    return {sample.image->toFloatImage(), sample.colorReader ? sample.colorReader(maxColorPixels) : nullptr};
}

void assignPeople(Dataset& dataset, const Strings& personNames) {
    std::unordered_map<std::string, int> indexByName;
    dataset.people.clear();
    for (const auto& name : personNames) {
        if (!name.empty() && indexByName.emplace(name, unlabeled).second)
            dataset.people.push_back(name);
    }
    std::ranges::sort(dataset.people, naturalLess);
    for (int person = 0; person < std::ssize(dataset.people); ++person)
        indexByName[dataset.people[person]] = person;
    for (std::size_t i = 0; i < dataset.samples.size(); ++i)
        dataset.samples[i].person = personNames[i].empty() ? unlabeled : indexByName[personNames[i]];
}

std::string getPersonName(const Dataset& dataset, int sample) {
    const int person = dataset.samples[sample].person;
    return person == unlabeled ? std::string() : dataset.people[person];
}

Indices listIncludedSamples(const Dataset& dataset) {
    Indices included;
    for (int i = 0; i < std::ssize(dataset.samples); ++i) {
        if (!dataset.samples[i].isExcluded)
            included.push_back(i);
    }
    return included;
}

std::vector<Indices> findDuplicateGroups(const Dataset& dataset) {
    std::unordered_map<std::uint64_t, Indices> byHash;
    for (int i = 0; i < std::ssize(dataset.samples); ++i)
        byHash[dataset.samples[i].getDuplicateGroupId()].push_back(i);
    std::vector<Indices> groups;
    for (auto& [hash, group] : byHash) {
        if (group.size() > 1)
            groups.push_back(std::move(group));
    }
    std::ranges::sort(groups);
    return groups;
}

Dataset appendTestSet(const Dataset& training, const Dataset& test) {
    const auto describeSamples = [](const Dataset& dataset) {
        return dataset.hasFeatureVectors ? std::format("vectors of {} features", dataset.workingSize.getPixelCount())
                                         : "images";
    };
    if (describeSamples(training) != describeSamples(test))
        throw Error(std::format("The dataset holds {}, but the test set holds {}.", describeSamples(training),
                                describeSamples(test)),
                    field::dataset);
    Dataset combined = training;
    Strings names;
    for (int i = 0; i < std::ssize(training.samples); ++i)
        names.push_back(getPersonName(training, i));
    for (int i = 0; i < std::ssize(test.samples); ++i) {
        Sample& added = combined.samples.emplace_back(test.samples[i]);
        added.name = "test set: " + added.name;
        added.isHeldOut = true;
        names.push_back(getPersonName(test, i));
    }
    combined.skipped.insert(combined.skipped.end(), test.skipped.begin(), test.skipped.end());
    combined.warnings.append_range(test.warnings);
    combined.inferredOptions.append_range(test.inferredOptions);
    assignPeople(combined, names);
    markDuplicates(combined);
    return combined;
}

std::string computeFingerprint(const Dataset& dataset) {
    std::uint64_t hash = hashBytes(toText(dataset.workingSize));
    for (int i = 0; i < std::ssize(dataset.samples); ++i) {
        const Sample& sample = dataset.samples[i];
        hash = hashBytes(std::format("{} {} {} {} {}", sample.image->getHash(), toText(sample.weight),
                                     sample.isExcluded, sample.isHeldOut, getPersonName(dataset, i)),
                         hash);
        if (sample.isDistinct)
            hash = hashBytes("distinct", hash);
        if (!dataset.groupAttribute.empty())
            hash = hashBytes(getAttribute(dataset, i, dataset.groupAttribute), hash);
    }
    return std::format("{:016x}", hash);
}

} // namespace facefactor
