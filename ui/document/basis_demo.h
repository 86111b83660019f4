#pragma once

#include "ui/document/run_entry.h"

namespace facefactor {

/// Trains four methods on the same synthetic faces, to compare parts-based and holistic bases. The last two are PCA and
/// sparse NMF. Each run holds only its model, its basis history and an explanatory note.
std::vector<RunEntry> trainBasisDemo(Monitor& progress, TrainingFeed& feed);

} // namespace facefactor
