#pragma once

#include "core/experiment/run.h"

#include <QString>

namespace facefactor {

/// For example "400 images · 40 people · 2 excluded".
QString formatDatasetCounts(const Dataset& dataset);

/// Explains why `run` has no per-image results and how to get them; empty if it has some. `run` may be null.
QString explainMissingResults(const Run* run);

/// The accuracy of the pixel baseline, such as "96.1%"; empty if there is none, or the run is itself the baseline.
QString formatBaseline(const Run& run);

/// A sentence with the estimated TPIR on new photos; empty if the model cannot identify anyone.
QString describeExpectedTpir(const Run& run);

} // namespace facefactor
