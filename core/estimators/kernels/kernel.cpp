#include "core/estimators/kernels/kernel.h"

#include "core/base/parallel.h"
#include "core/base/registry.h"
#include "core/estimators/kernels/distance_cache.h"
#include "core/linalg/simd/vectors.h"

#include <format>

namespace facefactor {
namespace {

Matrix evaluateTerm(const KernelTerm& term, const Matrix& a, const Matrix& b, DistanceCache* distanceCache) {
    const KernelType& kernelType = findKernelType(term.type);
    if (kernelType.computeDistances == nullptr)
        return kernelType.evaluate(term, a, b);
    Matrix values =
        distanceCache != nullptr ? distanceCache->getDistances(kernelType, a, b) : kernelType.computeDistances(a, b);
    const auto width = static_cast<float>(term.values.begin()->second);
    parallelForBlocks(values.size(), 1 << 16, [&](Index first, Index count) {
        simd::applyExponentialDecay(values.data() + first, 1 / width, count);
    });
    return values;
}

} // namespace

const KernelType& findKernelType(std::string_view id) {
    return findById(getKernelTypes(), id, "kernel", "kernel");
}

ParameterSpecs makeKernelParameters() {
    ParameterSpecs specs{setting::kernel};
    specs.front().choices = listIds(getKernelTypes());
    for (const auto& kernelType : getKernelTypes()) {
        specs.front().help += std::format("\n{}: {}", kernelType.id, kernelType.formula);
        for (const auto& spec : kernelType.parameters) {
            specs.emplace_back(spec).visibleIfKey = setting::kernel.key;
            specs.back().visibleIfValue = kernelType.id;
        }
    }
    return specs;
}

Kernel parseKernel(std::string_view text) {
    Kernel kernel;
    for (const auto& term : splitText(text, '+')) {
        const auto star = term.find('*');
        const auto weight = star == std::string::npos ? 1.0 : parseNumber(term.substr(0, star)).value_or(0);
        if (weight < 1e-6 || weight > 1e6)
            throw Error(std::format("'kernel' has the term '{}', but a weight must be a positive number from 1e-6 to "
                                    "1e6, as in 0.7*rbf + 0.3*chi2.",
                                    term),
                        "kernel");
        kernel.push_back({findKernelType(star == std::string::npos ? term : term.substr(star + 1)).id, weight});
    }
    if (kernel.empty())
        throw Error("'kernel' is empty, but must name at least one of: " + joinText(listIds(getKernelTypes()), ", ") +
                        ".",
                    "kernel");
    return kernel;
}

Kernel fitKernel(const Parameters& parameters, const Matrix& x) {
    Kernel kernel = parseKernel(parameters[setting::kernel]);
    for (auto& term : kernel) {
        term.values = findKernelType(term.type).fit(parameters, x);
        if (kernel.size() == 1)
            break;
        double diagonal = 1e-20;
        for (Index j = 0; j < x.cols(); ++j) {
            const Matrix sample = x.col(j);
            diagonal += static_cast<double>(evaluateTerm(term, sample, sample, nullptr)(0));
        }
        term.weight *= static_cast<double>(x.cols()) / diagonal;
    }
    return kernel;
}

Matrix computeKernelMatrix(const Kernel& kernel, const Matrix& a, const Matrix& b, DistanceCache* distanceCache) {
    Matrix sum;
    for (const auto& term : kernel) {
        Matrix values = evaluateTerm(term, a, b, distanceCache);
        if (term.weight != 1)
            values *= static_cast<float>(term.weight);
        if (sum.size() == 0)
            sum = std::move(values);
        else
            sum += values;
    }
    return sum;
}

} // namespace facefactor
