#pragma once

#include "core/estimators/decomposition/fit_result.h"

namespace facefactor {

/// The value that each "auto" in `parameters` became in `fit`, by key: `fit.resolvedSettings`, plus the values that
/// follow from the shapes in `fit` and from the other parameters. A parameter without effect, such as the width of an
/// unused kernel, is omitted. The iteration limit is that of the main stage.
Settings collectResolvedSettings(const Parameters& parameters, const FitResult& fit);

/// For example "kernel.t=41.27, rank=60", with four significant digits. If the elements of `repeats` differ in a value,
/// it is given as a range, such as "kernel.t=40.8 to 41.27".
std::string describeResolvedSettings(const std::vector<Settings>& repeats);

} // namespace facefactor
