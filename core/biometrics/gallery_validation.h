#pragma once

#include "core/biometrics/face_gallery.h"

namespace facefactor {

/// Throws an Error that names the first entry whose shape or indices do not match the others or the pipeline.
void validateGallery(const FittedPipeline& pipeline, const FaceGallery::State& gallery);

} // namespace facefactor
