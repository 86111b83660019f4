#pragma once

#include "core/base/parameters.h"

namespace facefactor {

namespace setting {
inline constexpr Parameter<std::string> kernel{
    "kernel", "Kernel", "rbf", {}, "How alike two images are. Type a weighted sum to mix kernels: 0.7*rbf + 0.3*chi2."};
inline constexpr Parameter<int> degree{"kernel.degree", "Degree d", "2", {1, 12}, "The d of (x'y + c)^d."};
inline constexpr Parameter<double> power{
    "kernel.power", "Power p", "0.5", {0.01, 4}, "Each pixel is raised to this power before the inner product."};
} // namespace setting

class DistanceCache;

struct KernelTerm {
    /// The id of a KernelType.
    std::string type;
    double weight = 1;
    /// The kernel type's parameter values, with "auto" resolved from the training data.
    std::map<std::string, double> values{};
};

/// A weighted sum of kernels.
using Kernel = std::vector<KernelTerm>;

/// The descriptor of a kernel function. In each function, a sample is a column.
struct KernelType {
    std::string id;
    std::string formula;
    ParameterSpecs parameters{};
    /// Returns `KernelTerm::values` for the training samples `x`.
    std::map<std::string, double> (*fit)(const Parameters& parameters, const Matrix& x) = nullptr;
    Matrix (*evaluate)(const KernelTerm& term, const Matrix& a, const Matrix& b) = nullptr;
    /// Replaces `evaluate` for a kernel exp(-distance / width) whose only value is the width, so that distances can be
    /// cached.
    Matrix (*computeDistances)(const Matrix& a, const Matrix& b) = nullptr;
    bool needsNonNegative = false;
    /// Whether the kernel is non-negative even for inputs with negative values.
    bool isAlwaysPositive = false;
};

const std::vector<KernelType>& getKernelTypes();

/// max(x, 0) raised to `power`, element-wise.
Matrix raiseToPower(const Matrix& x, float power);

const KernelType& findKernelType(std::string_view id);

/// The parameter `kernel` and every `kernel.*` parameter.
ParameterSpecs makeKernelParameters();

/// Parses "rbf" or "0.7*rbf + 0.3*chi2". Throws an Error for the field "kernel".
Kernel parseKernel(std::string_view text);

/// The kernel that `parameters` specify, fitted to `x` (features x samples). The terms of a sum are scaled to a mean
/// diagonal of 1 before weighting.
Kernel fitKernel(const Parameters& parameters, const Matrix& x);

/// k(a_i, b_j): a row for each column of `a`, a column for each column of `b`. `distanceCache` may be null.
Matrix computeKernelMatrix(const Kernel& kernel, const Matrix& a, const Matrix& b,
                           DistanceCache* distanceCache = nullptr);

} // namespace facefactor
