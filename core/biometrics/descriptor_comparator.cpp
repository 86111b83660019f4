// Score = 1 - d / d0, where d is the distance from the probe's descriptor to the affine hull of the person's nearest
// descriptors, after within-person variation is attenuated, and d0 is that distance for a typical other person.
#include "core/biometrics/descriptor_comparator.h"

#include "core/base/parallel.h"
#include "core/biometrics/calibration_sample.h"
#include "core/data/image_operations.h"
#include "core/estimators/classifiers/similarity.h"
#include "core/estimators/metrics/identification.h"
#include "core/linalg/columns.h"
#include "core/linalg/product.h"

#include <Eigen/Cholesky>

#include <algorithm>
#include <mutex>

namespace facefactor {
namespace {

/// Stored normalizers depend on these values.
struct AffineHullOptions {
    /// A ridge on the weights, which keeps the hull near the images.
    double ridge = 0.1;
    /// The distance is divided by meanGalleryDistance to this power; an exponent of 1 scores outlier probes too high.
    float normalizationExponent = 0.75F;
};
constexpr AffineHullOptions hullOptions;

/// Stored normalizers depend on this definition.
Vector computeDescriptor(const ByteImage& thumbnail) {
    static const Step step = parseStep("joined:7:16:4:0");
    // The border of a detected crop shows other background, and resampling changes the finest detail.
    const Index side = std::min(thumbnail.rows(), thumbnail.cols());
    const Index border = side / 21;
    const Image inner =
        thumbnail.block(border, border, thumbnail.rows() - 2 * border, thumbnail.cols() - 2 * border).cast<float>();
    return step.kind->apply(blurImage(inner / 255, std::max(0.3, static_cast<double>(side) / 64)), step.parameters)
        .reshaped();
}

/// A column for each of `images`, then one for each mirror image.
Matrix computeGalleryDescriptors(const FaceGallery& gallery, const Indices& images) {
    const Index count = std::ssize(images);
    const auto getThumbnail = [&](Index j) -> const ByteImage& { return gallery.getImages()[images[j]].thumbnail; };
    Matrix descriptors = allocateMatrix(computeDescriptorLength(getImageSize(getThumbnail(0))), 2 * count);
    parallelFor(2 * count, [&](Index j) {
        descriptors.col(j) =
            computeDescriptor(j < count ? getThumbnail(j) : ByteImage(getThumbnail(j - count).rowwise().reverse()));
    });
    return descriptors;
}

Matrix normalizeDescriptors(const ScoreNormalizer& normalizer, const Matrix& descriptors) {
    const Matrix& directions = normalizer.withinClassDirections;
    Matrix normalized = centerColumns(descriptors, normalizer.mean);
    multiplyInto(normalized, directions, multiply(transposeView(directions), normalized), -1, 1);
    return normalized;
}

/// People x images, for `descriptors` that hold the images and then their mirror images. An image is held out of its
/// own person's hull; that distance is infinite if it is their only image.
Matrix computeHeldOutDistances(const Matrix& descriptors, const std::vector<int>& labels, int personCount) {
    const Index imageCount = descriptors.cols() / 2;
    const Matrix distances = computeSquaredDistances(descriptors, descriptors);
    const std::vector<Indices> personColumns = groupIndicesByClass(labels, personCount);
    Vector meanNonMated(imageCount);
    for (Index image = 0; image < imageCount; ++image) {
        const auto column = distances.col(image);
        const Indices& mated = personColumns[labels[image]];
        meanNonMated(image) =
            (column.sum() - column(mated).sum()) / static_cast<float>(column.size() - std::ssize(mated));
    }

    Matrix result = Matrix::Constant(personCount, imageCount, std::numeric_limits<float>::infinity());
    parallelFor(personCount, [&](Index person) {
        const Matrix withinPerson = distances(personColumns[person], personColumns[person]);
        const Matrix toPerson = distances(personColumns[person], Eigen::seqN(0, imageCount));
        for (Index image = 0; image < imageCount; ++image) {
            if (labels[image] != person) {
                result(person, image) =
                    computeAffineHullDistance(toPerson.col(image), withinPerson, meanNonMated(image));
                continue;
            }
            Indices others = personColumns[person];
            std::erase_if(others, [&](int j) { return j % imageCount == image; });
            if (!others.empty())
                result(person, image) =
                    computeAffineHullDistance(distances(others, image), distances(others, others), meanNonMated(image));
        }
    });
    return result;
}

NormalizerFit fitNormalizer(const FaceGallery& gallery, const CalibrationSample& sample) {
    const auto personCount = static_cast<int>(sample.people.size());
    std::vector<int> labels = sample.labels;
    labels.append_range(sample.labels);
    const Matrix descriptors = computeGalleryDescriptors(gallery, sample.images);
    ScoreNormalizer normalizer{computeMeanColumn(descriptors),
                               fitWithinClassDirections(descriptors, labels, personCount)};
    const Matrix normalized = normalizeDescriptors(normalizer, descriptors);
    normalizer.meanSquaredNorm =
        static_cast<float>(computeSquaredNorm(normalized) / static_cast<double>(normalized.cols()));

    const Matrix distances = computeHeldOutDistances(normalized, labels, personCount);
    normalizer.nonMatedDistance = computeNonMatedDistance(distances, sample.labels);
    Matrix scores = 1 - distances.array() / normalizer.nonMatedDistance;
    return {std::move(normalizer), std::move(scores)};
}

class DescriptorComparator final : public Comparator {
public:
    DescriptorComparator(const FaceGallery& gallery, std::optional<ScoreNormalizer> normalizer)
        : normalizer_(std::move(normalizer)), imagesByPerson_(gallery.groupImagesByPerson()),
          templates_(imagesByPerson_.size()) {}

