#pragma once

#include "core/base/matrix.h"

#include <memory>

/// The adapter for oneDNN 2.6 and 3.x. No other file includes a oneDNN header.
namespace facefactor::onednn {

/// Limits oneDNN to the calling thread while it exists. oneDNN partitions its sums by thread, so a result would
/// otherwise depend on the thread count.
class SingleThreadScope {
public:
    SingleThreadScope();
    ~SingleThreadScope();
    SingleThreadScope(const SingleThreadScope&) = delete;
    SingleThreadScope& operator=(const SingleThreadScope&) = delete;

private:
    int previousThreadCount_;
};

/// BLAS's column-major SGEMM, on OpenMP's threads: C = alpha op(A) op(B) + beta C, with op(A) m x k and op(B) k x n.
/// Throws std::bad_alloc if oneDNN fails.
void sgemm(bool transposeA, bool transposeB, Index m, Index n, Index k, float alpha, const float* a, Index lda,
           const float* b, Index ldb, float beta, float* c, Index ldc);

/// The shape of a ConvolutionLayer.
struct LayerShape {
    /// The width and height of each filter, in pixels.
    static constexpr int kernelSize = 5;

    ImageSize inputSize;
    int inputChannels;
    int outputChannels;

    /// The size after pooling.
    [[nodiscard]] ImageSize getOutputSize() const { return {(inputSize.width + 1) / 2, (inputSize.height + 1) / 2}; }
    /// The number of output values for one image.
    [[nodiscard]] Index getOutputLength() const { return getOutputSize().getPixelCount() * outputChannels; }
    /// The number of weights in one filter.
    [[nodiscard]] Index getFilterLength() const { return Index{kernelSize} * kernelSize * inputChannels; }
};

/// A trainable layer: convolution with zero padding, 2 x 2 max pooling and tanh. It runs on the calling thread.
/// An image or a filter is a column in which the channel varies fastest, then the row, then the column.
class ConvolutionLayer {
public:
    ConvolutionLayer(LayerShape shape, Index batchSize);
    ~ConvolutionLayer();
    ConvolutionLayer(ConvolutionLayer&&) noexcept;

    /// `input` has `batchSize` columns, `weights` is filter length x output channels, and `bias` is output channels x
    /// 1. Returns output length x `batchSize`.
    Matrix forward(Matrix input, const Matrix& weights, const Matrix& bias);

    /// Takes the gradient with respect to the last result of `forward`. It must precede the two functions below.
    void backward(const Matrix& outputGradient);
    void computeParameterGradients(Matrix& weightGradient, Matrix& biasGradient);
    Matrix computeInputGradient(const Matrix& weights);

private:
    struct Plan;
    std::unique_ptr<Plan> plan_;
};

/// The shape of an InferenceConvolution. Images and filters are square, and their sizes are in pixels.
struct ConvolutionShape {
    int batchSize;
    int inputSize;
    int inputChannels;
    int outputChannels;
    int kernelSize;
    int stride;
    int padding;

    [[nodiscard]] int getOutputSize() const { return (inputSize + 2 * padding - kernelSize) / stride + 1; }
};

enum class Activation { Identity, Relu };

/// A convolution with constant weights. It multiplies in bfloat16 where that is faster, and always sums in single
/// precision. Copies share the weights. It runs on the calling thread, and is thread-safe.
class InferenceConvolution {
public:
    /// `weights` has a column for each filter, in which x varies fastest, then y, then the input channel. `bias` is
    /// output channels x 1.
    InferenceConvolution(const ConvolutionShape& shape, const Matrix& weights, Matrix bias, Activation activation);

    [[nodiscard]] const ConvolutionShape& getShape() const;

    /// `input` and the result have a row for each channel and a column for each pixel: x varies fastest, then y, then
    /// the image.
    [[nodiscard]] Matrix forward(const Matrix& input) const;

private:
    struct Plan;
    std::shared_ptr<const Plan> plan_;
};

} // namespace facefactor::onednn
