#pragma once

#include "core/base/monitor.h"
#include "core/pipeline/preprocessed_dataset.h"

namespace facefactor {

struct ScreeningResult {
    /// The samples that show a face.
    Indices samples;
    /// Sentences that name the images which were left out, and those with several faces.
    Strings warnings{};
};

/// Leaves out blank images, and photos in which the extractor detects no face. If that is all of `samples`, they are
/// kept as images of something else; with pretrained features, that throws an Error instead.
ScreeningResult screenForFaces(const PreprocessedDataset& inputs, const Indices& samples,
                               Monitor& monitor = Monitor::silent());

} // namespace facefactor
