#pragma once

#include "core/estimators/decomposition/common/parameters.h"
#include "core/estimators/decomposition/common/projection.h"
#include "core/estimators/decomposition/common/training_graph.h"
#include "core/linalg/svd.h"

namespace facefactor {

namespace setting {
inline constexpr Parameter<double> shrinkage{
    "shrinkage",
    "Shrinkage",
    "1",
    {0, 1e4},
    "Added to the scatter that is inverted, as a multiple of its mean eigenvalue. It keeps directions that fit only "
    "the training images from winning."};
} // namespace setting

/// The PCA subspace in which LPP is solved: all components, up to the larger of 1000 and the rank.
PrincipalComponents computePcaSubspace(const FitContext& context);

/// Throws an Error if the rank exceeds that of the centered training matrix.
void validateSubspaceRank(const TrainingShape& shape, const Parameters& parameters);

/// The matrices of the locality-preserving projections.
struct LppScatter {
    PrincipalComponents pca;
    Graph graph;
    /// Z L Z' and Z D Z', for the principal component scores Z and the graph's Laplacian L and degree matrix D.
    Matrix laplacian;
    Matrix degree;
};

ParameterSpecs makeLppParameters();
LppScatter computeLppScatter(const FitContext& context);
/// The result for `directions` (components x rank) in the coordinates of `scatter.pca`.
FitResult makeLppResult(const FitContext& context, const LppScatter& scatter, const Matrix& directions);

} // namespace facefactor
