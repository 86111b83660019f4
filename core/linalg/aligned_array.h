#pragma once

#include "core/linalg/columns.h"

#include <cstdlib>
#include <memory>
#include <new>

namespace facefactor {

struct AlignedDeleter {
    void operator()(void* values) const { std::free(values); }
};

/// An array that is aligned to cache lines.
template <typename Value>
using AlignedArray = std::unique_ptr<Value, AlignedDeleter>;

constexpr Index roundUpTo(Index count, Index unit) {
    return (count + unit - 1) / unit * unit;
}

/// The values are uninitialized.
template <typename Value>
AlignedArray<Value> allocateAligned(Index count) {
    constexpr Index cacheLineBytes = 64;
    const Index bytes = roundUpTo(count * Index{sizeof(Value)}, cacheLineBytes);
    AlignedArray<Value> values(static_cast<Value*>(std::aligned_alloc(cacheLineBytes, bytes)));
    if (!values)
        throw std::bad_alloc();
    adviseHugePages(values.get(), bytes);
    return values;
}

} // namespace facefactor
