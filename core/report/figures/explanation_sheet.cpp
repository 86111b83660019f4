#include "core/report/figures/explanation_sheet.h"

#include "core/base/error.h"
#include "core/data/image_operations.h"
#include "core/estimators/metrics/identification.h"
#include "core/io/files/qt_text.h"
#include "core/report/inspection/face_explanation.h"
#include "core/report/inspection/match_explanation.h"
#include "core/report/inspection/reconstruction.h"

#include <algorithm>
#include <format>

namespace facefactor {
namespace {

struct ExplanationSheetOptions {
    /// The number of bases shown that favor the predicted person, at most.
    Index supportingBasisCount = 4;
    /// The number that favor the rival, at most.
    Index opposingBasisCount = 2;
    /// The number of gallery images shown, at most.
    Index nearestImageCount = 6;
    /// The number of features drawn as bars, at most.
    Index maxBarCount = 120;
    /// Occlusion sensitivity needs a face with at least this many pixels on each side.
    int minSensitivitySide = 6;
};
constexpr ExplanationSheetOptions explanationSheetOptions;

void appendImage(ImageBlock& block, QImage image, const std::string& caption) {
    block.images.push_back(std::move(image));
    block.captions << toQString(caption);
}

/// Missing pixels are black.
QImage renderGivenFace(const Image& face) {
    return makeGrayscaleImage(face.array().isNaN().select(0.0F, face));
}

/// Maps the range of `reference` to black through white.
QImage renderInRangeOf(const Image& image, const Image& reference) {
    const float minimum = reference.minCoeff();
    return makeGrayscaleImage((image.array() - minimum) / std::max(reference.maxCoeff() - minimum, 1e-20F));
}

std::string describeFeatureKind(const Model& model, FeatureKind kind) {
    switch (kind) {
    case FeatureKind::NonNegativeCodes:
        return "non-negative codes";
    case FeatureKind::SignedCodes:
        return "signed coefficients of the bases";
    case FeatureKind::OrthonormalCoordinates:
        return "signed coordinates on the orthonormalised bases";
    case FeatureKind::Descriptors:
        return "descriptors";
    case FeatureKind::VisibleCoordinates:
        return "coordinates from the visible pixels";
    case FeatureKind::Values:
        break;
    }
    return model.pipeline.getSpec().method->id != "none"            ? "the method's outputs"
           : model.pipeline.getExtractor().getTraits().outputsImage ? "the preprocessed values"
                                                                    : "the embedding";
}

class ExplanationSheetBuilder {
public:
    ExplanationSheetBuilder(const Model& model, const NamedFace& probe)
        : model_(model), probe_(probe), people_(model.gallery.getPeople()), truePerson_(findTruePerson()),
          explanation_(explainFace(model, probe.face, truePerson_)), decidingBases_(selectDecidingBases()) {}

    [[nodiscard]] ExplanationSheet build(const std::function<Image(int)>& getGalleryImage) const {
        return {toQString(formatHeadline()), toQString(formatScores()),        makeFaceBlock(), makeCodeBars(),
                makeEvidenceBlock(),         makeNearestBlock(getGalleryImage)};
    }

private:
    [[nodiscard]] int findTruePerson() const {
        const auto found = std::ranges::find(people_, probe_.person);
        return found == people_.end() ? unlabeled : static_cast<int>(found - people_.begin());
    }

    [[nodiscard]] const std::string& getPredictedName() const { return people_[explanation_.predictedPerson]; }

    /// The bases with the most evidence for the predicted person, and then those for the rival.
    [[nodiscard]] Indices selectDecidingBases() const {
        Indices bases;
        const auto appendLargest = [&](const Vector& evidence, Index count) {
            for (const int basis : findTopIndices(evidence, std::min(count, evidence.size()))) {
                if (evidence(basis) > 0)
                    bases.push_back(basis);
            }
        };
        appendLargest(explanation_.basisEvidence, explanationSheetOptions.supportingBasisCount);
        appendLargest(-explanation_.basisEvidence, explanationSheetOptions.opposingBasisCount);
        return bases;
    }

