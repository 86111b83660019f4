#pragma once

#include "core/vision/embedding_model.h"
#include "core/vision/face_quality.h"

namespace facefactor {

/// What the face adds to a threshold; 0 if the prior has no quality model.
float computeQualityOffset(const AlignedFace& face, const ScorePrior& prior);

/// The same with its most likely cause, which costs a pass of the detector if the offset is positive.
QualityPenalty assessFaceQuality(const AlignedFace& face, const EmbeddingModel& model);

/// The same for a probe that is compared with a gallery. A sharp face, such as a profile or a masked one, adds nothing:
/// it resembles others of its kind, but not a gallery of ordinary photos.
QualityPenalty assessProbeQuality(const AlignedFace& face, const ScorePrior& prior);

} // namespace facefactor
