// Objective (local NMF): min D(X, W H) + sum of m_j log(sqrt(rank) |h_j|_2 / |h_j|_1) with W, H >= 0, for the
// Kullback-Leibler divergence D. The columns of W sum to 1, and each h_j to the sum m_j of its sample. H takes the
// square root of NMF's update, which flattens each sample's codes, so only disjoint bases can distinguish samples.
// Source: Li, Hou, Zhang and Cheng, Learning spatially localized, parts-based representation, CVPR 2001.
// Departures: the paper's penalty weights cancel in its updates; the objective above is what those updates decrease.
// The default is init=regions, since a random initialization needs thousands of iterations.
#include "core/estimators/decomposition/common/pixel_nmf.h"
#include "core/estimators/decomposition/solvers/kl_divergence.h"
#include "core/linalg/nnls.h"

namespace facefactor {
namespace {

class LocalNmfSolver : public Solver {
public:
    LocalNmfSolver(const Matrix& x, Factors initial)
        : divergence_(x), sampleSums_(x.colwise().sum().transpose()), factors_(std::move(initial)),
          current_(divergence_.computeBasisTerms(factors_.w, factors_.v)) {}

    void step() override {
        auto& [w, v] = factors_;
        // The update's denominator is constant within a basis, so the normalization replaces it.
        w = w.cwiseProduct(current_.numerator).cwiseMax(minFactorValue);
        w *= w.colwise().sum().cwiseInverse().eval().asDiagonal();
        v = v.cwiseProduct(divergence_.computeCodeNumerator(w, v)).cwiseMax(minFactorValue).cwiseSqrt();
        // Both updates are invariant to the scale of a sample's codes.
        const Vector l1Penalty = v.rowwise().sum();
        const Vector normRatios = std::sqrt(static_cast<float>(v.cols())) * v.rowwise().norm().cwiseQuotient(l1Penalty);
        penalty_ = (sampleSums_.cast<double>().array() * normRatios.cast<double>().array().log()).sum();
        v = sampleSums_.cwiseMax(minFactorValue).cwiseQuotient(l1Penalty).asDiagonal() * v;
        current_ = divergence_.computeBasisTerms(w, v);
    }

    [[nodiscard]] Objective getObjective() const override { return {std::max(current_.divergence, 0.0), penalty_}; }
    [[nodiscard]] double getLossScale() const override { return divergence_.getLossScale(); }
    [[nodiscard]] Matrix getBasisImages() const override { return factors_.w; }
    [[nodiscard]] const Factors& getFactors() const { return factors_; }

private:
    KlDivergence divergence_;
    Vector sampleSums_;
    Factors factors_;
    KlDivergence::BasisTerms current_;
    double penalty_ = 0;
};

FitResult fitLnmf(FitContext& context) {
    LocalNmfSolver solver(context.x, initializeFactors(context.x, resolveRank(context), context));
    SolverStage stage = runStage("D(X, W H)", solver, context);
    FitResult result = makeNmfResult(context, {solver.getFactors(), std::move(stage)});
    result.reconstructionError = computeRelativeError(context, result);
    return result;
}

} // namespace

Method describeLnmf() {
    return {.id = "lnmf",
            .title = "Local NMF",
            .formula = "min D(X ‖ WH) + α Σ WᵀW − β tr(HHᵀ)   with W, H ≥ 0",
            .family = family::nmf,
            .summary = "NMF that favours bases with little overlap, each on a small patch of the face.",
            .citation = "Li, Hou, Zhang and Cheng, Learning spatially localized, parts-based representation, 2001",
            .parameters = ParameterSpecs{setting::rank, setting::init.withDefault("regions"), setting::projection} +
                          makeStoppingParameters(),
            .traits = {.needsNonNegative = true, .isMonotone = true},
            .paperPreset = Preset{{"shrink:1600"},
                                  "knn",
                                  {{"init", "random"}, {"iterations", "5000"}, {"projection", "pseudo-inverse"}}},
            .fit = fitLnmf};
}

} // namespace facefactor
