#pragma once

#include "core/estimators/decomposition/common/pixel_nmf.h"
#include "core/estimators/decomposition/common/training_graph.h"

namespace facefactor {

namespace setting {
inline constexpr Parameter<Auto<float>> lambda{
    "lambda",
    "Graph weight",
    autoValue,
    {0, 1e6},
    "Lambda: how strongly neighbours in the graph are drawn to the same code, for bases of unit length. Auto follows "
    "the graph: the more cleanly it falls into as many parts as there are bases, the higher."};
inline constexpr Parameter<Projection> graphProjection{
    "projection", "Projection", "regression", "orthonormal, pseudo-inverse, nnls, robust, regression",
    "How an image becomes features: its place in the span of the bases; its least-squares coefficients, as in the "
    "papers; or its non-negative coefficients. Regression predicts the training codes, which carry the graph's effect. "
    "Robust leaves out the pixels that the bases cannot explain."};
enum class BasisNorm { Unit, Free };
inline constexpr Parameter<BasisNorm> basisNorm{
    "basis-length",
    "Basis length",
    "unit",
    "unit, free",
    "Free runs the published updates, whatever the solver, and scales the bases only at the end. The graph's weight "
    "then depends on the scale of the start.",
    true};
} // namespace setting

/// The resolved weight of the Laplacian penalty.
struct GraphWeight {
    float lambda;
    /// An initialization from spectral clustering, if both `lambda` and `init` are "auto" and the rank is below the
    /// sample count.
    std::optional<Factors> initialFactors{};
};

GraphWeight resolveGraphWeight(FitContext& context, const Graph& graph);

/// An initialization from the spectral clustering of a Laplacian's `eigenvectors` (samples x at least the rank), if
/// `init` is "auto" and the rank is below the sample count; otherwise empty.
std::optional<Factors> initializeFromEigenvectors(FitContext& context, const Matrix& eigenvectors);

/// The papers' initialization, unscaled and uniform in (0, 1), if init=random and basis-length=free; otherwise empty.
std::optional<Factors> initializeAsPublished(FitContext& context);

/// Factorizes the training matrix with `penalty` on the codes, as `setting::basisNorm` selects. If `initial` is empty,
/// `init` selects the initialization.
FitResult fitGraphNmf(FitContext& context, CodePenalty penalty, std::optional<Factors> initial);

} // namespace facefactor
