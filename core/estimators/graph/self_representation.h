#pragma once

#include "core/estimators/graph/graph.h"

namespace facefactor {

struct SelfRepresentationOptions {
    /// The number of coefficients kept for each sample.
    int edgeCount = 10;
    /// The L2 penalty on the coefficients, for samples of unit norm.
    float ridge = 1;
};

/// For each sample, the coefficient and the index of other samples, largest coefficient first.
using CoefficientLists = std::vector<std::vector<std::pair<float, int>>>;

/// Regresses each column of `x` (features x samples) on all the others, after scaling them to unit norm, and returns
/// the largest coefficients. It solves the smaller of the samples x samples and the features x features system, so
/// memory is linear in the number of samples.
CoefficientLists findLargestCoefficients(Matrix x, const SelfRepresentationOptions& options,
                                         const ProgressCallback& onProgress = {});

/// The symmetric graph of the first `edgeCount` coefficients of each sample. An edge's weight is its coefficient
/// divided by the sample's largest, averaged over the edge's two ends.
Graph buildGraphFromCoefficients(const CoefficientLists& coefficients, int edgeCount);

/// Replaces each coefficient by the distance 1 - coefficient / the sample's largest.
NeighborLists convertToDistances(CoefficientLists coefficients);

/// Whether images of `size` are large enough for `computeLogGradientFeatures`.
bool supportsGradientFeatures(ImageSize size);

/// Features x images: the gradients of each image's logarithm, divided by their local mean length, at a resolution of
/// about 1024 pixels or less. They are invariant to an image's scale, and nearly so to smooth illumination.
/// `getImage(j)` returns image j, of `size`; it is called from several threads.
Matrix computeLogGradientFeatures(Index imageCount, ImageSize size, const std::function<Image(Index)>& getImage);

} // namespace facefactor
