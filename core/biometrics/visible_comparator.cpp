// Score = 1 - d / d0, where d is the distance from the probe to the affine hull of the person's descriptors, and d0 is
// its mean distance from the cohort's other people. Both use only the probe's visible region. The threshold's offset is
// the change in the cohort's highest non-mated scores under the probe's mask and noise level.
#include "core/biometrics/visible_comparator.h"

#include "core/base/parallel.h"
#include "core/biometrics/calibration_sample.h"
#include "core/biometrics/cohort_scorer.h"
#include "core/biometrics/visible_descriptor.h"
#include "core/data/image_operations.h"
#include "core/linalg/columns.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <mutex>

namespace facefactor {
namespace {

struct VisibleComparisonOptions {
    /// A probe is noisy above this multiple of the noise deviation of the cohort's noisiest images.
    float minNoiseRatio = 1.5F;
    /// The deviation of noise level 1. Each further level multiplies it by the square root of 2.
    float minNoiseDeviation = 0.02F;
    /// The offset is measured on at most this many cohort images, and on this fraction of their non-mated scores.
    Index maxHeldOutCount = 64;
    float tailFraction = 0.15F;
    /// The offset's prior, for a cohort of few people: for each occluded fraction, and for any noise level.
    float priorOcclusionOffset = 0.11F;
    float priorNoiseOffset = 0.08F;
    /// A smaller offset, as from a small false mask on a bare face, is given no cause.
    float minExplainedOffset = 0.02F;
};
constexpr VisibleComparisonOptions visibleOptions;

/// Level 0 is without noise.
constexpr int noiseLevelCount = 10;

float getNoiseDeviation(int level) {
    return level == 0 ? 0 : visibleOptions.minNoiseDeviation * std::exp2(static_cast<float>(level - 1) / 2);
}

/// A value that is computed on first use. It is thread-safe.
template <typename Value>
class LazyValue {
public:
    const Value& getOrCompute(const auto& compute) const {
        std::call_once(*isComputed_, [&] { value_ = std::make_unique<Value>(compute()); });
        return *value_;
    }

private:
    /// On the heap, since a flag cannot be moved.
    std::unique_ptr<std::once_flag> isComputed_ = std::make_unique<std::once_flag>();
    mutable std::unique_ptr<Value> value_;
};

Image getGrayThumbnail(const FaceGallery& gallery, int image) {
    return gallery.getImages()[image].thumbnail.cast<float>() / 255;
}

Image drawPixelNoise(const Image& thumbnail, float deviation, std::string_view purpose, Index index) {
    return deviation * Random(0).makeStream(purpose, index).drawNormalMatrix(thumbnail.rows(), thumbnail.cols());
}

Image clampGrayValues(const Image& image) {
    return image.cwiseMax(0.0F).cwiseMin(1.0F);
}

/// A column for each of `images`, then one for each mirror image: its expected descriptor under the noise.
Matrix computeReferences(const FaceGallery& gallery, const Indices& images, const VisibleDescriptor& descriptor,
                         float noiseDeviation) {
    const Index count = std::ssize(images);
    Matrix references = allocateMatrix(descriptor.getLength(), 2 * count);
    parallelFor(2 * count, [&](Index j) {
        Image thumbnail = getGrayThumbnail(gallery, images[j % count]);
        if (j >= count)
            thumbnail.rowwise().reverseInPlace();
        if (noiseDeviation == 0) {
            references.col(j) = descriptor.compute(thumbnail);
            return;
        }
        // Opposite draws cancel the noise's first-order effect, and keep its bias.
        const Image noise = drawPixelNoise(thumbnail, noiseDeviation, "reference noise", j);
        references.col(j) = (descriptor.compute(clampGrayValues(thumbnail + noise)) +
                             descriptor.compute(clampGrayValues(thumbnail - noise))) /
                            2;
    });
    return references;
}

Matrix fitCohortDirections(const CohortDescriptors& cohort) {
    std::vector<int> labels = cohort.labels;
    labels.append_range(cohort.labels);
    return fitWithinClassDirections(cohort.references, labels, cohort.personCount);
}

/// People x probes, from their held-out `distances`. A probe's own person, in `labels`, is not one of its other people.
Matrix computeHeldOutScores(const Matrix& distances, const std::vector<int>& labels, float nonMatedDistance) {
    Matrix scores(distances.rows(), distances.cols());
    for (Index j = 0; j < scores.cols(); ++j) {
        Vector others = distances.col(j);
        others(labels[j]) = std::numeric_limits<float>::infinity();
        for (int person = 0; person < scores.rows(); ++person)
            scores(person, j) = computeCohortScore(distances(person, j), others, person, nonMatedDistance);
    }
    return scores;
}

NormalizerFit fitCohortNormalizer(const FaceGallery& gallery, const CalibrationSample& sample) {
    const VisibleDescriptor descriptor(getImageSize(gallery.getImages()[sample.images.front()].thumbnail), 0);
    CohortDescriptors cohort{.references = computeReferences(gallery, sample.images, descriptor, 0),
                             .labels = sample.labels,
                             .personCount = static_cast<int>(sample.people.size()),
                             .partOffsets = descriptor.getPartOffsets()};
    cohort.withinClassDirections = fitCohortDirections(cohort);
    const CohortScorer scorer(cohort, Vector::Ones(descriptor.getLength()));
    const Index imageCount = std::ssize(sample.images);
    const Matrix distances = scorer.computeCohortDistances(scorer.makePoints(cohort.references.leftCols(imageCount)),
                                                           makeEvenlySpacedIndices(imageCount, imageCount));
    const float nonMatedDistance = computeNonMatedDistance(distances, sample.labels);
    return {{.mean = computeMeanColumn(cohort.references),
             .withinClassDirections = std::move(cohort.withinClassDirections),
             .nonMatedDistance = nonMatedDistance,
             .cohort = Cohort{sample.images, std::move(cohort.references)}},
            computeHeldOutScores(distances, sample.labels, nonMatedDistance)};
}

/// The cohort's images as non-mated probes, under one mask and noise level.
struct NonMatedStatistics {
    /// As `computeNonMatedDistance` returns.
    float distance;
    /// The mean of the highest of their best scores.
    float tailScore;
};

/// The gallery as it appears at one noise level. Each `gallery` argument is the one that it was constructed with.
class NoisyGallery {
public:
    NoisyGallery(const FaceGallery& gallery, const ScoreNormalizer& normalizer, float noiseDeviation)
        : noiseDeviation_(noiseDeviation),
          descriptor_(getImageSize(gallery.getImages()[normalizer.cohort.value().images.front()].thumbnail),
                      noiseDeviation),
          labelByPerson_(gallery.getPeople().size(), -1), personReferences_(gallery.getPeople().size()) {
        const auto& [images, storedDescriptors] = normalizer.cohort.value();
        for (const int image : images) {
            int& label = labelByPerson_[gallery.getImages()[image].person];
            if (label < 0)
                label = cohort_.personCount++;
            cohort_.labels.push_back(label);
        }
        const bool isNoisy = noiseDeviation > 0;
        cohort_.partOffsets = descriptor_.getPartOffsets();
        cohort_.references =
            isNoisy ? computeReferences(gallery, images, descriptor_, noiseDeviation) : storedDescriptors;
        cohort_.withinClassDirections = isNoisy ? fitCohortDirections(cohort_) : normalizer.withinClassDirections;

        const Index imageCount = std::ssize(images);
        heldOutImages_ = makeEvenlySpacedIndices(imageCount, std::min(imageCount, visibleOptions.maxHeldOutCount));
        heldOutDescriptors_ = gatherColumns(cohort_.references, heldOutImages_);
        for (Index j = 0; j < heldOutDescriptors_.cols() && isNoisy; ++j) {
            const Image thumbnail = getGrayThumbnail(gallery, images[heldOutImages_[j]]);
            heldOutDescriptors_.col(j) = descriptor_.compute(
                clampGrayValues(thumbnail + drawPixelNoise(thumbnail, noiseDeviation, "probe noise", j)));
        }
    }

