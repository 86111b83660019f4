// Each pixel is either face, which the bases reconstruct, or occlusion, whose gray levels have one mean and variance.
// The objective is   -log p(pixels | codes, mask) - log p(codes) + boundaryCost * (boundary length of the mask).
// It is minimized alternately: over the codes by weighted least squares, then over the mask by a graph cut.
// Source: Yang, Zhang, Yang and Zhang, Robust sparse coding for face recognition, 2011, for reweighting by the
// residual. Differences: the occlusion is a region with its own likelihood, so its area is not fixed in advance. The
// codes have the Gaussian prior of the training codes, which suits both signed and non-negative bases.
#include "core/biometrics/occlusion/occlusion_detector.h"

#include "core/base/parallel.h"
#include "core/biometrics/occlusion/graph_cut.h"
#include "core/data/image_operations.h"
#include "core/linalg/columns.h"
#include "core/linalg/least_squares.h"
#include "core/linalg/product.h"
#include "core/linalg/svd.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace facefactor {
namespace {

using PixelArray = Eigen::ArrayXf;

struct OcclusionStageOptions {
    Index componentCount;
    /// The weight of the codes' prior; above 1 because neighboring residuals are correlated.
    float priorWeight;
    float boundaryCost;
    int maxIterations;
};

/// With few components, a large occlusion cannot be fitted as a face. With many, its boundary is located precisely.
constexpr OcclusionStageOptions coarseStage{8, 2, 0.8F, 2};
constexpr OcclusionStageOptions fineStage{45, 4, 2.5F, 3};

struct OcclusionDetectorOptions {
    /// The factor on the training faces' residual variance, since new faces fit the components less well.
    float residualInflation = 1.2F;
    /// The floor of that variance, for standardized faces.
    float minResidualVariance = 1e-3F;
    /// The limit on contrast normalization. Without it, a uniform occlusion could be fitted as a low-contrast face.
    float maxContrastGain = 4;
    /// This fraction of the face's mean residual variance is added to the occlusion's variance.
    float minVarianceFraction = 0.1F;
    /// The limit on the cost of an occluded pixel, since an occlusion may have several colors.
    float maxOccludedPixelCost = 2.5F;
    /// The limit on one pixel's log-likelihood ratio, so that no single pixel determines the mask.
    float maxPixelEvidence = 4;
    /// A mask with a smaller fraction of visible pixels is rejected.
    float minVisibleFraction = 0.35F;
    /// A mask is accepted if it lowers the cost per pixel by this much more than the baseline gain. An unusual
    /// hairstyle or pose lowers it slightly too.
    float sufficientGain = 0.1F;
    /// A small mask cannot gain that much, so it needs only minGain + gainPerOccludedFraction * its area fraction.
    float minGain = 0.01F;
    float gainPerOccludedFraction = 1.6F;
    /// The maximum pixel count of the fine stage.
    Index finePixelCount = 1600;
    /// The fine stage's side length divided by the coarse stage's.
    int coarseDownsampling = 3;
};
constexpr OcclusionDetectorOptions occlusionOptions;

Matrix resizeColumns(const Matrix& columns, ImageSize from, ImageSize to) {
    Matrix result(to.getPixelCount(), columns.cols());
    for (Index j = 0; j < columns.cols(); ++j)
        result.col(j) = resizeImage(reshapeToImage(columns.col(j), from), to).reshaped();
    return result;
}

FacePrior fitFacePrior(const Matrix& faces, const Vector& mean, const Matrix& components, ImageSize from,
                       ImageSize size) {
    const auto imageCount = static_cast<float>(faces.cols());
    FacePrior prior{size, resizeColumns(mean, from, size), Matrix::Ones(size.getPixelCount(), components.cols() + 1)};
    prior.components.rightCols(components.cols()) = resizeColumns(components, from, size);
    Matrix residuals = centerColumns(resizeColumns(faces, from, size), prior.mean);
    prior.variance = computeMeanColumn(residuals.cwiseAbs2());
    const Matrix axes = orthonormalize(prior.components);
    multiplyInto(residuals, axes, multiply(transposeView(axes), residuals), -1, 1);
    const PixelArray residual =
        computeMeanColumn(residuals.cwiseAbs2()) *
        (occlusionOptions.residualInflation * (imageCount + 1) / std::max(imageCount - 1, 1.0F));
    prior.residualVariance = ((residual + residual.mean()) / 2).max(occlusionOptions.minResidualVariance);
    return prior;
}

/// The local noise variance, resized to `size`. It uses the mixed second difference, which is near 0 on a smooth face.
Image estimateLocalNoise(const Image& image, ImageSize size) {
    const Image differenceX = 2 * image - shiftImage(image, 1, 0) - shiftImage(image, -1, 0);
    const Image differenceXY = (2 * differenceX - shiftImage(differenceX, 0, 1) - shiftImage(differenceX, 0, -1)) / 6;
    return resizeImage(blurImage(differenceXY.cwiseAbs2(), 1.8), size);
}

/// The lower quartile of the local noise variance over the visible pixels, which excludes edges and texture.
float estimateVisibleNoise(const Image& localVariance, const Image& visible) {
    const Image mask = resizeImage(visible, getImageSize(localVariance));
    std::vector<float> values;
    for (Index i = 0; i < localVariance.size(); ++i) {
        if (mask(i) > 0.5F)
            values.push_back(localVariance(i));
    }
    if (values.empty())
        return 0;
    const auto quartile = values.begin() + std::ssize(values) / 4;
    std::ranges::nth_element(values, quartile);
    return std::max(*quartile, 0.0F);
}

float computeWeightedMean(const PixelArray& weights, const PixelArray& values) {
    return (weights * values).sum() / (weights.sum() + 1e-9F);
}

/// A candidate mask for a probe, with the reconstruction under it.
struct OcclusionHypothesis {
    Image visible;
    PixelArray reconstruction{};
    /// The objective divided by the pixel count.
    float cost = 0;
};

/// Optimizes the mask of one probe at the resolution of one prior.
class OcclusionSearch {
public:
    /// `noiseScale` is the factor by which downsampling to the prior's size reduces the variances in `noise`.
    OcclusionSearch(const FacePrior& prior, const OcclusionStageOptions& stage, const Image& probe, const Image& noise,
                    float noiseScale)
        : prior_(prior), stage_(stage), x_(resizeImage(probe, prior.size).reshaped()), noise_(noise),
          noiseScale_(noiseScale) {}

