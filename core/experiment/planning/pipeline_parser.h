#pragma once

#include "core/experiment/planning/method_catalog.h"

namespace facefactor {

/// The only place where a pipeline's text is read. Throws an Error that names the field for an unknown name or a bad
/// value.
PipelineSpec parsePipeline(const PipelineConfig& config);

/// The defaults that `config.preset` gives `config.method`. Throws an Error for an unknown preset, or one that the
/// method lacks.
Preset getPreset(const PipelineConfig& config);

/// The parameters of the method and the classifier at those defaults.
Parameters getDefaultParameters(const PipelineConfig& config);

/// Whether a setting that is given for several methods at once applies to this one. It does not if the pipeline has no
/// such key, or if the value is a choice that only other methods offer.
bool isSettingApplicable(const PipelineConfig& config, const std::string& key, const std::string& value);

} // namespace facefactor
