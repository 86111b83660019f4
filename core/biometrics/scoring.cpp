#include "core/biometrics/scoring.h"

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/data/image_operations.h"
#include "core/linalg/columns.h"

#include <algorithm>
#include <format>

namespace facefactor {
namespace {

/// The weight of the trained classifier falls from 1 to 0 as a probe's noise or distance grows.
struct FusionOptions {
    /// Up to this multiple of the gallery's upper quantile, the weight is 1.
    float fullWeightRatio = 1.2F;
    /// From this multiple up, it is 0.
    float zeroWeightRatio = 2.2F;
};
constexpr FusionOptions fusionOptions;

float computeFusionWeight(float value, float galleryQuantile) {
    const auto [full, zero] = fusionOptions;
    return std::clamp((zero - value / std::max(galleryQuantile, 1e-3F)) / (zero - full), 0.0F, 1.0F);
}

/// `features` are descriptors if the gallery has any.
Matrix applyClassifier(const Model& model, Matrix features) {
    const LabeledFeatures& gallery = model.gallery.getClassifierInput();
    if (const auto& descriptors = model.gallery.getState().descriptors)
        features = reduceDescriptors(*descriptors, features);
    if (features.rows() != gallery.features.rows())
        throw Error(std::format("Invalid model: the transformer outputs {} features, but the gallery has {}.",
                                features.rows(), gallery.features.rows()));
    const PipelineSpec& spec = model.pipeline.getSpec();
    return spec.classifier->decisionFunction(gallery, model.gallery.getState().classifierState, spec.parameters,
                                             features);
}

/// Each probe's scores are a weighted mean of the trained classifier's and of those on its visible pixels. A probe
/// without occlusion or noise gets the former alone.
Matrix scoreRobustly(const Model& model, const RobustCoder& coder, const Matrix& inputs, const FaceProvider& getFace,
                     DistanceCache* distances, std::vector<OcclusionMask>* occlusions) {
    const PipelineSpec& spec = model.pipeline.getSpec();
    const FaceGallery::State& gallery = model.gallery.getState();
    // Descriptors can exclude an occluded region. A method's own features cannot.
    const auto computeOcclusionWeight = [&](const OcclusionMask& occlusion) {
        return gallery.descriptors                   ? 1 - occlusion.confidence / 4
               : occlusion.getOccludedFraction() > 0 ? (1 - occlusion.confidence) / 2
                                                     : 1;
    };
    const float galleryNoise = computeUpperQuantile(coder.noiseLevels);
    Matrix features = gallery.descriptors ? Matrix(gallery.descriptors->mean.size(), inputs.cols())
                                          : model.pipeline.transform(inputs, distances);
    Matrix visibleScores = Matrix::Zero(gallery.features.classCount, inputs.cols());
    Vector weights(inputs.cols());
    std::vector<OcclusionMask> detected(inputs.cols());
    parallelFor(inputs.cols(), [&](Index j) {
        const Image probe = reshapeToImage(inputs.col(j), model.pipeline.getInputSize());
        const OcclusionMask& occlusion = detected[j] = detectOcclusion(coder.detector, probe);
        float weight = computeFusionWeight(occlusion.noiseLevel, galleryNoise);
        if (const auto& descriptors = gallery.descriptors) {
            const ProbeDescriptor descriptor =
                computeVisibleDescriptor(*descriptors, spec.descriptor, getFace(j), occlusion);
            features.col(j) = descriptor.features;
            weight = std::min(weight, computeFusionWeight(descriptor.outlierScore, descriptors->outlierScoreQuantile));
        }
        weights(j) = weight * computeOcclusionWeight(occlusion);
        if (weights(j) < 1)
            visibleScores.col(j) = scoreVisible(computeVisibleFeatures(coder, probe, occlusion.visible),
                                                gallery.features, *spec.classifier, spec.parameters);
    });
    if (occlusions != nullptr)
        occlusions->append_range(detected);
    if (weights.isZero())
        return visibleScores;
    return applyClassifier(model, std::move(features)) * weights.asDiagonal() +
           visibleScores * (1 - weights.array()).matrix().asDiagonal();
}

} // namespace

Matrix scoreInputs(const Model& model, const Matrix& inputs, const FaceProvider& getFace, DistanceCache* distances,
                   std::vector<OcclusionMask>* occlusions) {
    // Batches bound the kernel and distance matrices, whatever the number of probes.
    constexpr Index batchSize = 2048;
    requireLabels(model);
    const auto& coder = model.gallery.getState().coder;
    Matrix scores = allocateMatrix(std::ssize(model.gallery.getPeople()), inputs.cols());
    for (Index first = 0; first < inputs.cols(); first += batchSize) {
        const Matrix batch = inputs.middleCols(first, std::min(batchSize, inputs.cols() - first));
        const auto getBatchFace = [&](Index j) { return getFace(first + j); };
        scores.middleCols(first, batch.cols()) =
            coder ? scoreRobustly(model, *coder, batch, getBatchFace, distances, occlusions)
                  : applyClassifier(model, model.pipeline.transform(batch, distances));
    }
    requireFiniteScores(scores);
    return scores;
}

Matrix scoreWithoutOcclusionHandling(const Model& model, Index count, const FaceProvider& getFace) {
    requireLabels(model);
    const FittedPipeline& pipeline = model.pipeline;
    const auto& descriptors = model.gallery.getState().descriptors;
    Matrix inputs(descriptors ? descriptors->mean.size() : pipeline.getInputSize().getPixelCount(), count);
    parallelFor(count, [&](Index j) {
        inputs.col(j) = (descriptors ? applySteps(pipeline.getSpec().descriptor, getFace(j))
                                     : pipeline.getPreprocessor().transform(getFace(j)))
                            .reshaped();
    });
    return applyClassifier(model, descriptors ? inputs : pipeline.transform(inputs));
}

Comparison compareProbe(const Model& model, const AlignedFace& face, int person,
                        const std::vector<OcclusionMask>& occlusions, Index index) {
    return occlusions.empty() ? model.comparator->compare(face, model.gallery, person)
                              : model.comparator->compareVisible(face, occlusions[index], model.gallery, person);
}

bool isOccludedOrNoisy(const Model& model, const OcclusionMask& occlusion) {
    const float galleryNoise = computeUpperQuantile(model.gallery.getState().coder.value().noiseLevels);
    return occlusion.confidence > 0 || computeFusionWeight(occlusion.noiseLevel, galleryNoise) < 1;
}

void requireFiniteScores(const Matrix& scores) {
    if (!isFinite(scores))
        throw Error("The scores are too large for single precision. Add 'normalize' to the preprocessing.");
}

void requireLabels(const Model& model) {
    if (model.gallery.getPeople().empty())
        throw Error("This model was trained without labels, so it knows no people. Train on a dataset with labels.");
}

} // namespace facefactor
