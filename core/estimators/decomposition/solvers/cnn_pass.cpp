#include "core/estimators/decomposition/solvers/cnn_pass.h"

#include "core/base/cancellation.h"
#include "core/base/error.h"
#include "core/base/named_matrices.h"
#include "core/base/parallel.h"
#include "core/linalg/product.h"

#include <format>

namespace facefactor {
namespace {

std::vector<onednn::LayerShape> computeLayerShapes(ImageSize size) {
    std::vector<onednn::LayerShape> shapes{{size, 1, 6}};
    for (const int filters : {12, 6})
        shapes.push_back({shapes.back().getOutputSize(), shapes.back().outputChannels, filters});
    return shapes;
}

std::string makeWeightsKey(Index layer) {
    return "conv" + std::to_string(layer + 1) + "_weights";
}

std::string makeBiasKey(Index layer) {
    return "conv" + std::to_string(layer + 1) + "_bias";
}

std::vector<onednn::LayerShape> validateNetwork(const NamedMatrices& network, Index pixelCount) {
    requireMatrix(network, "network", "input_mean", pixelCount, 1);
    requireMatrix(network, "network", "input_scale", 1, 1);
    const Matrix& sides = requireMatrix(network, "network", "input_size", 1, 2);
    const bool isInRange = sides.minCoeff() >= 1 && sides.maxCoeff() <= static_cast<float>(pixelCount);
    const ImageSize size = isInRange ? ImageSize{static_cast<int>(sides(1)), static_cast<int>(sides(0))} : ImageSize{};
    if (size.getPixelCount() != pixelCount)
        throw Error(std::format("The model is damaged: its network's 'input_size' is {} x {}, but must have {} pixels.",
                                sides(0), sides(1), pixelCount));
    auto shapes = computeLayerShapes(size);
    for (Index layer = 0; layer < std::ssize(shapes); ++layer) {
        requireMatrix(network, "network", makeWeightsKey(layer), shapes[layer].getFilterLength(),
                      shapes[layer].outputChannels);
        requireMatrix(network, "network", makeBiasKey(layer), shapes[layer].outputChannels, 1);
    }
    const Index classCount = network.contains("dense_bias") ? network.at("dense_bias").rows() : 0;
    requireMatrix(network, "network", "dense_bias", classCount, 1);
    requireMatrix(network, "network", "dense_weights", classCount, shapes.back().getOutputLength());
    return shapes;
}

/// Calls `body(pass, first, count)` in parallel, for batches of columns that cover `inputs`.
void forEachBatch(const NamedMatrices& network, const Matrix& inputs,
                  const std::function<void(CnnPass&, Index, Index)>& body) {
    parallelForBlocks(inputs.cols(), 16 * CnnPass::maxBatchSize, [&](Index first, Index count) {
        CnnPass pass(network, inputs.rows());
        for (Index offset = first; offset < first + count; offset += CnnPass::maxBatchSize)
            body(pass, offset, std::min(CnnPass::maxBatchSize, first + count - offset));
    });
}

} // namespace

NamedMatrices initializeCnn(const Matrix& x, ImageSize size, int classCount, Random random) {
    const auto drawWeights = [&](Index rows, Index columns, Index fanIn) -> Matrix {
        return random.drawNormalMatrix(rows, columns) / std::sqrt(static_cast<float>(fanIn));
    };
    const double pixelVariance = computeMeanSquaredDistance(x) / static_cast<double>(2 * x.rows());
    NamedMatrices network{{"input_size", Eigen::RowVector2f(size.height, size.width)},
                          {"input_mean", x.rowwise().mean()},
                          {"input_scale", Matrix::Constant(1, 1, static_cast<float>(1 / std::sqrt(pixelVariance)))}};
    const auto shapes = computeLayerShapes(size);
    for (Index layer = 0; layer < std::ssize(shapes); ++layer) {
        const onednn::LayerShape& shape = shapes[layer];
        network[makeWeightsKey(layer)] =
            drawWeights(shape.getFilterLength(), shape.outputChannels, shape.getFilterLength());
        network[makeBiasKey(layer)] = Vector::Zero(shape.outputChannels);
    }
    network["dense_weights"] =
        drawWeights(classCount, shapes.back().getOutputLength(), shapes.back().getOutputLength());
    network["dense_bias"] = Vector::Zero(classCount);
    return network;
}

Matrix computeCnnLogits(const NamedMatrices& network, const Matrix& inputs) {
    validateNetwork(network, inputs.rows());
    Matrix scores(network.at("dense_bias").rows(), inputs.cols());
    forEachBatch(network, inputs, [&](CnnPass& pass, Index first, Index count) {
        scores.middleCols(first, count) = pass.computeLogits(inputs.middleCols(first, count));
    });
    return scores;
}

Matrix computeCnnSaliency(const NamedMatrices& network, const Matrix& inputs, std::span<const int> labels) {
    Matrix gradients(inputs.rows(), inputs.cols());
    forEachBatch(network, inputs, [&](CnnPass& pass, Index first, Index count) {
        gradients.middleCols(first, count) =
            pass.computeSaliency(inputs.middleCols(first, count), labels.subspan(first, count));
    });
    return gradients;
}

CnnPass::CnnPass(const NamedMatrices& network, Index pixelCount) : network_(network) {
    for (const auto& shape : validateNetwork(network, pixelCount))
        layers_.emplace_back(shape, maxBatchSize);
}

Matrix CnnPass::computeLogits(const MatrixView& inputs) {
    throwIfCanceled();
    // The layers have a fixed batch size; the padding columns get a zero gradient.
    features_ = Matrix::Zero(inputs.rows(), maxBatchSize);
    features_.leftCols(inputs.cols()) =
        network_.at("input_scale")(0) * (inputs.colwise() - network_.at("input_mean").col(0));
    for (Index layer = 0; layer < std::ssize(layers_); ++layer)
        features_ = layers_[layer].forward(std::move(features_), network_.at(makeWeightsKey(layer)),
                                           network_.at(makeBiasKey(layer)));
    const Matrix sums = multiply(network_.at("dense_weights"), features_);
    return sums.leftCols(inputs.cols()).colwise() + network_.at("dense_bias").col(0);
}

double CnnPass::computeLoss(const MatrixView& inputs, std::span<const int> labels, NamedMatrices& gradient) {
    const Matrix values = computeLogits(inputs);
    Matrix logitGradient = Matrix::Zero(values.rows(), maxBatchSize);
    double sum = 0;
    for (Index j = 0; j < values.cols(); ++j) {
        const Eigen::ArrayXf shiftedLogits = values.col(j).array() - values.col(j).maxCoeff();
        const Eigen::ArrayXf exponentials = shiftedLogits.exp();
        sum += static_cast<double>(std::log(exponentials.sum()) - shiftedLogits(labels[j]));
        logitGradient.col(j) = exponentials / exponentials.sum();
        logitGradient(labels[j], j) -= 1;
    }
    gradient["dense_weights"] = multiply(logitGradient, transposeView(features_));
    gradient["dense_bias"] = logitGradient.rowwise().sum();
    backpropagate(logitGradient, &gradient);
    return sum;
}

Matrix CnnPass::computeSaliency(const MatrixView& inputs, std::span<const int> labels) {
    Matrix oneHot = Matrix::Zero(computeLogits(inputs).rows(), maxBatchSize);
    for (Index j = 0; j < inputs.cols(); ++j)
        oneHot(labels[j], j) = 1;
    backpropagate(oneHot, nullptr);
    return network_.at("input_scale")(0) *
           layers_.front().computeInputGradient(network_.at(makeWeightsKey(0))).leftCols(inputs.cols());
}

void CnnPass::backpropagate(const Matrix& logitGradient, NamedMatrices* gradient) {
    Matrix layerGradient = multiply(transposeView(network_.at("dense_weights")), logitGradient);
    for (Index layer = std::ssize(layers_) - 1; layer >= 0; --layer) {
        layers_[layer].backward(layerGradient);
        if (gradient != nullptr)
            layers_[layer].computeParameterGradients((*gradient)[makeWeightsKey(layer)],
                                                     (*gradient)[makeBiasKey(layer)]);
        if (layer > 0)
            layerGradient = layers_[layer].computeInputGradient(network_.at(makeWeightsKey(layer)));
    }
}

} // namespace facefactor
