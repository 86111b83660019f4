// Objective (robust manifold NMF): min s |X - W H|_2,1 + lambda tr(H L H') with W, H >= 0, where s is the root mean
// square distance between samples.
// Source: Huang, Nie, Huang and Ding, ACM TKDD 8, 2014, for the objective.
// Departures: the solver is iteratively reweighted least squares. Unit-norm bases replace the paper's orthogonal H.
#include "core/estimators/decomposition/common/graph_nmf.h"
#include "core/linalg/nnls.h"
#include "core/linalg/product.h"

namespace facefactor {
namespace {

struct RmnmfOptions {
    /// The number of HALS sweeps in each update of W or H.
    int sweepCount = 3;
    /// Added to each squared residual norm, as a fraction of s^2: the weight of a zero residual would be infinite.
    float smoothing = 1e-4F;
};
constexpr RmnmfOptions rmnmfOptions;

class RmnmfSolver : public Solver {
public:
    RmnmfSolver(const Matrix& x, Factors initial, CodePenalty penalty, bool usesHals)
        : x_(x), factors_(std::move(initial)), penalty_(std::move(penalty)), usesHals_(usesHals),
          distanceScale_(static_cast<float>(std::sqrt(computeMeanSquaredDistance(x)))) {
        updateResiduals();
    }

    void step() override {
        auto& [w, v] = factors_;
        // |r| <= |r|^2 / (2 |r0|) + |r0| / 2, so the weighted squared error majorizes the loss.
        const Vector weights = distanceScale_ / 2 * residuals_.cwiseInverse();
        const Matrix weighted = weights.asDiagonal() * v;
        Matrix codeGram = multiply(transposeView(v), weighted);
        codeGram.diagonal() += penaltyTerms_;
        if (usesHals_)
            runHalsSweeps(w, w, codeGram, multiply(x_, weighted), rmnmfOptions.sweepCount);
        else
            scaleByRatio(w, multiply(x_, weighted), multiply(w, codeGram));

        Matrix basisGram = computeGram(w);
        const Matrix inner = multiply(transposeView(x_), w);
        const Vector squaredNorms = basisGram.diagonal();
        const auto scaleBySample = [&](const Matrix& part) -> Matrix {
            return weights.cwiseInverse().asDiagonal() * part * squaredNorms.asDiagonal();
        };
        if (usesHals_) {
            const float bound = penalty_.maxEigenvalue / weights.minCoeff();
            basisGram.diagonal() *= 1 + bound;
            runHalsSweeps(v, v, basisGram,
                          inner + bound * v * squaredNorms.asDiagonal() +
                              scaleBySample(parts_.negative - parts_.positive),
                          rmnmfOptions.sweepCount);
        } else {
            scaleByRatio(v, inner + scaleBySample(parts_.negative),
                         multiply(v, basisGram) + scaleBySample(parts_.positive));
        }
        updateResiduals();
    }

    [[nodiscard]] Objective getObjective() const override {
        return {static_cast<double>(distanceScale_) * residuals_.cast<double>().sum(),
                static_cast<double>(factors_.w.colwise().squaredNorm().dot(penaltyTerms_))};
    }
    [[nodiscard]] double getLossScale() const override {
        return static_cast<double>(distanceScale_ * x_.colwise().norm().sum());
    }
    [[nodiscard]] Matrix getBasisImages() const override { return factors_.w; }
    [[nodiscard]] const Factors& getFactors() const { return factors_; }

private:
    void updateResiduals() {
        Matrix residual = x_;
        multiplyInto(residual, factors_.w, transposeView(factors_.v), -1, 1);
        residuals_ =
            (residual.colwise().squaredNorm().array() + rmnmfOptions.smoothing * distanceScale_ * distanceScale_)
                .sqrt()
                .transpose();
        parts_ = penalty_.applySplit(factors_.v);
        penaltyTerms_ = factors_.v.cwiseProduct(parts_.positive - parts_.negative).colwise().sum();
    }

    const Matrix& x_;
    Factors factors_;
    CodePenalty penalty_;
    bool usesHals_;
    float distanceScale_;
    Vector residuals_;
    SignedParts parts_;
    Vector penaltyTerms_;
};

FitResult fitRmnmf(FitContext& context) {
    const Matrix& x = context.x;
    const Graph graph = buildSelectedGraph(context);
    auto [lambda, initial] = resolveGraphWeight(context, graph);
    RmnmfSolver solver(x, initial ? std::move(*initial) : initializeFactors(x, resolveRank(context), context),
                       makeLaplacianPenalty(graph, lambda), usesFastSolver(context.parameters));
    const SolverStage stage =
        runSolver("X ~ W H", solver, resolveRobustStoppingCriteria(context.parameters), context.monitor);
    FitResult result = makeNmfResult(context, {solver.getFactors(), stage});
    result.reconstructionError =
        std::sqrt(computeSquaredResidual(x, result.bases.images, result.codes) / (computeSquaredNorm(x) + 1e-30));
    result.factors["lambda"] = Matrix::Constant(1, 1, lambda);
    addGraphPreview(result, context, graph);
    return result;
}

} // namespace

Method describeRmnmf() {
    const ParameterSpecs specific{setting::rank, setting::solver, setting::lambda, setting::init,
                                  setting::graphProjection};
    return {.id = "rmnmf",
            .title = "Robust manifold NMF",
            .formula = "min ‖X − WH‖₂,₁ + λ tr(H L Hᵀ)   with W, H ≥ 0",
            .family = family::robust,
            .summary = "Graph NMF with a loss that lets outlying images count less.",
            .citation = "Huang, Nie, Huang and Ding, Robust manifold nonnegative matrix factorization, 2014",
            .parameters = specific + makeSelectableGraphParameters() + makeRobustStoppingParameters(),
            .traits = {.needsNonNegative = true, .isMonotone = true},
            .paperPreset = Preset{{},
                                  "knn",
                                  {{"solver", "paper"},
                                   {"init", "random"},
                                   {"edge-weights", "binary"},
                                   {"projection", "pseudo-inverse"}}},
            .fit = fitRmnmf};
}

} // namespace facefactor
