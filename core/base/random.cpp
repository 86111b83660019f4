#include "core/base/random.h"

#include <cmath>
#include <cstring>
#include <numbers>
#include <numeric>

namespace facefactor {

Random Random::makeStream(std::string_view purpose, std::uint64_t index) const {
    return Random(Random(hashBytes(purpose, state_) + index).next());
}

std::uint64_t Random::next() {
    std::uint64_t z = state_ += 0x9E3779B97F4A7C15ULL;
    z = (z ^ (z >> 30U)) * 0xBF58476D1CE4E5B9ULL;
    z = (z ^ (z >> 27U)) * 0x94D049BB133111EBULL;
    return z ^ (z >> 31U);
}

float Random::uniform() {
    return (static_cast<float>(static_cast<std::int32_t>(next() >> 41U)) + 0.5F) * 0x1p-23F;
}

float Random::normal() {
    const float radius = std::sqrt(-2.0F * std::log(uniform()));
    return radius * std::cos(2.0F * std::numbers::pi_v<float> * uniform());
}

Matrix Random::drawUniformMatrix(Index rows, Index columns) {
    Matrix result(rows, columns);
    for (Index i = 0; i < result.size(); ++i)
        result(i) = uniform();
    return result;
}

Matrix Random::drawNormalMatrix(Index rows, Index columns) {
    Matrix result(rows, columns);
    for (Index i = 0; i < result.size(); ++i)
        result(i) = normal();
    return result;
}

std::vector<int> Random::drawPermutation(Index count) {
    std::vector<int> order(count);
    std::iota(order.begin(), order.end(), 0);
    shuffle(order);
    return order;
}

std::uint64_t hashBytes(std::string_view bytes, std::uint64_t seed) {
    std::uint64_t hash = Random(seed ^ Random(bytes.size()).next()).next();
    for (std::size_t offset = 0; offset < bytes.size(); offset += sizeof(hash)) {
        std::uint64_t word = 0;
        std::memcpy(&word, bytes.data() + offset, std::min(sizeof(word), bytes.size() - offset));
        hash = Random(hash ^ word).next();
    }
    return hash;
}

} // namespace facefactor
