#pragma once

#include "app/python/extension/samples.h"
#include "core/estimators/decomposition/method.h"

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace facefactor::python {

/// Every method of the estimators.
const std::vector<Method>& getMethods();

/// The inputs of a fit besides X; see _core.pyi.
struct FitRequest {
    std::string methodId;
    /// The Python class, for messages.
    std::string estimatorName;
    Settings settings;
    std::uint64_t seed = 0;
    int maxThreadCount = 1;
    bool isVerbose = false;
    /// From 0; empty without labels.
    std::vector<int> labels{};
    /// Empty for equal weights.
    std::vector<float> sampleWeights{};
    /// The height and width of samples that are images in C order.
    std::optional<std::pair<int, int>> imageShape{};
};

/// Validates a request, makes the only copy of X, and owns what a FitContext refers to. It needs no GIL.
class FitSession {
public:
    /// Throws an Error for invalid settings or values, or, before reading, if the fit would not fit in memory.
    /// `request` must outlive the session.
    FitSession(const Samples& samples, const FitRequest& request);

    [[nodiscard]] const Method& getMethod() const { return method_; }
    [[nodiscard]] const ValueRules& getRules() const { return rules_; }
    [[nodiscard]] const ValueSummary& getSummary() const { return summary_; }
    /// How many such fits fit in memory at once.
    [[nodiscard]] int getMaxConcurrency() const { return maxConcurrency_; }
    /// Features x samples.
    Matrix& getData() { return x_; }
    /// Throws an Error unless the data's magnitude suits the solvers' absolute lower limits and single precision.
    void requireModerateScale() const;
    [[nodiscard]] FitContext makeContext() const;

private:
    const FitRequest& request_;
    const Method& method_;
    Parameters parameters_;
    ValueRules rules_;
    int classCount_;
    int maxConcurrency_ = 1;
    Vector sampleWeights_;
    std::unique_ptr<Monitor> monitor_;
    Matrix x_;
    ValueSummary summary_;
};

/// The entries "objectives", for each iteration, and "converged" of a fit's result.
nb::dict describeStage(const SolverStage& stage);

} // namespace facefactor::python
