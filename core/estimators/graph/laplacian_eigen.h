#pragma once

#include "core/estimators/graph/graph.h"

namespace facefactor {

/// The smallest eigenvalues of a graph Laplacian, with their eigenvectors.
struct LaplacianEigenpairs {
    /// In ascending order.
    Vector eigenvalues;
    /// Samples x eigenpairs, with unit-norm columns.
    Matrix eigenvectors;
};

/// The min(`count`, samples) smallest eigenpairs of D - S, or if `isNormalized` of I - D^-1/2 S D^-1/2.
LaplacianEigenpairs computeLaplacianEigenpairs(const Graph& graph, Index count, bool isNormalized = false);

} // namespace facefactor
