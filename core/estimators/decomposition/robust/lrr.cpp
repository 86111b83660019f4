// Objective (low-rank representation): min |Z|_* + lambda |X - X Z|_2,1.
// Source: Liu, Lin, Yan, Sun, Yu and Ma, IEEE TPAMI 35, 2013, for the objective.
// Departures: the solver is ADMM in the span of the leading singular vectors of X. LRR has no out-of-sample extension,
// so the features are coordinates in the leading singular vectors of the clean part X Z.
#include "core/base/parallel.h"
#include "core/estimators/decomposition/common/subspace.h"
#include "core/linalg/product.h"

namespace facefactor {

namespace setting {
constexpr Parameter<Auto<double>> sampleErrorWeight{
    "lambda",
    "Error weight",
    autoValue,
    {1e-6, 1e6},
    "Lambda: lower values treat more of each image as error. Auto is 2 over the "
    "typical distance between images."};
} // namespace setting

namespace {

struct LrrOptions {
    /// The number of singular vectors of X in whose span the problem is solved, unless the rank is higher.
    Index subspaceSize = 500;
    /// ADMM's penalty parameter. The singular values of V' are all 1, so one value suits any data.
    float rho = 3;
    /// The limit on Newton steps in the proximal operator of the error term.
    int maxNewtonSteps = 10;
};
constexpr LrrOptions lrrOptions;

/// The proximal operator: the d that minimizes threshold |S d| + |d - q|^2 / 2, for S = diag(`s`).
Vector applyWeightedShrinkage(const Eigen::ArrayXf& q, const Eigen::ArrayXf& s, float threshold) {
    // The norm |S d| is the value at which the terms below sum to 1. Newton's method converges to it from zero.
    const Eigen::ArrayXf offsets = threshold * s.square() + 1e-12F;
    float norm = 0;
    for (int step = 0; step < lrrOptions.maxNewtonSteps; ++step) {
        const Eigen::ArrayXd terms = (s * q / (norm + offsets)).cast<double>().square();
        const double sum = terms.sum();
        if (sum <= 1 + 1e-6)
            break;
        norm += static_cast<float>(sum * (std::sqrt(sum) - 1) / (terms / (norm + offsets).cast<double>()).sum());
    }
    return q * norm / (norm + offsets);
}

/// With X = U S V' and Z = V J the problem is min |J|_* + lambda |S D|_2,1 with J + D = V'.
class LrrSolver : public Solver {
public:
    LrrSolver(const Svd& svd, float lambda)
        : s_(svd.values), vTransposed_(transposeCopy(svd.v)), data_(s_.asDiagonal() * vTransposed_), lambda_(lambda),
          j_(Matrix::Zero(vTransposed_.rows(), vTransposed_.cols())), d_(j_), dual_(j_) {}

    void step() override {
        auto [shrunk, nuclearNorm] = thresholdSingularValues(vTransposed_ - d_ + dual_, 1 / lrrOptions.rho);
        j_ = std::move(shrunk);
        nuclearNorm_ = nuclearNorm;
        dual_ += vTransposed_ - j_;
        parallelFor(d_.cols(),
                    [&](Index j) { d_.col(j) = applyWeightedShrinkage(dual_.col(j), s_, lambda_ / lrrOptions.rho); });
        dual_ -= d_;
    }

    [[nodiscard]] Objective getObjective() const override {
        return {computeErrorTerm(data_ - getLowRankPart()), nuclearNorm_};
    }
    [[nodiscard]] double getLossScale() const override { return computeErrorTerm(data_); }
    /// X Z in the coordinates U.
    [[nodiscard]] Matrix getLowRankPart() const { return s_.asDiagonal() * j_; }
    [[nodiscard]] const Matrix& getRepresentation() const { return j_; }

private:
    [[nodiscard]] double computeErrorTerm(const Matrix& errors) const {
        return static_cast<double>(lambda_ * errors.colwise().norm().sum());
    }

    Vector s_;
    Matrix vTransposed_;
    Matrix data_;
    float lambda_;
    Matrix j_;
    Matrix d_;
    Matrix dual_;
    double nuclearNorm_ = 0;
};

FitResult fitLrr(FitContext& context) {
    const Matrix& x = context.x;
    const Svd svd = computeTruncatedSvd(x, std::max<Index>(lrrOptions.subspaceSize, resolveRank(context)));
    const double lambda =
        context.parameters[setting::sampleErrorWeight].value_or(2 / std::sqrt(computeMeanSquaredDistance(x)));
    LrrSolver solver(svd, static_cast<float>(lambda));
    const SolverStage stage =
        runSolver("X ~ X Z", solver, resolveRobustStoppingCriteria(context.parameters), context.monitor);
    const Matrix clean = multiply(svd.u, solver.getLowRankPart());
    FitResult result =
        makeLinearResult(context, computeTruncatedSvd(clean, resolveRank(context)).u, Vector::Zero(x.rows()),
                         "LRR learns no bases. These are the leading singular vectors of the clean faces X Z.");
    result.stages = {stage};
    result.resolvedSettings["lambda"] = toText(lambda);
    result.reconstructionError = std::sqrt(computeSquaredNorm(x - clean) / (computeSquaredNorm(x) + 1e-30));
    result.factors["V"] = svd.v;
    result.factors["C"] = solver.getRepresentation();
    addPreview(result, context, "Representation |Z|", [&](const std::vector<int>& samples) -> Matrix {
        return multiply(Matrix(svd.v(samples, Eigen::all)), Matrix(solver.getRepresentation()(Eigen::all, samples)))
            .cwiseAbs();
    });
    return result;
}

} // namespace

Method describeLrr() {
    const ParameterSpecs specific{setting::rank, setting::sampleErrorWeight, setting::linearProjection};
    return {
        .id = "lrr",
        .title = "Low-rank representation",
        .formula = "min ‖Z‖∗ + λ ‖X − XZ‖₂,₁",
        .family = family::robust,
        .summary = "Writes each face as a low-rank mixture of the others, and sets aside what does not fit.",
        .citation =
            "Liu, Lin, Yan, Sun, Yu and Ma, Robust recovery of subspace structures by low-rank representation, 2013",
        .parameters = specific + makeRobustStoppingParameters(),
        .paperPreset = Preset{{}, "knn"},
        .validate = validateSubspaceRank,
        .fit = fitLrr};
}

} // namespace facefactor