    [[nodiscard]] OcclusionHypothesis optimize(Image visible) const {
        OcclusionHypothesis hypothesis{std::move(visible)};
        for (int iteration = 0; iteration < stage_.maxIterations; ++iteration) {
            const Image previous = std::exchange(hypothesis, refineMask(hypothesis.visible)).visible;
            if (hypothesis.visible == previous)
                break;
        }
        return hypothesis;
    }

    [[nodiscard]] OcclusionHypothesis evaluateUnoccluded() const {
        const Image all = Image::Ones(prior_.size.height, prior_.size.width);
        const FaceFit face = fitFace(all);
        return makeHypothesis(face, computeOcclusionCosts(face, all), all);
    }

private:
    struct FaceFit {
        PixelArray reconstruction;
        /// The variance of each pixel around the reconstruction.
        PixelArray variance;
        PixelArray costs;
        float codeCost;
    };

    [[nodiscard]] FaceFit fitFace(const Image& visible) const {
        const PixelArray weights = visible.reshaped();
        const float noise = noiseScale_ * estimateVisibleNoise(noise_, visible);
        const PixelArray centered = x_ - computeWeightedMean(weights, x_);
        const PixelArray mean = prior_.mean.array() - computeWeightedMean(weights, prior_.mean);
        const float observedVariance = computeWeightedMean(weights, centered.square()) + 1e-6F;
        const float expected = computeWeightedMean(weights, mean.square() + prior_.variance.array()) + 1e-6F;
        const float gain = std::min(std::sqrt(expected / std::max(observedVariance - noise, observedVariance / 4)),
                                    occlusionOptions.maxContrastGain);

        const PixelArray target = gain * centered - mean;
        const PixelArray variance = prior_.residualVariance.array() + gain * gain * noise;
        const PixelArray roots = (weights / variance).sqrt();
        const Matrix weighted = roots.matrix().asDiagonal() * prior_.components;
        Matrix normal = computeGram(weighted);
        const Index componentCount = normal.cols() - 1;
        normal.diagonal().tail(componentCount).array() += stage_.priorWeight;
        const Vector codes = solveRidge(normal, 1e-3F, multiply(transposeView(weighted), Vector(roots * target)));
        const PixelArray residual = target - multiply(prior_.components, codes).array().col(0);
        return {x_ - residual / gain, variance / (gain * gain),
                (residual.square() / variance + (variance / (gain * gain)).log()) / 2,
                stage_.priorWeight * codes.tail(componentCount).squaredNorm() / 2};
    }

