#pragma once

#include "core/estimators/decomposition/method.h"

#include <string>

namespace facefactor {

/// What requires non-negative inputs, such as "nmf" or "the kernel chi2"; empty if nothing does. Throws an Error for an
/// invalid kernel.
std::string findNonNegativeRequirement(const Method& method, const Parameters& parameters);

/// The peak number of floats that a fit holds, including the data.
double estimateFitFloats(const Method& method, const TrainingShape& shape, const Parameters& parameters);

/// The bytes that all concurrent fits may use.
double getUsableMemoryBytes();

} // namespace facefactor