    [[nodiscard]] int getCohortPersonCount() const { return cohort_.personCount; }

    [[nodiscard]] CohortScorer makeMaskedScorer(const Image& visible) const {
        return {cohort_, descriptor_.computeWeights(visible)};
    }

    [[nodiscard]] const CohortScorer& getUnmaskedScorer() const {
        return unmaskedScorer_.getOrCompute(
            [&] { return CohortScorer(cohort_, Vector::Ones(descriptor_.getLength())); });
    }

    [[nodiscard]] NonMatedStatistics measureStatistics(const CohortScorer& scorer) const {
        std::vector<int> labels;
        for (const int image : heldOutImages_)
            labels.push_back(cohort_.labels[image]);
        const Matrix distances = scorer.computeCohortDistances(scorer.makePoints(heldOutDescriptors_), heldOutImages_);
        const float distance = computeNonMatedDistance(distances, labels);
        Matrix scores = computeHeldOutScores(distances, labels, distance);
        for (Index j = 0; j < scores.cols(); ++j)
            scores(labels[j], j) = std::numeric_limits<float>::lowest();
        Vector best = scores.colwise().maxCoeff();
        std::ranges::sort(best.data(), best.data() + best.size());
        const float tailCount = std::ceil(visibleOptions.tailFraction * static_cast<float>(best.size()));
        return {distance, best.tail(static_cast<Index>(tailCount)).mean()};
    }

