#pragma once

#include "core/biometrics/model.h"

namespace facefactor {

/// Fits the model's comparator and threshold to its current gallery, and keeps its false accept rate. The gallery must
/// have thumbnails. Adds a warning for each pair of people who appear to be the same person.
void calibrateModel(Model& model);

} // namespace facefactor
