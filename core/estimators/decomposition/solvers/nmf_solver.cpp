#include "core/estimators/decomposition/solvers/nmf_solver.h"

#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/estimators/decomposition/solvers/masked_data.h"
#include "core/linalg/nnls.h"
#include "core/linalg/product.h"
#include "core/linalg/quantized_matrix.h"
#include "core/linalg/simd/vectors.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace facefactor {
namespace {

struct HalsOptions {
    /// The minimum number of coordinate sweeps for each product with X.
    Index minSweeps = 3;
    /// The maximum number.
    Index maxSweeps = 6;
    /// The extrapolation weight after a start or restart.
    float initialMomentum = 0.7F;
    /// Multiplies the weight after a step that does not increase the objective.
    float momentumGrowth = 1.1F;
    /// Multiplies the weight's upper limit after such a step.
    float momentumLimitGrowth = 1.01F;
    /// The number of steps after which products with X switch from 12 bits to single precision.
    int maxQuantizedSteps = 200;
    /// The number of steps between two tests for a stall.
    int stallCheckInterval = 4;
    /// The relative change of the objective, over that interval, below which one basis is reinitialized.
    double stallTolerance = 1e-4;
};
constexpr HalsOptions halsOptions;

/// The subproblem of one factor F with the other fixed: min tr(F G F') - 2 tr(F' B).
struct Subproblem {
    Matrix gram;
    Matrix targets;
};

/// result += m diag(scales)
void addScaledColumns(Matrix& result, const Matrix& m, const Vector& scales) {
    parallelForBlocks(m.cols(), 1 + (1 << 15) / m.rows(), [&](Index first, Index count) {
        for (Index k = first; k < first + count; ++k)
            simd::addScaled(&result(0, k), &m(0, k), scales(k), m.rows());
    });
}

Vector computeColumnDots(const Matrix& a, const Matrix& b) {
    return Vector::NullaryExpr(a.cols(),
                               [&](Index k) { return static_cast<float>(simd::dot(&a(0, k), &b(0, k), a.rows())); });
}

/// The state that every solver reports.
class FactorSolverBase : public NmfSolver {
public:
    FactorSolverBase(const Matrix& x, Factors initial, NmfOptions getOptions)
        : scale_(computeSquaredNorm(x)), options_(std::move(getOptions)), factors_(std::move(initial)) {}

    [[nodiscard]] const Factors& getFactors() const override { return factors_; }
    [[nodiscard]] Objective getObjective() const override { return objective_; }
    [[nodiscard]] double getLossScale() const override { return scale_; }
    [[nodiscard]] Matrix getBasisImages() const override {
        return options_.computeBasisImages ? options_.computeBasisImages(factors_) : factors_.w;
    }

protected:
    [[nodiscard]] const NmfOptions& getOptions() const { return options_; }
    Factors& getMutableFactors() { return factors_; }
    void setObjective(const Objective& objective) { objective_ = objective; }

private:
    double scale_;
    NmfOptions options_;
    Factors factors_;
    Objective objective_;
};

/// The products and the objective of the solvers that work through Gram matrices.
class GramSolverBase : public FactorSolverBase {
public:
    GramSolverBase(const Matrix& x, Factors initial, NmfOptions options)
        : FactorSolverBase(x, std::move(initial), std::move(options)),
          masked_(getOptions().missing != nullptr
                      ? std::make_unique<MaskedData>(x, *getOptions().missing, getOptions().rule == UpdateRule::Hals)
                      : nullptr),
          x_(masked_ ? masked_->getFilled() : x) {}

    [[nodiscard]] double getLossScale() const override {
        return masked_ ? masked_->getSquaredNorm() : FactorSolverBase::getLossScale();
    }

protected:
    /// Quantizes X to 12 bits, if the error is negligible. Each factor is then quantized when it is multiplied by X.
    void startQuantizing() {
        if (!masked_)
            quantized_ = QuantizedMatrix::tryQuantize(x_, getLossScale());
    }
    /// Returns to single precision; returns whether X was quantized.
    bool stopQuantizing() { return std::exchange(quantized_, std::nullopt).has_value(); }

