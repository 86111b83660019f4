#pragma once

#include "core/biometrics/comparator.h"
#include "core/biometrics/crop_geometry.h"
#include "core/pipeline/search_result.h"

namespace facefactor {

/// A model's provenance. Identification uses none of it.
struct TrainingRecord {
    std::string datasetName{};
    std::string datasetFingerprint{};
    /// The method's initialization and fit, and any model selection; without preprocessing or the classifier.
    double fitSeconds = 0;
    /// Set if model selection chose the pipeline.
    std::optional<SearchResult> search{};
    /// Warnings about the training, in complete sentences.
    Strings warnings{};
    /// "key=value" for each change that reading or training noise made to the input. Unset in files of 0.2.0 and
    /// before.
    std::optional<Strings> inputChanges{};
};

/// A trained recognizer. An image passes through its members in order.
struct Model {
    /// Image to features.
    FittedPipeline pipeline{};
    /// Features to a ranking of the known people.
    FaceGallery gallery{};
    /// The face and its best candidate to a comparison score. It belongs to `gallery`.
    std::shared_ptr<const Comparator> comparator{};
    /// That score to a decision. It is uncalibrated until `calibrateModel` runs.
    DecisionThreshold threshold{};
    /// How to crop a photo if the pipeline detects no faces itself.
    CropGeometry cropGeometry{};
    TrainingRecord record{};
    /// Null, or for a model of embeddings, a calibrated robust model of the same people and of their whole crops. It
    /// answers for a probe that this model cannot match, if its bases find that probe occluded or noisy.
    std::shared_ptr<const Model> fallback{};
};

/// Fits the method to `set`, then builds the gallery. Evaluation, model selection, clustering and sweeps all train
/// here, and score with `scoreInputs`. `distances` may be null. Throws an Error if the fit diverges.
Model fitModel(const PipelineSpec& spec, const TrainingSet& set, const Random& random, Monitor& monitor,
               DistanceCache* distances = nullptr);

/// The second half of `fitModel`, for a `fit` that was made elsewhere.
Model assembleModel(const PipelineSpec& spec, const TrainingSet& set, FitResult fit,
                    DistanceCache* distances = nullptr);

} // namespace facefactor
