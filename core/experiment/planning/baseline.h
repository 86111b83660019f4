#pragma once

#include "core/biometrics/model.h"
#include "core/pipeline/pipeline.h"

namespace facefactor {

/// The pixel baseline's preprocessing: `steps` themselves, unless they embed the face. Then it is the same aligned
/// face, as pixels after the default steps.
std::vector<Step> getBaselineSteps(const std::vector<Step>& steps);

/// The pixel baseline: no method, on those steps, with the same augmentation, classifier and seed.
PipelineSpec makeBaselineSpec(const PipelineSpec& spec);

/// The baseline takes a missing pixel as its mean over the training images, in `set` and in the probes.
TrainingSet fillBaselineSet(TrainingSet set);
/// People x probes, for a model of `makeBaselineSpec`.
Matrix scoreBaseline(const Model& baseline, const Matrix& probes);

} // namespace facefactor
