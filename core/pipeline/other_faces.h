#pragma once

#include "core/base/monitor.h"
#include "core/pipeline/preprocessed_dataset.h"

namespace facefactor {

struct SampleFace {
    int sample;
    AlignedFace face;
};

/// The faces of `samples` other than each one's main face, in the order of `samples`. The extractor must detect faces.
std::vector<SampleFace> extractOtherFaces(const PreprocessedDataset& inputs, const Indices& samples, Monitor& monitor);

} // namespace facefactor
