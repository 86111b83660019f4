#include "core/base/error.h"
#include "core/data/image_operations.h"
#include "core/data/opencv_view.h"
#include "core/linalg/simd/vectors.h"
#include "core/pipeline/preprocessing/steps/steps.h"

#include <opencv2/core.hpp>

#include <array>
#include <bit>
#include <map>
#include <mutex>

namespace facefactor {

namespace setting {
constexpr Parameter<int> patternRadius{
    "radius", "Radius", "2", {1, 8}, "How many pixels away the eight compared neighbours are."};
enum class Scaling { Plain, Local };
constexpr Parameter<Scaling> scaling{"scaling", "Scaling", "plain", "plain, local",
                                     "'local' divides by each cell's edge strength, which suits harsh lighting."};
constexpr auto cellsHelp = "The number of cells along the image's longer side.";
constexpr Parameter<int> patternCells{"cells", "Cells", "6", {1, 32}, cellsHelp};
constexpr Parameter<int> gradientCells{"cells", "Cells", "16", {1, 64}, cellsHelp};
constexpr auto partHelp = "The number of cells along the image's longer side; 0 leaves this part out.";
constexpr Parameter<int> plainPart{"plain", "Plain edges", "7", {0, 64}, partHelp};
constexpr Parameter<int> localPart{"local", "Local edges", "16", {0, 64}, partHelp};
constexpr Parameter<int> lbpPart{"lbp", "Texture", "4", {0, 32}, partHelp};
constexpr Parameter<int> grayPart{"grey", "Grey levels", "0", {0, 128}, partHelp};
} // namespace setting

namespace {

/// A grid of nearly square cells, with `cells` along the longer side, and none smaller than a pixel.
ImageSize computeCellGrid(ImageSize size, int cells) {
    const double scale = std::min(1.0, static_cast<double>(cells) / std::max(size.width, size.height));
    const auto countCells = [&](int side) { return std::max(1, static_cast<int>(std::lround(side * scale))); };
    return {countCells(size.width), countCells(size.height)};
}

/// Tile `index`, of size `grid`, in a mosaic with `tilesPerRow` tiles in each row.
auto getMosaicTile(Image& mosaic, ImageSize grid, int tilesPerRow, int index) {
    return mosaic.block(index / tilesPerRow * grid.height, index % tilesPerRow * grid.width, grid.height, grid.width);
}

/// Each of the 58 uniform patterns (at most two circular bit transitions) has a bin, and all others share the last.
constexpr std::array<std::uint8_t, 256> binByPattern = [] {
    constexpr std::uint8_t sharedBin = 58;
    std::array<std::uint8_t, 256> bins{};
    std::uint8_t next = 0;
    for (unsigned pattern = 0; pattern < bins.size(); ++pattern) {
        const bool isUniform = std::popcount(pattern ^ std::rotl(static_cast<std::uint8_t>(pattern), 1)) <= 2;
        bins[pattern] = isUniform ? next++ : sharedBin;
    }
    return bins;
}();

Eigen::MatrixXi computeLbpCodes(const Image& image, int radius) {
    constexpr std::array<std::pair<int, int>, 8> neighbors{
        {{-1, -1}, {0, -1}, {1, -1}, {1, 0}, {1, 1}, {0, 1}, {-1, 1}, {-1, 0}}};
    // Pixels that were equal before resizing must still count as equal.
    constexpr float roundingTolerance = 1e-5F;
    const Image thresholds = image.array() - roundingTolerance * image.array().abs();
    Image padded(image.rows() + 2 * radius, image.cols() + 2 * radius);
    cv::copyMakeBorder(makeTransposedView(image), makeTransposedView(padded), radius, radius, radius, radius,
                       cv::BORDER_REPLICATE);
    Eigen::MatrixXi patterns = Eigen::MatrixXi::Zero(image.rows(), image.cols());
    const Index height = image.rows();
    for (Index x = 0; x < image.cols(); ++x) {
        int* pattern = &patterns(0, x);
        const float* threshold = &thresholds(0, x);
        for (const auto& [right, down] : neighbors) {
            const float* neighbor = &padded((1 + down) * radius, x + (1 + right) * radius);
#pragma omp simd
            for (Index y = 0; y < height; ++y)
                pattern[y] = 2 * pattern[y] + (neighbor[y] >= threshold[y] ? 1 : 0);
        }
    }
    return patterns;
}

constexpr ImageSize lbpMosaicGrid{10, 6};

Image poolLbpWeights(const Image& weights, int cells) {
    return resizeImage(weights, computeCellGrid(getImageSize(weights), cells))
        .replicate(lbpMosaicGrid.height, lbpMosaicGrid.width);
}

Image computeLbpHistograms(const Image& image, int cells, int radius) {
    constexpr int tileColumnCount = lbpMosaicGrid.width;
    constexpr int tileRowCount = lbpMosaicGrid.height;
    const Eigen::MatrixXi patterns = computeLbpCodes(image, radius);
    const ImageSize grid = computeCellGrid(getImageSize(image), cells);
    Image mosaic = Image::Zero(tileRowCount * grid.height, tileColumnCount * grid.width);
    for (Index x = 0; x < grid.width; ++x) {
        for (Index y = 0; y < grid.height; ++y) {
            const Index top = y * image.rows() / grid.height;
            const Index left = x * image.cols() / grid.width;
            const auto cell = patterns.block(top, left, (y + 1) * image.rows() / grid.height - top,
                                             (x + 1) * image.cols() / grid.width - left);
            std::array<int, std::size_t{tileColumnCount} * tileRowCount> counts{};
            for (Index column = 0; column < cell.cols(); ++column) {
                for (Index row = 0; row < cell.rows(); ++row)
                    ++counts[binByPattern[cell(row, column)]];
            }
            for (int bin = 0; bin < tileColumnCount * tileRowCount; ++bin)
                getMosaicTile(mosaic, grid, tileColumnCount, bin)(y, x) =
                    static_cast<float>(counts[bin]) / static_cast<float>(cell.size());
        }
    }
    return mosaic.cwiseSqrt();
}

constexpr int orientationCount = 8;

/// Each pixel's gradient magnitude, interpolated between the two nearest orientation bins. Bin 0 points right, and the
/// bins proceed clockwise. The result has `orientationCount` rows for each image row.
Matrix computeOrientationMaps(const Image& image) {
    const Image gradientX = shiftImage(image, -1, 0) - shiftImage(image, 1, 0);
    const Image gradientY = shiftImage(image, 0, -1) - shiftImage(image, 0, 1);
    Image magnitude(image.rows(), image.cols());
    Image degrees(image.rows(), image.cols());
    cv::cartToPolar(makeTransposedView(gradientX), makeTransposedView(gradientY), makeTransposedView(magnitude),
                    makeTransposedView(degrees), true);
    Matrix maps = Matrix::Zero(orientationCount * image.rows(), image.cols());
    for (Index i = 0; i < image.size(); ++i) {
        const float position = degrees(i) * (orientationCount / 360.0F);
        const auto lowerBin = static_cast<unsigned>(position);
        const float fraction = position - static_cast<float>(lowerBin);
        maps(orientationCount * i + lowerBin % orientationCount) = magnitude(i) * (1 - fraction);
        maps(orientationCount * i + (lowerBin + 1) % orientationCount) = magnitude(i) * fraction;
    }
    return maps;
}

constexpr int gradientTilesPerRow = 4;

Image poolToGrid(const Image& map, ImageSize grid) {
    // In cells. Neighboring cells overlap, which makes the descriptor robust to small shifts.
    constexpr double poolingBlur = 0.5;
    return resizeImage(blurImage(resizeImage(map, {2 * grid.width, 2 * grid.height}), 2 * poolingBlur), grid);
}

/// Cells x pixels: the linear map of `poolToGrid` along one axis, which can pool all orientations in one pass.
const Matrix& getPoolingWeights(Index pixels, int cells) {
    static std::mutex mutex;
    static std::map<std::pair<Index, int>, Matrix> cache;
    const std::scoped_lock lock(mutex);
    Matrix& weights = cache[{pixels, cells}];
    if (weights.size() == 0) {
        Matrix responses(cells, pixels);
        for (Index i = 0; i < pixels; ++i)
            responses.col(i) = poolToGrid(Vector::Unit(pixels, i), {1, cells});
        weights = std::move(responses);
    }
    return weights;
}

/// Returns m * weights^T, for sparse `weights`.
Matrix poolColumns(const Matrix& m, const Matrix& weights) {
    Matrix pooled = Matrix::Zero(m.rows(), weights.rows());
    for (Index j = 0; j < m.cols(); ++j) {
        for (Index cell = 0; cell < weights.rows(); ++cell) {
            if (weights(cell, j) != 0)
                simd::addScaled(&pooled(0, cell), &m(0, j), weights(cell, j), m.rows());
        }
    }
    return pooled;
}

Image poolGradientWeights(const Image& weights, int cells) {
    return poolToGrid(weights, computeCellGrid(getImageSize(weights), cells))
        .replicate(orientationCount / gradientTilesPerRow, gradientTilesPerRow);
}

Image poolGradients(const Matrix& maps, int cells, bool isLocal) {
    constexpr int tilesPerRow = gradientTilesPerRow;
    // The epsilon keeps the division from amplifying regions without edges.
    constexpr float relativeEpsilon = 0.01F;
    constexpr float minEpsilon = 1e-4F;

    const ImageSize size{static_cast<int>(maps.cols()), static_cast<int>(maps.rows() / orientationCount)};
    const ImageSize grid = computeCellGrid(size, cells);
    const Matrix pooledX = poolColumns(maps, getPoolingWeights(size.width, grid.width));
    Matrix pooledXTransposed(orientationCount * grid.width, size.height);
    for (Index y = 0; y < size.height; ++y) {
        for (Index x = 0; x < grid.width; ++x)
            pooledXTransposed.col(y).segment<orientationCount>(orientationCount * x) =
                pooledX.col(x).segment<orientationCount>(orientationCount * y);
    }
    const Matrix pooled = poolColumns(pooledXTransposed, getPoolingWeights(size.height, grid.height));
    Image magnitude = Image::Zero(grid.height, grid.width);
    Image mosaic(orientationCount / tilesPerRow * grid.height, tilesPerRow * grid.width);
    for (int i = 0; i < orientationCount; ++i) {
        auto tile = getMosaicTile(mosaic, grid, tilesPerRow, i);
        tile = pooled(Eigen::seqN(i, grid.width, orientationCount), Eigen::all).transpose();
        magnitude += tile;
    }
    if (isLocal) {
        magnitude.array() += std::max(relativeEpsilon * magnitude.mean(), minEpsilon);
        for (int i = 0; i < orientationCount; ++i)
            getMosaicTile(mosaic, grid, tilesPerRow, i).array() /= magnitude.array();
    }
    return mosaic.cwiseMax(0.0F).cwiseSqrt();
}

/// Concatenates the parts vertically, with zero padding on the right.
Image stackDescriptors(const std::vector<Image>& parts) {
    Index height = 0;
    Index width = 0;
    for (const Image& part : parts) {
        height += part.rows();
        width = std::max(width, part.cols());
    }
    Image mosaic = Image::Zero(height, width);
    Index top = 0;
    for (const Image& part : parts) {
        mosaic.block(top, 0, part.rows(), part.cols()) = part;
        top += part.rows();
    }
    return mosaic;
}

Image computeJoinedDescriptors(const Image& image, const Parameters& parameters) {
    constexpr int patternRadius = 2;
    const Matrix maps = computeOrientationMaps(image);
    std::vector<Image> parts;
    if (const int cells = parameters[setting::plainPart]; cells > 0)
        parts.push_back(poolGradients(maps, cells, false));
    if (const int cells = parameters[setting::localPart]; cells > 0)
        parts.push_back(poolGradients(maps, cells, true));
    if (const int cells = parameters[setting::lbpPart]; cells > 0)
        parts.push_back(computeLbpHistograms(image, cells, patternRadius));
    if (const int cells = parameters[setting::grayPart]; cells > 0)
        parts.push_back(
            describeEqualizeStep().apply(resizeImage(image, computeCellGrid(getImageSize(image), cells)), {}));
    if (parts.empty())
        throw Error("In the step 'joined', 'plain', 'local', 'lbp' and 'grey' are all 0, but at least one part must "
                    "have cells.",
                    field::preprocess);
    // Equal centered norms give the parts equal weight in a distance.
    constexpr float minVariation = 0.05F;
    for (Image& part : parts)
        part /= std::max((part.array() - part.mean()).matrix().norm(), minVariation);
    return stackDescriptors(parts);
}

Image poolJoinedWeights(const Image& weights, const Parameters& parameters) {
    std::vector<Image> parts;
    for (const int cells : {parameters[setting::plainPart], parameters[setting::localPart]}) {
        if (cells > 0)
            parts.push_back(poolGradientWeights(weights, cells));
    }
    if (const int cells = parameters[setting::lbpPart]; cells > 0)
        parts.push_back(poolLbpWeights(weights, cells));
    if (const int cells = parameters[setting::grayPart]; cells > 0)
        parts.push_back(resizeImage(weights, computeCellGrid(getImageSize(weights), cells)));
    return stackDescriptors(parts);
}

} // namespace

StepKind describeLbpStep() {
    return {.id = "lbp",
            .title = "LBP histograms",
            .help = "Describes texture: how often each of 59 local binary patterns occurs in each cell.",
            .parameters = {setting::patternCells, setting::patternRadius},
            .apply =
                [](const Image& image, const Parameters& parameters) {
                    return computeLbpHistograms(image, parameters[setting::patternCells],
                                                parameters[setting::patternRadius]);
                },
            .poolWeights =
                [](const Image& weights, const Parameters& parameters) {
                    return poolLbpWeights(weights, parameters[setting::patternCells]);
                }};
}

StepKind describeGradientStep() {
    return {.id = "gradients",
            .title = "Gradient orientations",
            .help = "Describes edges: how strong they are in each of eight directions in each cell.",
            .parameters = {setting::scaling, setting::gradientCells},
            .apply =
                [](const Image& image, const Parameters& parameters) {
                    return poolGradients(computeOrientationMaps(image), parameters[setting::gradientCells],
                                         parameters[setting::scaling] == setting::Scaling::Local);
                },
            .poolWeights =
                [](const Image& weights, const Parameters& parameters) {
                    return poolGradientWeights(weights, parameters[setting::gradientCells]);
                }};
}

StepKind describeJoinedStep() {
    return {.id = "joined",
            .title = "Joined descriptors",
            .help =
                "Describes edges, texture and grey levels at once, with equal weight. They err on different images.",
            .parameters = {setting::plainPart, setting::localPart, setting::lbpPart, setting::grayPart},
            .apply = computeJoinedDescriptors,
            .poolWeights = poolJoinedWeights};
}

} // namespace facefactor
