#include "core/estimators/kernels/kernel.h"

#include "core/base/parallel.h"
#include "core/linalg/product.h"
#include "core/linalg/simd/vectors.h"

namespace facefactor {

namespace setting {
constexpr Parameter<Auto<double>> rbfWidth{"kernel.t",
                                           "Width t",
                                           autoValue,
                                           {1e-12},
                                           "The t of exp(-|x - y|^2 / t). Auto is four times the mean squared distance "
                                           "between training images."};
constexpr Parameter<double> offset{"kernel.offset", "Offset c", "0", {0}, "The c of (x'y + c)^d."};
constexpr Parameter<Auto<double>> chiSquaredWidth{
    "kernel.width",
    "Width w",
    autoValue,
    {1e-12},
    "The chi-squared distance is divided by this. Auto is four times its mean "
    "between training images."};
} // namespace setting

namespace {

struct KernelWidthOptions {
    /// The width for "auto", as a multiple of the mean distance between training samples.
    double defaultWidth = 4;
    /// The limit on a width or offset, in the same unit. Kernel values differ by about distance / width. Above this
    /// limit they are within 1% of their linear limit, so a larger width only shrinks the differences, until single
    /// precision loses them.
    double maxWidth = 100;
};
constexpr KernelWidthOptions kernelWidthOptions;

using KernelValues = std::map<std::string, double>;

float getKernelValue(const KernelTerm& term, const std::string& name) {
    const auto found = term.values.find(name);
    return found == term.values.end() ? 1.0F : static_cast<float>(found->second);
}

double clampWidth(double width, double meanDistance) {
    return std::min(width, kernelWidthOptions.maxWidth * meanDistance);
}

KernelValues fitNoValues(const Parameters& /*parameters*/, const Matrix& /*x*/) {
    return {};
}

Matrix computeInnerProducts(const Matrix& a, const Matrix& b) {
    return &a == &b ? computeGram(a) : multiply(transposeView(a), b);
}

Matrix computeMappedProducts(const Matrix& a, const Matrix& b, const std::function<Matrix(const Matrix&)>& map) {
    return &a == &b ? computeGram(map(a)) : multiply(transposeView(map(a)), map(b));
}

Matrix computeChiSquaredDistances(const Matrix& a, const Matrix& b) {
    Matrix distances(a.cols(), b.cols());
    parallelForBlocks(b.cols(), 16, [&](Index first, Index count) {
        for (Index i = 0; i < a.cols(); ++i) {
            for (Index j = first; j < first + count; ++j)
                distances(i, j) = simd::computeChiSquared(&a(0, i), &b(0, j), a.rows());
        }
    });
    return distances;
}

KernelType describeRbfKernel() {
    return {.id = "rbf",
            .formula = "exp(-|x - y|^2 / t)",
            .parameters = {setting::rbfWidth},
            .fit = [](const Parameters& parameters, const Matrix& x) -> KernelValues {
                const double mean = computeMeanSquaredDistance(x);
                return {{"t", clampWidth(parameters[setting::rbfWidth].value_or(kernelWidthOptions.defaultWidth * mean),
                                         mean)}};
            },
            .computeDistances = [](const Matrix& a, const Matrix& b) { return computeSquaredDistances(a, b); },
            .isAlwaysPositive = true};
}

KernelType describePolynomialKernel() {
    return {.id = "polynomial",
            .formula = "((x'y + c) / s)^d",
            .parameters = {setting::degree, setting::offset},
            .fit = [](const Parameters& parameters, const Matrix& x) -> KernelValues {
                // The scale s changes no result, and prevents overflow at high degrees.
                const double offset = clampWidth(parameters[setting::offset], computeMeanSquaredDistance(x));
                return {{"degree", parameters[setting::degree]},
                        {"offset", offset},
                        {"scale", offset + computeSquaredNorm(x) / static_cast<double>(x.cols()) + 1e-12}};
            },
            .evaluate =
                [](const KernelTerm& term, const Matrix& a, const Matrix& b) {
                    const Matrix base = (computeInnerProducts(a, b).array() + getKernelValue(term, "offset")) /
                                        getKernelValue(term, "scale");
                    Matrix power = base;
                    for (int d = 1; d < static_cast<int>(std::min(getKernelValue(term, "degree"), 12.0F)); ++d)
                        power.array() *= base.array();
                    return power;
                }};
}

KernelType describeFractionalKernel() {
    return {.id = "fractional",
            .formula = "sum of x_i^p y_i^p",
            .parameters = {setting::power},
            .fit = [](const Parameters& parameters, const Matrix& /*x*/) -> KernelValues {
                return {{"power", parameters[setting::power]}};
            },
            .evaluate =
                [](const KernelTerm& term, const Matrix& a, const Matrix& b) {
                    const float power = getKernelValue(term, "power");
                    return computeMappedProducts(a, b, [&](const Matrix& x) { return raiseToPower(x, power); });
                },
            .needsNonNegative = true};
}

KernelType describeChiSquaredKernel() {
    return {.id = "chi2",
            .formula = "exp(-sum of (x_i - y_i)^2 / (x_i + y_i) / w)",
            .parameters = {setting::chiSquaredWidth},
            .fit = [](const Parameters& parameters, const Matrix& x) -> KernelValues {
                const Matrix subset = x(Eigen::all, Eigen::seq(0, Eigen::last, 1 + x.cols() / 100));
                const auto measured = static_cast<double>(computeChiSquaredDistances(subset, subset).mean());
                const double mean = measured > 0 ? measured : 1;
                return {{"width", clampWidth(parameters[setting::chiSquaredWidth].value_or(
                                                 kernelWidthOptions.defaultWidth * mean),
                                             mean)}};
            },
            .computeDistances = computeChiSquaredDistances,
            .needsNonNegative = true,
            .isAlwaysPositive = true};
}

} // namespace

Matrix raiseToPower(const Matrix& x, float power) {
    if (power == 0.5F)
        return x.cwiseMax(0.0F).cwiseSqrt();
    return (x.array() > 0).select((x.array().max(1e-30F).log() * power).exp(), 0.0F);
}

const std::vector<KernelType>& getKernelTypes() {
    static const std::vector<KernelType> kernelTypes{
        describeRbfKernel(),
        {.id = "linear",
         .formula = "x'y",
         .fit = fitNoValues,
         .evaluate = [](const KernelTerm&, const Matrix& a, const Matrix& b) { return computeInnerProducts(a, b); }},
        describePolynomialKernel(),
        describeFractionalKernel(),
        {.id = "cosine",
         .formula = "x'y / (|x| |y|)",
         .fit = fitNoValues,
         .evaluate = [](const KernelTerm&, const Matrix& a,
                        const Matrix& b) { return computeMappedProducts(a, b, normalizeColumns); }},
        describeChiSquaredKernel()};
    return kernelTypes;
}

} // namespace facefactor
