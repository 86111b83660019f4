#pragma once

#include "core/estimators/decomposition/solvers/nmf_solver.h"
#include "core/estimators/graph/graph.h"

namespace facefactor {

/// lambda L, with L = D - S.
CodePenalty makeLaplacianPenalty(const Graph& graph, float lambda);

/// lambda Lc - (`repulsion` / largest eigenvalue of Lp) Lp, for the Laplacians Lc of `within` and Lp of `between`. A
/// `repulsion` below 1 keeps the objective bounded.
CodePenalty makeDiscriminantPenalty(const Graph& within, float lambda, const Graph& between, float repulsion);

/// The maximum number of samples for which exp(L) is stored as a dense matrix.
inline constexpr Index maxDenseExponentialSize = 2000;

/// An eigenvector of L with a lower eigenvalue is treated as constant on each connected component.
inline constexpr float minLaplacianEigenvalue = 0.005F;

/// lambda exp(min(t L, 8)) for L = D - S, where t times the `eigenpairCount`-th smallest eigenvalue is 8. Higher
/// eigenvectors are already suppressed at that weight, so the clamp changes little, and makes the matrix a multiple of
/// I plus a low-rank term.
CodePenalty makeScaledExponentialPenalty(const Graph& graph, float lambda, Index eigenpairCount);

/// lambda exp(D - S). An empty `lambda` scales the largest eigenvalue to about 30. Throws an Error if that eigenvalue
/// exceeds 1e20.
CodePenalty makeRawExponentialPenalty(const Graph& graph, std::optional<float> lambda);

/// The logarithm of the lambda that `makeRawExponentialPenalty` uses if it is given none.
float computeRawLogLambda(const Graph& graph);

/// lambda exp(I - D^-1/2 S D^-1/2)
CodePenalty makeNormalizedExponentialPenalty(const Graph& graph, float lambda);

/// The same matrix as a polynomial in the sparse adjacency matrix, with a relative error of about 1e-4.
CodePenalty makePolynomialExponentialPenalty(const Graph& graph, float lambda);

} // namespace facefactor
