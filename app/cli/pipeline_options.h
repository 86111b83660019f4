#pragma once

#include "app/cli/arguments.h"
#include "core/data/corruption.h"
#include "core/pipeline/pipeline.h"

namespace facefactor::cli {

/// The options that `train` and `evaluate` share: pipeline, training noise and dataset options.
Options makeTrainingOptions(const std::string& defaultMethod = PipelineConfig{}.method);
std::string getTrainingHelp();

/// Throws for an invalid name or value, so that it is reported before a dataset is read.
PipelineConfig parsePipelineConfig(const Arguments& arguments,
                                   const std::string& defaultMethod = PipelineConfig{}.method);

std::uint64_t parseSeedOption(const Arguments& arguments);

std::optional<CorruptionSpec> parseNoiseOption(const Arguments& arguments, const char* option);

} // namespace facefactor::cli
