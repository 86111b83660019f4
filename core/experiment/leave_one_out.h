#pragma once

#include "core/experiment/run.h"

namespace facefactor {

/// Whether each split leaves one image out of a gallery of raw features, so that the classifier's closed form can score
/// all of them from one fit.
bool hasClosedFormLeaveOneOut(const Dataset& dataset, const RunPlan& plan);

/// Computes the remaining results of such a run, which must have its model and its first result. Returns false, and
/// changes nothing, if face screening excludes an image.
bool scoreRemainingSplits(Run& run, PreprocessingCache& cache, const std::vector<Split>& splits);

} // namespace facefactor
