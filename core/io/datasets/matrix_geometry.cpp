#include "core/io/datasets/matrix_geometry.h"

#include "core/base/cancellation.h"
#include "core/base/random.h"
#include "core/data/image_operations.h"
#include "core/io/datasets/dataset_source.h"
#include "core/linalg/missing_values.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace facefactor {
namespace {

struct GeometryInferenceOptions {
    /// An image has one symmetry axis if its correlation with that reflection exceeds `minSymmetry`, and exceeds the
    /// correlation with the other reflection by `minSymmetryMargin`.
    float minSymmetry = 0.5F;
    float minSymmetryMargin = 0.35F;
    /// Planes are color channels if the relative difference of their gradients is below this.
    float maxChannelDifference = 0.3F;
    /// Candidate image sizes are at most this elongated.
    int maxAspectRatio = 4;
    /// A candidate's roughness is multiplied by 1 + elongationPenalty * |log(width / height)|.
    double elongationPenalty = 0.05;
    /// Images with fewer pixels are not searched for color channels or a label row.
    Index minPixelCount = 64;
    /// Removing a label row must reduce the roughness to less than this fraction.
    double maxRoughnessRatio = 0.9;
    /// A label row in the pixels' range must correlate less than this with the adjacent row, and removing it must
    /// reduce the difference between image columns to less than `maxShearRatio`.
    float maxLabelCorrelation = 0.8F;
    float maxShearRatio = 0.92F;
};
constexpr GeometryInferenceOptions geometryOptions;

/// The reflections are applied after the transposition.
struct OrientationTransform {
    const char* name;
    bool transposes;
    bool mirrorsLeftRight;
    bool mirrorsTopBottom;
};

constexpr std::array<OrientationTransform, 8> orientationTransforms{{{"As stored", false, false, false},
                                                                     {"Turned right", true, true, false},
                                                                     {"Turned upside down", false, true, true},
                                                                     {"Turned left", true, false, true},
                                                                     {"Transposed", true, false, false},
                                                                     {"Mirrored left to right", false, true, false},
                                                                     {"Mirrored top to bottom", false, false, true},
                                                                     {"Transposed and upside down", true, true, true}}};

/// The correlation of an image with its mirror images.
struct MirrorSymmetry {
    float leftRight;
    float topBottom;

    [[nodiscard]] bool isOnlyTopBottom() const {
        return topBottom > geometryOptions.minSymmetry && topBottom - leftRight > geometryOptions.minSymmetryMargin;
    }
};

MirrorSymmetry measureSymmetry(Image image) {
    image.array() -= image.mean();
    image.normalize();
    return {image.cwiseProduct(image.rowwise().reverse()).sum(), image.cwiseProduct(image.colwise().reverse()).sum()};
}

bool isSidewaysFace(const Image& image, SymmetryEvidence evidence) {
    constexpr int side = 16;
    constexpr int inner = side - 2;
    const Image mean = resizeImage(image, {side, side});
    // An uncropped head is symmetric about both axes, so measure the Laplacian, which keeps the eyes and mouth.
    const auto getShiftedBlock = [&](int down, int right) { return mean.block(1 + down, 1 + right, inner, inner); };
    const MirrorSymmetry detail =
        measureSymmetry(4 * getShiftedBlock(0, 0) - getShiftedBlock(-1, 0) - getShiftedBlock(1, 0) -
                        getShiftedBlock(0, -1) - getShiftedBlock(0, 1));
    const bool acceptsShading =
        evidence == SymmetryEvidence::DetailOrShading ||
        (evidence == SymmetryEvidence::DetailOrConsistentShading && detail.topBottom > detail.leftRight);
    return detail.isOnlyTopBottom() || (acceptsShading && measureSymmetry(mean).isOnlyTopBottom());
}

/// The mean absolute difference between the rows that are `lag` apart.
float computeLagDifference(const Matrix& subsample, Index lag) {
    const Index length = subsample.rows() - lag;
    return length > 0 ? (subsample.topRows(length) - subsample.bottomRows(length)).cwiseAbs().mean() : 0.0F;
}

float computeCorrelation(Vector first, Vector second) {
    first.array() -= first.mean();
    second.array() -= second.mean();
    return first.normalized().dot(second.normalized());
}

/// Rec. 601 luma, arranged to be exact when the three channels are equal.
Matrix computeLuma(const auto& red, const auto& green, const auto& blue) {
    return green + 0.299F * (red - green) + 0.114F * (blue - green);
}

/// From 0 for equal values to about 0.7 for unrelated ones.
float computeRelativeDifference(const auto& a, const auto& b) {
    return ((a - b).cwiseAbs().sum() + 1e-20F) / (a.cwiseAbs().sum() + b.cwiseAbs().sum() + 1e-20F);
}

} // namespace

Strings getOrientationNames() {
    Strings names;
    std::ranges::transform(orientationTransforms, std::back_inserter(names), &OrientationTransform::name);
    return names;
}

