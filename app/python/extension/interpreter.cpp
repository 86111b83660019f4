#include "app/python/extension/interpreter.h"

#include "core/base/cancellation.h"
#include "core/base/parallel.h"

#include <nanobind/nanobind.h>

#include <chrono>
#include <exception>
#include <stop_token>

namespace facefactor::python {

void runWithoutGil(int maxThreadCount, const std::function<void()>& body) {
    using Clock = std::chrono::steady_clock;
    // Acquiring the GIL takes 5 ms while another Python thread is busy.
    constexpr std::chrono::milliseconds signalPollInterval{100};
    std::stop_source stopSource;
    std::exception_ptr interruption;
    Clock::time_point nextPoll = Clock::now() + signalPollInterval;
    try {
        const nanobind::gil_scoped_release release;
        const CancellationScope cancellation(stopSource.get_token());
        const CancellationPollScope poll([&] {
            if (interruption || Clock::now() < nextPoll)
                return;
            const nanobind::gil_scoped_acquire acquire;
            if (PyErr_CheckSignals() != 0) {
                interruption = std::make_exception_ptr(nanobind::python_error());
                stopSource.request_stop();
            }
            nextPoll = Clock::now() + signalPollInterval;
        });
        runWithThreadLimit(maxThreadCount, body);
    } catch (...) {
        if (!interruption)
            throw;
    }
    if (interruption)
        std::rethrow_exception(interruption);
}

} // namespace facefactor::python
