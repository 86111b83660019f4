#include "core/report/inspection/face_explanation.h"

#include "core/biometrics/scoring.h"
#include "core/data/image_operations.h"
#include "core/estimators/classifiers/similarity.h"
#include "core/estimators/decomposition/common/projection.h"
#include "core/estimators/metrics/identification.h"
#include "core/linalg/columns.h"
#include "core/report/inspection/match_explanation.h"
#include "core/report/inspection/reconstruction.h"

#include <algorithm>
#include <format>

namespace facefactor {
namespace {

/// Empty if the method has no such parameter.
std::string getProjectionName(const Model& model) {
    const Settings& settings = model.pipeline.getSpec().parameters.getSettings();
    const auto found = settings.find(setting::projection.key);
    return found == settings.end() ? "" : found->second;
}

/// People x probes, for `features` x probes in the space of the classifier's training set.
Matrix classifyFeatures(const Model& model, const Matrix& features) {
    const PipelineSpec& spec = model.pipeline.getSpec();
    return spec.classifier->decisionFunction(model.gallery.getClassifierInput(),
                                             model.gallery.getState().classifierState, spec.parameters, features);
}

Vector computeClassifierFeatures(const Model& model, const Image& face, const FaceExplanation& explanation) {
    const auto& descriptors = model.gallery.getState().descriptors;
    if (!descriptors || !explanation.occlusion)
        return model.pipeline.transform(explanation.input.reshaped());
    return reduceDescriptors(*descriptors, computeVisibleDescriptor(*descriptors, model.pipeline.getSpec().descriptor,
                                                                    face, *explanation.occlusion)
                                               .features);
}

/// The w for which `fused` = w `first` + (1 - w) `second`; 1 if the two are equal.
float solveFusionWeight(const Vector& fused, const Vector& first, const Vector& second) {
    const Vector difference = first - second;
    const float squaredNorm = difference.squaredNorm();
    return squaredNorm > 0 ? std::clamp((fused - second).dot(difference) / squaredNorm, 0.0F, 1.0F) : 1;
}

Vector computeBasisEvidence(const Model& model, const FaceExplanation& explanation) {
    const Index count = explanation.features.size();
    // The last column is the unchanged probe.
    Matrix variants = explanation.features.replicate(1, count + 1);
    variants.diagonal() = (explanation.predictedMean + explanation.rivalMean) / 2;
    const Matrix scores = classifyFeatures(model, variants);
    const Vector margins = scores.row(explanation.predictedPerson) - scores.row(explanation.rivalPerson);
    return margins(count) - margins.head(count).array();
}

Image reconstructInput(const Model& model, const FaceExplanation& explanation) {
    if (explanation.occlusion && explanation.occlusion->reconstruction.size() > 0)
        return explanation.occlusion->reconstruction;
    BasisImages bases = model.pipeline.getFitResult().bases;
    if (bases.images.size() == 0)
        return {};
    // Signed features keep all of the face that lies in the span of the bases.
    bases.isSigned = explanation.featureKind != FeatureKind::NonNegativeCodes;
    const BasisEncoding encoding = encodeFace(bases, explanation.input.reshaped());
    return reshapeToImage(reconstructFace(bases, encoding.coefficients, encoding.order), model.pipeline.getInputSize());
}

} // namespace

FeatureKind getFeatureKind(const Model& model) {
    const FitResult& fit = model.pipeline.getFitResult();
    if (model.gallery.getState().descriptors)
        return FeatureKind::Descriptors;
    if (fit.bases.images.cols() == 0 || fit.bases.images.cols() != fit.transformer.weights.rows())
        return FeatureKind::Values;
    if (fit.transformer.nnlsGram.size() > 0)
        return FeatureKind::NonNegativeCodes;
    const std::string projection = getProjectionName(model);
    if (!fit.bases.isSigned && (projection == "orthonormal" || projection == setting::robustProjection))
        return FeatureKind::OrthonormalCoordinates;
    const Matrix& features = model.gallery.getState().features.features;
    return (features.array() < 0).any() ? FeatureKind::SignedCodes : FeatureKind::NonNegativeCodes;
}

std::string describeClassifierInput(const Model& model) {
    const FitResult& fit = model.pipeline.getFitResult();
    if (fit.bases.isSigned || fit.codes.size() == 0 || model.gallery.getPeople().empty())
        return {};
    const FeatureKind kind = getFeatureKind(model);
    if (kind == FeatureKind::Descriptors)
        return "The classifier sees descriptors, not the non-negative codes H.";
    if (kind != FeatureKind::SignedCodes && kind != FeatureKind::OrthonormalCoordinates)
        return {};
    const std::string projection = getProjectionName(model);
    return "The classifier sees signed coordinates, not the non-negative codes H." +
           (projection.empty() ? "" : std::format(" The projection is {}; nnls keeps them non-negative.", projection));
}

FaceExplanation explainFace(const Model& model, const AlignedFace& face, int truePerson) {
    const PipelineSpec& spec = model.pipeline.getSpec();
    requireTransformer(*spec.method);
    FaceExplanation explanation{.input = model.pipeline.getPreprocessor().transform(face),
                                .featureKind = getFeatureKind(model)};
    explanation.input.reshaped() = model.pipeline.fillMissingValues(explanation.input.reshaped());
    std::vector<OcclusionMask> occlusions;
    explanation.scores =
        scoreInputs(model, explanation.input.reshaped(), [&](Index) { return face.image; }, nullptr, &occlusions);
    explanation.input.reshaped() = model.pipeline.fillMissingValues(explanation.input.reshaped());
    if (!occlusions.empty())
        explanation.occlusion = std::move(occlusions.front());
    const Indices ranking = findTopIndices(explanation.scores, std::min<Index>(2, explanation.scores.size()));
    explanation.predictedPerson = ranking.front();
    explanation.rivalPerson = truePerson != unlabeled && truePerson != ranking.front() ? truePerson
                              : ranking.size() > 1                                     ? ranking.back()
                                                                                       : unlabeled;

    explanation.features = computeClassifierFeatures(model, face.image, explanation);
    const LabeledFeatures& gallery = model.gallery.getClassifierInput();
    const Matrix* galleryFeatures = &gallery.features;
    VisibleFeatures visible;
    if (const auto& coder = model.gallery.getState().coder; coder && explanation.occlusion) {
        visible = computeVisibleFeatures(*coder, explanation.input, explanation.occlusion->visible);
        explanation.featureWeight =
            solveFusionWeight(explanation.scores, classifyFeatures(model, explanation.features),
                              scoreVisible(visible, gallery, *spec.classifier, spec.parameters));
        if (explanation.featureWeight < 0.5F) {
            explanation.featureKind = FeatureKind::VisibleCoordinates;
            explanation.features = visible.probe;
            explanation.featureWeight = 1 - explanation.featureWeight;
            galleryFeatures = &visible.gallery;
        }
    }

    const std::vector<Indices> columnsByPerson = groupIndicesByClass(gallery.labels, gallery.classCount);
    const auto computePersonMean = [&](int person) {
        return computeMeanColumn(gatherColumns(*galleryFeatures, columnsByPerson[person]));
    };
    explanation.galleryMean = computeMeanColumn(*galleryFeatures);
    explanation.predictedMean = computePersonMean(explanation.predictedPerson);
    if (explanation.rivalPerson != unlabeled) {
        explanation.rivalMean = computePersonMean(explanation.rivalPerson);
        if (const FeatureKind kind = explanation.featureKind; kind == FeatureKind::NonNegativeCodes ||
                                                              kind == FeatureKind::SignedCodes ||
                                                              kind == FeatureKind::OrthonormalCoordinates)
            explanation.basisEvidence = computeBasisEvidence(model, explanation);
    }
    explanation.reconstruction = reconstructInput(model, explanation);
    explanation.nearestImages = rankGalleryImages(model, *galleryFeatures, explanation.features);
    return explanation;
}

} // namespace facefactor
