#pragma once

#include "core/base/random.h"
#include "core/linalg/onednn.h"

#include <span>

namespace facefactor {

/// A randomly initialized network of three convolution layers and a fully connected one. `x` is pixels x samples, with
/// images of this `size`. The trainable matrices are "conv1_weights", "conv1_bias", ... "dense_weights" and
/// "dense_bias"; "input_size" (height, width), "input_mean" and "input_scale" are constant.
NamedMatrices initializeCnn(const Matrix& x, ImageSize size, int classCount, Random random);

/// The logits, classes x samples, for `inputs` (pixels x samples). Throws an Error if a matrix of `network` is missing
/// or has the wrong shape.
Matrix computeCnnLogits(const NamedMatrices& network, const Matrix& inputs);

/// Pixels x samples: the gradient of each sample's logit for its class in `labels`, with respect to its pixels.
Matrix computeCnnSaliency(const NamedMatrices& network, const Matrix& inputs, std::span<const int> labels);

/// Forward and backward passes for up to `maxBatchSize` samples, on the calling thread. `network` must outlive it, and
/// its values may change between calls.
class CnnPass {
public:
    static constexpr Index maxBatchSize = 8;

    /// Throws an Error if a matrix of `network` is missing or has the wrong shape for inputs of `pixelCount` values.
    CnnPass(const NamedMatrices& network, Index pixelCount);

    Matrix computeLogits(const MatrixView& inputs);
    /// Returns the summed cross-entropy, and stores its gradient for each trainable matrix in `gradient`.
    double computeLoss(const MatrixView& inputs, std::span<const int> labels, NamedMatrices& gradient);
    Matrix computeSaliency(const MatrixView& inputs, std::span<const int> labels);

private:
    /// Propagates `logitGradient` back to the first layer, and fills `gradient` unless it is null.
    void backpropagate(const Matrix& logitGradient, NamedMatrices* gradient);

    const NamedMatrices& network_;
    std::vector<onednn::ConvolutionLayer> layers_;
    Matrix features_;
};

} // namespace facefactor