    [[nodiscard]] std::string formatHeadline() const {
        if (probe_.person.empty())
            return std::format("The best match is {}", getPredictedName());
        if (truePerson_ == unlabeled)
            return std::format("{} is not enrolled; the best match is {}", probe_.person, getPredictedName());
        return truePerson_ == explanation_.predictedPerson
                   ? std::format("{} is recognised", probe_.person)
                   : std::format("{} is taken for {}", probe_.person, getPredictedName());
    }

    [[nodiscard]] std::string formatScores() const {
        const Vector& scores = explanation_.scores;
        std::string text = std::format("{}: the classifier scores {} at {:.3g}", probe_.name, getPredictedName(),
                                       scores(explanation_.predictedPerson));
        if (const int rival = explanation_.rivalPerson; rival != unlabeled)
            text += std::format(", and {} at {:.3g} (rank {} of {})", people_[rival], scores(rival),
                                (scores.array() >= scores(rival)).count(), scores.size());
        text += ".";
        if (explanation_.featureWeight < 0.995F)
            text += std::format(" The features below give {:.0f}% of each score, and {} the rest.",
                                100 * explanation_.featureWeight,
                                describeFeatureKind(model_, explanation_.featureKind == FeatureKind::VisibleCoordinates
                                                                ? getFeatureKind(model_)
                                                                : FeatureKind::VisibleCoordinates));
        return text;
    }

    [[nodiscard]] ImageBlock makeFaceBlock() const {
        const Image& input = explanation_.input;
        ImageBlock block{"The face"};
        appendImage(block, renderGivenFace(probe_.face.image), "As tested");
        appendImage(block, renderInRangeOf(input, input),
                    hasMissingValues(probe_.face.image) ? "Preprocessed,\nfilled in" : "Preprocessed");
        if (const Image& reconstruction = explanation_.reconstruction; reconstruction.size() > 0)
            appendImage(block, renderInRangeOf(reconstruction, input),
                        std::format("Reconstructed\nerror {:.0f}%",
                                    100 * computeReconstructionError(input.reshaped(), reconstruction.reshaped())));
        return block;
    }

    /// All features if they fit; otherwise the deciding ones and those in which the two people differ most.
    [[nodiscard]] Indices selectDrawnFeatures() const {
        const Vector& other = explanation_.rivalMean.size() > 0 ? explanation_.rivalMean : explanation_.galleryMean;
        Vector priority = (explanation_.predictedMean - other).cwiseAbs();
        priority(decidingBases_).setConstant(std::numeric_limits<float>::max());
        Indices features = findTopIndices(priority, std::min(explanationSheetOptions.maxBarCount, priority.size()));
        std::ranges::sort(features);
        return features;
    }

    [[nodiscard]] CodeBars makeCodeBars() const {
        const Indices drawn = selectDrawnFeatures();
        // The mean face would dominate signed features, and is the same in every row.
        const bool isCentered = explanation_.featureKind != FeatureKind::NonNegativeCodes;
        std::string title = "What the classifier saw: " + describeFeatureKind(model_, explanation_.featureKind);
        if (isCentered)
            title += ", minus the gallery's mean";
        if (std::ssize(drawn) < explanation_.features.size())
            title += std::format("; the {} of {} in which these people differ most", drawn.size(),
                                 explanation_.features.size());
        CodeBars bars{toQString(title)};
        const auto appendRow = [&](const std::string& name, const Vector& features) {
            const Vector values = isCentered ? Vector(features - explanation_.galleryMean) : features;
            bars.values.conservativeResize(bars.values.rows() + 1, std::ssize(drawn));
            bars.values.bottomRows(1) = values(drawn).transpose();
            bars.rowNames << toQString(name);
        };
        appendRow(getPredictedName() + "\npredicted, mean", explanation_.predictedMean);
        appendRow("This face", explanation_.features);
        if (const int rival = explanation_.rivalPerson; rival != unlabeled)
            appendRow(people_[rival] + (rival == truePerson_ ? "\ntrue, mean" : "\nrunner-up, mean"),
                      explanation_.rivalMean);
        for (const int basis : decidingBases_)
            bars.markedColumns[static_cast<int>(std::ranges::find(drawn, basis) - drawn.begin())] =
                QString("#%1").arg(basis + 1);
        return bars;
    }

