#pragma once

#include "core/biometrics/model.h"

namespace facefactor::stored {

// The conversions between a model and the entries of its file, with the migrations from earlier releases.

/// The entries that a `Model` holds in another form. An optional one may be missing from an earlier release's file.
struct DerivedEntries {
    ImageSize workingSize{};
    ImageSize inputSize{};
    std::optional<int> trainingImageCount{};
    /// Dimension x images.
    std::optional<Matrix> embeddings{};
    std::optional<EmbeddingModelSpec> embeddingModel{};
    std::optional<ScoreNormalizer> normalizer{};
    std::optional<Model> fallback{};
};

/// A model as it was read, before validation.
struct ModelEntries {
    PipelineSpec spec{};
    FitResult fit{};
    FaceGallery::State gallery{};
    DecisionThreshold threshold{};
    CropGeometry cropGeometry{};
    TrainingRecord record{};
    DerivedEntries derived{};
};

DerivedEntries deriveEntries(const Model& model);

/// Throws an Error that names the first entry which is inconsistent with the others.
Model restoreModel(ModelEntries entries);

/// The entry "caution". Release 0.2.0 stored only the first two members.
struct EmpiricalEntries {
    float priorWeight = 0;
    float gallerySizeRatio = 1;
    std::optional<float> priorThreshold{};
    std::optional<float> priorSlope{};
    std::optional<float> maxThreshold{};
};

/// The entry "crowd". Release 0.2.0 stored only the first two members.
struct ParametricEntries {
    int personCount = 1;
    float offset = 0;
    std::optional<ThresholdPrior> prior{};
    std::optional<float> maxThreshold{};
};

struct ThresholdEntries {
    /// Its `parameters` and `misrankedScores` are stored through the members below.
    DecisionThreshold::State state{};
    std::optional<EmpiricalEntries> empirical{};
    std::optional<ParametricEntries> parametric{};
    std::optional<std::vector<float>> misrankedScores{};
};

ThresholdEntries deriveEntries(const DecisionThreshold& threshold);
DecisionThreshold restoreThreshold(ThresholdEntries entries);

/// Sets the network of a stored pipeline. Release 0.2.0 stored none, and its step "network" means dlib's.
void restoreNetwork(PipelineConfig& pipeline, std::optional<std::string> storedNetwork);

} // namespace facefactor::stored
