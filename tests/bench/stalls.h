#pragma once

#include "core/base/stopwatch.h"

#include <QCoreApplication>

#include <algorithm>
#include <functional>
#include <print>
#include <thread>
#include <vector>

namespace facefactor {

/// Runs the event loop until `step` returns true, and prints a table row: the total time, and the median and maximum
/// time of an iteration. An iteration is one step with the events and painting that follow it.
inline void measureStalls(const char* activity, const std::function<bool(int)>& step) {
    const Stopwatch totalStopwatch;
    std::vector<double> stepMilliseconds;
    for (bool isDone = false; !isDone;) {
        const Stopwatch stepStopwatch;
        isDone = step(static_cast<int>(stepMilliseconds.size()));
        QCoreApplication::processEvents();
        stepMilliseconds.push_back(1000 * stepStopwatch.getElapsedSeconds());
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
    std::ranges::sort(stepMilliseconds);
    std::println("| {} | {:.2f} s | {:.1f} ms | {:.0f} ms |", activity, totalStopwatch.getElapsedSeconds(),
                 stepMilliseconds[stepMilliseconds.size() / 2], stepMilliseconds.back());
}

/// Measures `action` in each of a fixed number of iterations.
inline void measureSteps(const char* activity, int stepCount, const std::function<void(int)>& action) {
    measureStalls(activity, [&](int iteration) {
        action(iteration);
        return iteration == stepCount;
    });
}

} // namespace facefactor
