#pragma once

#include "core/estimators/decomposition/method.h"

namespace facefactor {

/// Calls `method.fit` with the seed that `setting::initSeed` gives, if any. A NaN in `context.x` is a missing value.
/// Throws an Error if the method cannot take those, or if all values are missing.
FitResult fitMethod(const Method& method, FitContext context);

/// Calls `fit` with `context` or, if its data has missing values, with a copy that has their mask and first estimates.
/// Throws an Error if all values are missing.
void runWithMissingMask(FitContext context, const std::function<void(FitContext&)>& fit);

/// The generator of the fit: that of `setting::initSeed` if it is set, and otherwise the context's.
Random resolveFitRandom(const FitContext& context);

/// Whether the method fits and transforms samples with missing values, under these parameters.
bool acceptsMissingValues(const Method& method, const Parameters& parameters);

/// Throws an Error unless `acceptsMissingValues`. `source` names their origin, such as "variable 'fea'".
void requireMissingValueSupport(const Method& method, const Parameters& parameters, const std::string& source);

/// Returns `inputs` (features x samples) with each NaN estimated by an `Imputer` of `fit`, ready for `transform`.
/// Throws an Error unless `acceptsMissingValues`.
Matrix fillMissingValues(const Method& method, const Parameters& parameters, const FitResult& fit, Matrix inputs);

} // namespace facefactor