    /// Must be called after each change of V, unless `computeBasisSubproblem` is.
    void setCodes(const Matrix& v) { setCodes(v, computeGram(v)); }
    void setCodes(const Matrix& v, Matrix codeGram) {
        codeGram_ = std::move(codeGram);
        const auto& penalty = getOptions().penalty;
        if (!penalty) {
            penaltyTerms_ = Vector::Zero(v.cols());
        } else if (getOptions().rule == UpdateRule::Hals) {
            penalizedCodes_ = penalty->apply(v);
            penaltyTerms_ = computeColumnDots(v, penalizedCodes_);
        } else {
            penalizedParts_ = penalty->applySplit(v);
            penaltyTerms_ =
                computeColumnDots(v, penalizedParts_.positive) - computeColumnDots(v, penalizedParts_.negative);
        }
    }

    const Subproblem& computeBasisSubproblem(Matrix& v, bool areCodesSet) {
        if (quantized_) {
            const QuantizedFactor codes(v);
            quantized_->multiplyByFactor(codes, basisProblem_.targets);
            setCodes(v, codes.computeGram());
        } else {
            basisProblem_.targets.resize(x_.rows(), v.cols());
            multiplyInto(basisProblem_.targets, x_, v);
            if (!areCodesSet)
                setCodes(v);
        }
        basisProblem_.gram = codeGram_;
        if (masked_)
            masked_->addRidge(basisProblem_.gram);
        basisProblem_.gram.diagonal() += penaltyTerms_;
        basisProblem_.gram.diagonal().array() += getOptions().l2Penalty.basisWeight;
        if (const float shift = getTargetShift(getOptions().l1Penalty.basisWeight); shift > 0)
            basisProblem_.targets.array() -= shift;
        return basisProblem_;
    }

    /// Excludes the penalty M. The objective reuses its products, so an iteration needs only two products with X.
    const Subproblem& computeCodeSubproblem(Matrix& w) {
        if (quantized_) {
            const QuantizedFactor bases(w);
            quantized_->multiplyTransposedByFactor(bases, codeProblem_.targets);
            codeProblem_.gram = bases.computeGram();
        } else if (masked_) {
            // X changes in every iteration, so W is transposed instead.
            codeProblem_.gram = computeGram(w);
            codeProblem_.targets = transposeCopy(multiply(transposeCopy(w), x_));
        } else {
            if (xTransposed_.size() == 0)
                xTransposed_ = transposeCopy(x_);
            codeProblem_.gram = computeGram(w);
            codeProblem_.targets.resize(x_.cols(), w.cols());
            multiplyInto(codeProblem_.targets, xTransposed_, w);
        }
        codeProblem_.gram.diagonal().array() += getOptions().l2Penalty.codeWeight;
        if (const float shift = getTargetShift(getOptions().l1Penalty.codeWeight); shift > 0)
            codeProblem_.targets.array() -= shift;
        return codeProblem_;
    }

    /// `w` and `v` must be those last passed to `computeCodeSubproblem` and `setCodes`. Missing values become W V'.
    Objective evaluateObjective(const Matrix& w, const Matrix& v) {
        const double penalty = static_cast<double>(codeProblem_.gram.diagonal().dot(penaltyTerms_)) +
                               getOptions().l1Penalty.evaluate(w, v) + getOptions().l2Penalty.evaluate(w, v);
        if (masked_) {
            const auto [loss, ridge] =
                masked_->refill(w, v, codeProblem_.gram.diagonal().cwiseProduct(codeGram_.diagonal()));
            return {loss, penalty + ridge};
        }
        double loss = (quantized_ ? quantized_->getSquaredNorm() : getLossScale()) -
                      2 * computeInnerProduct(codeProblem_.targets, v) +
                      computeInnerProduct(codeProblem_.gram, codeGram_);
        loss -= L1Penalty{0, 2 * getTargetShift(getOptions().l1Penalty.codeWeight)}.evaluate(w, v);
        loss -= L2Penalty{0, getOptions().l2Penalty.codeWeight}.evaluate(w, v);
        if (loss < cancellationThreshold * getLossScale())
            loss = computeSquaredResidual(x_, w, transposeView(v));
        return {loss, penalty};
    }

