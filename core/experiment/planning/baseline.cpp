#include "core/experiment/planning/baseline.h"

#include "core/biometrics/scoring.h"
#include "core/experiment/planning/pipeline_parser.h"

#include <algorithm>

namespace facefactor {

std::vector<Step> getBaselineSteps(const std::vector<Step>& steps) {
    if (getFaceExtractor(steps).getTraits().outputsImage)
        return steps;
    std::vector<Step> pixelSteps{replaceEmbeddingForm(steps.front(), "pixels")};
    pixelSteps.append_range(parseSteps(getPreset({}).preprocess));
    return pixelSteps;
}

PipelineSpec makeBaselineSpec(const PipelineSpec& spec) {
    Settings settings = spec.parameters.getSettings();
    std::erase_if(settings, [&](const auto& setting) {
        return !std::ranges::contains(spec.classifier->parameters, setting.first, &ParameterSpec::key);
    });
    PipelineSpec baseline{.method = &findMethod("none"),
                          .classifier = spec.classifier,
                          .parameters = {spec.classifier->parameters, settings},
                          .augmentation = spec.augmentation,
                          .config = spec.config};
    baseline.config.method = baseline.method->id;
    baseline.config.settings = settings;
    return replaceSteps(std::move(baseline), getBaselineSteps(spec.steps));
}

TrainingSet fillBaselineSet(TrainingSet set) {
    if (hasMissingValues(set.x))
        set.x = fillWithFeatureMeans(set.x);
    set.computeAugmented = [compute = set.computeAugmented](int version) {
        Matrix columns = compute(version);
        return hasMissingValues(columns) ? fillWithFeatureMeans(columns) : std::move(columns);
    };
    return set;
}

Matrix scoreBaseline(const Model& baseline, const Matrix& probes) {
    return hasMissingValues(probes)
               ? scoreInputs(baseline, fillWithFeatureMeans(probes, baseline.gallery.getState().features.features))
               : scoreInputs(baseline, probes);
}

} // namespace facefactor
