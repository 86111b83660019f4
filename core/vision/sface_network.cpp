// SFace's backbone is a MobileNet (Howard and others, 2017): a 3 x 3 convolution, 13 blocks of a depthwise and a
// pointwise convolution, and a dense layer. Departure: all but the depthwise layers multiply 13-bit integers, with a
// scale for each output channel and for each pixel, which takes half the instructions of single precision.
#include "core/vision/sface_network.h"

#include "core/base/cancellation.h"
#include "core/linalg/aligned_array.h"
#include "core/linalg/panel.h"
#include "core/linalg/simd/convolution.h"
#include "core/linalg/simd/quantized.h"
#include "core/vision/onnx_file.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <format>
#include <ranges>
#include <span>
#include <vector>

namespace facefactor {

namespace {

struct BlockShape {
    int outputChannels;
    int stride;
};

constexpr Index sfaceInputSide = 112;
constexpr Index stemChannels = 32;
constexpr auto blockShapes = std::to_array<BlockShape>({{64, 1},
                                                        {128, 2},
                                                        {128, 1},
                                                        {256, 2},
                                                        {256, 1},
                                                        {512, 2},
                                                        {512, 1},
                                                        {512, 1},
                                                        {512, 1},
                                                        {512, 1},
                                                        {512, 1},
                                                        {1024, 2},
                                                        {1024, 1}});
constexpr Index lastChannels = blockShapes.back().outputChannels;
constexpr Index lastPixelCount = Index{SfaceNetwork::featureMapSide} * SfaceNetwork::featureMapSide;

/// Batch normalization and PReLU, as `simd::ChannelActivation` applies them.
struct Normalization {
    Vector scales;
    Vector biases;
    Vector slopes;

    [[nodiscard]] simd::ChannelActivation getView(Index firstChannel = 0) const {
        return {&scales(firstChannel), &biases(firstChannel), &slopes(firstChannel)};
    }
};

/// The result has the slope 1.
Normalization readBatchNorm(const OnnxFile& file, const std::string& name, Index channelCount, float epsilon) {
    const auto readValues = [&](const char* suffix) { return Vector(file.readWeights(name + suffix, channelCount)); };
    const Vector scales = readValues("_gamma").array() / (readValues("_moving_var").array().abs() + epsilon).sqrt();
    return {scales, readValues("_beta") - scales.cwiseProduct(readValues("_moving_mean")), Vector::Ones(channelCount)};
}

Normalization readConvolutionNorm(const OnnxFile& file, const std::string& name, Index channelCount) {
    Normalization normalization = readBatchNorm(file, name + "_batchnorm", channelCount, 1e-3F);
    normalization.slopes = file.readWeights(name + "_relu_gamma", channelCount);
    return normalization;
}

/// Returns the scale by which `quantized` must be multiplied.
float quantizeSymmetrically(const float* values, std::int16_t* quantized, Index count) {
    const auto [minimum, maximum] = simd::findRange(values, count);
    const float scale = std::max({-minimum, maximum, 1e-12F}) / simd::maxQuantizedValue;
    simd::quantize(values, scale, quantized, nullptr, count);
    return scale;
}

/// A matrix product for each pixel, and its normalization.
class QuantizedLayer {
public:
    /// `weights` is inputs x outputs.
    QuantizedLayer(const Matrix& weights, Normalization normalization)
        : inputLength_(roundUpTo(weights.rows(), simd::quantizedPadding)), normalization_(std::move(normalization)),
          pairs_(allocateAligned<std::int32_t>(inputLength_ / 2 * roundUpTo(weights.cols(), simd::panelRows))) {
        std::vector<std::int16_t> quantized(inputLength_ * simd::panelRows);
        std::int32_t* pair = pairs_.get();
        for (Index first = 0; first < weights.cols(); first += simd::panelRows) {
            for (Index j = 0; j < std::min(simd::panelRows, weights.cols() - first); ++j)
                normalization_.scales(first + j) *=
                    quantizeSymmetrically(&weights(0, first + j), &quantized[j * inputLength_], weights.rows());
            for (Index i = 0; i < inputLength_; i += 2) {
                for (Index j = 0; j < simd::panelRows; ++j)
                    std::memcpy(pair++, &quantized[j * inputLength_ + i], sizeof(*pair));
            }
        }
    }