    /// Coordinate descent on V. The penalty is majorized at the current point by the largest eigenvalue of M, which
    /// decouples the rows.
    void sweepCodes(const Matrix& initial, Matrix& next, const Extrapolation& extrapolation = {}) const {
        const int sweeps = computeSweepCount(x_.rows(), initial.cols());
        const auto& penalty = getOptions().penalty;
        Matrix boundedGram = codeProblem_.gram;
        if (masked_)
            masked_->addRidge(boundedGram);
        if (!penalty) {
            runHalsSweeps(initial, next, boundedGram, codeProblem_.targets, sweeps, extrapolation);
            return;
        }
        const float bound = penalty->maxEigenvalue;
        const Vector squaredNorms = codeProblem_.gram.diagonal();
        boundedGram.diagonal() = (1 + bound) * squaredNorms + (boundedGram.diagonal() - squaredNorms);
        const auto computeTargets = [&](const Matrix& point, const Matrix& penalized) {
            Matrix targets = codeProblem_.targets;
            addScaledColumns(targets, point, bound * squaredNorms);
            addScaledColumns(targets, penalized, -squaredNorms);
            return targets;
        };
        // A large eigenvalue shortens each step. Nesterov acceleration compensates, and needs no product with X.
        const int steps = static_cast<int>(std::clamp(std::sqrt(bound) + 0.5F, 1.0F, 8.0F));
        Matrix targets = computeTargets(initial, penalizedCodes_);
        if (steps == 1) {
            runHalsSweeps(initial, next, boundedGram, targets, sweeps, extrapolation);
            return;
        }
        Matrix extrapolated = initial;
        Matrix current = initial;
        for (int step = 1; step < steps; ++step) {
            const float momentum = static_cast<float>(step) / static_cast<float>(step + 2);
            runHalsSweeps(extrapolated, current, boundedGram, targets, 1, {&current, momentum, &extrapolated});
            targets = computeTargets(extrapolated, penalty->apply(extrapolated));
        }
        runHalsSweeps(extrapolated, next, boundedGram, targets, 1, extrapolation);
    }

    void sweepBases(const Matrix& initial, Matrix& next, const Extrapolation& extrapolation = {}) const {
        runHalsSweeps(initial, next, basisProblem_.gram, basisProblem_.targets,
                      computeSweepCount(x_.cols(), initial.cols()), extrapolation);
    }

    [[nodiscard]] const Matrix& getData() const { return x_; }
    [[nodiscard]] const SignedParts& getPenalizedParts() const { return penalizedParts_; }

private:
    /// Coordinate descent subtracts an L1 weight from its targets; multiplicative updates add it to their denominators.
    [[nodiscard]] float getTargetShift(float weight) const {
        return getOptions().rule == UpdateRule::Hals ? weight / 2 : 0;
    }

    /// A sweep costs `rank` / `depth` of the preceding product, so it is repeated when it is cheap.
    static int computeSweepCount(Index depth, Index rank) {
        return static_cast<int>(std::clamp<Index>(depth / rank, halsOptions.minSweeps, halsOptions.maxSweeps));
    }

    /// Null for complete data.
    std::unique_ptr<MaskedData> masked_;
    const Matrix& x_;
    /// oneDNN multiplies by a materialized transpose much faster than with its transpose flag.
    Matrix xTransposed_;
    std::optional<QuantizedMatrix> quantized_;
    Subproblem basisProblem_;
    Subproblem codeProblem_;
    Matrix codeGram_;
    /// M V, in the form that the update rule needs.
    Matrix penalizedCodes_;
    SignedParts penalizedParts_;
    /// v_k' M v_k
    Vector penaltyTerms_;
};

/// Updates W, then V.
class AlternatingSolver : public GramSolverBase {
public:
    AlternatingSolver(const Matrix& x, Factors initial, NmfOptions options)
        : GramSolverBase(x, std::move(initial), std::move(options)) {
        setCodes(getFactors().v);
    }

