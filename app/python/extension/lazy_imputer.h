#pragma once

#include "app/python/extension/arrays.h"
#include "core/estimators/decomposition/imputer.h"

#include <mutex>
#include <optional>
#include <tuple>
#include <utility>

namespace facefactor::python {

/// A fitted estimator's components, training codes and relative error.
using ImputerInputs = std::tuple<InputArray, InputArray, double>;

/// An Imputer that is built on first use, since most inputs are complete. It is thread-safe, and needs no GIL.
class LazyImputer {
public:
    /// `inputs` must outlive this object.
    explicit LazyImputer(const std::optional<ImputerInputs>& inputs) : inputs_(inputs) {}

    [[nodiscard]] bool isAvailable() const { return inputs_.has_value(); }

    /// Replaces each NaN in `samples` (features x samples). The factors are first divided by `factorScale`, which must
    /// be the same in every call.
    void fillMissing(Eigen::Ref<Matrix> samples, float factorScale = 1) {
        std::unique_lock lock(mutex_);
        if (!imputer_) {
            const auto& [components, codes, relativeError] = inputs_.value();
            imputer_.emplace(FitResult{.bases = {toMatrix(components) / factorScale},
                                       .codes = toMatrix(codes) / factorScale,
                                       .reconstructionError = relativeError});
        }
        const Imputer& imputer = *imputer_;
        lock.unlock();
        samples = imputer.fill(samples);
    }

private:
    const std::optional<ImputerInputs>& inputs_;
    std::mutex mutex_;
    std::optional<Imputer> imputer_;
};

} // namespace facefactor::python