    [[nodiscard]] const NonMatedStatistics& getUnmaskedStatistics() const {
        return unmaskedStatistics_.getOrCompute([&] { return measureStatistics(getUnmaskedScorer()); });
    }

    /// The score of `thumbnail` against `person`, whose gallery images are `images`.
    [[nodiscard]] float computeScore(const CohortScorer& scorer, float nonMatedDistance, const Image& thumbnail,
                                     const FaceGallery& gallery, int person, const Indices& images) const {
        const Matrix& references = personReferences_[person].getOrCompute(
            [&] { return computeReferences(gallery, images, descriptor_, noiseDeviation_); });
        const CohortScorer::Points probe = scorer.makePoints(descriptor_.compute(thumbnail));
        return computeCohortScore(scorer.computeDistance(probe, scorer.makePoints(references)),
                                  scorer.computeCohortDistances(probe), labelByPerson_[person], nonMatedDistance);
    }

private:
    float noiseDeviation_;
    VisibleDescriptor descriptor_;
    CohortDescriptors cohort_;
    /// For each person of the gallery, their label in the cohort, or -1.
    std::vector<int> labelByPerson_;
    /// Indices into the cohort's images, and the descriptor of each as a probe with one draw of the noise.
    Indices heldOutImages_;
    Matrix heldOutDescriptors_;
    std::vector<LazyValue<Matrix>> personReferences_;
    LazyValue<CohortScorer> unmaskedScorer_;
    LazyValue<NonMatedStatistics> unmaskedStatistics_;
};

Image resizeVisibleMask(const Image& visible, ImageSize size) {
    return (resizeImage(visible, size).array() > 0.99F).cast<float>();
}

class VisibleComparator final : public Comparator {
public:
    VisibleComparator(const FaceGallery& gallery, std::optional<ScoreNormalizer> normalizer)
        : normalizer_(std::move(normalizer)), imagesByPerson_(gallery.groupImagesByPerson()) {}

    [[nodiscard]] ComparatorParameters getParameters() const override { return normalizer_; }

    [[nodiscard]] Comparison compare(const AlignedFace& probe, const FaceGallery& gallery, int person) const override {
        return compareVisible(probe, {}, gallery, person);
    }

    [[nodiscard]] Comparison compareVisible(const AlignedFace& probe, const OcclusionMask& occlusion,
                                            const FaceGallery& gallery, int person) const override {
        const Indices& images = imagesByPerson_[person];
        if (!normalizer_ || images.empty())
            return {};
        Image thumbnail = makeThumbnail(probe.image).cast<float>() / 255;
        // A mask with a confidence of 0 is more often hair than an occlusion.
        const bool isOccluded = occlusion.confidence > 0 && occlusion.getOccludedFraction() > 0;
        const Image visible = isOccluded ? resizeVisibleMask(occlusion.visible, getImageSize(thumbnail))
                                         : Image::Ones(thumbnail.rows(), thumbnail.cols());
        const int noiseLevel = selectNoiseLevel(probe.image, thumbnail, visible, gallery);
        const NoisyGallery& noisy = getNoisyGallery(gallery, noiseLevel);
        if (!isOccluded && noiseLevel == 0)
            return {noisy.computeScore(noisy.getUnmaskedScorer(), normalizer_->nonMatedDistance, thumbnail, gallery,
                                       person, images)};

        std::optional<CohortScorer> maskedScorer;
        if (isOccluded) {
            maskedScorer = noisy.makeMaskedScorer(visible);
            thumbnail = inpaintOcclusion(thumbnail, visible);
        }
        const CohortScorer& scorer = maskedScorer ? *maskedScorer : noisy.getUnmaskedScorer();
        const NonMatedStatistics statistics =
            isOccluded ? noisy.measureStatistics(scorer) : noisy.getUnmaskedStatistics();
        const float measuredOffset =
            statistics.tailScore - getNoisyGallery(gallery, 0).getUnmaskedStatistics().tailScore;
        const float priorOffset = visibleOptions.priorOcclusionOffset * (1 - visible.mean()) +
                                  (noiseLevel > 0 ? visibleOptions.priorNoiseOffset : 0);
        const float offset = std::lerp(measuredOffset, priorOffset, computePriorWeight(noisy.getCohortPersonCount()));
        const QualityIssue issue = isOccluded ? QualityIssue::Occluded : QualityIssue::Noisy;
        return {noisy.computeScore(scorer, statistics.distance, thumbnail, gallery, person, images),
                {std::max(offset, 0.0F), offset >= visibleOptions.minExplainedOffset ? issue : QualityIssue::None}};
    }