    void step() override {
        auto& [w, v] = getMutableFactors();
        const bool usesHals = getOptions().rule == UpdateRule::Hals;
        const Subproblem& basisProblem = computeBasisSubproblem(v, true);
        if (usesHals)
            sweepBases(w, w);
        else
            scaleFactor(w, basisProblem.targets, multiply(w, basisProblem.gram), getOptions().l1Penalty.basisWeight);
        if (getOptions().constrain)
            getOptions().constrain(getMutableFactors());

        const Subproblem& codeProblem = computeCodeSubproblem(w);
        if (usesHals) {
            sweepCodes(v, v);
        } else if (getOptions().penalty) {
            Matrix numerator = codeProblem.targets;
            Matrix denominator = multiply(v, codeProblem.gram);
            addScaledColumns(numerator, getPenalizedParts().negative, codeProblem.gram.diagonal());
            addScaledColumns(denominator, getPenalizedParts().positive, codeProblem.gram.diagonal());
            scaleFactor(v, numerator, std::move(denominator), getOptions().l1Penalty.codeWeight);
        } else {
            scaleFactor(v, codeProblem.targets, multiply(v, codeProblem.gram), getOptions().l1Penalty.codeWeight);
        }
        setCodes(v);
        setObjective(evaluateObjective(w, v));
    }

private:
    void scaleFactor(Matrix& factor, const Matrix& a, Matrix b, float l1Weight) const {
        if (l1Weight > 0)
            b.array() += l1Weight / 2;
        if (getOptions().rule == UpdateRule::Multiplicative) {
            scaleByRatio(factor, a, b);
            return;
        }
        // 1 + (a / b) (a - b) / (a + b) = (a^2 + b^2) / (b (a + b)), in a form that cannot underflow.
        const auto ratio = a.array() / (a.array() + b.array() + 1e-30F);
        scaleByRatio(factor, ratio * a.array() + (1 - ratio) * b.array(), b);
    }
};

/// The multiplicative update through W V' instead of the two Gram matrices, which is cheaper at a high rank.
class HighRankSolver : public FactorSolverBase {
public:
    HighRankSolver(const Matrix& x, Factors initial, NmfOptions options)
        : FactorSolverBase(x, std::move(initial), std::move(options)), target_(x),
          reconstruction_(multiply(getFactors().w, transposeView(getFactors().v))) {}

    void step() override {
        auto& [w, v] = getMutableFactors();
        scaleByRatio(w, multiply(target_, v), multiply(reconstruction_, v));
        multiplyInto(reconstruction_, w, transposeView(v));
        scaleByRatio(v, multiply(transposeView(target_), w), multiply(transposeView(reconstruction_), w));
        multiplyInto(reconstruction_, w, transposeView(v));
        setObjective({computeSquaredNorm(target_ - reconstruction_)});
    }

    [[nodiscard]] static bool isCheaper(const Matrix& x, Index rank) {
        return 5 * x.size() < 2 * rank * (x.rows() + x.cols());
    }

private:
    const Matrix& target_;
    Matrix reconstruction_;
};

/// HALS with extrapolation and restarts (Ang and Gillis, Neural Computation 31, 2019). It reports the best iterate so
/// far, so its objective is non-increasing. After a stall it perturbs that iterate to search for a lower minimum.
class ExtrapolatedHalsSolver : public GramSolverBase {
public:
    ExtrapolatedHalsSolver(const Matrix& x, const Factors& initial, NmfOptions options)
        : GramSolverBase(x, initial, std::move(options)) {
        setObjective({unknown});
        restart(initial);
        startQuantizing();
    }

    void step() override {
        const float weight = previousObjective_ == unknown ? 0 : momentum_;
        computeBasisSubproblem(extrapolated_.v, false);
        sweepBases(extrapolated_.w, next_.w, {&previousFactors_.w, weight, &extrapolated_.w});
        computeCodeSubproblem(extrapolated_.w);
        sweepCodes(extrapolated_.v, next_.v, {&previousFactors_.v, weight, &extrapolated_.v});
        // Missing values are estimated where the objective is evaluated, and converge sooner with the momentum.
        const Matrix& codes = getOptions().missing != nullptr ? extrapolated_.v : next_.v;
        setCodes(codes);
        const Objective current = evaluateObjective(extrapolated_.w, codes);
        // NaN is reported too, so that the training loop throws its divergence error.
        if (!(current.getTotal() > getObjective().getTotal())) {
            getMutableFactors().w = extrapolated_.w;
            getMutableFactors().v = codes;
            setObjective(current);
        }
        if (current.getTotal() <= previousObjective_) {
            momentum_ = std::min(momentumLimit_, halsOptions.momentumGrowth * momentum_);
            momentumLimit_ = std::min(1.0F, halsOptions.momentumLimitGrowth * momentumLimit_);
        } else {
            momentumLimit_ = momentum_;
            momentum_ /= 2;
            extrapolated_ = next_;
        }
        std::swap(previousFactors_, next_);
        previousObjective_ = current.getTotal();
        // Quantization affects only the last digits of the loss.
        if ((++stepCount_ == halsOptions.maxQuantizedSteps || current.loss < cancellationThreshold * getLossScale()) &&
            stopQuantizing())
            checkpointObjective_ = unknown;
        if (stepCount_ % halsOptions.stallCheckInterval == 0 &&
            std::abs(std::exchange(checkpointObjective_, previousObjective_) - previousObjective_) <
                halsOptions.stallTolerance * previousObjective_)
            reinitializeBasis();
    }

private:
    static constexpr double unknown = std::numeric_limits<double>::infinity();

