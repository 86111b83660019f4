#pragma once

#include "core/pipeline/preprocessing/preprocessor.h"

namespace facefactor {

struct PreprocessingStage {
    /// The step in command-line syntax; empty for the resize to the working size.
    std::string step;
    Image image;
};

/// The aligned `image`, and then the output of each further step. The last stage is the method's input.
std::vector<PreprocessingStage> computePreprocessingStages(const Preprocessor& preprocessor, const Image& image);

} // namespace facefactor
