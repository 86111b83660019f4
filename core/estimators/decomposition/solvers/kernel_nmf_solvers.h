#pragma once

#include "core/estimators/decomposition/solvers/solver.h"

namespace facefactor {

/// Symmetric NMF: min |K - S S'|^2 with S >= 0, by S .*= 1/2 + (K S) ./ (2 S S' S) (Ding, He and Simon, SDM 2005). K is
/// n x n and `initial` is n x rank. `kernel` must outlive the solver.
class SymmetricNmfSolver : public Solver {
public:
    SymmetricNmfSolver(const Matrix& kernel, Matrix initial);

    void step() override;
    [[nodiscard]] Objective getObjective() const override { return {loss_}; }
    [[nodiscard]] double getLossScale() const override;
    [[nodiscard]] const Matrix& getFactor() const { return s_; }

private:
    const Matrix& kernel_;
    Matrix s_;
    Matrix product_;
    double loss_;
    /// The 1/2 of the update; it is halved whenever a step would increase the objective.
    float stepSize_ = 0.5F;
};

/// min |B - D A|^2 over A >= 0, by coordinate descent if `usesHals`, and otherwise by multiplicative updates. D is m x
/// n, B is m x k, and `initial` is n x k. `d` and `b` must outlive the solver.
class FixedBasisSolver : public Solver {
public:
    FixedBasisSolver(const Matrix& d, const Matrix& b, const Matrix& initial, bool usesHals);

    void step() override;
    [[nodiscard]] Objective getObjective() const override;
    [[nodiscard]] double getLossScale() const override { return scale_; }
    [[nodiscard]] Matrix getCoefficients() const;

private:
    const Matrix& d_;
    const Matrix& b_;
    Matrix gram_;
    Matrix targets_;
    Matrix aTransposed_;
    /// A' D'D
    Matrix product_;
    double scale_;
    bool usesHals_;
};

/// Convex NMF in a feature space: min |M - R A V'|^2 with A, V >= 0, by coordinate descent. `root` R is dimensions x
/// landmarks, `mapped` M dimensions x samples, A landmarks x rank, and V samples x rank. `root` and `mapped` must
/// outlive the solver.
class KernelConvexNmfSolver : public Solver {
public:
    KernelConvexNmfSolver(const Matrix& root, const Matrix& mapped, Matrix a, Matrix v,
                          std::function<Matrix(const Matrix& a)> basisImages);

    void step() override;
    [[nodiscard]] Objective getObjective() const override { return {loss_}; }
    [[nodiscard]] double getLossScale() const override { return scale_; }
    [[nodiscard]] Matrix getBasisImages() const override { return basisImages_(a_); }
    /// A, scaled so that the columns of R A have unit norm.
    [[nodiscard]] const Matrix& getMixingMatrix() const { return a_; }
    [[nodiscard]] const Matrix& getCodes() const { return v_; }

private:
    void updateBasis(Index k, const Matrix& targets, const Matrix& codeGram);
    void fitCodes();

    const Matrix& root_;
    const Matrix& mapped_;
    std::function<Matrix(const Matrix&)> basisImages_;
    /// R'R and R'M
    Matrix kernel_;
    Matrix inner_;
    Matrix a_;
    Matrix v_;
    /// R'R A
    Matrix mixed_;
    double scale_;
    double loss_ = 0;
};

} // namespace facefactor
