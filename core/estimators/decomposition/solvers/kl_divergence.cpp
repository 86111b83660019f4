#include "core/estimators/decomposition/solvers/kl_divergence.h"

#include "core/base/parallel.h"
#include "core/linalg/nnls.h"
#include "core/linalg/product.h"
#include "core/linalg/simd/vectors.h"

#include <cmath>
#include <numeric>

namespace facefactor {
namespace {

struct KlSolverOptions {
    /// Extrapolation keeps at least this fraction of each value: one near zero needs many multiplicative updates to
    /// recover.
    float minExtrapolationRatio = 0.3F;
};
constexpr KlSolverOptions klSolverOptions;

/// (X ./ F G') G, in blocks of rows, so that the ratios stay in the cache.
KlDivergence::BasisTerms multiplyRatios(const Matrix& x, const Matrix& f, const Matrix& g, bool computesDivergence) {
    constexpr Index blockRows = 256;
    Matrix numerator(f.rows(), f.cols());
    std::vector<double> blockSums((x.rows() + blockRows - 1) / blockRows);
    parallelForBlocks(x.rows(), blockRows, [&](Index first, Index rows) {
        Matrix ratios = multiply(f.middleRows(first, rows), transposeView(g));
        double sum = 0;
        for (Index j = 0; j < x.cols(); ++j)
            sum += static_cast<double>(simd::divideInto(&ratios(0, j), &x(first, j), computesDivergence, rows));
        blockSums[first / blockRows] = sum;
        multiplyInto(numerator.middleRows(first, rows), ratios, g);
    });
    return {std::move(numerator), std::accumulate(blockSums.begin(), blockSums.end(), 0.0)};
}

/// Reports the best iterate so far, so its objective is non-increasing.
class KlSolver : public NmfSolver {
public:
    KlSolver(const Matrix& x, Factors initial, L1Penalty l1Penalty, L2Penalty l2Penalty, bool extrapolates)
        : divergence_(x), l1Penalty_(l1Penalty), l2Penalty_(l2Penalty), extrapolates_(extrapolates),
          previous_(initial) {
        tryAccept(std::move(initial));
    }

    void step() override {
        Factors next = best_;
        updateFactor(next.w, basisNumerator_, next.v, l1Penalty_.basisWeight, l2Penalty_.basisWeight);
        updateFactor(next.v, divergence_.computeCodeNumerator(next.w, next.v), next.w, l1Penalty_.codeWeight,
                     l2Penalty_.codeWeight);
        const float momentum = extrapolates_ ? stepsSinceRestart_ / (stepsSinceRestart_ + 3) : 0;
        ++stepsSinceRestart_;
        if (momentum == 0 || !tryAccept({extrapolateKlFactor(next.w, previous_.w, momentum),
                                         extrapolateKlFactor(next.v, previous_.v, momentum)})) {
            stepsSinceRestart_ = 1;
            tryAccept(next);
        }
        previous_ = std::move(next);
    }

    [[nodiscard]] const Factors& getFactors() const override { return best_; }
    [[nodiscard]] Objective getObjective() const override { return objective_; }
    [[nodiscard]] double getLossScale() const override { return divergence_.getLossScale(); }
    [[nodiscard]] Matrix getBasisImages() const override { return best_.w; }

private:
    static void updateFactor(Matrix& factor, const Matrix& numerator, const Matrix& other, float l1Weight,
                             float l2Weight) {
        const Eigen::RowVectorXf denominator = other.colwise().sum().array() + l1Weight;
        applyKlUpdate(factor, numerator, denominator.replicate(factor.rows(), 1), l2Weight);
    }

    /// Accepts `point` unless it increases the objective; returns whether it did.
    bool tryAccept(Factors point) {
        auto [numerator, divergence] = divergence_.computeBasisTerms(point.w, point.v);
        const Objective candidate{std::max(divergence, 0.0),
                                  l1Penalty_.evaluate(point.w, point.v) + l2Penalty_.evaluate(point.w, point.v)};
        if (candidate.getTotal() > objective_.getTotal())
            return false;
        best_ = std::move(point);
        basisNumerator_ = std::move(numerator);
        objective_ = candidate;
        return true;
    }

    KlDivergence divergence_;
    L1Penalty l1Penalty_;
    L2Penalty l2Penalty_;
    bool extrapolates_;
    Factors best_;
    Matrix basisNumerator_;
    Objective objective_{std::numeric_limits<double>::infinity()};
    /// The result of the last update, before extrapolation.
    Factors previous_;
    /// The number of steps since the last rejected extrapolation.
    float stepsSinceRestart_ = 0;
};

} // namespace

KlDivergence::KlDivergence(const Matrix& x)
    : x_(x), xTransposed_(transposeCopy(x)), scale_(x.colwise().sum().cast<double>().sum() / 2) {}

KlDivergence::BasisTerms KlDivergence::computeBasisTerms(const Matrix& w, const Matrix& v) const {
    return multiplyRatios(x_, w, v, true);
}

Matrix KlDivergence::computeCodeNumerator(const Matrix& w, const Matrix& v) const {
    return multiplyRatios(xTransposed_, v, w, false).numerator;
}

void applyKlUpdate(Matrix& factor, const Matrix& numerator, Matrix linearWeights, float l2Weight) {
    if (l2Weight > 0) {
        // The majorizer's minimum is the positive root of 2 l2 f^2 + b f - f0 numerator.
        const auto b = linearWeights.array();
        linearWeights =
            (b + (b.square() + 8 * l2Weight * factor.array() * numerator.array()).unaryExpr([](float value) {
                return std::sqrt(value);
            })) /
            2;
    }
    scaleByRatio(factor, numerator, linearWeights);
}

Matrix extrapolateKlFactor(const MatrixView& current, const MatrixView& previous, float momentum) {
    return (current + momentum * (current - previous)).cwiseMax(klSolverOptions.minExtrapolationRatio * current);
}

std::unique_ptr<NmfSolver> makeKlSolver(const Matrix& x, Factors initial, L1Penalty l1Penalty, bool extrapolates,
                                        L2Penalty l2Penalty) {
    return std::make_unique<KlSolver>(x, std::move(initial), l1Penalty, l2Penalty, extrapolates);
}

} // namespace facefactor