    void restart(const Factors& initial) {
        previousFactors_ = extrapolated_ = initial;
        momentum_ = halsOptions.initialMomentum;
        momentumLimit_ = 1;
        previousObjective_ = checkpointObjective_ = unknown;
    }

    /// Restarts from the best iterate, with one basis replaced by a random sample. Successive calls replace the bases
    /// in ascending order of code norm.
    void reinitializeBasis() {
        Factors initial = normalizeBases(getFactors());
        std::vector<Index> order(initial.v.cols());
        std::iota(order.begin(), order.end(), 0);
        std::ranges::sort(order, {}, [&](Index k) { return initial.v.col(k).squaredNorm(); });
        const Index basis = order[reinitializationCount_++ % order.size()];
        initial.w.col(basis) = getData().col(random_.drawPermutation(getData().cols()).front()).normalized();
        initial.v.col(basis).setZero();
        restart(initial);
    }

    Factors previousFactors_;
    Factors extrapolated_;
    Factors next_;
    float momentum_ = 0;
    float momentumLimit_ = 1;
    double previousObjective_ = unknown;
    double checkpointObjective_ = unknown;
    int stepCount_ = 0;
    std::size_t reinitializationCount_ = 0;
    Random random_{0};
};

} // namespace

double L1Penalty::evaluate(const Matrix& w, const Matrix& v) const {
    const auto weighted = [](float weight, const Matrix& factor) {
        return weight > 0 ? (weight * factor.colwise().sum()).cast<double>().sum() : 0;
    };
    return weighted(basisWeight, w) + weighted(codeWeight, v);
}

Factors L1Penalty::balanceFactors(Factors factors) const {
    if (basisWeight == 0 || codeWeight == 0)
        return factors;
    for (Index k = 0; k < factors.w.cols(); ++k) {
        const float scale = std::sqrt((codeWeight / basisWeight) * (factors.v.col(k).sum() + minFactorValue) /
                                      (factors.w.col(k).sum() + minFactorValue));
        factors.w.col(k) *= scale;
        factors.v.col(k) /= scale;
    }
    return factors;
}

double L2Penalty::evaluate(const Matrix& w, const Matrix& v) const {
    const auto applyWeight = [](double weight, const Matrix& factor) {
        return weight > 0 ? weight * computeSquaredNorm(factor) : 0;
    };
    return applyWeight(basisWeight, w) + applyWeight(codeWeight, v);
}

Factors L2Penalty::balanceFactors(Factors factors) const {
    if (basisWeight == 0 || codeWeight == 0)
        return factors;
    for (Index k = 0; k < factors.w.cols(); ++k) {
        const float scale = std::sqrt(std::sqrt(codeWeight / basisWeight) * (factors.v.col(k).norm() + minFactorValue) /
                                      (factors.w.col(k).norm() + minFactorValue));
        factors.w.col(k) *= scale;
        factors.v.col(k) /= scale;
    }
    return factors;
}

Factors normalizeBases(Factors factors) {
    const Vector norms = factors.w.colwise().norm().cwiseMax(1e-20F);
    factors.w *= norms.cwiseInverse().asDiagonal();
    factors.v *= norms.asDiagonal();
    return factors;
}

std::unique_ptr<NmfSolver> makeNmfSolver(const Matrix& x, Factors initial, NmfOptions options) {
    if (options.rule == UpdateRule::Hals && !options.constrain)
        return std::make_unique<ExtrapolatedHalsSolver>(x, initial, std::move(options));
    if (options.rule == UpdateRule::Multiplicative && !options.constrain && !options.penalty &&
        options.l1Penalty.isZero() && options.l2Penalty.isZero() && options.missing == nullptr &&
        HighRankSolver::isCheaper(x, initial.w.cols()))
        return std::make_unique<HighRankSolver>(x, std::move(initial), std::move(options));
    return std::make_unique<AlternatingSolver>(x, std::move(initial), std::move(options));
}

} // namespace facefactor
