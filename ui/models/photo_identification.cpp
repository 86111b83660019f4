#include "ui/models/photo_identification.h"

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/registry.h"
#include "core/data/image_operations.h"
#include "core/io/files/qt_text.h"
#include "core/report/figures/figure.h"
#include "core/report/inspection/match_explanation.h"
#include "core/report/inspection/reconstruction.h"
#include "core/report/inspection/run_faces.h"
#include "ui/style/images.h"

#include <QCoreApplication>

#include <algorithm>

namespace facefactor {
namespace {

struct IdentificationText {
    Q_DECLARE_TR_FUNCTIONS(IdentificationText)
};

constexpr Index imagesPerRow = 4;

Image corruptProbe(Image face, const ProbeCorruption& corruption) {
    if (corruption.noise.level > 0)
        face = applyCorruption(std::move(face), corruption.noise, Random(1));
    if (findById(getCorruptionTypes(), corruption.occlusionKind, "noise", field::noise).level.type !=
        ParameterType::Integer)
        return applyCorruption(std::move(face), {corruption.occlusionKind, corruption.occlusionFraction}, Random(1));
    const auto side = std::min<Index>(std::lround(corruption.occlusionFraction * face.cols()), face.rows());
    auto square = face.block((face.rows() - side) / 2, (face.cols() - side) / 2, side, side);
    square = applyCorruption(square, {corruption.occlusionKind, static_cast<double>(side)}, Random(1));
    return face;
}

std::vector<CaptionedImage> renderTopBases(const Model& model, const Image& input) {
    const BasisImages& bases = model.pipeline.getFitResult().bases;
    std::vector<CaptionedImage> images;
    if (bases.images.size() == 0)
        return images;
    const BasisEncoding parts = encodeFace(bases, input.reshaped());
    for (Index rank = 0; rank < std::min(imagesPerRow, bases.images.cols()); ++rank) {
        const int basis = parts.order[rank];
        images.push_back(
            {renderBasisImage(model, basis), IdentificationText::tr("#%1").arg(basis + 1),
             IdentificationText::tr("Its weight in this face is %1").arg(parts.coefficients(basis), 0, 'g', 3)});
    }
    return images;
}

std::vector<CaptionedImage> renderOcclusionImages(const Image& face, const Image& input, const OcclusionMask& mask) {
    const bool isUnoccluded = mask.getOccludedFraction() == 0;
    return {{toQImage(toBytes(face)), IdentificationText::tr("Probe"),
             IdentificationText::tr("What the box holds, with any noise")},
            {tintRegions(face, 1 - mask.visible.array()),
             isUnoccluded ? IdentificationText::tr("No mask")
                          : IdentificationText::tr("Mask %1%").arg(100 * mask.getOccludedFraction(), 0, 'f', 0),
             IdentificationText::tr("The bases cannot explain the orange pixels, so those do not count")},
            {makeNormalizedImage(isUnoccluded ? mask.reconstruction
                                              : Image((mask.visible.array() > 0).select(input, mask.reconstruction))),
             IdentificationText::tr("Rebuilt"),
             isUnoccluded
                 ? IdentificationText::tr("The face as the bases rebuild it")
                 : IdentificationText::tr("Beneath the mask, the face that the bases rebuild from the other pixels")}};
}

IdentificationExplanation buildExplanation(const Model& model, const AlignedFace& aligned,
                                           const IdentificationResult& identification) {
    const Image& face = aligned.image;
    const Image input = model.pipeline.getPreprocessor().transform(aligned);
    const int best = identification.getNearestPerson();
    const bool isOccluded = identification.occlusion && identification.occlusion->getOccludedFraction() > 0;
    IdentificationExplanation explanation;
    if (identification.occlusion)
        explanation.occlusion = renderOcclusionImages(face, input, *identification.occlusion);
    // The sensitivity map is valid only for an unoccluded face.
    if (!isOccluded)
        explanation.probe = {{toQImage(toBytes(face)), IdentificationText::tr("Face"),
                              IdentificationText::tr("What the box holds, with any noise")},
                             {makeNormalizedImage(input), IdentificationText::tr("Input"),
                              IdentificationText::tr("The face after preprocessing")},
                             {tintRegions(face, computeOcclusionSensitivity(model, face, best)),
                              IdentificationText::tr("Regions"),
                              IdentificationText::tr("Hiding the orange regions lowers the score of %1 most")
                                  .arg(formatPersonName(model, best))}};
    if (!model.pipeline.getExtractor().getTraits().outputsImage && !explanation.probe.empty())
        explanation.probe.erase(explanation.probe.begin() + 1);
    for (const int image : findBestMatchImages(model, aligned, identification, imagesPerRow))
        explanation.nearest.push_back({toQImage(model.gallery.getImages()[image].thumbnail),
                                       toQString(getGalleryPersonName(model, image)),
                                       toQString(model.gallery.getImages()[image].name)});
    explanation.bases = renderTopBases(model, isOccluded ? identification.occlusion->reconstruction : input);
    return explanation;
}

} // namespace

PhotoIdentification identifyPhotoFaces(const Model& model, const Photo& photo, const std::vector<FaceBox>& faces,
                                       int selected, const ProbeCorruption& corruption) {
    const FaceIdentifier identifier(model);
    std::vector<AlignedFace> aligned = identifier.extractFaces(photo, faces);
    PhotoIdentification result{.overlays = std::vector<QImage>(faces.size())};
    parallelFor(std::ssize(aligned), [&](Index i) {
        AlignedFace& face = aligned[i];
        if (Image corrupted = corruptProbe(face.image, corruption); corrupted != face.image) {
            result.overlays[i] = makeDifferenceOverlay(face.image, corrupted);
            face.embedding = model.pipeline.getExtractor().makeFace(corrupted).embedding;
            face.image = std::move(corrupted);
            if (face.fallbackImage.size() > 0)
                face.fallbackImage = corruptProbe(std::move(face.fallbackImage), corruption);
        }
    });
    result.results = identifier.identify(aligned);
    if (selected >= 0 && selected < std::ssize(aligned)) {
        result.explanation =
            result.results[selected].isFromFallback
                ? buildExplanation(*model.fallback, {aligned[selected].fallbackImage}, result.results[selected])
                : buildExplanation(model, aligned[selected], result.results[selected]);
        result.face = std::move(aligned[selected]);
    }
    return result;
}

QImage renderBasisImage(const Model& model, int basis) {
    const BasisImages& bases = model.pipeline.getFitResult().bases;
    const Image image = reshapeToImage(bases.images.col(basis), model.pipeline.getInputSize());
    return bases.isSigned ? makeDivergingImage(image) : makeNormalizedImage(image);
}

QString formatPersonName(const Model& model, int person) {
    return toQString(model.gallery.getPeople()[person]).replace('_', ' ');
}

QString formatDecision(const Model& model, const IdentificationResult& identification) {
    if (identification.decision == Decision::Match)
        return formatPersonName(model, identification.getNearestPerson());
    if (identification.decision == Decision::PossibleMatch)
        return IdentificationText::tr("Probably %1").arg(formatPersonName(model, identification.getNearestPerson()));
    return identification.decision == Decision::NoMatch ? IdentificationText::tr("Unknown")
                                                        : IdentificationText::tr("Cannot tell");
}

QString explainPenalty(const QualityPenalty& penalty) {
    return penalty.issue == QualityIssue::None
               ? QString()
               : IdentificationText::tr(" That is %1 more than usual, since the face is %2.")
                     .arg(QString::number(penalty.thresholdOffset, 'f', 2),
                          toQString(getQualityIssueName(penalty.issue)));
}

QString explainDecision(const Model& model, const IdentificationResult& identification) {
    if (identification.decision == Decision::Uncalibrated)
        return IdentificationText::tr("%1 The list below is only a guess.")
            .arg(toQString(model.threshold.getState().problem))
            .trimmed();
    const QString nearest = formatPersonName(model, identification.getNearestPerson());
    if (identification.isSuppressed)
        return IdentificationText::tr("The nearest is %1, but another face in this photo is more like them.")
            .arg(nearest);
    return (identification.decision == Decision::PossibleMatch
                ? IdentificationText::tr("The match with %1 falls just short: its strength is %2, and a name needs %3.")
            : identification.decision == Decision::Match
                ? IdentificationText::tr(
                      "This face is near enough to the images of %1: the match has a strength of %2, and a "
                      "name needs %3.")
                : IdentificationText::tr(
                      "The nearest is %1, but this face is too far from their images: the match has a "
                      "strength of %2, and a name needs %3."))
               .arg(nearest, QString::number(identification.comparisonScore, 'f', 2),
                    QString::number(identification.threshold, 'f', 2)) +
           explainPenalty(identification.penalty);
}

} // namespace facefactor
