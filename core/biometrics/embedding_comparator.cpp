// Score = the cosine between the probe's embedding and the mean of the person's, rescaled by the model's score prior.
#include "core/biometrics/embedding_comparator.h"

#include "core/base/parallel.h"
#include "core/linalg/product.h"
#include "core/vision/quality_assessment.h"

#include <algorithm>
#include <format>
#include <numeric>
#include <ranges>

namespace facefactor {
namespace {

struct EmbeddingComparatorOptions {
    /// With fewer held-out images, the gallery's mated scores are not used to raise the threshold.
    std::size_t minHeldOutImageCount = 10;
    /// The raised threshold stays this far below the 10th percentile of the mated scores.
    float matedMargin = 0.05F;
    /// Without enough mated scores, a person is penalized by their excess resemblance to another gallery person: beyond
    /// this tolerance, and up to this limit.
    float lookalikeTolerance = 0.1F;
    float maxLookalikePenalty = 0.12F;
    /// Statistics of the gallery's people are shrunk toward the prior as if it came from this many people.
    int priorPersonCount = 10;
    /// At most this many people, evenly spaced, are held out.
    int maxHeldOutPersonCount = 1000;
    /// What a network without a prior needs for a threshold.
    int minCalibrationPersonCount = 10;
    std::size_t minCalibrationImageCount = 30;
};
constexpr EmbeddingComparatorOptions embeddingOptions;

/// The gallery holds no evidence of non-mated lookalikes. So if the mated scores lie far above `threshold`, as those of
/// portraits do, it is raised as far as rejects almost no mated probe. Returns the increase.
float computeLookalikeMargin(std::vector<float> matedScores, float threshold, const ScorePrior& prior) {
    std::erase_if(matedScores, [&](float score) { return score >= prior.sameSessionScore; });
    if (matedScores.size() < embeddingOptions.minHeldOutImageCount)
        return 0;
    std::ranges::sort(matedScores);
    const float affordable = matedScores[matedScores.size() / 10] - embeddingOptions.matedMargin;
    return std::max(0.0F, std::min(affordable, prior.maxLookalikeThreshold) - threshold);
}

/// For a network without a prior: the threshold is a quantile of the gallery's own non-mated scores.
void calibrateFromGallery(DecisionThreshold::State& threshold, int personCount, Index heldOutPersonCount) {
    const std::size_t imageCount = threshold.nonMatedScores.size();
    if (personCount < embeddingOptions.minCalibrationPersonCount ||
        imageCount < embeddingOptions.minCalibrationImageCount) {
        threshold.nonMatedScores.clear();
        threshold.problem =
            std::format("The threshold of your own network comes from the gallery, which needs at least {} people "
                        "and {} different images, but has {} and {}.",
                        embeddingOptions.minCalibrationPersonCount, embeddingOptions.minCalibrationImageCount,
                        personCount, imageCount);
        return;
    }
    // Nothing is known of the network's scale, so the limit only keeps an identical image a match.
    threshold.parameters = EmpiricalThresholdParameters{.gallerySizeRatio = static_cast<float>(personCount) /
                                                                            static_cast<float>(heldOutPersonCount),
                                                        .maxThreshold = 0.9999F};
}

class EmbeddingComparator final : public Comparator {
public:
    EmbeddingComparator(const FaceGallery& gallery, EmbeddingModelSpec spec)
        : spec_(std::move(spec)), distinctImages_(gallery.groupImagesByPerson()),
          sums_(Matrix::Zero(spec_.dimension, std::ssize(distinctImages_))) {
        std::size_t heldOutCount = 0;
        for (Index person = 0; person < sums_.cols(); ++person) {
            Indices& distinct = distinctImages_[person];
            for (const int image : std::exchange(distinct, {})) {
                const Vector& embedding = gallery.getImages()[image].embedding;
                const auto isDuplicate = [&](int other) {
                    return embedding.dot(gallery.getImages()[other].embedding) > spec_.scorePrior.duplicateCosine;
                };
                if (std::ranges::none_of(distinct, isDuplicate)) {
                    distinct.push_back(image);
                    sums_.col(person) += embedding;
                }
            }
            heldOutCount += distinct.size() > 1 ? distinct.size() : 0;
        }
        templates_ = normalizeColumns(sums_);
        templateSum_ = templates_.rowwise().sum();
        penalizesLookalikes_ =
            spec_.scorePrior.hasThreshold() && heldOutCount < embeddingOptions.minHeldOutImageCount && sums_.cols() > 1;
    }

    [[nodiscard]] ComparatorParameters getParameters() const override { return spec_; }

    [[nodiscard]] Comparison compare(const AlignedFace& probe, const FaceGallery& /*gallery*/,
                                     int person) const override {
        QualityPenalty penalty = assessProbeQuality(probe, spec_.scorePrior);
        penalty.thresholdOffset += computeCohortOffset(probe.embedding, {person});
        // A cause is given only for a threshold that rose.
        if (penalty.thresholdOffset <= 0)
            penalty.issue = QualityIssue::None;
        return {computeScore(probe.embedding, person) - computeLookalikePenalty(person), penalty};
    }

