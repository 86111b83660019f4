#pragma once

#include <opencv2/core/types.hpp>

#include <algorithm>
#include <mutex>
#include <optional>
#include <vector>

namespace facefactor {

/// Keeps the idle instances of an OpenCV network, which is not thread-safe, is slow to load, and reallocates for each
/// new input size. The pool is thread-safe.
template <typename Instance>
class InstancePool {
public:
    /// An idle instance that last ran on `inputSize`, if there is one.
    std::optional<Instance> acquire(cv::Size inputSize) {
        const std::scoped_lock lock(mutex_);
        const auto matching = std::ranges::find(idle_, inputSize, &Entry::inputSize);
        if (matching == idle_.end())
            return std::nullopt;
        Instance instance = matching->instance;
        idle_.erase(matching);
        return instance;
    }

    void release(const Instance& instance, cv::Size inputSize) {
        constexpr std::size_t maxIdleCount = 32;
        // An instance holds a few hundred bytes for each pixel.
        constexpr int maxPooledPixels = 150'000;
        if (inputSize.area() > maxPooledPixels)
            return;
        const std::scoped_lock lock(mutex_);
        idle_.push_back({instance, inputSize});
        if (idle_.size() > maxIdleCount)
            idle_.erase(idle_.begin());
    }

private:
    struct Entry {
        Instance instance;
        cv::Size inputSize;
    };

    std::mutex mutex_;
    std::vector<Entry> idle_;
};

} // namespace facefactor
