#pragma once

#include "core/pipeline/pipeline.h"

namespace facefactor {

/// The command-line options that train this pipeline, without settings that are at their defaults.
std::string formatCommandOptions(const PipelineConfig& config);

/// A short label, such as "nmf, rank=40".
std::string describe(const PipelineConfig& config);

/// A display title, such as "GKBNNMF, kernel linear". A pipeline that compares untransformed embeddings is named after
/// its network.
std::string formatTitle(const PipelineConfig& config);

} // namespace facefactor