    [[nodiscard]] ComparatorCalibration calibrate(const FaceGallery& gallery, Random /*random*/) const override {
        const auto personCount = static_cast<int>(sums_.cols());
        std::vector<ComparatorCalibration> parts(std::min(personCount, embeddingOptions.maxHeldOutPersonCount));
        parallelFor(std::ssize(parts), [&](Index i) {
            parts[i] = holdOutPerson(gallery, static_cast<int>(i * personCount / std::ssize(parts)));
        });
        ComparatorCalibration result{spec_};
        std::vector<float>& nonMatedScores = result.threshold.nonMatedScores;
        for (ComparatorCalibration& part : parts) {
            nonMatedScores.append_range(part.threshold.nonMatedScores);
            result.matedScores.merge(part.matedScores);
            result.duplicatePeople.merge(part.duplicatePeople);
        }
        std::ranges::sort(nonMatedScores);

        const ScorePrior& prior = spec_.scorePrior;
        if (!prior.hasThreshold()) {
            calibrateFromGallery(result.threshold, personCount, std::ssize(parts));
            return result;
        }
        float offset = 0;
        if (!nonMatedScores.empty()) {
            const float weight =
                static_cast<float>(personCount) / static_cast<float>(personCount + embeddingOptions.priorPersonCount);
            const float mean =
                std::reduce(nonMatedScores.begin(), nonMatedScores.end()) / static_cast<float>(nonMatedScores.size());
            offset = weight * std::max(-prior.maxThresholdReduction, mean - prior.computeNearestScore(personCount - 1));
        }
        offset += computeLookalikeMargin(std::ranges::to<std::vector>(std::views::values(result.matedScores)),
                                         prior.threshold.computeThreshold(personCount, defaultFalseAcceptRate) + offset,
                                         prior);
        result.threshold.parameters = ParametricThresholdParameters{personCount, offset, prior.threshold};
        return result;
    }

private:
    [[nodiscard]] float computeScore(const Vector& embedding, int person) const {
        const float cosine = templates_.col(person).dot(embedding) / std::max(embedding.norm(), 1e-6F);
        return spec_.scorePrior.computeScore(cosine, std::max<Index>(std::ssize(distinctImages_[person]), 1));
    }

    /// The embedding's mean score against all but the `excluded` people, shrunk toward the prior's 0.
    [[nodiscard]] float computeCohortOffset(const Vector& embedding, const Indices& excluded) const {
        const ScorePrior& prior = spec_.scorePrior;
        const auto count = static_cast<float>(templates_.cols() - std::ssize(excluded));
        if (!prior.quality || count < 1)
            return 0;
        const Vector cohortSum = templateSum_ - templates_(Eigen::all, excluded).rowwise().sum();
        return prior.quality->cohortWeight * count / (count + static_cast<float>(embeddingOptions.priorPersonCount)) *
               prior.computeScore(cohortSum.dot(embedding.normalized()) / count, 1);
    }

    /// Where the network puts two gallery people close together, it is likely to put non-mated faces too.
    [[nodiscard]] float computeLookalikePenalty(int person) const {
        if (!penalizesLookalikes_)
            return 0;
        Vector cosines = templates_.transpose() * templates_.col(person);
        cosines(person) = -1;
        Index nearest = 0;
        cosines.maxCoeff(&nearest);
        const float score = computeScore(templates_.col(person), static_cast<int>(nearest));
        const float expected =
            spec_.scorePrior.computeNearestScore(templates_.cols() + embeddingOptions.priorPersonCount);
        return std::clamp(score - expected - embeddingOptions.lookalikeTolerance, 0.0F,
                          embeddingOptions.maxLookalikePenalty);
    }

    /// The scores of one person's images, and the people who appear to be that person.
    [[nodiscard]] ComparatorCalibration holdOutPerson(const FaceGallery& gallery, int person) const {
        const Indices& images = distinctImages_[person];
        const Index imageCount = std::ssize(images);
        ComparatorCalibration result;
        Matrix scores(sums_.cols(), imageCount);
        for (Index j = 0; j < imageCount; ++j) {
            const Vector& embedding = gallery.getImages()[images[j]].embedding;
            for (int other = 0; other < scores.rows(); ++other)
                scores(other, j) = computeScore(embedding, other);
            if (imageCount > 1)
                result.matedScores[images[j]] = spec_.scorePrior.computeScore(
                    (sums_.col(person) - embedding).normalized().dot(embedding), imageCount - 1);
        }
        Indices others;
        for (int other = 0; other < scores.rows() && imageCount > 0; ++other) {
            if (other != person && scores.row(other).mean() > spec_.scorePrior.samePersonScore)
                result.duplicatePeople.insert(std::minmax(person, other));
            else if (other != person)
                others.push_back(other);
        }
        for (Index j = 0; j < imageCount && !others.empty(); ++j) {
            Index nearest = 0;
            const float score = scores(others, j).maxCoeff(&nearest);
            result.threshold.nonMatedScores.push_back(
                score - computeCohortOffset(gallery.getImages()[images[j]].embedding, {person, others[nearest]}));
        }
        return result;
    }

    EmbeddingModelSpec spec_;
    /// For each person, their gallery images without duplicates.
    std::vector<Indices> distinctImages_;
    /// Column i is the sum of person i's distinct embeddings.
    Matrix sums_;
    /// The same columns at unit length.
    Matrix templates_;
    Vector templateSum_;
    bool penalizesLookalikes_ = false;
};

} // namespace

std::shared_ptr<const Comparator> makeEmbeddingComparator(const FaceGallery& gallery, EmbeddingModelSpec spec) {
    return std::make_shared<EmbeddingComparator>(gallery, std::move(spec));
}

} // namespace facefactor
