#pragma once

#include "core/estimators/classifiers/classifier.h"

namespace facefactor {

// Kernel ridge regression for a gallery of more than `maxExactGallerySize` samples.

/// Adds the fitted matrices to `state`, which must hold the result of `fitFeatureScale`.
void fitLocalRidge(const LabeledFeatures& gallery, const Parameters& parameters, NamedMatrices& state);

/// Whether `state` comes from `fitLocalRidge`.
bool isLocalRidge(const NamedMatrices& state);

/// Classes x probes: the regression weights of the gallery samples, summed by class.
Matrix scoreLocalRidge(const LabeledFeatures& gallery, const NamedMatrices& state, const Parameters& parameters,
                       const Matrix& probes);

} // namespace facefactor