Image applyOrientation(Image image, int orientation) {
    const OrientationTransform& transform = orientationTransforms.at(orientation);
    if (transform.transposes)
        image.transposeInPlace();
    if (transform.mirrorsLeftRight)
        image.rowwise().reverseInPlace();
    if (transform.mirrorsTopBottom)
        image.colwise().reverseInPlace();
    return image;
}

SampleColumns makeSampleColumns(const Matrix& values, Index sampleCount, bool isSampleAxisFirst) {
    const Index pixels = values.size() / sampleCount;
    return {values.data(), pixels, sampleCount, {isSampleAxisFirst ? 1 : pixels, isSampleAxisFirst ? sampleCount : 1}};
}

Matrix subsampleSamples(const SampleColumns& samples) {
    constexpr Index maxValueCount = 1 << 20;
    const Index count = std::clamp<Index>(maxValueCount / samples.rows(), 1, samples.cols());
    Matrix subsample(samples.rows(), count);
    for (Index i = 0; i < count; ++i)
        subsample.col(i) = samples.col(i * samples.cols() / count);
    return hasMissingValues(subsample) ? fillWithFeatureMeans(subsample) : std::move(subsample);
}

double computeRoughness(const Matrix& subsample, ImageSize size) {
    return computeLagDifference(subsample, 1) +
           computeLagDifference(subsample, size.width > 1 ? size.height : size.height / 2);
}

bool hasImageStructure(const Matrix& subsample, ImageSize size, float minMargin) {
    constexpr int minSide = 4;
    if (std::min(size.width, size.height) < minSide)
        return false;
    // Short vectors can be smooth by chance, so they need a larger margin.
    const float maxRatio = 1 - std::max(minMargin, 1.5F / std::sqrt(static_cast<float>(subsample.rows())));
    const float unrelated = computeLagDifference(subsample(Random(0).drawPermutation(subsample.rows()), Eigen::all), 1);
    const float nextColumn = computeLagDifference(subsample, size.height);
    return std::max(computeLagDifference(subsample, 1), nextColumn) < maxRatio * unrelated &&
           nextColumn < maxRatio * computeLagDifference(subsample, size.height / 2);
}

std::vector<ImageSize> rankImageSizes(const Matrix& subsample) {
    const auto pixels = static_cast<int>(subsample.rows());
    std::vector<std::pair<double, ImageSize>> scored;
    for (int height = 1; Index{height} * height <= Index{geometryOptions.maxAspectRatio} * pixels; ++height) {
        const ImageSize size{pixels / height, height};
        if (size.getPixelCount() != pixels || size.width > geometryOptions.maxAspectRatio * height)
            continue;
        throwIfCanceled();
        // Break near-ties, as for noise or a constant image, in favor of the squarest shape.
        const double elongation = std::abs(std::log(static_cast<double>(size.width) / height));
        scored.emplace_back(
            (computeRoughness(subsample, size) + 1e-12) * (1 + geometryOptions.elongationPenalty * elongation), size);
    }
    std::ranges::sort(scored);
    std::vector<ImageSize> sizes;
    std::ranges::transform(scored, std::back_inserter(sizes), [](const auto& entry) { return entry.second; });
    if (sizes.empty())
        sizes.push_back({1, pixels});
    return sizes;
}

bool isMeanImageSideways(const Matrix& subsample, ImageSize size, SymmetryEvidence evidence) {
    return isSidewaysFace(reshapeToImage(subsample.rowwise().mean(), size), evidence);
}

bool isMeanImageUpright(const Matrix& subsample, ImageSize size, SymmetryEvidence evidence) {
    return isSidewaysFace(reshapeToImage(subsample.rowwise().mean(), size).transpose(), evidence);
}

bool isImageShape(Index height, Index width) {
    return std::min(height, width) >= 8 && std::max(height, width) <= 4 * std::min(height, width);
}

bool mergeColorAxis(Matrix& values, std::vector<Index>& shape, std::size_t axis) {
    if (axis >= shape.size() || (shape[axis] != 3 && shape[axis] != 4))
        return false;
    const auto computeStride = [&](std::size_t axisIndex) {
        return std::accumulate(shape.begin(), shape.begin() + static_cast<Index>(axisIndex), Index{1},
                               std::multiplies());
    };
    const Index inner = computeStride(axis);
    const Index outer = values.size() / inner / shape[axis];
    const auto getPlane = [&](Index color) {
        return Eigen::Map<const Matrix, 0, Eigen::OuterStride<>>(values.data() + color * inner, inner, outer,
                                                                 Eigen::OuterStride<>(inner * shape[axis]));
    };
    // Compare the channels' gradients along the smoothest axis, which is a spatial one.
    const Vector red = fillWithMean(getPlane(0)).reshaped();
    const Vector green = fillWithMean(getPlane(1)).reshaped();
    const auto computeDifferences = [](const Vector& plane, Index step) {
        return plane.tail(plane.size() - step) - plane.head(plane.size() - step);
    };
    std::pair smoothest{std::numeric_limits<float>::infinity(), Index{0}};
    for (std::size_t other = 0; other < shape.size(); ++other) {
        if (const Index step = computeStride(other) / (other > axis ? shape[axis] : 1); shape[other] >= 8)
            smoothest = std::min(smoothest, {computeDifferences(red, step).cwiseAbs().mean(), step});
    }
    if (!(computeRelativeDifference(computeDifferences(red, smoothest.second),
                                    computeDifferences(green, smoothest.second)) <
          geometryOptions.maxChannelDifference))
        return false;
    const Matrix gray = computeLuma(getPlane(0), getPlane(1), getPlane(2));
    shape.erase(shape.begin() + static_cast<Index>(axis));
    values = gray.reshaped(shape.front(), Eigen::AutoSize);
    return true;
}

