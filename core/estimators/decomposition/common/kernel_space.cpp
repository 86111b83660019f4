#include "core/estimators/decomposition/common/kernel_space.h"

#include "core/base/error.h"
#include "core/estimators/decomposition/common/parameters.h"
#include "core/linalg/columns.h"
#include "core/linalg/least_squares.h"
#include "core/linalg/product.h"
#include "core/linalg/symmetric_eigen.h"

#include <algorithm>
#include <format>

namespace facefactor {

namespace {

struct NystromOptions {
    /// Up to this many samples, "auto" makes every sample a landmark.
    Index maxExactSamples = 1500;
    /// Above that, the lower limit of the "auto" landmark count.
    Index minLandmarks = 1000;
    /// The "auto" landmark count per basis. At a rank near the landmark count, the bases differ greatly from the exact
    /// ones.
    Index landmarksPerBasis = 5;
    /// The upper limit of any landmark count.
    Index maxLandmarks = 8000;
};
constexpr NystromOptions nystromOptions;

} // namespace

namespace setting {
constexpr Parameter<Auto<Index>> landmarks{"landmarks",
                                           "Landmarks",
                                           autoValue,
                                           {2, nystromOptions.maxLandmarks},
                                           "How many training images span the feature space. Auto is all of them up "
                                           "to 1500; beyond, 1000 random ones, or five for each basis if that is more.",
                                           true};
} // namespace setting

ParameterSpecs makeKernelSpaceParameters() {
    return makeKernelParameters() + ParameterSpecs{setting::landmarks};
}

Index resolveLandmarkCount(Index sampleCount, const Parameters& parameters) {
    const Index autoCount = std::clamp<Index>(nystromOptions.landmarksPerBasis * parameters[setting::rank].value_or(0),
                                              nystromOptions.minLandmarks, nystromOptions.maxLandmarks);
    return std::min<Index>(sampleCount, parameters[setting::landmarks].value_or(
                                            sampleCount <= nystromOptions.maxExactSamples ? sampleCount : autoCount));
}

double estimateKernelSpaceFloats(const TrainingShape& shape, const Parameters& parameters) {
    const auto landmarks = static_cast<double>(resolveLandmarkCount(shape.sampleCount, parameters));
    return landmarks * (10 * landmarks + 4 * static_cast<double>(shape.sampleCount));
}

void requireNonNegativeKernel(const TrainingShape& shape, const Parameters& parameters) {
    for (const auto& term : parseKernel(parameters[setting::kernel])) {
        const bool isEven = term.type == "polynomial" && parameters[setting::degree] % 2 == 0;
        if (!shape.negativeValueSource.empty() && !isEven && !findKernelType(term.type).isAlwaysPositive)
            throw Error(std::format("'kernel' includes {}, whose matrix can have negative entries because negative "
                                    "values come from {}, but this method needs a non-negative kernel matrix. Use rbf, "
                                    "or end the preprocessing with 'normalize'.",
                                    term.type, shape.negativeValueSource),
                        "kernel");
    }
}

void warnIfKernelClamped(FitResult& result, const Parameters& parameters) {
    for (const auto& term : result.transformer.kernel) {
        for (const auto& [name, used] : term.values) {
            const auto requested = parameters.getSettings().find("kernel." + name);
            if (requested != parameters.getSettings().end() && parseNumber(requested->second).value_or(0) > used)
                result.warnings.push_back(
                    std::format("'{}' was lowered to {:.3g}. There the kernel is already linear in the "
                                "distance to within 1%, and beyond it single precision could no longer "
                                "tell the images apart.",
                                requested->first, used));
        }
    }
}

KernelSpace::KernelSpace(FitContext& context) : context_(context), kernel_(fitKernel(context.parameters, context.x)) {
    auto indices = context.random.makeStream("landmarks").drawPermutation(context.x.cols());
    indices.resize(resolveLandmarkCount(context.x.cols(), context.parameters));
    std::ranges::sort(indices);
    if (std::ssize(indices) < context.x.cols())
        landmarks_ = gatherColumns(context.x, indices);
    matrix_ = computeKernelMatrix(kernel_, getLandmarks(), getLandmarks(), context.distanceCache);
}

Matrix KernelSpace::computeCrossKernel() const {
    return isExact() ? matrix_ : computeKernelMatrix(kernel_, landmarks_, context_.x, context_.distanceCache);
}

Matrix KernelSpace::extendRoot(const Matrix& root) const {
    if (isExact())
        return root;
    return multiply(computeDampedPseudoInverse(transposeCopy(root), 1e-2F), computeCrossKernel()).cwiseMax(0.0F);
}

Matrix KernelSpace::computePreImages(const Matrix& a) const {
    Matrix weights = a.cwiseMax(0.0F);
    weights *= weights.colwise().sum().cwiseMax(1e-30F).cwiseInverse().eval().asDiagonal();
    return multiply(getLandmarks(), weights);
}

void KernelSpace::finalizeResult(FitResult& result) const {
    result.transformer.kernel = kernel_;
    result.transformer.supportVectors = copyMatrix(getLandmarks());
    warnIfKernelClamped(result, context_.parameters);
    addPreview(result, context_, "Kernel matrix", [&](const std::vector<int>& samples) {
        const Matrix subset = context_.x(Eigen::all, samples);
        return computeKernelMatrix(kernel_, subset, subset);
    });
    if (!isExact())
        result.warnings.push_back(std::format("{} random landmarks of the {} training images span the kernel's feature "
                                              "space. Raise 'landmarks' to use more.",
                                              landmarks_.cols(), context_.x.cols()));
}

Matrix computeNonNegativeSqrt(const Matrix& kernel) {
    const Matrix root = applyMatrixFunction(kernel, [](float value) { return std::sqrt(std::max(value, 0.0F)); });
    return root.cwiseMax(1e-6F * computeMeanDiagonal(root) + 1e-12F);
}

} // namespace facefactor
