// Objective (convex NMF): min |X - X G H|^2 with G, H >= 0, initialized by k-means.
// Source: Ding, Li and Jordan, IEEE TPAMI 32, 2010.
// Departure: X must be non-negative, so X'X has no negative part and is never formed.
#include "core/estimators/classifiers/similarity.h"
#include "core/estimators/decomposition/common/pixel_nmf.h"
#include "core/linalg/nnls.h"
#include "core/linalg/product.h"

namespace facefactor {
namespace {

class ConvexNmfSolver : public Solver {
public:
    ConvexNmfSolver(const Matrix& x, Index rank, Random& random)
        : x_(x), xTransposed_(transposeCopy(x)), scale_(computeSquaredNorm(x)) {
        // The paper adds 0.2 to each cluster indicator; at a high rank that would dominate them, so it is divided by
        // the rank.
        const Matrix indicators = transposeCopy(encodeOneHot(clusterColumns(x, rank, random), static_cast<int>(rank)));
        v_ = indicators.array() + 0.2F / static_cast<float>(rank);
        g_ = v_ * v_.colwise().sum().cwiseInverse().eval().asDiagonal();
        w_ = multiply(x_, g_);
        inner_ = multiply(xTransposed_, w_);
    }

    void step() override {
        scaleByRatio(v_, inner_.cwiseSqrt(), multiply(v_, computeGram(w_)).cwiseSqrt());
        scaleByRatio(g_, multiply(xTransposed_, multiply(x_, v_)).cwiseSqrt(),
                     multiply(inner_, computeGram(v_)).cwiseSqrt());
        w_ = multiply(x_, g_);
        inner_ = multiply(xTransposed_, w_);
    }

    [[nodiscard]] Objective getObjective() const override {
        return {computeSquaredResidual(x_, w_, transposeView(v_))};
    }
    [[nodiscard]] double getLossScale() const override { return scale_; }
    [[nodiscard]] Matrix getBasisImages() const override { return w_; }
    [[nodiscard]] Factors getFactors() const { return {w_, v_}; }
    /// G, scaled so that the columns of X G have unit norm.
    [[nodiscard]] Matrix getMixingMatrix() const {
        return g_ * w_.colwise().norm().cwiseMax(1e-20F).cwiseInverse().eval().asDiagonal();
    }

private:
    const Matrix& x_;
    Matrix xTransposed_;
    double scale_;
    Matrix g_;
    Matrix v_;
    Matrix w_;
    /// X' W
    Matrix inner_;
};

FitResult fitCnmf(FitContext& context) {
    ConvexNmfSolver solver(context.x, resolveRank(context), context.random);
    const SolverStage stage = runStage("X ~ X G H", solver, context);
    FitResult result = makeNmfResult(context, {solver.getFactors(), stage});
    result.factors["G"] = solver.getMixingMatrix();
    result.bases.caption = "The columns of W = X G: each basis is a weighted sum of training faces.";
    return result;
}

} // namespace

Method describeCnmf() {
    return {.id = "cnmf",
            .title = "Convex NMF",
            .formula = "min ‖X − XGH‖²   with G, H ≥ 0",
            .family = family::nmf,
            .summary = "NMF whose bases are mixtures of training faces, and so look like cluster centres.",
            .citation = "Ding, Li and Jordan, Convex and semi-nonnegative matrix factorizations, 2010",
            .parameters =
                ParameterSpecs{setting::rank, setting::initSeed, setting::projection} + makeStoppingParameters(),
            .traits = {.needsNonNegative = true, .isMonotone = true},
            .paperPreset = Preset{{"normalize", "dwt:db2:1"}, "svm", {{"projection", "pseudo-inverse"}}},
            .validate =
                [](const TrainingShape& shape, const Parameters& parameters) {
                    requireRankAtMost(parameters, shape.sampleCount, "the number of training images");
                },
            .fit = fitCnmf};
}

} // namespace facefactor
