#pragma once

#include "core/base/matrix.h"

#include <functional>
#include <string>

namespace facefactor {

struct IterationRecord {
    /// Elapsed since the start of the stage.
    double seconds = 0;
    double loss = 0;
    double penalty = 0;

    [[nodiscard]] double getObjective() const { return loss + penalty; }
};

/// An observer of long-running work; every callback defaults to a no-op. `onProgress` may be called from several
/// threads concurrently.
class Monitor {
public:
    Monitor() = default;
    virtual ~Monitor() = default;
    Monitor(const Monitor&) = delete;
    Monitor& operator=(const Monitor&) = delete;

    /// `fraction` is the completed part of the whole job, in [0, 1].
    virtual void onProgress(const std::string& /*activity*/, double /*fraction*/) {}
    virtual void onFitStarted(ImageSize /*basisSize*/) {}
    virtual void onStageStarted(const std::string& /*name*/, int /*iterationLimit*/) {}
    /// Iteration 0 is the initialization. `computeBases` returns the current basis images, pixels x rank, or an empty
    /// matrix if the stage has none.
    virtual void onIteration(int /*iteration*/, const IterationRecord& /*record*/,
                             const std::function<Matrix()>& /*computeBases*/) {}
    /// Whether methods should record previews of their kernel matrices and graphs.
    [[nodiscard]] virtual bool needsPreviews() const { return false; }

    static Monitor& silent() {
        static Monitor monitor;
        return monitor;
    }
};

} // namespace facefactor