    [[nodiscard]] ComparatorCalibration calibrate(const FaceGallery& gallery, Random random) const override {
        return calibrateOnSample(gallery, random,
                                 [&](const CalibrationSample& sample) { return fitCohortNormalizer(gallery, sample); });
    }

private:
    [[nodiscard]] const NoisyGallery& getNoisyGallery(const FaceGallery& gallery, int level) const {
        return noisyGalleries_[level].getOrCompute(
            [&] { return NoisyGallery(gallery, normalizer_.value(), getNoiseDeviation(level)); });
    }

    /// The level nearest to the noise that `face` has in excess of the cohort's, at the size of its `thumbnail`.
    [[nodiscard]] int selectNoiseLevel(const Image& face, const Image& thumbnail, const Image& visible,
                                       const FaceGallery& gallery) const {
        const float cohortDeviation = cohortNoiseDeviation_.getOrCompute([&] {
            constexpr Index maxImageCount = 32;
            const Indices& images = normalizer_.value().cohort.value().images;
            const Image unmasked = Image::Ones(thumbnail.rows(), thumbnail.cols());
            float deviation = 0;
            for (const int i : makeEvenlySpacedIndices(std::ssize(images), std::min(std::ssize(images), maxImageCount)))
                deviation = std::max(deviation, estimateNoiseDeviation(getGrayThumbnail(gallery, images[i]), unmasked));
            return deviation;
        });
        const float thumbnailDeviation = estimateNoiseDeviation(thumbnail, visible);
        if (thumbnailDeviation <=
            std::max(visibleOptions.minNoiseRatio * cohortDeviation, visibleOptions.minNoiseDeviation / 2))
            return 0;
        // Shrinking correlates neighboring pixels, which hides part of the noise from the thumbnail's estimate.
        const float scale = static_cast<float>(thumbnail.rows()) / static_cast<float>(face.rows());
        const float deviation = std::max(
            thumbnailDeviation, scale * estimateNoiseDeviation(face, resizeVisibleMask(visible, getImageSize(face))));
        const float excess = std::sqrt(deviation * deviation - cohortDeviation * cohortDeviation);
        return std::clamp(1 + static_cast<int>(std::lround(2 * std::log2(excess / visibleOptions.minNoiseDeviation))),
                          1, noiseLevelCount - 1);
    }

    std::optional<ScoreNormalizer> normalizer_;
    std::vector<Indices> imagesByPerson_;
    std::array<LazyValue<NoisyGallery>, noiseLevelCount> noisyGalleries_;
    LazyValue<float> cohortNoiseDeviation_;
};

} // namespace

std::shared_ptr<const Comparator> makeVisibleComparator(const FaceGallery& gallery,
                                                        std::optional<ScoreNormalizer> normalizer) {
    return std::make_shared<VisibleComparator>(gallery, std::move(normalizer));
}

void validateCohort(const ScoreNormalizer& normalizer, const FaceGallery& gallery) {
    if (!normalizer.cohort)
        return;
    const auto& [images, descriptors] = *normalizer.cohort;
    std::set<int> people;
    for (const int index : images) {
        const auto& galleryImages = gallery.getImages();
        requireModelEntry(index >= 0 && index < std::ssize(galleryImages) && galleryImages[index].person != unlabeled &&
                              galleryImages[index].thumbnail.size() > 0,
                          "yardstick/cohort/images", "be indices of images that have a person and a thumbnail");
        people.insert(galleryImages[index].person);
    }
    requireModelEntry(people.size() >= 2 && descriptors.rows() == normalizer.mean.size() &&
                          descriptors.cols() == 2 * std::ssize(images) && normalizer.withinClassDirections.cols() > 0,
                      "yardstick/cohort", "have at least 2 people, and 2 descriptors for each image");
}

} // namespace facefactor