std::optional<Matrix> convertColorSamplesToGray(const SampleColumns& samples) {
    const Index pixels = samples.rows() / 3;
    if (samples.rows() % 3 != 0 || pixels < geometryOptions.minPixelCount)
        return std::nullopt;
    Matrix subsample = subsampleSamples(samples);
    subsample.colwise() -= subsample.rowwise().mean().eval();
    const auto computeDetail = [&](Index first, Index step) {
        return Matrix(subsample(Eigen::seqN(first + step, pixels - 2, step), Eigen::all) -
                      subsample(Eigen::seqN(first, pixels - 2, step), Eigen::all));
    };
    const bool hasPlanes =
        computeRelativeDifference(computeDetail(0, 1), computeDetail(pixels, 1)) < geometryOptions.maxChannelDifference;
    // Adjacent gray pixels are similar too, but no more within a triple than across triples. Counting, unlike summing,
    // is robust to the few large steps at image borders.
    const Matrix within = (computeDetail(1, 3) - computeDetail(2, 3)).cwiseAbs();
    const Matrix across = (computeDetail(2, 3) - computeDetail(3, 3)).cwiseAbs();
    const bool hasTriples = (within.array() < across.array()).count() > 2 * (within.array() > across.array()).count();
    if (!hasPlanes && !hasTriples)
        return std::nullopt;
    const auto getPlane = [&](Index color) {
        return samples(Eigen::seqN(hasTriples ? color : color * pixels, pixels, hasTriples ? 3 : 1), Eigen::all);
    };
    return computeLuma(getPlane(0), getPlane(1), getPlane(2));
}

std::optional<Index> findLabelRow(const SampleColumns& samples) {
    const Index last = samples.rows() - 1;
    if (last < geometryOptions.minPixelCount)
        return std::nullopt;
    const auto computeMinRoughness = [](const Matrix& subsample) {
        return computeRoughness(subsample, rankImageSizes(subsample).front());
    };
    const auto computeRowDistance = [&](Index a, Index b) {
        return (samples.row(a) - samples.row(b)).cwiseAbs().mean();
    };
    // Removing either end yields a valid image shape, so try the end that differs more from its neighbor first.
    std::array ends{std::pair<Index, Index>{last, -1}, std::pair<Index, Index>{0, 1}};
    if (computeRowDistance(0, 1) > computeRowDistance(last, last - 1))
        std::swap(ends[0], ends[1]);
    for (const auto& [end, inwardStep] : ends) {
        const Eigen::ArrayXf row = samples.row(end).transpose();
        if ((row != row.round()).any() ||
            computeRowDistance(end, end + inwardStep) <= 2 * computeRowDistance(end + inwardStep, end + 2 * inwardStep))
            continue;
        const Matrix subsample = subsampleSamples(samples);
        if (computeMinRoughness(subsample.middleRows(end == 0 ? 1 : 0, last)) <
            geometryOptions.maxRoughnessRatio * computeMinRoughness(subsample))
            return end;
    }
    return std::nullopt;
}

std::optional<Index> findUncorrelatedLabelRow(const SampleColumns& samples) {
    const Index last = samples.rows() - 1;
    if (last < geometryOptions.minPixelCount)
        return std::nullopt;
    std::pair<float, std::optional<Index>> best{geometryOptions.maxLabelCorrelation, std::nullopt};
    for (const auto& [end, neighbor] : {std::pair<Index, Index>{0, 1}, {last, last - 1}}) {
        const Vector row = samples.row(end).transpose();
        if ((row.array() == row.array().round()).all() && row.minCoeff() < row.maxCoeff())
            best = std::min(best, {computeCorrelation(row, samples.row(neighbor).transpose()), end});
    }
    if (!best.second)
        return std::nullopt;
    // An extra value shears every image, which only the differences between its columns show.
    const Matrix subsample = subsampleSamples(samples);
    const Matrix pixels = subsample.middleRows(*best.second == 0 ? 1 : 0, last);
    const ImageSize size = rankImageSizes(pixels).front();
    const ImageSize sheared = rankImageSizes(subsample).front();
    const bool isSmoother =
        sheared.width == 1 || computeLagDifference(pixels, size.height) <
                                  geometryOptions.maxShearRatio * computeLagDifference(subsample, sheared.height);
    return isSmoother && hasImageStructure(pixels, size, clearImageMargin) ? best.second : std::nullopt;
}

} // namespace facefactor
