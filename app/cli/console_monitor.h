#pragma once

#include "core/base/monitor.h"
#include "core/base/stopwatch.h"

#include <mutex>

namespace facefactor::cli {

/// Prints progress to standard error: a bar on a terminal, otherwise a line every few seconds.
class ConsoleMonitor : public Monitor {
public:
    explicit ConsoleMonitor(bool isQuiet);
    ~ConsoleMonitor() override;

    void onProgress(const std::string& activity, double fraction) override;
    void onStageStarted(const std::string& name, int iterationLimit) override;
    void onIteration(int iteration, const IterationRecord& record, const std::function<Matrix()>& bases) override;

    /// Reports solver iterations as progress. Suitable only for a single fit.
    void enableIterationProgress() { reportsIterations_ = true; }
    /// Prints even with --quiet.
    void warn(const std::string& message) { printMessage("Warning: " + message); }
    void printMessage(const std::string& message);

private:
    void eraseBar();

    bool isQuiet_;
    bool isTerminal_;
    bool reportsIterations_ = false;
    bool showsBar_ = false;
    std::string stage_;
    int iterationLimit_ = 1;
    Stopwatch sinceLastUpdate_;
    std::mutex mutex_;
};

} // namespace facefactor::cli