    [[nodiscard]] ComparatorParameters getParameters() const override { return normalizer_; }

    [[nodiscard]] Comparison compare(const AlignedFace& probe, const FaceGallery& gallery, int person) const override {
        if (!normalizer_ || imagesByPerson_[person].empty())
            return {};
        const ScoreNormalizer& normalizer = *normalizer_;
        Matrix& references = templates_[person].descriptors;
        std::call_once(templates_[person].isComputed, [&] {
            references = normalizeDescriptors(normalizer, computeGalleryDescriptors(gallery, imagesByPerson_[person]));
        });

        const Matrix descriptor = normalizeDescriptors(normalizer, computeDescriptor(makeThumbnail(probe.image)));
        const Vector distances = computeSquaredDistances(references, descriptor);
        // Only the nearest images span the hull, so only their pairwise distances are needed.
        const Indices nearest = findTopIndices(-distances, std::min(maxHullImageCount, distances.size()));
        const Matrix hull = references(Eigen::all, nearest);
        return {1 - computeAffineHullDistance(distances(nearest), computeSquaredDistances(hull, hull),
                                              descriptor.squaredNorm() + normalizer.meanSquaredNorm) /
                        normalizer.nonMatedDistance};
    }

    [[nodiscard]] ComparatorCalibration calibrate(const FaceGallery& gallery, Random random) const override {
        return calibrateOnSample(gallery, random,
                                 [&](const CalibrationSample& sample) { return fitNormalizer(gallery, sample); });
    }

private:
    /// Computed on first use: most people of a large gallery are never the best candidate.
    struct PersonTemplate {
        std::once_flag isComputed;
        Matrix descriptors;
    };

    std::optional<ScoreNormalizer> normalizer_;
    std::vector<Indices> imagesByPerson_;
    mutable std::vector<PersonTemplate> templates_;
};

} // namespace

std::shared_ptr<const Comparator> makeDescriptorComparator(const FaceGallery& gallery,
                                                           std::optional<ScoreNormalizer> normalizer) {
    return std::make_shared<DescriptorComparator>(gallery, std::move(normalizer));
}

Index computeDescriptorLength(ImageSize thumbnailSize) {
    return computeDescriptor(ByteImage::Zero(thumbnailSize.height, thumbnailSize.width)).size();
}

float computeAffineHullDistance(const Vector& probeDistances, const Matrix& imageDistances, float meanGalleryDistance) {
    // The weights w sum to 1 and minimize w' C w, where C is the Gram matrix of the images centered on the probe.
    constexpr Index maxCount = maxHullImageCount;
    const Indices nearest = findTopIndices(-probeDistances, std::min(maxCount, probeDistances.size()));
    // Calibration makes tens of thousands of calls, so these matrices are on the stack.
    using Column = Eigen::Matrix<double, Eigen::Dynamic, 1, 0, maxCount>;
    const Index count = std::ssize(nearest);
    Column diagonal(count);
    Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, 0, maxCount, maxCount> products;
    products.setZero(count, count);
    for (Index i = 0; i < count; ++i) {
        diagonal(i) = static_cast<double>(probeDistances(nearest[i]));
        for (Index j = 0; j <= i; ++j)
            products(i, j) =
                (diagonal(i) + diagonal(j) - static_cast<double>(imageDistances(nearest[i], nearest[j]))) / 2;
        products(i, i) += hullOptions.ridge * diagonal(i) + 1e-5;
    }
    const double inverse = Column(products.ldlt().solve(Column::Ones(count))).sum();
    const auto squared = static_cast<float>(inverse > 0 ? 1 / inverse : diagonal(0));
    return std::sqrt(squared / std::pow(std::max(meanGalleryDistance, 1e-6F), hullOptions.normalizationExponent));
}

} // namespace facefactor