    [[nodiscard]] Index getOutputLength() const { return normalization_.scales.size(); }

    /// `computeInput(pixel, values)` writes one pixel's input. `output` receives outputs x `pixelCount`.
    void forward(Index pixelCount, const auto& computeInput, float* output) const {
        // A block's sums stay in the L1 cache.
        constexpr Index maxBlockSize = 50;
        const Index blockSize = std::min(maxBlockSize, pixelCount);
        Vector input = Vector::Zero(inputLength_);
        std::vector<std::int16_t> quantized(inputLength_ * blockSize);
        std::array<float, maxBlockSize> pixelScales{};
        Panel sums(blockSize);
        for (Index first = 0; first < pixelCount; first += blockSize) {
            const Index count = std::min(blockSize, pixelCount - first);
            for (Index j = 0; j < count; ++j) {
                computeInput(first + j, input.data());
                pixelScales[j] = quantizeSymmetrically(input.data(), &quantized[j * inputLength_], inputLength_);
            }
            for (Index channel = 0; channel < getOutputLength(); channel += simd::panelRows) {
                simd::multiplyPanel(sums.getColumn(0), pairs_.get() + channel * inputLength_ / 2,
                                    {quantized.data(), inputLength_, count});
                simd::activatePanel(sums.getColumn(0), pixelScales.data(), count, normalization_.getView(channel),
                                    std::min(simd::panelRows, getOutputLength() - channel),
                                    output + first * getOutputLength() + channel, getOutputLength());
            }
        }
    }

private:
    Index inputLength_;
    Normalization normalization_;
    /// The weights, as `simd::multiplyPanel` takes them.
    AlignedArray<std::int32_t> pairs_;
};

struct SeparableBlock {
    Index stride;
    /// Input channels x 9.
    Matrix depthwiseWeights;
    Normalization depthwiseNormalization;
    QuantizedLayer pointwise;
};

std::vector<SeparableBlock> readBlocks(const OnnxFile& file) {
    std::vector<SeparableBlock> blocks;
    Index channelCount = stemChannels;
    for (const auto [outputChannels, stride] : blockShapes) {
        const std::string name = std::format("conv_{}", blocks.size() + 2);
        blocks.push_back({stride,
                          file.readWeights(name + "_dw_conv2d_weight", 9, channelCount).transpose(),
                          readConvolutionNorm(file, name + "_dw", channelCount),
                          {file.readWeights(name + "_conv2d_weight", channelCount, outputChannels),
                           readConvolutionNorm(file, name, outputChannels)}});
        channelCount = outputChannels;
    }
    return blocks;
}

QuantizedLayer readEmbeddingLayer(const OnnxFile& file) {
    constexpr Index length = SfaceNetwork::embeddingLength;
    Normalization normalization = readBatchNorm(file, "fc1", length, 2e-5F);
    normalization.biases += normalization.scales.cwiseProduct(file.readWeights("pre_fc1_bias", length).col(0));
    return {file.readWeights("pre_fc1_weight", lastChannels * lastPixelCount, length), std::move(normalization)};
}

/// A square feature map that stores each pixel's channels together.
struct FeatureMap {
    const float* values;
    Index side;
    Index channelCount;

