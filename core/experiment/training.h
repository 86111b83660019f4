#pragma once

#include "core/experiment/planning/pipeline_plan.h"

namespace facefactor {

struct TrainingOptions {
    /// Noise on the training images.
    std::optional<Corruption> corruption{};
    /// False for a model that is only scored, which needs no thumbnails or fingerprint.
    bool isKept = true;
    /// Calibrates the threshold, and measures a kept model's crop geometry.
    bool isCalibrated = false;
    /// May be null.
    DistanceCache* distances = nullptr;
};

/// Trains on those of `samples` that show a face: model selection, fit, then calibration. `plan` must have been made
/// for these samples.
Model trainModel(PreprocessingCache& cache, const Indices& samples, const PipelinePlan& plan, Monitor& monitor,
                 const TrainingOptions& options = {});

/// The same after parsing and planning `config`, which throws an Error before any work if it cannot train.
Model planAndTrainModel(PreprocessingCache& cache, const Indices& samples, const PipelineConfig& config,
                        Monitor& monitor, const TrainingOptions& options = {});

} // namespace facefactor
