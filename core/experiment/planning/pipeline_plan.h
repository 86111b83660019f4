#pragma once

#include "core/data/split.h"
#include "core/experiment/planning/pipeline_parser.h"

#include <span>

namespace facefactor {

/// A pipeline that is adapted to a dataset and known to be able to train on it.
struct PipelinePlan {
    PipelineSpec spec;
    /// The images are uncropped, so a step that finds the face was put first.
    bool hasAddedFaceStep = false;
    /// How many such trainings fit in memory at once.
    int maxConcurrency = 1;
};

/// What a dataset's samples are, which decides the default steps.
enum class SampleKind { CroppedFaces, UncroppedPhotos, FeatureVectors };

/// Reads at most six of `samples`.
SampleKind detectSampleKind(const Dataset& dataset, const Indices& samples);

/// Unless the user gave steps: finds the face first in uncropped photos, and leaves feature vectors unchanged.
PipelineSpec adaptDefaultSteps(PipelineSpec spec, SampleKind kind);

/// Adapts `spec` to the first split's training images, and validates it for those of every split. Throws an Error that
/// names the field if it cannot train on one of them.
PipelinePlan planPipeline(const Dataset& dataset, PipelineSpec spec, std::span<const Split> splits);

/// The validation alone, for one set of training samples. It reads no pixels. Returns `PipelinePlan::maxConcurrency`.
int validateTrainingSamples(const Dataset& dataset, const Indices& samples, const PipelineSpec& spec);

} // namespace facefactor
