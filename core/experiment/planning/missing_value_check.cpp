#include "core/experiment/planning/missing_value_check.h"

#include "core/estimators/decomposition/fit_method.h"
#include "core/pipeline/preprocessing/masked_steps.h"

#include <algorithm>

namespace facefactor {

void checkMissingValues(const PipelineSpec& spec, const std::optional<CorruptionSpec>& noise) {
    if (!noise || !removesPixels(*noise))
        return;
    const std::string source = "the noise '" + toText(*noise) + "'";
    requireMissingValueSupport(*spec.method, spec.parameters, source);
    for (const Step& step : spec.steps) {
        // Noise is added after the face has been found.
        if (!step.extractor || !step.extractor->getTraits().outputsImage)
            requireMissingValueSupport(step, source);
    }
}

void checkMissingValues(const PipelineSpec& spec, const Dataset& dataset, const Indices& samples) {
    for (const CorruptionSpec& noise : spec.augmentation.getNoises())
        checkMissingValues(spec, noise);
    const auto incomplete =
        std::ranges::find_if(samples, [&](int i) { return dataset.samples[i].image->hasMissingValues(); });
    if (incomplete == samples.end())
        return;
    const std::string source = "samples such as '" + dataset.samples[*incomplete].name + "'";
    requireMissingValueSupport(*spec.method, spec.parameters, source);
    for (const Step& step : spec.steps)
        requireMissingValueSupport(step, source);
}

} // namespace facefactor
