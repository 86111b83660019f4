#include "core/experiment/protocol.h"

#include <algorithm>
#include <set>

namespace facefactor {
namespace {

std::optional<Corruption> makeCorruption(const std::optional<CorruptionSpec>& noise, const Random& random) {
    return noise ? std::optional(Corruption{*noise, random}) : std::nullopt;
}

} // namespace

std::string describe(const Protocol& protocol) {
    std::string text = describe(protocol.split);
    if (protocol.trainingNoise)
        text += "; training noise " + toText(*protocol.trainingNoise);
    if (protocol.testNoise)
        text += "; test noise " + toText(*protocol.testNoise);
    return text;
}

std::optional<Corruption> makeTestCorruption(const Protocol& protocol, std::uint64_t seed, int splitIndex) {
    return makeCorruption(protocol.testNoise, Random(seed).makeStream("test noise", splitIndex));
}

std::optional<Corruption> makeTrainingCorruption(const Protocol& protocol, std::uint64_t seed, int splitIndex) {
    return makeCorruption(protocol.trainingNoise, Random(seed).makeStream("training noise", splitIndex));
}

bool isOpenSetSplit(const Dataset& dataset, const Split& split) {
    std::set<int> enrolled;
    for (const int i : split.train)
        enrolled.insert(dataset.samples[i].person);
    return std::ranges::any_of(split.test, [&](int i) { return !enrolled.contains(dataset.samples[i].person); });
}

} // namespace facefactor
