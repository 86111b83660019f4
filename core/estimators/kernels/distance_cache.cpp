#include "core/estimators/kernels/distance_cache.h"

#include "core/base/stopwatch.h"

#include <format>

namespace facefactor {
namespace {

std::string makeContentKey(const Matrix& matrix) {
    const std::string_view bytes(reinterpret_cast<const char*>(matrix.data()), matrix.size() * sizeof(float));
    return std::format("{}x{}:{:x}", matrix.rows(), matrix.cols(), std::hash<std::string_view>()(bytes));
}

} // namespace

Matrix DistanceCache::getDistances(const KernelType& kernelType, const Matrix& a, const Matrix& b) {
    const std::string key = std::format("{} {} {}", kernelType.id, makeContentKey(a), makeContentKey(b));
    const Stopwatch watch;
    const auto entry = cache_.getOrCompute(key, [&] { return kernelType.computeDistances(a, b); });
    secondsSaved_ += std::max(entry->seconds - watch.getElapsedSeconds(), 0.0);
    return entry->matrix;
}

} // namespace facefactor