    [[nodiscard]] ImageBlock makeRegionBlock() const {
        const Image face = fillWithMean(probe_.face.image);
        ImageBlock block{"The regions that decided"};
        if (const auto& mask = explanation_.occlusion; mask && mask->getOccludedFraction() > 0)
            appendImage(block, tintRegions(face, 1 - mask->visible.array()), "Orange is masked as an occlusion");
        else if (std::min(face.rows(), face.cols()) >= explanationSheetOptions.minSensitivitySide)
            appendImage(block,
                        tintRegions(face, computeOcclusionSensitivity(model_, face, explanation_.predictedPerson)),
                        "Hiding the orange regions lowers\nthe score of " + getPredictedName() + " most");
        return block;
    }

    [[nodiscard]] ImageBlock makeEvidenceBlock() const {
        if (decidingBases_.empty())
            return makeRegionBlock();
        const FitResult& fit = model_.pipeline.getFitResult();
        ImageBlock block{"The bases that decided, and their part of the margin"};
        for (const int basis : decidingBases_) {
            Image image = reshapeToImage(fit.bases.images.col(basis), model_.pipeline.getInputSize());
            image /= std::max(image.cwiseAbs().maxCoeff(), 1e-30F);
            const float evidence = explanation_.basisEvidence(basis);
            appendImage(block, makeGrayscaleImage(fit.bases.isSigned ? Image(image.array() / 2 + 0.5F) : image),
                        std::format("#{} {:+.2g}\nfor {}", basis + 1, evidence,
                                    evidence > 0 ? getPredictedName() : people_[explanation_.rivalPerson]));
        }
        return block;
    }

    /// The nearest image of each of the two people is included, whatever its rank.
    [[nodiscard]] ImageBlock makeNearestBlock(const std::function<Image(int)>& getGalleryImage) const {
        const std::vector<GalleryImage>& images = model_.gallery.getImages();
        Indices missingPeople{explanation_.predictedPerson, explanation_.rivalPerson};
        std::erase(missingPeople, unlabeled);
        ImageBlock block{"The nearest training images in these features"};
        for (int rank = 1; const int image : explanation_.nearestImages) {
            const int person = images[image].person;
            const bool isRequired = std::erase(missingPeople, person) > 0;
            if (isRequired ||
                std::ssize(block.images) + std::ssize(missingPeople) < explanationSheetOptions.nearestImageCount)
                appendImage(block,
                            renderGivenFace(getGalleryImage ? getGalleryImage(image)
                                                            : Image(images[image].thumbnail.cast<float>() / 255)),
                            std::format("{}\nrank {}", people_[person], rank));
            ++rank;
        }
        return block;
    }

    const Model& model_;
    const NamedFace& probe_;
    const Strings& people_;
    int truePerson_;
    FaceExplanation explanation_;
    Indices decidingBases_;
};

} // namespace

ExplanationSheet makeExplanationSheet(const Model& model, const NamedFace& probe,
                                      const std::function<Image(int)>& getGalleryImage) {
    if (model.fallback && FaceIdentifier(model).identify(std::vector{probe.face}).front().isFromFallback) {
        ExplanationSheet sheet =
            makeExplanationSheet(*model.fallback, {probe.name, {probe.face.fallbackImage}, probe.person});
        sheet.summary += " The face network found no match in this occluded or noisy face, so the bases answered.";
        return sheet;
    }
    return ExplanationSheetBuilder(model, probe).build(getGalleryImage);
}

ExplanationSheet makeExplanationSheet(const NearestSampleFinder& finder, int testSample, Monitor& monitor) {
    const Run& run = finder.getRun();
    requireExplainable(*run.model->pipeline.getSpec().method);
    const Model& model = finder.getSplitModel(monitor);
    return makeExplanationSheet(model,
                                {run.dataset->samples[testSample].name, finder.getTestFace(testSample),
                                 getPersonName(*run.dataset, testSample)},
                                [&](int image) { return finder.getGalleryImage(image); });
}

void requireExplainable(const Method& method) {
    if (!method.canTransform())
        throw Error("Your own method ran as a command, and the features of its test images are not stored, so its "
                    "results cannot be explained.",
                    field::method);
}

} // namespace facefactor
