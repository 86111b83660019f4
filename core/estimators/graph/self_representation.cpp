// Objective: for each sample j, min |x_j - X c|^2 + ridge |c|^2 with c_j = 0. The images of one person under varying
// illumination lie near one subspace, so they represent each other even where they are not nearest neighbors.
// Source: Lu, Min, Zhao, Zhu, Huang and Yan, ECCV 2012 (least squares regression).
// Departures: only the largest positive coefficients become edges, and images are compared by their log gradients.
#include "core/estimators/graph/self_representation.h"

#include "core/base/parallel.h"
#include "core/estimators/metrics/identification.h"
#include "core/linalg/least_squares.h"
#include "core/linalg/product.h"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace facefactor {
namespace {

struct LogGradientOptions {
    /// Larger images are downsampled to about this many pixels.
    double maxPixelCount = 1024;
    /// The lower limit of an image's width and height, in pixels.
    int minSide = 8;
    /// Added to an image before the logarithm, as a fraction of its mean. It bounds the gain of noise in shadows.
    float relativeBlackLevel = 0.02F;
    /// The radius of the window of the local mean, in pixels.
    Index windowRadius = 2;
    /// Added to the local mean length, as a fraction of the image's mean length, so that flat regions stay small.
    float relativeEpsilon = 0.05F;
};
constexpr LogGradientOptions logGradientOptions;

/// `outputSize` x `inputSize`: area averaging along one axis.
Matrix makeDownsamplingMatrix(Index outputSize, Index inputSize) {
    const double step = static_cast<double>(inputSize) / static_cast<double>(outputSize);
    return Matrix::NullaryExpr(outputSize, inputSize, [step](Index output, Index input) {
        const double first = std::max(static_cast<double>(output) * step, static_cast<double>(input));
        const double end = std::min(static_cast<double>(output + 1) * step, static_cast<double>(input + 1));
        return static_cast<float>(std::max(end - first, 0.0) / step);
    });
}

/// `size` x `size`: a box filter along one axis, with a replicated border.
Matrix makeBoxFilterMatrix(Index size) {
    constexpr Index radius = logGradientOptions.windowRadius;
    Matrix filter = Matrix::Zero(size, size);
    for (Index i = 0; i < size; ++i) {
        for (Index offset = -radius; offset <= radius; ++offset)
            filter(i, std::clamp<Index>(i + offset, 0, size - 1)) += 1.0F / (2 * radius + 1);
    }
    return filter;
}

/// With Q = (X'X + ridge I)^-1, the coefficient of sample i for sample j is -Q_ij / Q_jj.
CoefficientLists solveSampleSystem(const Matrix& x, const SelfRepresentationOptions& options) {
    const Matrix inverse = computeGram(transposeView(computeWhiteningMatrix(computeGram(x), options.ridge)));
    CoefficientLists lists(x.cols());
    parallelFor(x.cols(), [&](Index j) {
        Vector coefficients = inverse.col(j) / -inverse(j, j);
        coefficients(j) = std::numeric_limits<float>::lowest();
        for (const int i : findTopIndices(coefficients, std::min<Index>(options.edgeCount, x.cols() - 1)))
            lists[j].emplace_back(coefficients(i), i);
    });
    return lists;
}

/// With P = X' (X X' + ridge I)^-1 X = Z'Z, that coefficient is P_ij / (1 - P_jj).
CoefficientLists solveFeatureSystem(Matrix x, const SelfRepresentationOptions& options,
                                    const ProgressCallback& onProgress) {
    x = multiply(transposeView(computeWhiteningMatrix(computeGram(transposeView(x)), options.ridge)), x);
    CoefficientLists lists = findLargestInnerProducts(x, options.edgeCount, onProgress);
    for (Index j = 0; j < x.cols(); ++j) {
        const float residual = std::max(1 - x.col(j).squaredNorm(), 1e-6F);
        for (float& coefficient : lists[j] | std::views::keys)
            coefficient /= residual;
    }
    return lists;
}

} // namespace

CoefficientLists findLargestCoefficients(Matrix x, const SelfRepresentationOptions& options,
                                         const ProgressCallback& onProgress) {
    x = normalizeColumns(std::move(x));
    return x.cols() <= x.rows() ? solveSampleSystem(x, options) : solveFeatureSystem(std::move(x), options, onProgress);
}

Graph buildGraphFromCoefficients(const CoefficientLists& coefficients, int edgeCount) {
    // A sample without a positive coefficient, such as a blank image, must still have a positive degree.
    constexpr float minWeight = 1e-3F;
    const NeighborLists neighbors = convertToDistances(coefficients);
    std::vector<std::map<int, float>> adjacency(neighbors.size());
    for (int j = 0; j < std::ssize(neighbors); ++j) {
        for (const auto& [distance, i] : neighbors[j] | std::views::take(edgeCount))
            adjacency[i][j] = adjacency[j][i] += std::max(1 - distance, minWeight) / 2;
    }
    return makeGraphFromRows(adjacency);
}

NeighborLists convertToDistances(CoefficientLists coefficients) {
    for (auto& list : coefficients) {
        const float largest = list.empty() ? 0 : list.front().first;
        for (float& value : list | std::views::keys)
            value = 1 - std::max(value, 0.0F) / std::max(largest, 1e-12F);
    }
    return coefficients;
}

bool supportsGradientFeatures(ImageSize size) {
    return std::min(size.width, size.height) >= logGradientOptions.minSide;
}

Matrix computeLogGradientFeatures(Index imageCount, ImageSize size, const std::function<Image(Index)>& getImage) {
    const double scale =
        std::min(std::sqrt(logGradientOptions.maxPixelCount / static_cast<double>(size.getPixelCount())), 1.0);
    const auto countGradients = [scale](int side) { return std::max<Index>(std::lround(side * scale), 2) - 1; };
    const Index height = countGradients(size.height);
    const Index width = countGradients(size.width);
    const Matrix downsampleRows = makeDownsamplingMatrix(height + 1, size.height);
    const Matrix downsampleColumns = makeDownsamplingMatrix(width + 1, size.width).transpose();
    const Matrix filterRows = makeBoxFilterMatrix(height);
    const Matrix filterColumns = makeBoxFilterMatrix(width).transpose();

    Matrix features(2 * height * width, imageCount);
    parallelFor(imageCount, [&](Index j) {
        Image image = downsampleRows * getImage(j) * downsampleColumns;
        image.array() -= std::min(image.minCoeff(), 0.0F);
        image = (image.array() / std::max(image.mean(), 1e-20F) + logGradientOptions.relativeBlackLevel).log();
        const Image gradientX = image.topRightCorner(height, width) - image.topLeftCorner(height, width);
        const Image gradientY = image.bottomLeftCorner(height, width) - image.topLeftCorner(height, width);
        const Image length = (gradientX.array().square() + gradientY.array().square()).sqrt();
        Image divisor = filterRows * length * filterColumns;
        divisor.array() += std::max(logGradientOptions.relativeEpsilon * length.mean(), 1e-4F);
        features.col(j) << gradientX.cwiseQuotient(divisor).reshaped(), gradientY.cwiseQuotient(divisor).reshaped();
    });
    return features;
}

} // namespace facefactor
