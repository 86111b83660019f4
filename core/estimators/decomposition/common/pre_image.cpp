#include "core/estimators/decomposition/common/pre_image.h"

#include "core/estimators/decomposition/common/kernel_space.h"
#include "core/estimators/decomposition/common/pixel_nmf.h"
#include "core/linalg/nnls.h"
#include "core/linalg/product.h"

namespace facefactor {
namespace {

struct PreImageOptions {
    /// The update of W, unlike that of H, can overshoot. This many step sizes are tried, each half the previous one.
    int maxLineSearchSteps = 5;
    /// Multiplies the step size after an accepted step, up to 1.
    float stepGrowth = 1.1F;
    /// The lower limit of the step size.
    float minStepSize = 1e-3F;
};
constexpr PreImageOptions preImageOptions;

class PreImageSolver : public Solver {
public:
    PreImageSolver(const Matrix& x, Factors initial, KernelTerm kernel, PreImageGradient gradient)
        : x_(x), kernel_{std::move(kernel)}, gradient_(gradient),
          current_(evaluateAt(std::move(initial.w), initial.v, computeGram(initial.v))) {
        for (Index j = 0; j < x.cols(); ++j)
            scale_ += static_cast<double>(computeKernelMatrix(kernel_, x.col(j), x.col(j))(0));
    }

    void step() override {
        scaleByRatio(current_.v, current_.kxw, multiply(current_.v, current_.kww));
        current_.codeGram = computeGram(current_.v);
        const double previousLoss = computeLoss(current_);
        const SignedParts parts = gradient_(x_, current_, kernel_.front());
        Matrix fullStep = current_.w;
        scaleByRatio(fullStep, parts.negative, parts.positive);
        for (int trial = 0; trial < preImageOptions.maxLineSearchSteps; ++trial) {
            PreImageIterate next =
                evaluateAt(stepSize_ * fullStep + (1 - stepSize_) * current_.w, current_.v, current_.codeGram);
            if (computeLoss(next) <= previousLoss) {
                current_ = std::move(next);
                stepSize_ = std::min(1.0F, preImageOptions.stepGrowth * stepSize_);
                return;
            }
            stepSize_ = std::max(stepSize_ / 2, preImageOptions.minStepSize);
        }
    }

    [[nodiscard]] Objective getObjective() const override { return {std::max(computeLoss(current_), 0.0)}; }
    [[nodiscard]] double getLossScale() const override { return scale_; }
    [[nodiscard]] Matrix getBasisImages() const override { return current_.w; }
    [[nodiscard]] const PreImageIterate& getIterate() const { return current_; }

private:
    [[nodiscard]] PreImageIterate evaluateAt(Matrix w, Matrix v, Matrix codeGram) const {
        PreImageIterate point{std::move(w), std::move(v), {}, {}, std::move(codeGram)};
        point.kxw = computeKernelMatrix(kernel_, x_, point.w);
        point.kww = computeKernelMatrix(kernel_, point.w, point.w);
        return point;
    }
    [[nodiscard]] double computeLoss(const PreImageIterate& point) const {
        return scale_ - 2 * computeInnerProduct(point.kxw, point.v) + computeInnerProduct(point.kww, point.codeGram);
    }

    const Matrix& x_;
    Kernel kernel_;
    PreImageGradient gradient_;
    PreImageIterate current_;
    double scale_ = 0;
    float stepSize_ = 1;
};

} // namespace

ParameterSpecs makePreImageParameters(const std::string& kernelType) {
    return ParameterSpecs{setting::rank, setting::init, setting::projection} + makeStoppingParameters() +
           findKernelType(kernelType).parameters;
}

FitResult fitPreImages(FitContext& context, const std::string& kernelType, PreImageGradient gradient) {
    const Matrix& x = context.x;
    const Kernel kernel{{kernelType, 1, findKernelType(kernelType).fit(context.parameters, x)}};
    Factors initial = initializeFactors(x, resolveRank(context), context);
    // These kernels are not scale-invariant, so each basis is initialized with the mean intensity of the data.
    initial.w *= (std::max(x.mean(), 1e-6F) * initial.w.colwise().mean().cwiseInverse()).eval().asDiagonal();
    PreImageSolver solver(x, std::move(initial), kernel.front(), gradient);
    const SolverStage stage = runStage("phi(X) ~ phi(W) H", solver, context);
    const PreImageIterate& solution = solver.getIterate();

    const Vector inverseNorms = solution.kww.diagonal().cwiseMax(1e-20F).cwiseSqrt().cwiseInverse();
    FitResult result{
        .transformer = makeBasisTransformer(context.parameters,
                                            inverseNorms.asDiagonal() * solution.kww * inverseNorms.asDiagonal(),
                                            inverseNorms.asDiagonal()),
        .bases = {solution.w, false,
                  "The columns of W. They are images, but add up to a face only in the kernel's feature space."},
        .codes = transposeCopy(solution.v),
        .stages = {stage},
        .reconstructionError = stage.relativeError};
    result.transformer.kernel = kernel;
    result.transformer.supportVectors = solution.w;
    warnIfKernelClamped(result, context.parameters);
    result.factors = {{"W", solution.w}, {"H", result.codes}};
    addPreview(result, context, "Kernel matrix", [&](const std::vector<int>& samples) {
        return computeKernelMatrix(kernel, x(Eigen::all, samples), x(Eigen::all, samples));
    });
    return result;
}

} // namespace facefactor
