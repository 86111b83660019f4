// Objective (projective NMF): min |X - W W' X|^2 with W >= 0. It is small only if W is nearly orthogonal, and
// non-negative bases are orthogonal only if their supports are disjoint, so they become localized.
// Source: Yuan and Oja, Projective nonnegative matrix factorization for image compression and feature extraction, 2005.
// Departures: each step has a backtracking line search, and ends with the optimal scale for W. The default is
// init=regions, since a random initialization needs thousands of iterations.
#include "core/estimators/decomposition/common/pixel_nmf.h"
#include "core/linalg/nnls.h"
#include "core/linalg/product.h"

namespace facefactor {
namespace {

struct ProjectiveNmfOptions {
    /// The number of step sizes, each half the previous one, that an iteration tries.
    int maxLineSearchSteps = 5;
};
constexpr ProjectiveNmfOptions projectiveNmfOptions;

class ProjectiveNmfSolver : public Solver {
public:
    ProjectiveNmfSolver(const Matrix& x, const Matrix& initial)
        : x_(x), xTransposed_(transposeCopy(x)), scale_(computeSquaredNorm(x)), current_(evaluateAt(initial)) {}

    void step() override {
        const auto& [w, v] = current_.factors;
        const Matrix numerator = multiply(x_, v);
        Matrix denominator = multiply(w, current_.codeGram);
        multiplyInto(denominator, numerator, current_.basisGram, 0.5F, 0.5F);
        Matrix fullStep = w;
        scaleByRatio(fullStep, numerator, denominator);
        float stepSize = 1;
        for (int trial = 0; trial < projectiveNmfOptions.maxLineSearchSteps; ++trial) {
            if (Iterate next = evaluateAt(stepSize * fullStep + (1 - stepSize) * w); next.loss <= current_.loss) {
                current_ = std::move(next);
                return;
            }
            stepSize /= 2;
        }
    }

    [[nodiscard]] Objective getObjective() const override { return {current_.loss}; }
    [[nodiscard]] double getLossScale() const override { return scale_; }
    [[nodiscard]] Matrix getBasisImages() const override { return current_.factors.w; }
    [[nodiscard]] const Factors& getFactors() const { return current_.factors; }

private:
    struct Iterate {
        /// W and X' W.
        Factors factors;
        Matrix basisGram;
        Matrix codeGram;
        double loss;
    };

    /// The iterate at the multiple of `w` with the lowest loss.
    [[nodiscard]] Iterate evaluateAt(const Matrix& w) const {
        const Matrix v = multiply(xTransposed_, w);
        const Matrix basisGram = computeGram(w);
        const Matrix codeGram = computeGram(v);
        const double projectedEnergy = computeSquaredNorm(v);
        const double squaredScale =
            projectedEnergy > 0 ? projectedEnergy / (computeInnerProduct(basisGram, codeGram) + 1e-30) : 1;
        const auto square = static_cast<float>(squaredScale);
        return {{std::sqrt(square) * w, std::sqrt(square) * v},
                square * basisGram,
                square * codeGram,
                std::max(scale_ - squaredScale * projectedEnergy, 0.0)};
    }

    const Matrix& x_;
    Matrix xTransposed_;
    double scale_;
    Iterate current_;
};

FitResult fitProjectiveNmf(FitContext& context) {
    ProjectiveNmfSolver solver(context.x, initializeFactors(context.x, resolveRank(context), context).w);
    SolverStage stage = runStage("X ~ W W' X", solver, context);
    return makeNmfResult(context, {solver.getFactors(), std::move(stage)});
}

} // namespace

Method describeProjectiveNmf() {
    return {.id = "projective-nmf",
            .title = "Projective NMF",
            .formula = "min ‖X − WWᵀX‖²   with W ≥ 0",
            .family = family::nmf,
            .summary = "NMF whose codes are projections onto the bases, which makes them parts that hardly overlap.",
            .citation = "Yuan and Oja, Projective nonnegative matrix factorization for image compression and feature "
                        "extraction, 2005",
            .parameters = ParameterSpecs{setting::rank, setting::init.withDefault("regions"), setting::projection} +
                          makeStoppingParameters(),
            .traits = {.needsNonNegative = true, .isMonotone = true},
            .paperPreset = Preset{{"shrink:1600"}, "knn", {{"init", "random"}, {"iterations", "5000"}}},
            .fit = fitProjectiveNmf};
}

} // namespace facefactor
