#include "core/estimators/decomposition/solvers/kernel_nmf_solvers.h"

#include "core/linalg/nnls.h"
#include "core/linalg/product.h"
#include "core/linalg/simd/vectors.h"

namespace facefactor {

SymmetricNmfSolver::SymmetricNmfSolver(const Matrix& kernel, Matrix initial)
    : kernel_(kernel), s_(std::move(initial)), product_(computeGram(transposeView(s_))),
      loss_(computeSquaredNorm(kernel - product_)) {}

void SymmetricNmfSolver::step() {
    Matrix next = s_;
    const Matrix blend = stepSize_ * kernel_ + (1 - stepSize_) * product_;
    scaleByRatio(next, multiply(blend, s_), multiply(product_, s_));
    Matrix product = computeGram(transposeView(next));
    const double loss = computeSquaredNorm(kernel_ - product);
    if (loss > loss_) {
        stepSize_ = std::max(stepSize_ / 2, 1e-3F);
        return;
    }
    s_ = std::move(next);
    product_ = std::move(product);
    loss_ = loss;
}

double SymmetricNmfSolver::getLossScale() const {
    return computeSquaredNorm(kernel_);
}

FixedBasisSolver::FixedBasisSolver(const Matrix& d, const Matrix& b, const Matrix& initial, bool usesHals)
    : d_(d), b_(b), gram_(computeGram(d)), targets_(multiply(transposeView(b), d)),
      aTransposed_(transposeCopy(initial)), product_(multiply(aTransposed_, gram_)), scale_(computeSquaredNorm(b)),
      usesHals_(usesHals) {}

void FixedBasisSolver::step() {
    if (usesHals_)
        runHalsSweeps(aTransposed_, aTransposed_, gram_, targets_, 4);
    else
        scaleByRatio(aTransposed_, targets_, product_);
    multiplyInto(product_, aTransposed_, gram_);
}

Objective FixedBasisSolver::getObjective() const {
    const double loss =
        scale_ - 2 * computeInnerProduct(aTransposed_, targets_) + computeInnerProduct(aTransposed_, product_);
    return {loss < cancellationThreshold * scale_ ? computeSquaredResidual(b_, d_, transposeView(aTransposed_)) : loss};
}

Matrix FixedBasisSolver::getCoefficients() const {
    return transposeCopy(aTransposed_);
}

KernelConvexNmfSolver::KernelConvexNmfSolver(const Matrix& root, const Matrix& mapped, Matrix a, Matrix v,
                                             std::function<Matrix(const Matrix&)> basisImages)
    : root_(root), mapped_(mapped), basisImages_(std::move(basisImages)), kernel_(computeGram(root)),
      inner_(multiply(transposeView(root), mapped)), a_(std::move(a)), v_(std::move(v)), mixed_(multiply(kernel_, a_)),
      scale_(computeSquaredNorm(mapped)) {
    fitCodes();
}

void KernelConvexNmfSolver::step() {
    const Matrix targets = multiply(inner_, v_);
    const Matrix codeGram = computeGram(v_);
    for (Index k = 0; k < a_.cols(); ++k) {
        if (codeGram(k, k) > 1e-20F)
            updateBasis(k, targets, codeGram);
    }
    mixed_ = multiply(kernel_, a_);
    fitCodes();
}

void KernelConvexNmfSolver::updateBasis(Index k, const Matrix& targets, const Matrix& codeGram) {
    // A is sparse, and a zero that stays zero costs one comparison.
    constexpr int sweeps = 4;
    const Vector initialGradient = (multiply(mixed_, codeGram.col(k)) - targets.col(k)) / codeGram(k, k);
    Vector gradient = initialGradient;
    for (int sweep = 0; sweep < sweeps; ++sweep) {
        for (Index i = 0; i < a_.rows(); ++i) {
            if (a_(i, k) == 0 && gradient(i) >= 0)
                continue;
            const float change = std::max(-a_(i, k), -gradient(i) / (kernel_(i, i) + 1e-20F));
            a_(i, k) += change;
            simd::addScaled(gradient.data(), &kernel_(0, i), change, gradient.size());
        }
    }
    mixed_.col(k) += gradient - initialGradient;
}

void KernelConvexNmfSolver::fitCodes() {
    const Vector norms = a_.cwiseProduct(mixed_).colwise().sum().cwiseMax(1e-20F).cwiseSqrt();
    a_ *= norms.cwiseInverse().asDiagonal();
    mixed_ *= norms.cwiseInverse().asDiagonal();
    v_ *= norms.asDiagonal();
    const Matrix basisGram = multiply(transposeView(a_), mixed_);
    const Matrix targets = multiply(transposeView(inner_), a_);
    runHalsSweeps(v_, v_, basisGram, targets, 8);
    loss_ = scale_ - 2 * computeInnerProduct(targets, v_) + computeInnerProduct(basisGram, computeGram(v_));
    if (loss_ < cancellationThreshold * scale_)
        loss_ = computeSquaredResidual(mapped_, multiply(root_, a_), transposeView(v_));
}

} // namespace facefactor
