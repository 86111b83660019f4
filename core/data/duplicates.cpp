// Near-duplicate detection. Two frames of a rotating object can differ less than a photo and its JPEG, so a distance
// threshold is not enough: the difference must also have the structure of a resize or of lossy compression.
#include "core/data/duplicates.h"

#include "core/base/parallel.h"
#include "core/data/image_operations.h"

#include <algorithm>
#include <array>
#include <optional>
#include <ranges>
#include <unordered_map>

namespace facefactor {
namespace {

constexpr int signatureSide = 8;
using ImageSignature = Eigen::Matrix<float, signatureSide * signatureSide, 1>;
using CoarseSignature = Eigen::Matrix<float, 16, 1>;

constexpr float grayLevel = 1 / 255.0F;

struct DuplicateDetectionOptions {
    /// Maximum RMS distances between signatures, as fractions of the signature's contrast. The nearest two photos of
    /// ORL are 0.078 apart, and the nearest two frames of COIL-20 are 0.008 apart.
    float maxResizedDistance = 0.16F;
    float maxLossyDistance = 0.05F;
    float maxLosslessDistance = 0.007F;
    /// The same for a resized copy, after the resampling filter's blur and shift are removed.
    float maxResizedResidual = 0.04F;
    /// Neither resizing nor re-encoding changes the mean intensity by more.
    float maxMeanChange = 2 * grayLevel;
    /// Compression error: the RMS of its block means is at most this fraction of its RMS, plus the tolerance.
    float maxBlockErrorRatio = 0.2F;
    float blockErrorTolerance = 0.15F * grayLevel;
    /// Only this many nearest neighbors are compared pixel by pixel, which bounds the cost for many similar frames.
    std::size_t maxCandidateCount = 3;
};
constexpr DuplicateDetectionOptions duplicateOptions;

/// Averages the columns into `signatureSide` bands of equal width. Several times faster than resizeImage().
Image computeBandMeans(const Image& image) {
    Image bands = Image::Zero(image.rows(), signatureSide);
    const Index width = image.cols();
    for (Index band = 0; band < signatureSide; ++band) {
        for (Index x = band * width / signatureSide; x * signatureSide < (band + 1) * width; ++x) {
            const Index overlap =
                std::min((x + 1) * signatureSide, (band + 1) * width) - std::max(x * signatureSide, band * width);
            bands.col(band) += static_cast<float>(overlap) / static_cast<float>(width) * image.col(x);
        }
    }
    return bands;
}

ImageSignature computeSignature(const Image& image) {
    return computeBandMeans(computeBandMeans(image).transpose()).reshaped();
}

float computeRms(const auto& values) {
    return std::sqrt(values.squaredNorm() / static_cast<float>(values.size()));
}

struct SignatureEntry {
    /// Block means of `signature`. Its RMS distances are a lower bound on the signature's.
    CoarseSignature coarse;
    float mean;
    float contrast;
    int sample;
    ImageSignature signature;
};

SignatureEntry makeSignatureEntry(const Dataset& dataset, int sample) {
    const ImageSignature signature = computeSignature(dataset.samples[sample].image->toFloatImage());
    CoarseSignature coarse = CoarseSignature::Zero();
    for (Index i = 0; i < signature.size(); ++i)
        coarse(i % signatureSide / 2 + i / signatureSide / 2 * 4) += signature(i) / 4;
    return {coarse, signature.mean(), computeRms((signature.array() - signature.mean()).matrix()), sample, signature};
}

/// Resampling filters differ in blur, and shift by up to half a pixel. Returns the RMS residual of `small` against the
/// downscaled `large` after removing those effects; nullopt if `small` is not a copy of `large`.
std::optional<float> measureResizingResidual(const Image& large, const Image& small, float contrast) {
    const Image downscaled = resizeImage(large, getImageSize(small));
    std::array<Image, 4> effects;
    for (const int down : {0, 1}) {
        const Image before = shiftImage(downscaled, 1 - down, down);
        const Image after = shiftImage(downscaled, down - 1, -down);
        effects[down] = (after - before) / 2;
        effects[2 + down] = (after + before) / 2 - downscaled;
    }
    const auto removeEffect = [](auto& residual, const auto& effect) {
        residual -=
            std::clamp(effect.cwiseProduct(residual).sum() / std::max(effect.squaredNorm(), 1e-12F), -0.5F, 0.5F) *
            effect;
    };
    Image residual = small - downscaled;
    residual.array() -= residual.mean();
    ImageSignature residualSignature = computeSignature(residual);
    for (const Image& effect : effects)
        removeEffect(residualSignature, computeSignature(effect));
    if (computeRms(residualSignature) > duplicateOptions.maxResizedResidual * contrast)
        return std::nullopt;
    for (const Image& effect : effects)
        removeEffect(residual, effect);
    return computeRms(residual);
}

/// Compression error is high-frequency, so it nearly averages to zero in each 8x8 JPEG block.
bool isCompressionDifference(const Image& first, const Image& second) {
    constexpr Index side = 8;
    const Image change = first - second;
    Image blocks(std::max<Index>(change.rows() / side, 1), std::max<Index>(change.cols() / side, 1));
    for (Index x = 0; x < blocks.cols(); ++x) {
        for (Index y = 0; y < blocks.rows(); ++y)
            blocks(y, x) =
                change.block(y * side, x * side, std::min(side, change.rows()), std::min(side, change.cols())).mean();
    }
    blocks.array() -= blocks.mean();
    return computeRms(blocks) <=
           duplicateOptions.maxBlockErrorRatio * computeRms(change) + duplicateOptions.blockErrorTolerance;
}

struct DuplicateLink {
    int copy;
    int original;
    float distance;
    bool isSameSize;
};

class DuplicateFinder {
public:
    DuplicateFinder(const Dataset& dataset, const Indices& distinct)
        : samples_(dataset.samples), images_(distinct.size()) {
        parallelFor(std::ssize(images_), [&](Index i) { images_[i] = makeSignatureEntry(dataset, distinct[i]); });
        std::ranges::stable_sort(images_, {}, &SignatureEntry::mean);
        for (const SignatureEntry& image : images_) {
            coarseSignatures_.push_back(image.coarse);
            maxThreshold_ = std::max(maxThreshold_, getDistanceThreshold(samples_[image.sample], samples_.front()));
        }
    }

