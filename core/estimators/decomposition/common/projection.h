#pragma once

#include "core/estimators/decomposition/method.h"

namespace facefactor {

namespace setting {
enum class Projection { Orthonormal, PseudoInverse, Nnls, Robust, Regression };
inline constexpr Parameter<Projection> projection{
    "projection", "Projection", "orthonormal", "orthonormal, pseudo-inverse, nnls, robust",
    "How an image becomes features: its place in the span of the bases; its least-squares coefficients, as in the "
    "papers; or its non-negative coefficients. Robust finds the pixels that the bases cannot explain, such as a scarf, "
    "and leaves them out."};
enum class LinearProjection { Linear, Robust };
inline constexpr Parameter<LinearProjection> linearProjection{
    "projection", "Projection", "linear", "linear, robust",
    "Robust finds the pixels that the bases cannot explain, such as a scarf, and leaves them out."};
inline constexpr const char* robustProjection = "robust";
/// Every method with a robust projection has this parameter.
inline constexpr Parameter<std::string> descriptor{
    "descriptor",
    "Descriptor",
    "none",
    {},
    "With the robust projection: preprocessing steps, joined by +, by which the visible part of a face is compared, "
    "such as shrink:12000+joined. A last +lda:N keeps the N directions that best tell people apart. The bases check "
    "each probe, and take over where these fail.",
    true};
} // namespace setting

/// The transformer that `setting::projection` selects. `basisGram` is rank x rank, and `weights` (rank x inputs) maps
/// an input to its inner products with the bases.
Transformer makeBasisTransformer(const Parameters& parameters, const Matrix& basisGram, const Matrix& weights);

/// The same for bases `w` (pixels x rank) with training codes `v` (samples x rank).
Transformer makePixelTransformer(const FitContext& context, const Matrix& w, const Matrix& v);

/// The result whose features are W' (x - `mean`), with `directions` W (pixels x rank) as signed bases.
FitResult makeLinearResult(const FitContext& context, const Matrix& directions, const Vector& mean,
                           const std::string& caption);

} // namespace facefactor
