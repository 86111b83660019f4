// Davis King's face network for dlib: a ResNet (He, Zhang, Ren and Sun, 2016) of 29 convolutions, trained so that the
// 128 outputs for one person lie close together. Each affine layer is folded into the convolution before it.
#include "core/vision/dlib/resnet.h"

#include "core/linalg/onednn.h"
#include "core/vision/color_image.h"
#include "core/vision/dlib/dlib_reader.h"

#include <opencv2/core/mat.hpp>

#include <array>
#include <utility>
#include <vector>

namespace facefactor {
namespace {

constexpr int mirrorBatchSize = 2;

/// Square feature maps of a face and its mirror image: a column of channels for each pixel.
struct FeatureMaps {
    int side;
    Matrix values;

    FeatureMaps(int sideLength, Index channels)
        : side(sideLength), values(channels, Index{mirrorBatchSize} * sideLength * sideLength) {}
    FeatureMaps(int sideLength, Matrix pixels) : side(sideLength), values(std::move(pixels)) {}

    [[nodiscard]] Index getColumnIndex(int image, int y, int x) const { return (Index{image} * side + y) * side + x; }
};

/// Calls `visit(image, y, x)` for each pixel of maps with this side.
void forEachMapPixel(int side, const auto& visit) {
    for (int image = 0; image < mirrorBatchSize; ++image) {
        for (int y = 0; y < side; ++y) {
            for (int x = 0; x < side; ++x)
                visit(image, y, x);
        }
    }
}

/// Reduces each `window` x `window` square with `combine`, at stride 2.
FeatureMaps poolFeatureMaps(const FeatureMaps& maps, int window, const auto& combine) {
    FeatureMaps pooled((maps.side - window) / 2 + 1, maps.values.rows());
    forEachMapPixel(pooled.side, [&](int image, int y, int x) {
        auto target = pooled.values.col(pooled.getColumnIndex(image, y, x));
        target = maps.values.col(maps.getColumnIndex(image, 2 * y, 2 * x));
        for (int i = 1; i < window * window; ++i)
            target =
                combine(target, maps.values.col(maps.getColumnIndex(image, 2 * y + i / window, 2 * x + i % window)));
    });
    return pooled;
}

struct FilterShape {
    int inputSide;
    int inputChannelCount;
    int filterCount;
    int kernelSide;
    int stride;
};

/// Reads a convolution and the affine layer after it, and folds them into one.
onednn::InferenceConvolution readConvolution(DlibReader& reader, const FilterShape& shape,
                                             onednn::Activation activation) {
    const Index filterLength = Index{shape.inputChannelCount} * shape.kernelSide * shape.kernelSide;
    reader.skipPast("con_4");
    const Matrix stored = reader.readTensor(shape.filterCount * (filterLength + 1), 1);
    reader.skipPast("affine_");
    const Matrix affine = reader.readTensor(shape.filterCount, 2);
    const int padding = shape.stride == 1 ? shape.kernelSide / 2 : 0;
    return {{mirrorBatchSize, shape.inputSide, shape.inputChannelCount, shape.filterCount, shape.kernelSide,
             shape.stride, padding},
            Eigen::Map<const Matrix>(stored.data(), filterLength, shape.filterCount) * affine.col(0).asDiagonal(),
            stored.bottomRows(shape.filterCount).cwiseProduct(affine.col(0)) + affine.col(1),
            activation};
}

FeatureMaps applyConvolution(const onednn::InferenceConvolution& convolution, const FeatureMaps& input) {
    return {convolution.getShape().getOutputSize(), convolution.forward(input.values)};
}

struct ResidualBlock {
    onednn::InferenceConvolution first;
    onednn::InferenceConvolution second;
    bool downsamples;

