#include "core/estimators/decomposition/common/requirements.h"

#include "core/base/memory.h"
#include "core/estimators/decomposition/common/parameters.h"

namespace facefactor {

std::string findNonNegativeRequirement(const Method& method, const Parameters& parameters) {
    std::string consumer = method.traits.needsNonNegative ? method.id : "";
    if (parameters.contains(setting::kernel.key)) {
        for (const auto& term : parseKernel(parameters[setting::kernel])) {
            if (findKernelType(term.type).needsNonNegative)
                consumer = "the kernel " + term.type;
        }
    }
    return consumer;
}

double estimateFitFloats(const Method& method, const TrainingShape& shape, const Parameters& parameters) {
    const auto featureCount = static_cast<double>(shape.featureCount);
    const auto sampleCount = static_cast<double>(shape.sampleCount);
    double floatCount = 4 * featureCount * sampleCount;
    if (parameters.contains(setting::rank.key))
        floatCount += 8 * static_cast<double>(parameters[setting::rank].value_or(200)) * (featureCount + sampleCount);
    if (method.estimateExtraFloats != nullptr)
        floatCount += method.estimateExtraFloats(shape, parameters);
    return floatCount;
}

double getUsableMemoryBytes() {
    constexpr double usableFraction = 0.8;
    return usableFraction * getMemoryLimitBytes();
}

} // namespace facefactor
