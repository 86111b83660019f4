#pragma once

#include "core/estimators/kernels/kernel.h"

namespace facefactor {

/// A fitted map from preprocessed samples to features. Its stages run in declaration order; an empty one is skipped.
struct Transformer {
    /// x becomes the logits of this convolutional network.
    NamedMatrices network{};
    /// x becomes k(support, x); `supportVectors` is input features x support vectors.
    Kernel kernel{};
    Matrix supportVectors{};
    /// x becomes weights x - offset; `weights` is outputs x inputs.
    Matrix weights{};
    Vector offset{};
    /// x becomes the h >= 0 that minimizes h' G h - 2 x' h, for this matrix G.
    Matrix nnlsGram{};
};

/// Maps `inputs` (pixels x samples) to features x samples. Throws an Error if the shapes of the stages do not match.
/// `distanceCache` may be null.
Matrix transform(const Transformer& transformer, const Matrix& inputs, DistanceCache* distanceCache = nullptr);

} // namespace facefactor