    FeatureMaps operator()(const FeatureMaps& input) const {
        FeatureMaps output = applyConvolution(second, applyConvolution(first, input));
        if (!downsamples) {
            output.values = (output.values + input.values).cwiseMax(0.0F);
            return output;
        }
        // The two branches differ in shape, and dlib pads each with zeros.
        const FeatureMaps shortcut = poolFeatureMaps(input, 2, [](const auto& a, const auto& b) { return a + b; });
        FeatureMaps sum(shortcut.side, output.values.rows());
        sum.values.setZero();
        sum.values.topRows(shortcut.values.rows()) = shortcut.values / 4;
        forEachMapPixel(output.side, [&](int image, int y, int x) {
            sum.values.col(sum.getColumnIndex(image, y, x)) += output.values.col(output.getColumnIndex(image, y, x));
        });
        sum.values = sum.values.cwiseMax(0.0F);
        return sum;
    }
};

struct ResidualNetwork {
    /// In RGB order.
    Eigen::Vector3f meanColor;
    onednn::InferenceConvolution stem;
    std::vector<ResidualBlock> blocks{};
    Matrix projection{};
};

ResidualNetwork readResidualNetwork() {
    // The filter count and block count of each level. The first block of each later level downsamples by 2.
    constexpr std::array<std::pair<int, int>, 5> levels{{{32, 3}, {64, 4}, {128, 3}, {256, 3}, {256, 1}}};
    DlibReader reader(embeddingFile);
    reader.skipPast("input_rgb_image_sized");
    int channels = levels.front().first;
    ResidualNetwork network{{reader.readFloat(), reader.readFloat(), reader.readFloat()},
                            readConvolution(reader, {chipSide, 3, channels, 7, 2}, onednn::Activation::Relu)};
    int side = (network.stem.getShape().getOutputSize() - 1) / 2;
    for (const auto& [filters, blocks] : levels) {
        for (int block = 0; block < blocks; ++block) {
            const bool downsamples = block == 0 && !network.blocks.empty();
            const auto first =
                readConvolution(reader, {side, channels, filters, 3, downsamples ? 2 : 1}, onednn::Activation::Relu);
            const FilterShape secondShape{first.getShape().getOutputSize(), filters, filters, 3, 1};
            network.blocks.push_back(
                {first, readConvolution(reader, secondShape, onednn::Activation::Identity), downsamples});
            side /= downsamples ? 2 : 1;
            channels = filters;
        }
    }
    reader.skipPast("fc_2");
    reader.expectInteger(embeddingLength);
    reader.expectInteger(channels);
    network.projection = reader.readTensor(embeddingLength, channels);
    return network;
}

const ResidualNetwork& getResidualNetwork() {
    static const ResidualNetwork network = readResidualNetwork();
    return network;
}

/// The output of the last block whose maps have at least `side` pixels per side.
FeatureMaps forwardToMapSide(int side, const cv::Mat& chip) {
    const ResidualNetwork& network = getResidualNetwork();
    FeatureMaps maps(chipSide, 3);
    forEachMapPixel(chipSide, [&](int image, int y, int x) {
        const auto& pixel = chip.at<cv::Vec3b>(y, image == 0 ? x : chipSide - 1 - x);
        for (int channel = 0; channel < 3; ++channel)
            maps.values(channel, maps.getColumnIndex(image, y, x)) =
                (static_cast<float>(pixel[2 - channel]) - network.meanColor(channel)) / 256;
    });
    maps = poolFeatureMaps(applyConvolution(network.stem, maps), 3,
                           [](const auto& a, const auto& b) { return a.cwiseMax(b); });
    for (const ResidualBlock& block : network.blocks) {
        if (block.downsamples && maps.side / 2 < side)
            break;
        maps = block(maps);
    }
    return maps;
}

} // namespace

Matrix computeResnetFeatureMaps(const cv::Mat& chip) {
    return forwardToMapSide(resnetMapSide, chip).values.leftCols(resnetMapSide * resnetMapSide);
}

Matrix computeResnetOutputs(const cv::Mat& chip) {
    const FeatureMaps maps = forwardToMapSide(0, chip);
    Matrix outputs(embeddingLength, mirrorBatchSize);
    for (int image = 0; image < mirrorBatchSize; ++image) {
        const Vector mean =
            maps.values.middleCols(maps.getColumnIndex(image, 0, 0), maps.side * maps.side).rowwise().mean();
        outputs.col(image) = getResidualNetwork().projection.lazyProduct(mean);
    }
    return outputs;
}

Vector computeResnetEmbedding(const cv::Mat& chip) {
    // The network was trained on color photos, and separates gray faces better with a skin-like tint.
    return computeResnetOutputs(addWarmTintIfGray(chip)).rowwise().mean();
}

} // namespace facefactor
