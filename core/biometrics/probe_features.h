#pragma once

#include "core/biometrics/scoring.h"

namespace facefactor {

/// Features x probes, as the model's classifier receives them, without the occlusion test. The arguments are as for
/// `scoreInputs`, but the model needs no labels.
Matrix computeProbeFeatures(const Model& model, const Matrix& inputs, const FaceProvider& getFace);

} // namespace facefactor
