#pragma once

#include "core/data/corruption.h"
#include "core/data/dataset.h"
#include "core/pipeline/pipeline.h"

namespace facefactor {

/// Throws an Error if `noise` removes pixels and the method, a setting or a step of `spec` cannot take missing values.
void checkMissingValues(const PipelineSpec& spec, const std::optional<CorruptionSpec>& noise);

/// The same if one of `samples` has missing values, or the pipeline's own augmentation removes pixels.
void checkMissingValues(const PipelineSpec& spec, const Dataset& dataset, const Indices& samples);

} // namespace facefactor
