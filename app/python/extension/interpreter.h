#pragma once

#include <functional>

namespace facefactor::python {

/// Calls `body` with the GIL released, on at most `maxThreadCount` threads. Python's signal handlers still run, and an
/// exception from one, such as KeyboardInterrupt, cancels `body` and is rethrown.
void runWithoutGil(int maxThreadCount, const std::function<void()>& body);

} // namespace facefactor::python
