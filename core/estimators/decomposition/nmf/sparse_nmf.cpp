// Objective: min |X - W H|^2 with W, H >= 0 and a given sparseness (sqrt(p) - |w|_1 / |w|_2) / (sqrt(p) - 1) for every
// basis w of p pixels.
// Source: Hoyer, Non-negative matrix factorization with sparseness constraints, JMLR 5, 2004.
// Departures: only solver=paper takes his projected gradient steps. The fast solver is block coordinate descent over
// the bases, with the same projection. The default is init=regions, which keeps each basis spatially connected.
#include "core/estimators/decomposition/common/pixel_nmf.h"
#include "core/linalg/nnls.h"
#include "core/linalg/product.h"

#include <cmath>
#include <utility>

namespace facefactor {

namespace setting {
constexpr Parameter<double> sparseness{"sparseness",
                                       "Sparseness",
                                       "0.8",
                                       {0.01, 0.99},
                                       "Hoyer's measure for every basis: 0 if all pixels are equal, 1 for one pixel."};
} // namespace setting

namespace {

struct ProjectedGradientOptions {
    /// The number of step sizes, each half the previous one, that an iteration tries.
    int maxLineSearchSteps = 12;
    /// Multiplies the step size after an accepted step.
    float stepGrowth = 1.2F;
    /// The lower limit of the step size, in units of 1 / trace(H H').
    float minStepSize = 1e-3F;
    /// Its upper limit.
    float maxStepSize = 1e4F;
};
constexpr ProjectedGradientOptions projectedGradientOptions;

/// Projects `target` onto {w >= 0, |w|_2 = 1, |w|_1 = `l1Norm`}. The result is proportional to max(target - threshold,
/// 0); the threshold is found by repeatedly discarding the values below it.
Vector projectOntoSparseness(const Vector& target, double l1Norm) {
    // A small ramp breaks ties, for which the projection is not unique.
    const double ramp = 1e-6 * (static_cast<double>(target.cwiseAbs().maxCoeff()) + 1e-20);
    const Eigen::ArrayXd values = target.cast<double>().array() + Eigen::ArrayXd::LinSpaced(target.size(), 0, ramp);
    Eigen::ArrayXd kept = values;
    double threshold = values.minCoeff() - ramp;
    for (Index count = kept.size(); static_cast<double>(count) > l1Norm * l1Norm + 1e-6;) {
        const auto size = static_cast<double>(count);
        const double mean = kept.head(count).mean();
        threshold =
            mean - l1Norm * std::sqrt((kept.head(count) - mean).square().sum() / (size * (size - l1Norm * l1Norm)));
        Index keptCount = 0;
        for (Index i = 0; i < count; ++i) {
            kept(keptCount) = kept(i);
            keptCount += kept(i) > threshold ? 1 : 0;
        }
        if (std::exchange(count, keptCount) == keptCount)
            break;
    }
    return (values - threshold).max(0.0).matrix().normalized().cast<float>();
}

class SparseNmfSolver : public Solver {
public:
    SparseNmfSolver(const Matrix& x, const Factors& initial, double sparseness, bool isFast)
        : x_(x), xTransposed_(transposeCopy(x)), scale_(computeSquaredNorm(x)),
          l1Norm_(std::lerp(std::sqrt(static_cast<double>(x.rows())), 1.0, sparseness)), isFast_(isFast),
          factors_(scaleToMatchMean(x, {projectBases(initial.w), normalizeBases(initial).v})),
          codeGram_(computeGram(factors_.v)) {}

    void step() override {
        auto& [w, v] = factors_;
        const Matrix targets = multiply(x_, v);
        if (isFast_) {
            for (Index k = 0; k < w.cols(); ++k) {
                if (codeGram_(k, k) > 0)
                    w.col(k) = projectOntoSparseness(
                        targets.col(k) - multiply(w, codeGram_.col(k)) + codeGram_(k, k) * w.col(k), l1Norm_);
            }
        } else {
            takeGradientStep(targets);
        }
        const Matrix basisGram = computeGram(w);
        const Matrix inner = multiply(xTransposed_, w);
        if (isFast_)
            runHalsSweeps(v, v, basisGram, inner, 4);
        else
            scaleByRatio(v, inner, multiply(v, basisGram));
        codeGram_ = computeGram(v);
        loss_ = scale_ - 2 * computeInnerProduct(inner, v) + computeInnerProduct(basisGram, codeGram_);
        if (loss_ < cancellationThreshold * scale_)
            loss_ = computeSquaredResidual(x_, w, transposeView(v));
    }

    [[nodiscard]] Objective getObjective() const override { return {loss_}; }
    [[nodiscard]] double getLossScale() const override { return scale_; }
    [[nodiscard]] Matrix getBasisImages() const override { return factors_.w; }
    [[nodiscard]] const Factors& getFactors() const { return factors_; }

private:
    [[nodiscard]] Matrix projectBases(Matrix w) const {
        for (auto basis : w.colwise())
            basis = projectOntoSparseness(basis, l1Norm_);
        return w;
    }

    /// A projected gradient step on W, with a backtracking line search.
    void takeGradientStep(const Matrix& targets) {
        const auto computeLoss = [&](const Matrix& w) {
            return computeInnerProduct(computeGram(w), codeGram_) - 2 * computeInnerProduct(w, targets);
        };
        const double previousLoss = computeLoss(factors_.w);
        const Matrix gradient = (multiply(factors_.w, codeGram_) - targets) / (codeGram_.trace() + 1e-20F);
        for (int trial = 0; trial < projectedGradientOptions.maxLineSearchSteps; ++trial) {
            if (Matrix next = projectBases(factors_.w - stepSize_ * gradient); computeLoss(next) <= previousLoss) {
                factors_.w = std::move(next);
                stepSize_ =
                    std::min(projectedGradientOptions.stepGrowth * stepSize_, projectedGradientOptions.maxStepSize);
                return;
            }
            stepSize_ = std::max(stepSize_ / 2, projectedGradientOptions.minStepSize);
        }
    }

    const Matrix& x_;
    Matrix xTransposed_;
    double scale_;
    /// The L1 norm of a unit-norm basis with the requested sparseness.
    double l1Norm_;
    bool isFast_;
    Factors factors_;
    Matrix codeGram_;
    double loss_ = 0;
    float stepSize_ = 1;
};

FitResult fitSparseNmf(FitContext& context) {
    SparseNmfSolver solver(context.x, initializeFactors(context.x, resolveRank(context), context),
                           context.parameters[setting::sparseness], usesFastSolver(context.parameters));
    SolverStage stage = runStage("X ~ W H", solver, context);
    return makeNmfResult(context, {solver.getFactors(), std::move(stage)});
}

} // namespace

Method describeSparseNmf() {
    return {.id = "sparse-nmf",
            .title = "Sparse NMF",
            .formula = "min ‖X − WH‖²   with W, H ≥ 0 and every basis sparse",
            .family = family::nmf,
            .summary = "NMF with bases as sparse as you ask: eyes, mouths and hairlines in place of whole faces.",
            .citation = "Hoyer, Non-negative matrix factorization with sparseness constraints, 2004",
            .parameters =
                withDefaults(makeNmfParameters(), {{"init", "regions"}}) + ParameterSpecs{setting::sparseness},
            .traits = {.needsNonNegative = true, .isMonotone = true},
            .paperPreset =
                Preset{{"shrink:2600"},
                       "knn",
                       {{"solver", "paper"}, {"init", "random"}, {"sparseness", "0.75"}, {"iterations", "2000"}}},
            .fit = fitSparseNmf};
}

} // namespace facefactor
