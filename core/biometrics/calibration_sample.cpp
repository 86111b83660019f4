#include "core/biometrics/calibration_sample.h"

#include "core/estimators/classifiers/similarity.h"
#include "core/linalg/columns.h"
#include "core/linalg/svd.h"

#include <algorithm>

namespace facefactor {
namespace {

struct DescriptorCalibrationOptions {
    /// People are sampled until both counts are reached.
    std::size_t targetImageCount = 250;
    std::size_t targetPersonCount = 12;
    std::size_t maxImagesPerPerson = 32;
    /// Two people are one if their mutual mean score exceeds this, and this fraction of their own mated scores.
    float samePersonScore = 0.34F;
    float samePersonFraction = 0.85F;
    /// The threshold's prior. It hardly varies between ORL, Yale and Extended Yale B, or from 2 people to 12.
    float priorThreshold = 0.29F;
    float priorSlope = 0.04F;
};
constexpr DescriptorCalibrationOptions calibrationOptions;

std::uint64_t hashThumbnail(const ByteImage& image) {
    return hashBytes({reinterpret_cast<const char*>(image.data()), static_cast<std::size_t>(image.size())});
}

CalibrationSample drawCalibrationSample(const FaceGallery& gallery, Random& random) {
    std::vector<Indices> imagesByPerson = gallery.groupImagesByPerson();
    CalibrationSample sample;
    for (const int person : random.drawPermutation(std::ssize(imagesByPerson))) {
        if (sample.images.size() >= calibrationOptions.targetImageCount &&
            sample.people.size() >= calibrationOptions.targetPersonCount)
            break;
        random.shuffle(imagesByPerson[person]);
        std::set<std::uint64_t> hashes;
        for (const int image : imagesByPerson[person]) {
            if (hashes.size() < calibrationOptions.maxImagesPerPerson &&
                hashes.insert(hashThumbnail(gallery.getImages()[image].thumbnail)).second) {
                sample.images.push_back(image);
                sample.labels.push_back(static_cast<int>(sample.people.size()));
            }
        }
        if (!hashes.empty())
            sample.people.push_back(person);
    }
    return sample;
}

PersonPairs findPeopleSharingAnImage(const FaceGallery& gallery) {
    PersonPairs pairs;
    std::map<std::uint64_t, int> personByHash;
    for (const GalleryImage& image : gallery.getImages()) {
        if (image.person == unlabeled)
            continue;
        if (const int first = personByHash.try_emplace(hashThumbnail(image.thumbnail), image.person).first->second;
            first != image.person)
            pairs.insert(std::minmax(first, image.person));
    }
    return pairs;
}

/// `scores` are people x images of the sample.
PersonPairs findPeopleScoringAsMated(const CalibrationSample& sample, const Matrix& scores) {
    const auto personCount = static_cast<int>(sample.people.size());
    const Matrix means = computeClassMeans(scores.cwiseMax(0.0F), sample.labels, personCount);
    PersonPairs pairs;
    for (int a = 0; a < personCount; ++a) {
        for (int b = 0; b < a; ++b) {
            if (std::min(means(a, b), means(b, a)) >
                std::max(calibrationOptions.samePersonScore,
                         calibrationOptions.samePersonFraction * std::min(means(a, a), means(b, b))))
                pairs.insert(std::minmax(sample.people[a], sample.people[b]));
        }
    }
    return pairs;
}

} // namespace

ComparatorCalibration calibrateOnSample(const FaceGallery& gallery, Random random,
                                        const std::function<NormalizerFit(const CalibrationSample&)>& fit) {
    ComparatorCalibration result;
    result.threshold.problem = "The model cannot tell its people from strangers, since it has no two people who "
                               "look different. Enrol someone else.";
    const CalibrationSample sample = drawCalibrationSample(gallery, random);
    const auto personCount = static_cast<int>(sample.people.size());
    if (personCount < 2)
        return result;

    auto [normalizer, scores] = fit(sample);
    result.duplicatePeople = findPeopleSharingAnImage(gallery);
    result.duplicatePeople.merge(findPeopleScoringAsMated(sample, scores));
    for (Index image = 0; image < scores.cols(); ++image) {
        const int label = sample.labels[image];
        std::optional<float> best;
        for (int other = 0; other < personCount; ++other) {
            if (other != label &&
                !result.duplicatePeople.contains(std::minmax(sample.people[label], sample.people[other])))
                best = std::max(best.value_or(scores(other, image)), scores(other, image));
        }
        if (best)
            result.threshold.nonMatedScores.push_back(*best);
        if (std::isfinite(scores(label, image)))
            result.matedScores[sample.images[image]] = scores(label, image);
    }
    if (result.threshold.nonMatedScores.empty())
        return result;

    const auto sampledPeople = static_cast<float>(personCount);
    result.parameters = std::move(normalizer);
    result.threshold.problem.clear();
    result.threshold.parameters =
        EmpiricalThresholdParameters{.priorWeight = computePriorWeight(personCount),
                                     .gallerySizeRatio = static_cast<float>(gallery.getPeople().size()) / sampledPeople,
                                     .priorThreshold = calibrationOptions.priorThreshold,
                                     .priorSlope = calibrationOptions.priorSlope};
    return result;
}

float computePriorWeight(Index personCount) {
    return std::min(1.0F, 6 / (static_cast<float>(personCount) + 3));
}

Matrix fitWithinClassDirections(const Matrix& descriptors, const std::vector<int>& labels, int personCount) {
    // More directions would overfit these images, whose held-out scores would then be optimistic.
    const Index count = std::max<Index>(1, descriptors.cols() * 3 / 20);
    Matrix residuals = gatherColumns(computeClassMeans(descriptors, labels, personCount), labels);
    residuals -= descriptors;
    const Svd svd = computeTruncatedSvd(residuals, count + 1);
    const Eigen::ArrayXf magnitudes = svd.values.array() + 1e-3F;
    return svd.u * (1 - magnitudes.minCoeff() / magnitudes).sqrt().matrix().asDiagonal();
}

float computeNonMatedDistance(const Matrix& distances, const std::vector<int>& labels) {
    const auto isMated = encodeOneHot(labels, static_cast<int>(distances.rows())).array().cast<bool>().eval();
    // A duplicate under another name would pull the geometric mean toward zero.
    const auto isCounted =
        (!isMated && distances.array() > 0.1F * isMated.select(0, distances.array()).maxCoeff()).eval();
    return std::exp(isCounted.select(distances.array().log(), 0).sum() /
                    static_cast<float>(std::max<Index>(isCounted.count(), 1)));
}

} // namespace facefactor
