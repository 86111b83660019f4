#include "core/io/models/model_restore.h"

#include "core/biometrics/calibration.h"
#include "core/biometrics/visible_comparator.h"
#include "core/experiment/planning/method_catalog.h"

#include <algorithm>
#include <format>
#include <ranges>

namespace facefactor::stored {
namespace {

/// The constants that release 0.2.0 compiled in and did not store. They must never change.
namespace release020 {
constexpr std::string_view embeddingModelId = "dlib";
constexpr float priorThreshold = 0.29F;
constexpr float priorSlope = 0.04F;
constexpr float maxThreshold = 0.9F;
constexpr ScorePrior scorePrior{0.8431F, 0.0137F, -0.0212, 0.1603, {0.0320, 0.1926, 0.7308, 0.0637},
                                0.72F,   0.92F,   0.66F,   0.998F, 0.931F};

EmbeddingModelSpec makeEmbeddingModelSpec() {
    EmbeddingModelSpec spec = findEmbeddingModel(embeddingModelId).getSpec();
    spec.scorePrior = scorePrior;
    return spec;
}

/// Enrolled images follow those that the factors have a column for. Without such a factor, all count as trained on.
int inferTrainingImageCount(const FitResult& fit, Index imageCount) {
    for (const char* name : {"H", "X", "E"}) {
        if (const auto factor = fit.factors.find(name); factor != fit.factors.end())
            return static_cast<int>(std::min(factor->second.cols(), imageCount));
    }
    return static_cast<int>(fit.codes.cols() > 0 ? std::min(fit.codes.cols(), imageCount) : imageCount);
}
} // namespace release020

FittedPipeline restorePipeline(PipelineSpec spec, FitResult fit, const DerivedEntries& entries) {
    constexpr Index maxPixelCount = Index{1} << 26;
    const ImageSize workingSize = entries.workingSize;
    requireModelEntry(workingSize.width > 0 && workingSize.height > 0 && workingSize.getPixelCount() <= maxPixelCount,
                      "working_size", std::format("have from 1 to {} pixels", maxPixelCount));
    requireModelEntry(!getStrategies(*spec.method).selector->selectsMethod(), "pipeline/method",
                      "name the method that was fitted, not a search");
    Preprocessor preprocessor(spec.steps, workingSize);
    requireModelEntry(preprocessor.getOutputSize() == entries.inputSize, "input_size",
                      std::format("be {}, the output of the preprocessing, but is {}",
                                  toText(preprocessor.getOutputSize()), toText(entries.inputSize)));

    const Parameters kernelDefaults(makeKernelParameters(), {});
    for (const auto& term : fit.transformer.kernel) {
        const auto expected = findKernelType(term.type).fit(kernelDefaults, Matrix::Identity(2, 2));
        requireModelEntry(std::ranges::equal(std::views::keys(term.values), std::views::keys(expected)),
                          "projector/kernel", std::format("have exactly the values of the kernel '{}'", term.type));
    }
    return {std::move(spec), std::move(preprocessor), std::move(fit)};
}

FaceGallery restoreGallery(const FittedPipeline& pipeline, FaceGallery::State gallery, const DerivedEntries& entries) {
    const Index imageCount = std::ssize(gallery.images);
    gallery.trainingImageCount =
        entries.trainingImageCount.value_or(release020::inferTrainingImageCount(pipeline.getFitResult(), imageCount));
    if (const auto& embeddings = entries.embeddings) {
        requireModelEntry(embeddings->cols() == imageCount, "embeddings", "have a column for each image");
        for (Index i = 0; i < imageCount; ++i)
            gallery.images[i].embedding = embeddings->col(i);
    }
    return {pipeline, std::move(gallery)};
}

void validateCropGeometry(const CropGeometry& geometry) {
    const auto& [sourceSize, x, y, width] = geometry;
    requireModelEntry(sourceSize.width > 0 && sourceSize.height > 0 && std::abs(x) < 2 && std::abs(y) < 2 &&
                          width > 0.01F && width < 4,
                      "framing", "have a positive size, and a face within twice that size");
}

/// The transformer and the classifier validate their own shapes when they run, so this runs them once.
void scoreBlankImage(const Model& model) {
    const Matrix input = Matrix::Constant(model.pipeline.getInputSize().getPixelCount(), 1, 0.5F);
    const Matrix& features = model.gallery.getState().features.features;
    const Index featureCount = model.pipeline.transform(input).rows();
    requireModelEntry(
        features.cols() == 0 || featureCount == features.rows(), "gallery/features",
        std::format("have {} rows, as the transformer outputs, but has {}", featureCount, features.rows()));
    const auto getBlankFace = [&](Index) -> Image {
        const ImageSize size = model.pipeline.getPreprocessor().getFaceSize();
        return Image::Zero(size.height, size.width);
    };
    if (const Index personCount = std::ssize(model.gallery.getPeople()); personCount > 0)
        requireModelEntry(scoreInputs(model, input, getBlankFace).rows() == personCount, "classifier_state",
                          "give a score for each person");
}

} // namespace

void restoreNetwork(PipelineConfig& pipeline, std::optional<std::string> storedNetwork) {
    if (storedNetwork) {
        pipeline.network = std::move(*storedNetwork);
    } else if (pipeline.preprocess && !pipeline.preprocess->empty()) {
        std::string& first = pipeline.preprocess->front();
        if (toLowerAscii(trimWhitespace(first)).starts_with("network"))
            first = toText(parseStep(first, release020::embeddingModelId));
    }
}

DerivedEntries deriveEntries(const Model& model) {
    DerivedEntries entries{model.pipeline.getPreprocessor().getWorkingSize(), model.pipeline.getInputSize(),
                           model.gallery.getState().trainingImageCount};
    ComparatorParameters parameters = model.comparator->getParameters();
    if (auto* spec = std::get_if<EmbeddingModelSpec>(&parameters)) {
        Matrix& embeddings = entries.embeddings.emplace(spec->dimension, std::ssize(model.gallery.getImages()));
        for (Index i = 0; i < embeddings.cols(); ++i)
            embeddings.col(i) = model.gallery.getImages()[i].embedding;
        entries.embeddingModel = std::move(*spec);
    } else {
        entries.normalizer = std::get<0>(std::move(parameters));
    }
    if (model.fallback)
        entries.fallback = *model.fallback;
    return entries;
}

Model restoreModel(ModelEntries entries) {
    DerivedEntries& derived = entries.derived;
    validateCropGeometry(entries.cropGeometry);
    Model model{.pipeline = restorePipeline(std::move(entries.spec), std::move(entries.fit), derived),
                .threshold = std::move(entries.threshold),
                .cropGeometry = entries.cropGeometry,
                .record = std::move(entries.record)};
    model.gallery = restoreGallery(model.pipeline, std::move(entries.gallery), derived);

    const bool lacksNormalizer = !derived.embeddings && !derived.normalizer;
    if (derived.normalizer)
        validateCohort(*derived.normalizer, model.gallery);
    ComparatorParameters parameters = std::move(derived.normalizer);
    if (derived.embeddings)
        parameters = derived.embeddingModel.value_or(release020::makeEmbeddingModelSpec());
    validateComparatorParameters(parameters, model.pipeline);
    model.comparator = makeComparator(model.gallery, std::move(parameters));

    if (model.pipeline.canTransform())
        scoreBlankImage(model);
    // Format 1 has no normalizer, but has the thumbnails that it is fitted to.
    if (lacksNormalizer && !model.gallery.getPeople().empty()) {
        // A normalizer without a cohort selects the comparator of the releases that wrote such files.
        model.comparator = makeComparator(model.gallery, ScoreNormalizer{});
        calibrateModel(model);
    }
    if (auto& fallback = derived.fallback) {
        requireModelEntry(derived.embeddings && fallback->gallery.getState().coder &&
                              !fallback->pipeline.getPreprocessor().detectsFaces() &&
                              fallback->gallery.getPeople() == model.gallery.getPeople(),
                          "fallback",
                          "be a robust model of the same people's whole crops, within a model of embeddings");
        model.fallback = std::make_shared<const Model>(std::move(*fallback));
    }
    return model;
}

ThresholdEntries deriveEntries(const DecisionThreshold& threshold) {
    const DecisionThreshold::State& state = threshold.getState();
    ThresholdEntries entries{.state = state, .misrankedScores = state.misrankedScores};
    if (const auto* empirical = std::get_if<EmpiricalThresholdParameters>(&state.parameters))
        entries.empirical = {empirical->priorWeight, empirical->gallerySizeRatio, empirical->priorThreshold,
                             empirical->priorSlope, empirical->maxThreshold};
    if (const auto* parametric = std::get_if<ParametricThresholdParameters>(&state.parameters))
        entries.parametric = {parametric->personCount, parametric->offset, parametric->prior, parametric->maxThreshold};
    return entries;
}

DecisionThreshold restoreThreshold(ThresholdEntries entries) {
    DecisionThreshold::State& state = entries.state;
    state.misrankedScores = entries.misrankedScores.value_or(std::vector<float>{});
    if (const auto& parametric = entries.parametric)
        state.parameters = ParametricThresholdParameters{parametric->personCount, parametric->offset,
                                                         parametric->prior.value_or(release020::scorePrior.threshold),
                                                         parametric->maxThreshold.value_or(release020::maxThreshold)};
    else if (const auto& empirical = entries.empirical)
        state.parameters = EmpiricalThresholdParameters{empirical->priorWeight, empirical->gallerySizeRatio,
                                                        empirical->priorThreshold.value_or(release020::priorThreshold),
                                                        empirical->priorSlope.value_or(release020::priorSlope),
                                                        empirical->maxThreshold.value_or(release020::maxThreshold)};
    else if (!state.nonMatedScores.empty())
        // Format 1 used the plain quantile, on scores without an upper bound.
        state.parameters = EmpiricalThresholdParameters{.maxThreshold = std::numeric_limits<float>::max()};
    return DecisionThreshold(std::move(state));
}

} // namespace facefactor::stored