    /// Links to a larger image come first, then links between images of equal size; each by increasing distance.
    [[nodiscard]] std::vector<DuplicateLink> findLinks() const {
        std::vector<std::vector<DuplicateLink>> linksByImage(images_.size());
        parallelFor(std::ssize(images_), [&](Index i) { linksByImage[i] = findOriginals(images_[i]); });
        auto links = std::ranges::to<std::vector>(linksByImage | std::views::join);
        std::ranges::stable_sort(links, {},
                                 [](const DuplicateLink& link) { return std::pair(link.isSameSize, link.distance); });
        return links;
    }

private:
    static float getDistanceThreshold(const Sample& a, const Sample& b) {
        return a.originalSize != b.originalSize ? duplicateOptions.maxResizedDistance
               : a.isLossy || b.isLossy         ? duplicateOptions.maxLossyDistance
                                                : duplicateOptions.maxLosslessDistance;
    }

    /// The samples within the distance threshold that are at least as large, nearest first: {same size, other sizes}.
    [[nodiscard]] std::array<std::vector<std::pair<float, int>>, 2> findNeighbors(const SignatureEntry& image) const {
        const Sample& sample = samples_[image.sample];
        const float radius = maxThreshold_ * image.contrast;
        const auto findIndex = [&](float mean) {
            return std::ranges::lower_bound(images_, mean, {}, &SignatureEntry::mean) - images_.begin();
        };
        const float meanChange = std::min(radius, duplicateOptions.maxMeanChange);
        const float coarseLimit = radius * radius * static_cast<float>(image.coarse.size());
        std::array<std::vector<std::pair<float, int>>, 2> neighbors;
        for (Index i = findIndex(image.mean - meanChange), end = findIndex(image.mean + meanChange); i < end; ++i) {
            if ((coarseSignatures_[i] - image.coarse).squaredNorm() >= coarseLimit || &images_[i] == &image)
                continue;
            const Sample& other = samples_[images_[i].sample];
            const float distance = computeRms(images_[i].signature - image.signature);
            if (other.originalSize.getPixelCount() >= sample.originalSize.getPixelCount() &&
                distance < getDistanceThreshold(sample, other) * image.contrast)
                neighbors[other.originalSize == sample.originalSize ? 0 : 1].emplace_back(distance, images_[i].sample);
        }
        for (auto& list : neighbors)
            std::ranges::sort(list);
        neighbors[0].resize(std::min(neighbors[0].size(), duplicateOptions.maxCandidateCount));
        // Each similar photo may be present in several sizes.
        neighbors[1].resize(std::min(neighbors[1].size(), 2 * duplicateOptions.maxCandidateCount));
        return neighbors;
    }

