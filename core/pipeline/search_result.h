#pragma once

#include "core/pipeline/pipeline.h"

namespace facefactor {

/// One candidate pipeline and its cross-validated result on training images.
struct Trial {
    PipelineConfig pipeline;
    /// Rank-1 accuracy, from 0 to 1.
    double accuracy = 0;
    /// A logistic loss of the margins, from 0 to 1. The search minimizes it.
    double marginLoss = 0;
};

/// How model selection chose a pipeline.
struct SearchResult {
    /// In the order tried; empty if the training images allow no cross-validation.
    std::vector<Trial> trials{};
    /// How the trials were validated, in whole sentences.
    std::string summary{};
};

} // namespace facefactor
