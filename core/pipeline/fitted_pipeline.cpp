#include "core/pipeline/fitted_pipeline.h"

#include "core/base/error.h"
#include "core/estimators/decomposition/common/resolved_settings.h"
#include "core/estimators/decomposition/fit_method.h"
#include "core/linalg/columns.h"

#include <algorithm>
#include <format>

namespace facefactor {

FittedPipeline::FittedPipeline(PipelineSpec spec, Preprocessor preprocessor, FitResult fit)
    : spec_(std::move(spec)), preprocessor_(std::move(preprocessor)), fit_(std::move(fit)) {
    const Index pixelCount = getInputSize().getPixelCount();
    const BasisImages& bases = fit_.bases;
    const std::string rowRule = std::format("have {} rows, one for each value of a preprocessed image", pixelCount);
    requireModelEntry(bases.images.cols() == 0 || bases.images.rows() == pixelCount, "bases/images", rowRule);
    requireModelEntry(bases.offset.size() == 0 || bases.offset.size() == pixelCount, "bases/offset", rowRule);
    requireModelEntry(fit_.codes.size() == 0 || bases.images.cols() == 0 || fit_.codes.rows() == bases.images.cols(),
                      "codes", "have a row for each basis");
    requireModelEntry(fit_.mainStage >= 0 && fit_.mainStage < std::max<Index>(1, std::ssize(fit_.stages)), "main_stage",
                      "be an index into 'stages'");
    fit_.resolvedSettings.emplace(setting::initSeed.key, std::to_string(spec_.config.seed));
    fit_.resolvedSettings.emplace(setting::initSeed.key, std::to_string(spec_.config.seed));
    fit_.resolvedSettings = collectResolvedSettings(spec_.parameters, fit_);
}

Matrix FittedPipeline::transform(const Matrix& inputs, DistanceCache* distances) const {
    return hasMissingValues(inputs) ? facefactor::transform(fit_.transformer, fillMissingValues(inputs))
                                    : facefactor::transform(fit_.transformer, inputs, distances);
}

Matrix FittedPipeline::fillMissingValues(const Matrix& inputs) const {
    return hasMissingValues(inputs) ? facefactor::fillMissingValues(*spec_.method, spec_.parameters, fit_, inputs)
                                    : inputs;
}

void requireTransformer(const Method& method) {
    if (!method.canTransform())
        throw Error(
            "Your own method gives test results, but no model for new photos, since a model never runs a command.",
            field::method);
}

void requireFiniteResult(const Matrix& values) {
    if (!isFinite(values))
        throw Error("Training diverged: the result is too large for single precision. Lower the penalty weights, or "
                    "add 'normalize' to the preprocessing.");
}

void requireModelEntry(bool isValid, std::string_view entry, std::string_view rule) {
    if (!isValid)
        throw Error(std::format("'{}' must {}", entry, rule));
}

} // namespace facefactor
