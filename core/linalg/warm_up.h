#pragma once

#include <thread>

namespace facefactor {

/// Starts oneDNN's JIT compilation, which otherwise delays the first large product, on a thread that the result joins.
/// It does nothing if the work is limited to one thread.
[[nodiscard]] std::jthread startProductWarmUp();

} // namespace facefactor