    [[nodiscard]] PixelArray computeOcclusionCosts(const FaceFit& face, const Image& visible) const {
        const PixelArray weights = (1 - visible.reshaped().array()).square() + 1e-3F;
        const PixelArray squares = (x_ - computeWeightedMean(weights, x_)).square();
        const float variance =
            computeWeightedMean(weights, squares) + occlusionOptions.minVarianceFraction * face.variance.mean();
        return ((squares / variance + std::log(variance)) / 2).min(occlusionOptions.maxOccludedPixelCost);
    }

    [[nodiscard]] OcclusionHypothesis makeHypothesis(const FaceFit& face, const PixelArray& occlusion,
                                                     const Image& visible) const {
        const float sum =
            (occlusion + visible.reshaped().array() * (face.costs - occlusion).min(occlusionOptions.maxPixelEvidence))
                .sum() +
            face.codeCost + stage_.boundaryCost * computeBoundaryLength(visible);
        return {visible, face.reconstruction,
                visible.mean() < occlusionOptions.minVisibleFraction ? std::numeric_limits<float>::infinity()
                                                                     : sum / static_cast<float>(visible.size())};
    }

    [[nodiscard]] OcclusionHypothesis refineMask(const Image& visible) const {
        const FaceFit face = fitFace(visible);
        const PixelArray occlusion = computeOcclusionCosts(face, visible);
        const Vector costs =
            (face.costs - occlusion).max(-occlusionOptions.maxPixelEvidence).min(occlusionOptions.maxPixelEvidence);
        return makeHypothesis(face, occlusion, solveMinCut(reshapeToImage(costs, prior_.size), stage_.boundaryCost));
    }

    const FacePrior& prior_;
    const OcclusionStageOptions& stage_;
    PixelArray x_;
    const Image& noise_;
    float noiseScale_;
};

/// The unoccluded mask, and a large occluded block at each of nine positions. One of them contains most of any
/// occlusion.
std::vector<Image> makeInitialMasks(ImageSize size) {
    const int height = (size.height * 6 + 4) / 10;
    const int width = (size.width * 7 + 4) / 10;
    std::vector<Image> masks(10, Image::Ones(size.height, size.width));
    for (int position = 0; position < 9; ++position)
        masks[position + 1]
            .block(position / 3 * (size.height - height) / 2, position % 3 * (size.width - width) / 2, height, width)
            .setZero();
    return masks;
}

Image normalizeProbe(const OcclusionDetector& detector, const Image& probe) {
    return resizeImage(reshapeToImage(standardizeColumns(probe.reshaped()), getImageSize(probe)), detector.fine.size);
}

struct HypothesisPair {
    OcclusionHypothesis unoccluded;
    OcclusionHypothesis occluded;

    [[nodiscard]] float computeGain() const { return std::max(unoccluded.cost - occluded.cost, 0.0F); }
};

HypothesisPair evaluateHypotheses(const OcclusionDetector& detector, const Image& normalizedProbe, const Image& noise) {
    const float noiseScale = static_cast<float>(noise.size()) / static_cast<float>(normalizedProbe.size());
    const OcclusionSearch coarse(detector.coarse, coarseStage, normalizedProbe, noise, noiseScale);
    std::vector<OcclusionHypothesis> coarseHypotheses;
    for (Image& start : makeInitialMasks(detector.coarse.size))
        coarseHypotheses.push_back(coarse.optimize(std::move(start)));
    const Image& best = std::ranges::min_element(coarseHypotheses, {}, &OcclusionHypothesis::cost)->visible;
    const OcclusionSearch fine(detector.fine, fineStage, normalizedProbe, noise, 1);
    const OcclusionHypothesis occluded = fine.optimize(resizeImage(best, detector.fine.size));
    return {best.isOnes() && occluded.visible.isOnes() ? occluded : fine.evaluateUnoccluded(), occluded};
}

} // namespace

