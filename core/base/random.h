#pragma once

#include "core/base/matrix.h"

#include <cstdint>
#include <string_view>
#include <vector>

namespace facefactor {

/// A SplitMix64 generator with its own distributions: those of <random> differ between standard libraries, and a seed
/// must give the same values everywhere.
class Random {
public:
    explicit Random(std::uint64_t seed) : state_(seed) {}

    /// An independent generator for the stream named `purpose` and `index`. Drawing from it does not advance this one.
    [[nodiscard]] Random makeStream(std::string_view purpose, std::uint64_t index = 0) const;

    std::uint64_t next();
    /// Uniform in the open interval (0, 1).
    float uniform();
    float uniform(float low, float high) { return low + (high - low) * uniform(); }
    /// Standard normal.
    float normal();
    /// Uniform in [0, `limit`).
    int uniformInt(int limit) { return static_cast<int>(next() % static_cast<std::uint64_t>(limit)); }

    Matrix drawUniformMatrix(Index rows, Index columns);
    Matrix drawNormalMatrix(Index rows, Index columns);
    /// A random permutation of 0 to `count` - 1.
    std::vector<int> drawPermutation(Index count);

    template <typename T>
    void shuffle(std::vector<T>& items) {
        for (int i = static_cast<int>(items.size()) - 1; i > 0; --i)
            std::swap(items[i], items[uniformInt(i + 1)]);
    }

private:
    std::uint64_t state_;
};

/// A 64-bit content hash. Stored fingerprints contain it, so it must not change between releases.
std::uint64_t hashBytes(std::string_view bytes, std::uint64_t seed = 0);

} // namespace facefactor
