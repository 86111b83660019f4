// Objective (low-rank NMF): min |A - W H|^2 + alpha |A|_* + beta |E|_1 with X = A + E and W, H >= 0.
// Source: Lu et al., as the REGNMF paper gives it in eq. 8, with the nuclear norm on the clean part A.
// Departure: the solver, which is ADMM on A and E with HALS on W and H.
#include "core/estimators/decomposition/common/pixel_nmf.h"
#include "core/linalg/nnls.h"
#include "core/linalg/product.h"
#include "core/linalg/svd.h"

namespace facefactor {

namespace setting {
constexpr Parameter<Auto<double>> lowRankWeight{
    "alpha",
    "Low-rank weight",
    autoValue,
    {0, 1e6},
    "Alpha: higher values simplify the clean part. Auto is a fifth of beta times the root of X's longer side."};
constexpr Parameter<Auto<double>> pixelErrorWeight{
    "beta",
    "Error weight",
    autoValue,
    {0, 1e6},
    "Beta: lower values treat more pixels as errors. Auto is the deviation of a pixel between images."};
} // namespace setting

namespace {

struct LrnfOptions {
    /// The number of HALS sweeps in each update of W or H.
    int sweepCount = 3;
    /// ADMM's penalty parameter.
    float rho = 4;
    /// The "auto" alpha, as a multiple of beta times the square root of X's larger dimension.
    double alphaScale = 0.2;
};
constexpr LrnfOptions lrnfOptions;

class LrnfSolver : public Solver {
public:
    LrnfSolver(const Matrix& x, Factors initial, float alpha, float beta)
        : x_(x), factors_(std::move(initial)), alpha_(alpha), beta_(beta), clean_(x),
          dual_(Matrix::Zero(x.rows(), x.cols())), errors_(dual_) {}

    void step() override {
        auto& [w, v] = factors_;
        for (int round = 0; round < 2; ++round) {
            runHalsSweeps(w, w, computeGram(v), multiply(clean_, v), lrnfOptions.sweepCount);
            runHalsSweeps(v, v, computeGram(w), multiply(transposeView(clean_), w), lrnfOptions.sweepCount);
        }
        Matrix blend = lrnfOptions.rho / (2 + lrnfOptions.rho) * (x_ - errors_ + dual_);
        multiplyInto(blend, w, transposeView(v), 2 / (2 + lrnfOptions.rho), 1);
        auto [shrunk, nuclearNorm] = thresholdSingularValues(blend, alpha_ / (2 + lrnfOptions.rho));
        clean_ = std::move(shrunk);
        nuclearNorm_ = nuclearNorm;
        const Matrix residual = x_ - clean_ + dual_;
        dual_ = residual.cwiseMin(beta_ / lrnfOptions.rho).cwiseMax(-beta_ / lrnfOptions.rho);
        errors_ = residual - dual_;
    }

    [[nodiscard]] Objective getObjective() const override {
        return {computeSquaredResidual(clean_, factors_.w, transposeView(factors_.v)),
                static_cast<double>(alpha_) * nuclearNorm_ +
                    static_cast<double>(beta_ * (x_ - clean_).cwiseAbs().colwise().sum().sum())};
    }
    [[nodiscard]] double getLossScale() const override { return computeSquaredNorm(x_); }
    [[nodiscard]] Matrix getBasisImages() const override { return factors_.w; }
    [[nodiscard]] const Factors& getFactors() const { return factors_; }
    [[nodiscard]] const Matrix& getLowRankPart() const { return clean_; }

private:
    const Matrix& x_;
    Factors factors_;
    float alpha_;
    float beta_;
    Matrix clean_;
    Matrix dual_;
    Matrix errors_;
    double nuclearNorm_ = 0;
};

FitResult fitLrnf(FitContext& context) {
    const Matrix& x = context.x;
    const double pixelDeviation = std::sqrt(computeMeanSquaredDistance(x) / static_cast<double>(2 * x.rows()));
    const double beta = context.parameters[setting::pixelErrorWeight].value_or(pixelDeviation);
    const double alpha = context.parameters[setting::lowRankWeight].value_or(lrnfOptions.alphaScale * beta *
                                                                             std::sqrt(std::max(x.rows(), x.cols())));
    LrnfSolver solver(x, initializeFactors(x, resolveRank(context), context), static_cast<float>(alpha),
                      static_cast<float>(beta));
    const SolverStage stage =
        runSolver("A ~ W H", solver, resolveRobustStoppingCriteria(context.parameters), context.monitor);
    FitResult result = makeNmfResult(context, {solver.getFactors(), stage});
    result.resolvedSettings = {{"alpha", toText(alpha)}, {"beta", toText(beta)}};
    result.factors["E"] = x - solver.getLowRankPart();
    result.reconstructionError = computeRelativeError(context, result);
    return result;
}

} // namespace

Method describeLrnf() {
    const ParameterSpecs specific{setting::rank, setting::lowRankWeight, setting::pixelErrorWeight, setting::init,
                                  setting::projection};
    return {.id = "lrnf",
            .title = "Low-rank NMF",
            .formula = "min ‖A − WH‖² + α ‖A‖∗ + β ‖E‖₁   with X = A + E and W, H ≥ 0",
            .family = family::robust,
            .summary = "Splits the faces into a low-rank part and sparse errors, and factorises the clean part.",
            .citation = "Lu et al., low-rank non-negative factorization, as given in the REGNMF paper",
            .parameters = specific + makeRobustStoppingParameters(),
            .traits = {.needsNonNegative = true},
            .paperPreset = Preset{{}, "knn", {{"init", "random"}, {"projection", "pseudo-inverse"}}},
            .fit = fitLrnf,
            .estimateExtraFloats = [](const TrainingShape& shape, const Parameters&) {
                return 8.0 * static_cast<double>(shape.featureCount * shape.sampleCount);
            }};
}

} // namespace facefactor
