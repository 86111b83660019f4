#include "core/biometrics/comparator.h"

#include "core/biometrics/descriptor_comparator.h"
#include "core/biometrics/embedding_comparator.h"
#include "core/biometrics/visible_comparator.h"
#include "core/biometrics/visible_descriptor.h"
#include "core/data/image_operations.h"

namespace facefactor {

ComparatorParameters getDefaultComparatorParameters(const FaceExtractor& extractor) {
    const EmbeddingModel* model = extractor.getEmbeddingModel();
    return model != nullptr ? ComparatorParameters(model->getSpec()) : ComparatorParameters();
}

void validateComparatorParameters(const ComparatorParameters& parameters, const FittedPipeline& pipeline) {
    const EmbeddingModel* model = pipeline.getExtractor().getEmbeddingModel();
    const auto* spec = std::get_if<EmbeddingModelSpec>(&parameters);
    requireModelEntry(spec == nullptr ? model == nullptr : model != nullptr && spec->sha256 == model->getSpec().sha256,
                      "embedding_model", "have the SHA-256 of the network that the preprocessing names");
    if (spec != nullptr) {
        requireModelEntry(spec->dimension == model->getSpec().dimension && spec->scorePrior.nonMatedCosine < 1,
                          "embedding_model", "have that network's dimension, and a non-mated cosine below 1");
    } else if (const auto& normalizer = std::get<0>(parameters)) {
        const ImageSize size = limitPixelCount(pipeline.getPreprocessor().getFaceSize(), thumbnailPixels);
        const Index length =
            normalizer->cohort ? VisibleDescriptor(size, 0).getLength() : computeDescriptorLength(size);
        requireModelEntry(normalizer->mean.size() == length && normalizer->withinClassDirections.rows() == length &&
                              normalizer->nonMatedDistance > 0 && normalizer->meanSquaredNorm >= 0,
                          "yardstick", "match the length of a thumbnail's descriptor, and have positive scales");
    }
}

std::shared_ptr<const Comparator> makeComparator(const FaceGallery& gallery, ComparatorParameters parameters) {
    if (auto* spec = std::get_if<EmbeddingModelSpec>(&parameters))
        return makeEmbeddingComparator(gallery, std::move(*spec));
    auto& normalizer = std::get<0>(parameters);
    // A robust model of 0.2.0 or before has a normalizer without a cohort, and keeps its scores.
    if (normalizer ? normalizer->cohort.has_value() : gallery.getState().coder.has_value())
        return makeVisibleComparator(gallery, std::move(normalizer));
    return makeDescriptorComparator(gallery, std::move(normalizer));
}

} // namespace facefactor
