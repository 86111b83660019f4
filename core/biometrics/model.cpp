#include "core/biometrics/model.h"

#include "core/base/stopwatch.h"
#include "core/estimators/decomposition/fit_method.h"
#include "core/estimators/kernels/distance_cache.h"

namespace facefactor {

Model fitModel(const PipelineSpec& spec, const TrainingSet& set, const Random& random, Monitor& monitor,
               DistanceCache* distances) {
    const ImageSize inputSize = set.preprocessor.getOutputSize();
    const FitContext context{set.x,
                             inputSize,
                             set.labels,
                             static_cast<int>(set.people.size()),
                             set.weights,
                             spec.parameters,
                             random.makeStream("fit"),
                             monitor,
                             distances};
    monitor.onFitStarted(inputSize);
    const Stopwatch stopwatch;
    FitResult fit = fitMethod(*spec.method, context);
    const double fitSeconds = stopwatch.getElapsedSeconds() + (distances != nullptr ? distances->getSecondsSaved() : 0);
    requireFiniteResult(fit.bases.images);
    for (const auto& [name, factor] : fit.factors)
        requireFiniteResult(factor);

    Model model = assembleModel(spec, set, std::move(fit), distances);
    model.record.fitSeconds = fitSeconds;
    return model;
}

Model assembleModel(const PipelineSpec& spec, const TrainingSet& set, FitResult fit, DistanceCache* distances) {
    Model model{.record = {.warnings = std::exchange(fit.warnings, {})}};
    model.pipeline = FittedPipeline(spec, set.preprocessor, std::move(fit));
    model.gallery = FaceGallery(model.pipeline, set, distances);
    model.comparator = makeComparator(model.gallery, getDefaultComparatorParameters(model.pipeline.getExtractor()));
    return model;
}

} // namespace facefactor