    /// The 3 x 3 pixels around one, row by row, with zeros beyond the border.
    [[nodiscard]] std::array<const float*, 9> getNeighborhood(Index row, Index column) const {
        static constexpr std::array<float, lastChannels> zeros{};
        std::array<const float*, 9> taps{};
#pragma GCC unroll 9
        for (Index tap = 0; tap < std::ssize(taps); ++tap) {
            const Index y = row + tap / 3 - 1;
            const Index x = column + tap % 3 - 1;
            taps[tap] =
                y < 0 || x < 0 || y >= side || x >= side ? zeros.data() : values + (y * side + x) * channelCount;
        }
        return taps;
    }
};

} // namespace

struct SfaceNetwork::Layers {
    QuantizedLayer stem;
    std::vector<SeparableBlock> blocks;
    Normalization lastNormalization;
    QuantizedLayer embedding;

    /// Channels x positions after `blockCount` blocks. It is valid until the thread's next call.
    [[nodiscard]] Eigen::Map<const Matrix> runBlocks(const cv::Mat& crop, Index blockCount) const {
        throwIfCanceled();
        // Reused, since page faults would take a fifth of the time.
        constexpr Index maxMapLength = sfaceInputSide * sfaceInputSide * blockShapes.front().outputChannels;
        static thread_local const std::array buffers{allocateAligned<float>(maxMapLength),
                                                     allocateAligned<float>(maxMapLength)};
        float* input = buffers[0].get();
        float* output = buffers[1].get();

        cv::Mat scaled(crop.size(), CV_32FC3, input);
        crop.convertTo(scaled, CV_32F, 1.0 / 128, -127.5 / 128);
        FeatureMap map{input, sfaceInputSide, 3};
        const auto gatherRgbPatch = [&](Index pixel, float* patch) {
            const auto taps = map.getNeighborhood(pixel / sfaceInputSide, pixel % sfaceInputSide);
            for (const int channel : {2, 1, 0})
                patch = std::ranges::transform(taps, patch, [=](const float* tap) { return tap[channel]; }).out;
        };
        stem.forward(map.side * map.side, gatherRgbPatch, output);
        map = {output, sfaceInputSide, stemChannels};

        for (const SeparableBlock& block : blocks | std::views::take(blockCount)) {
            std::swap(input, output);
            const Index side = map.side / block.stride;
            const auto convolvePixel = [&](Index pixel, float* values) {
                simd::convolveDepthwise(map.getNeighborhood(pixel / side * block.stride, pixel % side * block.stride),
                                        block.depthwiseWeights.data(), block.depthwiseNormalization.getView(), values,
                                        map.channelCount);
            };
            block.pointwise.forward(side * side, convolvePixel, output);
            map = {output, side, block.pointwise.getOutputLength()};
        }
        return {map.values, map.channelCount, map.side * map.side};
    }
};

SfaceNetwork::SfaceNetwork(const std::filesystem::path& file) {
    const OnnxFile onnx(file);
    layers_ = std::make_unique<const Layers>(QuantizedLayer(onnx.readWeights("conv_1_conv2d_weight", 27, stemChannels),
                                                            readConvolutionNorm(onnx, "conv_1", stemChannels)),
                                             readBlocks(onnx), readBatchNorm(onnx, "bn1", lastChannels, 2e-5F),
                                             readEmbeddingLayer(onnx));
}

SfaceNetwork::~SfaceNetwork() = default;

Vector SfaceNetwork::embed(const cv::Mat& crop) const {
    const auto maps = layers_->runBlocks(crop, std::ssize(blockShapes));
    const Normalization& normalization = layers_->lastNormalization;
    const auto flattenMaps = [&](Index /*pixel*/, float* values) {
        Eigen::Map<Matrix>(values, lastPixelCount, lastChannels) =
            ((maps.array().colwise() * normalization.scales.array()).colwise() + normalization.biases.array())
                .transpose();
    };
    Vector embedding(embeddingLength);
    layers_->embedding.forward(1, flattenMaps, embedding.data());
    return embedding;
}

Matrix SfaceNetwork::computeFeatureMaps(const cv::Mat& crop) const {
    return layers_->runBlocks(crop, std::ssize(blockShapes) - 1);
}

} // namespace facefactor
