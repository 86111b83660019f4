#pragma once

#include "core/biometrics/model.h"
#include "core/pipeline/preprocessed_dataset.h"

namespace facefactor {

/// A test sample as a model with a fallback receives it. The corruption goes onto the whole crop, before the face is
/// detected, so that the model and its fallback get one image.
inline AlignedFace makeFallbackProbe(const Model& model, PreprocessingCache& cache, int sample,
                                     const std::optional<Corruption>& corruption) {
    Image crop = cache.getPreprocessed(model.fallback->pipeline.getSpec().steps).getFaceImage(sample, corruption);
    auto [face, faceCount] = corruption ? model.pipeline.getExtractor().extractMainFace({crop})
                                        : cache.getPreprocessed(model.pipeline.getSpec().steps).getMainFace(sample);
    face.visibleFraction = faceCount > 0 ? 1 : 0;
    face.fallbackImage = std::move(crop);
    return face;
}

} // namespace facefactor
