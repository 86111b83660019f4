#pragma once

#include "core/pipeline/pipeline.h"

class QComboBox;

namespace facefactor {

/// A combo box that selects the shared defaults or those of a method's paper.
QComboBox* makePresetComboBox();

/// A configuration for `method` with the preset selected in `box`, if the method has that preset.
PipelineConfig makePresetConfig(const QComboBox& box, const Method& method);

/// The method's parameter specs, with the defaults of the pipeline's preset.
ParameterSpecs makePresetSpecs(const PipelineConfig& pipeline);

} // namespace facefactor
