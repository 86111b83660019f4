#pragma once

#include "core/pipeline/preprocessed_dataset.h"
#include "core/pipeline/search_result.h"

namespace facefactor {

struct SearchOutcome {
    PipelineConfig config;
    SearchResult search{};
    /// Whether `config` has the robust projection.
    bool handlesOcclusion = false;
};

/// The request with the method "none", from which a search starts.
PipelineConfig makeSearchStart(const PipelineSpec& request);

/// Fills in what `request` leaves unset, without an embedding model. It reads no sample outside `samples`.
SearchOutcome searchPixelPipelines(const PipelineSpec& request, PreprocessingCache& cache, const Indices& samples,
                                   const std::optional<Corruption>& corruption, Monitor& monitor);

} // namespace facefactor
