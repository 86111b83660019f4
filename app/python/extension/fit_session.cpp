#include "app/python/extension/fit_session.h"

#include "core/base/error.h"
#include "core/base/registry.h"
#include "core/estimators/decomposition/common/requirements.h"
#include "core/estimators/decomposition/fit_method.h"
#include "core/linalg/columns.h"

#include <nanobind/nanobind.h>

#include <algorithm>
#include <format>

namespace facefactor::python {
namespace {

class PrintingMonitor : public Monitor {
public:
    void onStageStarted(const std::string& name, int /*iterationLimit*/) override { stageName_ = name; }
    void onIteration(int iteration, const IterationRecord& record, const std::function<Matrix()>& /*bases*/) override {
        if (iteration == 0)
            return;
        const nb::gil_scoped_acquire acquire;
        nb::print(
            std::format("{}: iteration {}, objective {:.6g}", stageName_, iteration, record.getObjective()).c_str());
    }

private:
    std::string stageName_;
};

} // namespace

const std::vector<Method>& getMethods() {
    static const std::vector<Method> methods = getDecompositionMethods();
    return methods;
}

FitSession::FitSession(const Samples& samples, const FitRequest& request)
    : request_(request), method_(findById(getMethods(), request.methodId, "method", field::method)),
      parameters_(method_.parameters, request.settings),
      rules_{findNonNegativeRequirement(method_, parameters_), acceptsMissingValues(method_, parameters_)},
      classCount_(request.labels.empty() ? 0 : std::ranges::max(request.labels) + 1),
      monitor_(request.isVerbose ? std::make_unique<PrintingMonitor>() : std::make_unique<Monitor>()) {
    if (rules_.nonNegativeRequirement == method_.id)
        rules_.nonNegativeRequirement = request.estimatorName;
    TrainingShape shape{samples.getFeatureCount(), samples.getSampleCount(), classCount_};
    const double bytes = estimateFitFloats(method_, shape, parameters_) * sizeof(float);
    maxConcurrency_ = static_cast<int>(std::min<double>(getUsableMemoryBytes() / bytes, request.maxThreadCount));
    if (maxConcurrency_ == 0)
        throw Error(
            std::format("Fitting X of shape ({}, {}) as a dense matrix needs about {:.3g} GB of memory, but may "
                        "use {:.3g} GB. Use fewer samples or features, or lower 'rank'.",
                        shape.sampleCount, shape.featureCount, bytes / 1e9, getUsableMemoryBytes() / 1e9));
    x_ = allocateMatrix(shape.featureCount, shape.sampleCount);
    summary_ = samples.readValidated(0, x_, rules_);
    sampleWeights_ = Vector::Ones(shape.sampleCount);
    if (!request.sampleWeights.empty())
        sampleWeights_ = Vector::Map(request.sampleWeights.data(), std::ssize(request.sampleWeights));
    if (summary_.minimum < 0)
        shape.negativeValueSource = "X";
    try {
        if (method_.validate != nullptr)
            method_.validate(shape, parameters_);
    } catch (const Error& error) {
        throw Error(std::format("{} X has n_samples = {} and n_features = {}.", error.what(), shape.sampleCount,
                                shape.featureCount));
    }
}

void FitSession::requireModerateScale() const {
    constexpr float minMagnitude = 1e-4F;
    constexpr float maxMagnitude = 1e8F;
    const float magnitude = std::max(summary_.maximum, -summary_.minimum);
    if (magnitude < minMagnitude || magnitude > maxMagnitude)
        throw Error(std::format("The largest absolute value of X is {:g}, but must be from {:g} to {:g}. Rescale X.",
                                magnitude, minMagnitude, maxMagnitude));
}

FitContext FitSession::makeContext() const {
    // An image in C order is its transpose in our column order.
    const auto [height, width] = request_.imageShape.value_or(std::pair{1, static_cast<int>(x_.rows())});
    return {.x = x_,
            .imageSize = {.width = height, .height = width},
            .labels = request_.labels,
            .classCount = classCount_,
            .sampleWeights = sampleWeights_,
            .parameters = parameters_,
            .random = Random(request_.seed).makeStream("fit"),
            .monitor = *monitor_};
}

nb::dict describeStage(const SolverStage& stage) {
    nb::list objectives;
    for (const IterationRecord& record : stage.records)
        objectives.append(record.getObjective());
    nb::dict description;
    description["objectives"] = objectives;
    description["converged"] = stage.stopReason != StopReason::IterationLimit;
    return description;
}

} // namespace facefactor::python
