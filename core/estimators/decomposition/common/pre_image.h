#pragma once

#include "core/estimators/decomposition/method.h"
#include "core/estimators/decomposition/solvers/nmf_solver.h"

namespace facefactor {

/// An iterate, with the matrices that the gradient with respect to W needs.
struct PreImageIterate {
    /// Pixels x rank.
    Matrix w;
    /// Samples x rank.
    Matrix v;
    /// k(X, W), samples x rank, and k(W, W), rank x rank.
    Matrix kxw;
    Matrix kww;
    /// V'V
    Matrix codeGram;
};

/// Returns the gradient with respect to W as (positive - negative), up to a positive factor.
using PreImageGradient = SignedParts (*)(const Matrix& x, const PreImageIterate& point, const KernelTerm& kernel);

SignedParts computePolynomialGradient(const Matrix& x, const PreImageIterate& point, const KernelTerm& kernel);
SignedParts computeRbfGradient(const Matrix& x, const PreImageIterate& point, const KernelTerm& kernel);

ParameterSpecs makePreImageParameters(const std::string& kernelType);

/// min |phi(X) - phi(W) H|^2 with W, H >= 0 and W in pixel space, by multiplicative updates.
FitResult fitPreImages(FitContext& context, const std::string& kernelType, PreImageGradient gradient);

} // namespace facefactor
