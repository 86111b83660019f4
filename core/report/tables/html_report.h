#pragma once

#include "core/experiment/sweep/sweep_results.h"

namespace facefactor {

/// A self-contained page with all tables and plots. It contains no face images and loads no resources.
std::string formatHtmlReport(const SweepResults& sweep);

} // namespace facefactor