    [[nodiscard]] std::vector<DuplicateLink> findOriginals(const SignatureEntry& image) const {
        const auto [sameSize, larger] = findNeighbors(image);
        if (sameSize.empty() && larger.empty())
            return {};
        const Image pixels = samples_[image.sample].image->toFloatImage();
        std::vector<DuplicateLink> links;
        for (const auto& [distance, other] : sameSize) {
            if (isCompressionDifference(resizeImage(samples_[other].image->toFloatImage(), getImageSize(pixels)),
                                        pixels))
                links.push_back({image.sample, other, distance, true});
        }
        // Link only the nearest original: more links would merge the similar frames into one group.
        std::optional<DuplicateLink> nearest;
        for (const auto& [distance, other] : larger) {
            const auto residual =
                measureResizingResidual(samples_[other].image->toFloatImage(), pixels, image.contrast);
            if (residual && (!nearest || *residual < nearest->distance))
                nearest = DuplicateLink{image.sample, other, *residual, false};
        }
        if (nearest)
            links.push_back(*nearest);
        return links;
    }

    const std::vector<Sample>& samples_;
    /// Sorted by mean.
    std::vector<SignatureEntry> images_;
    /// Parallel to `images_`; contiguous for a fast scan.
    std::vector<CoarseSignature> coarseSignatures_;
    float maxThreshold_ = 0;
};

} // namespace

void markDuplicates(Dataset& dataset) {
    if (dataset.hasFeatureVectors)
        return;
    std::unordered_map<std::uint64_t, int> firstWithHash;
    Indices distinct;
    Indices parent;
    for (int i = 0; i < std::ssize(dataset.samples); ++i) {
        parent.push_back(firstWithHash.try_emplace(dataset.samples[i].image->getHash(), i).first->second);
        if (parent.back() == i)
            distinct.push_back(i);
    }
    const auto findRoot = [&](int i) {
        while (parent[i] != i)
            i = parent[i] = parent[parent[i]];
        return i;
    };
    // For each root, the pixel count of the largest image in its group.
    std::vector<Index> maxPixelCounts;
    maxPixelCounts.reserve(parent.size());
    for (const Sample& sample : dataset.samples)
        maxPixelCounts.push_back(sample.originalSize.getPixelCount());
    for (const DuplicateLink& link : DuplicateFinder(dataset, distinct).findLinks()) {
        const auto [first, second] = std::minmax({findRoot(link.copy), findRoot(link.original)});
        // If both groups have a larger image, ignore this link: downscaling has removed their differences.
        if (link.isSameSize && std::min(maxPixelCounts[first], maxPixelCounts[second]) >
                                   dataset.samples[link.copy].originalSize.getPixelCount())
            continue;
        parent[second] = first;
        maxPixelCounts[first] = std::max(maxPixelCounts[first], maxPixelCounts[second]);
    }
    for (int i = 0; i < std::ssize(dataset.samples); ++i)
        dataset.samples[i].representativeHash = dataset.samples[findRoot(i)].image->getHash();
}

} // namespace facefactor
