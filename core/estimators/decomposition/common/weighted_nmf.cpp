#include "core/estimators/decomposition/common/weighted_nmf.h"

#include "core/estimators/classifiers/similarity.h"
#include "core/linalg/columns.h"
#include "core/linalg/nnls.h"
#include "core/linalg/product.h"

#include <algorithm>
#include <iterator>

namespace facefactor {

namespace setting {
enum class SampleWeights { Quality, User };
constexpr Parameter<SampleWeights> sampleWeights{
    "image-weights", "Image weights", "quality", "quality, user",
    "User takes the weights set under Explore. Quality multiplies them by a measure of "
    "sharpness and of nearness to the person's other images."};
enum class Mask { None, Oval };
constexpr Parameter<Mask> mask{"mask", "Pixel weights", "none", "none, oval",
                               "Oval makes the corners of the image count less."};
constexpr Parameter<ThresholdMode> thresholdMode{
    "threshold-mode", "Thresholding", "zero-each", "binary-end, zero-each, binary-each",
    "Make the bases 0 or 1 once at the end; zero their small values after each step; or make them 0 or 1 after each "
    "step, as the SWNMF paper says."};
constexpr Parameter<float> threshold{
    "threshold", "Threshold", "0.15", {0, 1}, "As a share of each basis's largest value."};
} // namespace setting

namespace {

// X is scaled by the square roots of the weights, which must be invertible.
constexpr float minSampleWeight = 1e-6F;

/// `values` divided by their median, which is robust to corrupted images. The median ignores zeros, such as the
/// distance of a class's only sample to its mean.
Eigen::ArrayXf divideByMedian(const Eigen::ArrayXf& values) {
    std::vector<float> positive;
    std::ranges::copy_if(values, std::back_inserter(positive), [](float value) { return value > 0; });
    if (positive.empty())
        return Eigen::ArrayXf::Ones(values.size());
    const auto middle = positive.begin() + std::ssize(positive) / 2;
    std::ranges::nth_element(positive, middle);
    return values / *middle;
}

/// A weight for each sample that increases with its sharpness and decreases with its distance to its class mean.
Vector computeSampleQuality(const FitContext& context) {
    const Matrix& x = context.x;
    const Index step = std::min<Index>(context.imageSize.height, x.rows() - 1);
    const auto computeGradientEnergy = [&](Index shift) {
        return (x.topRows(x.rows() - shift) - x.bottomRows(x.rows() - shift))
            .colwise()
            .squaredNorm()
            .transpose()
            .eval();
    };
    const Eigen::ArrayXf sharpness = (computeGradientEnergy(1) + computeGradientEnergy(step)).array().sqrt() + 1e-12F;
    const std::vector<int> labels = context.classCount > 0 ? context.labels : std::vector<int>(x.cols());
    const Matrix means = computeClassMeans(x, labels, std::max(context.classCount, 1));
    const Eigen::ArrayXf distance = (x - means(Eigen::all, labels)).colwise().squaredNorm().transpose();
    return divideByMedian(sharpness).min(1.0F) * 2 / (1 + divideByMedian(distance).square());
}

Vector computeSampleWeights(const FitContext& context) {
    Vector weights = context.sampleWeights;
    if (context.parameters[setting::sampleWeights] == setting::SampleWeights::Quality)
        weights.array() *= computeSampleQuality(context).array();
    return weights.cwiseMax(minSampleWeight);
}

Vector computePixelWeights(const FitContext& context) {
    const auto [width, height] = context.imageSize;
    Image mask = Image::Ones(height, width);
    if (context.parameters[setting::mask] == setting::Mask::Oval) {
        const auto offsets = [](int side) {
            return ((Eigen::ArrayXf::LinSpaced(side, 0, static_cast<float>(side - 1)) + 0.5F) * 2 / side - 1)
                .square()
                .eval();
        };
        const Eigen::ArrayXXf radius = offsets(height).replicate(1, width).rowwise() + offsets(width).transpose();
        mask = 1 / (1 + radius.square().square());
    }
    return mask.reshaped();
}

/// Thresholds each basis at `threshold` times its maximum. Binarization rescales the codes to preserve the sum of W H.
void applyThreshold(Factors& factors, float threshold, bool makesBinary) {
    for (Index k = 0; k < factors.w.cols(); ++k) {
        auto basis = factors.w.col(k).array();
        const float limit = threshold * basis.maxCoeff();
        const float sum = basis.sum();
        if (makesBinary) {
            basis = (basis >= limit).cast<float>();
            factors.v.col(k) *= sum / basis.sum();
        } else {
            basis = (basis >= limit).select(basis, 0.0F);
        }
    }
}

/// Scales the rows of V and W so that W V' matches the column and row means of `x`. The SWNMF update's ratio tends to 1
/// for a value that is far too large, so the codes of a black or nearly zero-weight image would never decrease from a
/// typical initialization.
Factors matchMarginalMeans(const Matrix& x, Factors initial) {
    const auto match = [](Matrix& factor, const Matrix& entry, const Vector& means) {
        const Vector productMeans = multiply(factor, Vector(entry.colwise().mean()));
        factor =
            (means.cwiseQuotient(productMeans.cwiseMax(1e-30F)).asDiagonal() * factor).cwiseMax(minFactorValue).eval();
    };
    match(initial.v, initial.w, x.colwise().mean());
    match(initial.w, initial.v, computeMeanColumn(x));
    return initial;
}

} // namespace

ParameterSpecs makeWeightParameters() {
    return {setting::sampleWeights, setting::mask};
}

Weighting resolveWeighting(const FitContext& context) {
    return {computePixelWeights(context), computeSampleWeights(context)};
}

ParameterSpecs makeThresholdParameters() {
    return {setting::thresholdMode, setting::threshold};
}

Thresholding resolveThresholding(const Parameters& parameters) {
    return {parameters[setting::thresholdMode], parameters[setting::threshold]};
}

FitResult fitWeightedNmf(FitContext& context, UpdateRule paperRule, const std::optional<Weighting>& weighting,
                         std::optional<Thresholding> thresholding) {
    const Parameters& parameters = context.parameters;
    // Rank-one weights only rescale X, so the unweighted solvers apply.
    const Vector rowScale = weighting ? Vector(weighting->pixelWeights.cwiseSqrt()) : Vector::Ones(context.x.rows());
    const Vector columnScale =
        weighting ? Vector(weighting->sampleWeights.cwiseSqrt()) : Vector::Ones(context.x.cols());
    const Matrix scaled = rowScale.asDiagonal() * context.x * columnScale.asDiagonal();
    const auto toPixelSpace = [&](const Factors& factors) -> Matrix {
        return rowScale.cwiseInverse().asDiagonal() * factors.w;
    };
    const auto threshold = [&](Factors& factors) {
        factors.w = toPixelSpace(factors);
        applyThreshold(factors, thresholding->fraction, thresholding->mode != ThresholdMode::ZeroEach);
        factors.w = rowScale.asDiagonal() * factors.w;
    };
    NmfOptions options{.rule = usesFastSolver(parameters) ? UpdateRule::Hals : paperRule,
                       .computeBasisImages = toPixelSpace};
    if (thresholding && thresholding->mode != ThresholdMode::BinaryEnd)
        options.constrain = threshold;
    Factors initial = matchMarginalMeans(scaled, initializeFactors(scaled, resolveRank(context), context));
    Factorization factorization = factorize("X ~ W H", scaled, std::move(initial), options, context);
    auto& [w, v] = factorization.factors;
    if (thresholding && thresholding->mode == ThresholdMode::BinaryEnd) {
        threshold(factorization.factors);
        v = transposeCopy(solveNnls(computeGram(w), multiply(transposeView(w), scaled)));
    }
    w = toPixelSpace(factorization.factors);
    v = columnScale.cwiseInverse().asDiagonal() * v;
    FitResult result = makeNmfResult(context, std::move(factorization));
    if (!rowScale.isOnes()) {
        const Matrix weightedBases = rowScale.asDiagonal() * result.bases.images;
        result.transformer = makeBasisTransformer(parameters, computeGram(weightedBases),
                                                  transposeCopy(rowScale.asDiagonal() * weightedBases));
    }
    result.reconstructionError = computeRelativeError(context, result);
    if (weighting) {
        result.factors["image_weights"] = columnScale.cwiseAbs2();
        result.factors["pixel_weights"] = rowScale.cwiseAbs2();
    }
    return result;
}

Preset makeSwnmfPaperPreset() {
    return {{"normalize", "dwt:db2:1"},
            "svm",
            {{"solver", "paper"},
             {"init", "random"},
             {"projection", "pseudo-inverse"},
             {"threshold-mode", "binary-each"},
             {"threshold", "0.01"}}};
}

} // namespace facefactor
