#include "core/biometrics/identity_filter.h"

#include "core/vision/embedding_model.h"

#include <algorithm>

namespace facefactor {

float computeImageCorrelation(const Image& first, const Image& second) {
    const auto standardize = [](const Image& image) {
        return Vector((image.array() - image.mean()).matrix().reshaped().normalized());
    };
    return standardize(first).dot(standardize(second));
}

bool isSameFace(const Model& model, const AlignedFace& first, const AlignedFace& second,
                const IdentityFilterOptions& options) {
    if (first.image.size() == 0 || first.image.size() != second.image.size())
        return false;
    if (const EmbeddingModel* network = model.pipeline.getExtractor().getEmbeddingModel();
        network != nullptr && network->getSpec().scorePrior.hasThreshold()) {
        const ScorePrior& prior = network->getSpec().scorePrior;
        return prior.computeScore(first.embedding.normalized().dot(second.embedding.normalized()), 1) >=
               prior.samePersonScore;
    }
    return computeImageCorrelation(first.image, second.image) >= options.minCorrelation;
}

IdentificationResult IdentityFilter::update(const Model& model, const AlignedFace& face,
                                            const IdentificationResult& result, const IdentityFilterOptions& options) {
    const bool hasName = result.decision == Decision::Match || result.decision == Decision::PossibleMatch;
    const Label label{result.decision, hasName ? result.getNearestPerson() : unlabeled};
    const bool isContinuous = isSameFace(model, lastFace_, face, options);
    lastFace_ = face;
    if (!isContinuous)
        votes_.clear();
    votes_.push_back(label);
    if (votes_.size() > options.windowLength)
        votes_.pop_front();

    const auto countVotes = [&](const Label& candidate) {
        return std::ranges::count(votes_, candidate) *
               (candidate.decision == Decision::Match ? options.matchWeight : 1);
    };
    // Pixels separate lookalikes poorly, so without an embedding the ranking must agree too.
    const bool needsSameRanking = label.decision == Decision::Match || face.embedding.size() == 0;
    const bool canHoldLabel =
        label_.person == unlabeled || ((!needsSameRanking || result.getNearestPerson() == label_.person) &&
                                       isSameFace(model, anchorFace_, face, options));
    if (label == label_ || !canHoldLabel || countVotes(label) > options.switchRatio * countVotes(label_)) {
        label_ = label;
        anchorResult_ = result;
        anchorFace_ = face;
    }
    return anchorResult_;
}

} // namespace facefactor