Matrix standardizeColumns(Matrix faces) {
    for (auto face : faces.colwise()) {
        face.array() -= face.mean();
        face *= std::sqrt(static_cast<float>(face.size())) / std::max(face.norm(), 1e-6F);
    }
    return faces;
}

OcclusionDetector fitOcclusionDetector(const Matrix& faces, const Matrix& subspace, ImageSize size) {
    // More components would overfit the training faces, and so underestimate the residual variance of new faces.
    const Index maxComponentCount = std::min(faces.cols() / 4, subspace.cols());
    const auto [center, svd] = computePca(multiply(transposeView(subspace), faces),
                                          std::clamp<Index>(maxComponentCount, 1, fineStage.componentCount));
    const Vector mean = multiply(subspace, center);
    const Matrix components =
        multiply(subspace, svd.u) * (svd.values / std::sqrt(static_cast<float>(faces.cols()))).asDiagonal();
    const auto fitStagePrior = [&](ImageSize stageSize, const OcclusionStageOptions& stage) {
        return fitFacePrior(faces, mean,
                            components.leftCols(std::min({stage.componentCount, maxComponentCount, components.cols()})),
                            size, stageSize);
    };
    const ImageSize fine = limitPixelCount(size, occlusionOptions.finePixelCount);
    const ImageSize coarse{std::max(fine.width / occlusionOptions.coarseDownsampling, 1),
                           std::max(fine.height / occlusionOptions.coarseDownsampling, 1)};
    OcclusionDetector detector{fitStagePrior(coarse, coarseStage), fitStagePrior(fine, fineStage)};

    const Matrix sampleFaces = subsampleColumns(faces, std::min<Index>(faces.cols(), 16));
    std::vector<float> gains(sampleFaces.cols());
    parallelFor(sampleFaces.cols(), [&](Index j) {
        const Image normalizedProbe = normalizeProbe(detector, reshapeToImage(sampleFaces.col(j), size));
        gains[j] =
            evaluateHypotheses(detector, normalizedProbe, estimateLocalNoise(normalizedProbe, coarse)).computeGain();
    });
    std::ranges::sort(gains);
    detector.baselineGain = gains[gains.size() * 2 / 3];
    return detector;
}

OcclusionMask detectOcclusion(const OcclusionDetector& detector, const Image& probe) {
    const Image normalizedProbe = normalizeProbe(detector, probe);
    const Image noise = estimateLocalNoise(normalizedProbe, detector.coarse.size);
    const HypothesisPair hypotheses = evaluateHypotheses(detector, normalizedProbe, noise);
    const float requiredGain =
        detector.baselineGain + std::min(occlusionOptions.sufficientGain,
                                         occlusionOptions.minGain + occlusionOptions.gainPerOccludedFraction *
                                                                        (1 - hypotheses.occluded.visible.mean()));
    const OcclusionHypothesis& hypothesis =
        hypotheses.computeGain() > requiredGain ? hypotheses.occluded : hypotheses.unoccluded;

    const float deviation = std::sqrt((probe.array() - probe.mean()).square().mean());
    const Image reconstruction =
        resizeImage(reshapeToImage(hypothesis.reconstruction.matrix(), detector.fine.size), getImageSize(probe));
    return {(resizeImage(hypothesis.visible, getImageSize(probe)).array() > 0.9F).cast<float>(),
            deviation * reconstruction.array() + probe.mean(),
            std::sqrt(estimateVisibleNoise(noise, hypothesis.visible)),
            std::clamp((hypotheses.computeGain() - detector.baselineGain) / occlusionOptions.sufficientGain - 1, 0.0F,
                       1.0F)};
}

float estimateNoiseLevel(const OcclusionDetector& detector, const Image& probe) {
    const Image noise = estimateLocalNoise(normalizeProbe(detector, probe), detector.coarse.size);
    return std::sqrt(estimateVisibleNoise(noise, Image::Ones(noise.rows(), noise.cols())));
}

} // namespace facefactor
